#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"
#include "pipeline/diff.hpp"

namespace moeconf::cli {
namespace {

/// Findings of the rules do not stop a comparison: a broken file is often the reason for one.
std::optional<Subject> loadSide(Session& session, const std::string& path, const Text& version,
                                Findings& unread) {
  Request request = session.request();
  // A side may be several files, with commas between them.
  const auto parts = split(path, ",");
  request.paths = session.workspace().reader.status(path) || parts.empty()
                      ? Strings{path}
                      : Strings(parts.begin(), parts.end());
  if (version) {
    request.settings.push_back({"--engine-version", "engineVersion", *version});
  }
  Findings findings;
  auto subject = loadSubject(request, session.workspace(), findings);
  if (subject && findings.fatalCount() == 0) {
    unread = leftValuesUnread(findings) ? std::move(findings) : Findings();
    return subject;
  }
  session.findings.adopt(std::move(findings));
  return std::nullopt;
}

std::string differenceText(const Difference& difference) {
  constexpr std::array<std::string_view, 3> kVerdicts = {
      "No difference: nothing to do.", "Only the instance counts differ: a scale step is enough.",
      "The service must restart."};
  const auto text = [](const Node& value) {
    return value.present() ? toCompactJson(value) : "(not set)";
  };
  std::vector<Strings> rows;
  for (const Change& change : difference.changes) {
    rows.push_back({std::string(nameOf(change.action)), printable(change.path),
                    formatted("{} -> {}", text(change.from), text(change.to))});
  }
  return formatted("{}{}\n", table(rows),
                   kVerdicts.at(static_cast<std::size_t>(difference.action)));
}

}  // namespace

Exit runDiff(Session& session) {
  const Strings& paths = session.arguments.operands;
  if (paths.size() != 2) {
    throw Failure("diff takes two sides, each a spec, an engine's file or a folder");
  }
  std::array<Findings, 2> unread;
  std::array sides{loadSide(session, paths[0], {}, unread[0]),
                   loadSide(session, paths[1], {}, unread[1])};
  // Files of unknown version are read as the other side's, so that both fall back on the same stock
  // values.
  for (std::size_t i = 0; i < sides.size() && sides[0] && sides[1]; ++i) {
    const Deployment& other = sides.at(1 - i)->deployment;
    if (!sides.at(i)->deployment.engineVersion && other.hasOlderFormat() && paths[i] != "-") {
      sides.at(i) = loadSide(session, paths[i], other.engineVersion, unread.at(i));
    }
  }
  if (!sides[0] || !sides[1]) {
    return session.report();
  }
  const Difference difference = diff(sides[0]->deployment, sides[1]->deployment);
  // Any verdict short of a restart would vouch for the values that could not be read.
  if (difference.action != Action::Restart && std::ranges::any_of(unread, &Findings::failed)) {
    for (Findings& each : unread) {
      session.findings.adopt(std::move(each));
    }
    return session.report();
  }
  if (session.arguments.value("--format") == "json") {
    printTree(differenceTree(difference), "json");
  } else {
    if (!difference.uncompared.empty()) {
      printMessage(formatted("note: only one side tells {}\n",
                             printable(listed(difference.uncompared, "and"))));
    }
    printData(differenceText(difference));
  }
  return difference.changes.empty() ? Exit::Fine : Exit::Differs;
}

}  // namespace moeconf::cli
