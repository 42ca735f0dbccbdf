// Reports the rows of the relations that hold.
#include "runtimes/vllm/relations.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {
namespace {

bool isForRelease(const Relation& relation, const Release& release) {
  if (relation.releases().has(release.judgedAs) != Presence::Absent) {
    return true;
  }

  // An option that came later tells that a release which was not named is a later one.
  const std::string_view subject = relation.subject();
  return release.kind == Release::Kind::Unnamed && relation.releases().surelyHas(kMainBranch) &&
         rowAt(subject, release.judgedAs) == nullptr && newestRow(subject) != nullptr;
}

/// Where the table does not have the release, a row is certain if it holds in every release that
/// reads its subject.
bool isCertain(const Relation& relation, const Setting& subject, const Settings& settings) {
  const Release& release = settings.release();
  if (release.isInTable() || release.kind == Release::Kind::Older) {
    return release.isInTable() && relation.releases().surelyHas(release.judgedAs);
  }

  const bool isOption = newestRow(subject.name) != nullptr;
  const auto holdsIfRead = [&](Version each) {
    const OptionRow* row = rowAt(subject.name, each);
    const bool isUnread = isOption && (row == nullptr || !isRead(*row));
    return isUnread || relation.releases().has(each) != Presence::Absent;
  };
  return std::ranges::all_of(releasesInTable(settings.deployment().runtime()), holdsIfRead);
}

/// "layer_sharding", "--nnodes 2" or "ASCEND_LAUNCH_BLOCKING=1".
std::string subjectPhrase(const Setting& subject) {
  const std::string_view name = spokenName(subject.name);
  if (subject.name.starts_with('$')) {
    return formatted("{}={}", name, subject.isNumeric() ? subject.spelt() : shown(*subject.source));
  }

  if (subject.kind == Setting::Kind::Bool && !subject.isOn()) {
    const bool isFlag = !contains(subject.name, ".");
    return isFlag ? formatted("--no-{}", name.substr(2)) : formatted("{} false", name);
  }
  if (subject.kind == Setting::Kind::Number || subject.kind == Setting::Kind::Text) {
    return formatted("{} {}", name, shown(*subject.source));
  }
  return std::string(name);
}

/// Joins the lines, and puts each expression's value in its place.
std::string filledIn(std::string_view text, const Settings& settings, Settings::Scope scope) {
  std::string result;
  while (!text.empty()) {
    if (text.front() == '{') {
      const std::size_t end = text.find('}');
      const Setting value = settings.evaluate(parseExpression(text.substr(1, end - 1)), scope);
      const bool isUsersText = value.kind == Setting::Kind::Text && value.source != nullptr;
      result += isUsersText ? shown(*value.source) : value.spelt();
      text.remove_prefix(end + 1);
    } else if (text.front() == '\n') {
      result += ' ';
      text = trim(text);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

/// Calls `action(relation, scope)` for each relation that holds.
template <class Action>
void forEachHolding(std::span<const Relation> relations, const Settings& settings, Action action) {
  // The rows of one subject mostly stand together.
  std::string_view name;
  Setting subject;

  for (const Relation& relation : relations) {
    if (relation.subject() != name) {
      name = relation.subject();
      subject = settings.mayBeGiven(name) ? settings[name] : Setting();
    }
    if (subject.source == nullptr || !isForRelease(relation, settings.release())) {
      continue;
    }

    Settings::Scope scope{.subject = subject};
    scope.read.emplace_back(*subject.source);
    if (settings.evaluate(relation.condition(), scope).isOn()) {
      action(relation, scope);
    }
  }
}

void reportRelation(const Relation& relation, const Settings::Scope& scope,
                    const Settings& settings, Findings& findings) {
  const bool isInDoubt = !isCertain(relation, scope.subject, settings);
  findings
      .add(ruleNamed(relation.rule()), scope.read,
           formatted("{} has {}, which {}", settings.role().name(), subjectPhrase(scope.subject),
                     filledIn(relation.line("which"), settings, scope)))
      .warningIf(relation.severity() == "error" ? isInDoubt : relation.severity() == "warning")
      .note(isInDoubt && relation.severity() == "error" ? doubtAbout(settings) : "")
      .help(filledIn(relation.line("help"), settings, scope));
}

}  // namespace

std::vector<Conflict> conflictsOf(const Settings& settings) {
  std::vector<Conflict> conflicts;
  forEachHolding(
      roleRelations(), settings, [&](const Relation& relation, const Settings::Scope& scope) {
        if (relation.severity() != "note") {
          conflicts.push_back(
              {std::string(scope.subject.name), filledIn(relation.line("which"), settings, scope)});
        }
      });
  return conflicts;
}

void checkRelations(std::span<const Relation> relations, const Settings& settings,
                    Findings& findings) {
  // Each host's script would repeat the same advice, so only the first gets it.
  const bool isAdvised = findings.has("model-advice");

  forEachHolding(relations, settings, [&](const Relation& relation, const Settings::Scope& scope) {
    if (!isAdvised || relation.rule() != "model-advice") {
      reportRelation(relation, scope, settings, findings);
    }
  });
}

}  // namespace moeconf::vllm
