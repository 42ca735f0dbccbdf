#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"
#include "pipeline/diff.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kDiffFormat = formatFlag("text|json");
constexpr std::array kDiffFlags{kDiffFormat, kVariableFlag};

/// One of the two deployments that are compared.
struct Side {
  std::string operand;
  /// Nothing if it could not be loaded.
  std::optional<Subject> subject;
  /// Its findings, if they show that some values could not be read. Otherwise this is empty.
  Findings unreadValues;
};

/// An operand is one path, or several with commas between them.
Strings pathsOfSide(const std::string& operand, const Reader& reader) {
  const auto parts = split(operand, ",");
  if (parts.empty() || reader.status(operand)) {
    return {operand};
  }
  return {parts.begin(), parts.end()};
}

/// The findings of rules do not stop a comparison, because a broken file is often the reason for
/// one.
Side loadSide(Session& session, const std::string& operand,
              const std::optional<std::string>& engineVersion = std::nullopt) {
  Request request = requestOf(session.arguments);
  request.paths = pathsOfSide(operand, session.workspace().reader);
  request.mayGuess = false;
  if (engineVersion) {
    request.settings.push_back(
        {.flag = "--engine-version", .path = "engineVersion", .value = *engineVersion});
  }

  Side side{.operand = operand};
  Findings findings;
  auto subject = loadSubject(request, session.workspace(), findings);
  if (!subject || findings.fatalCount() > 0) {
    session.findings.adopt(std::move(findings));
    return side;
  }

  side.subject = std::move(subject);
  if (leftValuesUnread(findings)) {
    side.unreadValues = std::move(findings);
  }
  return side;
}

/// Reads files of an unknown release again, as the older release of the other side. Both sides then
/// fall back on the same stock values.
void matchRelease(Session& session, Side& side, const Side& other) {
  if (!side.subject || !other.subject) {
    return;
  }

  const bool canBeReadAgain = side.operand != "-";
  const Deployment& known = other.subject->deployment;
  const Deployment& own = side.subject->deployment;
  const bool sameRuntime = own.runtime().name == known.runtime().name;
  if (canBeReadAgain && sameRuntime && !own.engineVersion && known.hasOlderFormat()) {
    side = loadSide(session, side.operand, known.engineVersion.value);
  }
}

std::string changedValueText(const Node& value) {
  return value.present() ? toCompactJson(value) : "(not set)";
}

Strings changeRow(const Change& change) {
  const Change shown = withoutSecrets(change);
  const std::string from = changedValueText(shown.from);
  const std::string to = changedValueText(shown.to);
  const std::string_view remark = from == to ? " (a secret differs)" : "";
  return {std::string(nameOf(shown.action)), shown.path, formatted("{} -> {}{}", from, to, remark)};
}

void printDifferenceText(const Difference& difference) {
  for (const std::string& note : uncomparedNotes(difference)) {
    printNote(note);
  }

  Rows rows;
  std::ranges::transform(difference.changes, std::back_inserter(rows), changeRow);
  const std::string steps = rows.empty() ? "" : rolloutText(difference.rollout);
  printData(formatted("{}{}{}\n", table(rows), steps, conclusionOf(difference)));
}

Exit runDiff(Session& session) {
  const Strings& operands = session.arguments.operands;
  if (operands.size() != 2) {
    throw Failure("diff takes two sides, each a spec, an engine's file or a folder");
  }

  Side before = loadSide(session, operands[0]);
  Side after = loadSide(session, operands[1]);
  matchRelease(session, before, after);
  matchRelease(session, after, before);
  if (!before.subject || !after.subject) {
    return session.report();
  }

  const Difference difference = diff(std::move(*before.subject), std::move(*after.subject));

  // A value that could not be read may have changed, so only "restart" is a safe answer then.
  const bool hasUnreadValues = before.unreadValues.failed() || after.unreadValues.failed();
  if (hasUnreadValues && difference.action != Action::Restart) {
    session.findings.adopt(std::move(before.unreadValues));
    session.findings.adopt(std::move(after.unreadValues));
    return session.report();
  }

  // These are the warnings about a site's presets, if any.
  session.report();

  if (session.arguments.format(kDiffFormat) == Format::Json) {
    printTree(differenceTree(difference), Format::Json);
  } else {
    printDifferenceText(difference);
  }
  return difference.changes.empty() ? Exit::Fine : Exit::Differs;
}

}  // namespace

constexpr Command kDiffCommand{
    .name = "diff",
    .summary = "Show what differs between two deployments, and what must restart",
    .operands = {.usage = "A B", .most = 2},
    .example = "moeconf diff deployed/ prod.yaml",
    .ownFlags = kDiffFlags,
    .takesSpecFlags = true,
    .run = runDiff,
};

}  // namespace moeconf::cli
