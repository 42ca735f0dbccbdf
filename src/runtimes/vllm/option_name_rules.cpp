// The rules on the names of flags, of the keys inside them, and of variables.
#include "document/pasted.hpp"
#include "document/unicode.hpp"
#include "rules/advice.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/table_rules.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// What the engine does with a name that it does not read.
enum class Fate { Refused, Ignored, Unchecked };

/// A flag, a key or a variable where it was written.
struct Written {
  const Node& value;
  /// The table's name of what holds it: `--`, `--flag.` or `$`.
  std::string_view parent;

  std::string name() const { return std::string(parent).append(value.key()); }
};

/// The names that the release reads beside this one.
Strings siblingsOf(const Written& written, const Release& release) {
  Strings names;
  for (const OptionRow& row : optionTable().startingWith(written.parent)) {
    const std::string_view key = row.name().substr(written.parent.size());
    if (!contains(key, ".") && isRead(row) && rowFor(row.name(), release) == &row) {
      names.emplace_back(key);
    }
  }
  return names;
}

/// A name with the same last part, in another place of the same flag.
std::optional<std::string_view> samePartElsewhere(const Written& written, const Release& release) {
  const std::size_t dot = written.parent.find('.');
  if (dot == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string ending = "." + written.value.key();
  for (const OptionRow& row : optionTable().startingWith(written.parent.substr(0, dot + 1))) {
    if (row.name().ends_with(ending) && isRead(row) && rowFor(row.name(), release) == &row) {
      return row.name();
    }
  }
  return std::nullopt;
}

/// Follows the successors until it finds one that the release reads.
std::optional<std::string_view> successorOf(std::string_view name, const Release& release) {
  for (const OptionRow& row : optionTable().named(name)) {
    if (const auto successor = row.attribute("successor")) {
      if (isReadBy(*successor, release)) {
        return successor;
      }
    }
  }
  return std::nullopt;
}

/// Empty if no release reads the name.
std::string historyOf(std::string_view name, const Settings& settings) {
  const OptionRow* newest = newestRow(name);
  if (newest == nullptr || !isRead(*newest)) {
    return {};
  }

  Version first = kMainBranch;
  for (const OptionRow& row : optionTable().named(name)) {
    first = isRead(row) ? std::min(first, row.releases().first()) : first;
  }
  return whereItExists(first, newest->releases().last(), settings);
}

/// A Cyrillic letter, for example, may look just like a Latin one.
void reportForeignCharacter(const Node& flag, Findings& findings) {
  std::string_view rest = flag.key();
  while (isAscii(rest.front())) {
    rest.remove_prefix(1);
  }

  const auto code = static_cast<unsigned>(takeCharacter(rest).value_or(U'\uFFFD'));
  findings
      .add("pasted-character", {flag.origin.key()},
           formatted("this flag has a character that is not ASCII (U+{:04X})", code))
      .help("type the flag again");
}

class NameChecker {
 public:
  NameChecker(const Settings& settings, Findings& findings)
      : settings_(settings), release_(settings.release()), findings_(findings) {}

  void checkFlag(const Node& flag) {
    const bool isOfLauncher = holds(settings_.deployment().launcher().ownOptions, flag.key());
    if (isOfLauncher) {
      return;
    }

    if (!isAscii(flag.key())) {
      reportForeignCharacter(flag, findings_);
      return;
    }

    // A spec's switch that is off may leave no word in the command.
    const bool isSpec = settings_.deployment().engine.writtenAs == WrittenAs::Spec;
    if (!isSpec || flagWords(flag)) {
      check({flag, "--"}, Fate::Refused, "flag-value");
    } else if (newestRow(flagName(flag.key())) == nullptr) {
      reportUnread({flag, "--"}, Fate::Ignored, "flag-value");
    }
  }

  void checkVariable(const Node& variable) {
    // Other programs have variables too, but all of vLLM's start with its name.
    const bool isOfVllm = variable.key().starts_with("VLLM_");
    const Written written{variable, "$"};
    const bool isOfTable = isOfVllm || newestRow(written.name()) != nullptr;
    if (isOfTable || isMisspeltVariable(written)) {
      check(written, Fate::Ignored, "env-value");
    }
  }

 private:
  /// The table does not have all of the libraries' variables, so only a near miss counts.
  bool isMisspeltVariable(const Written& written) const {
    const std::string& name = written.value.key();
    const std::string library = name.substr(0, name.find('_') + 1);
    if (library.empty() || optionTable().startingWith(variableName(library)).empty()) {
      return false;
    }

    const auto meant = nearest(name, siblingsOf(written, release_));
    const auto lengthOf = [](const std::string& text) { return std::ssize(folded(text)); };
    return meant && meant->starts_with(library) && std::abs(lengthOf(*meant) - lengthOf(name)) <= 1;
  }

  void check(const Written& written, Fate fate, RuleId rule) {
    const std::string name = written.name();
    const OptionRow* row = rowFor(name, release_);
    if (row == nullptr) {
      reportUnread(written, fate, rule);
      return;
    }
    if (const auto status = row->attribute("status")) {
      reportUnread(written, *status == "refused" ? Fate::Refused : Fate::Ignored, rule);
      return;
    }

    reportIfInDoubt(written, *row);
    if (const auto own = row->attribute("rule")) {
      rule = ruleNamed(*own);
    }
    if (checkValue(written.value, *row, rule, settings_, findings_) && written.value.isObject()) {
      checkKeys(written.value, *row, rule);
    }
  }

  void checkKeys(const Node& map, const OptionRow& row, RuleId rule) {
    Fate fate = Fate::Unchecked;
    if (const auto keys = row.attribute("keys")) {
      fate = *keys == "refused" ? Fate::Refused : Fate::Ignored;
    }

    const std::string parent = std::string(row.name()) + ".";
    for (const Node& member : map) {
      check({member, parent}, fate, rule);
    }

    // Each connector of a MultiConnector is a whole config of its own.
    if (map.key() == kTransferFlag) {
      for (const Node& connector : map["kv_connector_extra_config"]["connectors"]) {
        checkKeys(connector.isObject() ? connector : Node(), row, rule);
      }
    }
  }

  void reportIfInDoubt(const Written& written, const OptionRow& row) {
    if (!written.value.origin.fromUser() || isStockVariable(written.value)) {
      return;
    }

    if (release_.kind == Release::Kind::Unnamed && !row.releases().areAllFrom(kFirstInTable)) {
      findings_.skipped("whether your release has each option",
                        releaseAdvice(settings_.deployment(), releaseName(release_.judgedAs)));
    } else if (row.releases().has(release_.judgedAs) == Presence::InDoubt) {
      findings_
          .add("unknown-option", {written.value.origin.key()},
               formatted("{} may lack {}", releaseTitle(settings_), spokenName(row.name())))
          .warningIf(true)
          .note(doubtAbout(settings_));
    }
  }

  void reportUnread(const Written& written, Fate fate, RuleId rule) {
    // What a recipe sets in vain does no harm.
    const bool isOurs = !written.value.origin.fromUser() || isStockVariable(written.value);
    if (fate == Fate::Unchecked || (fate == Fate::Ignored && isOurs)) {
      return;
    }

    // The readers have reported it.
    if (written.parent.ends_with('.') &&
        settings_.deployment().engine.writtenAs == WrittenAs::EngineFiles &&
        pastedIn(written.value.key())) {
      return;
    }

    const std::string name = written.name();
    const bool isInTable = newestRow(name) != nullptr;
    const auto meant =
        isInTable ? std::nullopt : nearest(written.value.key(), siblingsOf(written, release_));
    if (release_.kind == Release::Kind::Older && !meant) {
      findings_.skipped("the names of options", "moeconf has them only from release 0.11");
      return;
    }

    // Main gains names every week.
    const bool mayBeNew = release_.judgedAs == kMainBranch && !isInTable && !meant &&
                          optionTable().startingWith(name).empty();
    const bool isCertain = release_.isInTable() && !mayBeNew;
    const bool isError = fate == Fate::Refused && isCertain;

    const auto ownRule = isInTable ? newestRow(name)->attribute("rule") : std::nullopt;
    findings_
        .add(ownRule ? ruleNamed(*ownRule) : ruleOfUnread(fate, isError, meant.has_value(), rule),
             {written.value.origin.key()}, unreadMessage(written, fate, isCertain))
        .warningIf(!isError)
        .note(historyOf(name, settings_))
        .note(release_.isInTable() || !isInTable ? "" : doubtAbout(settings_))
        .help(unreadHelp(written, meant));
  }

  /// A map that has a rule of its own refuses unknown keys under that rule.
  static RuleId ruleOfUnread(Fate fate, bool isError, bool isMisspelt, RuleId own) {
    if (fate == Fate::Refused && own.rule.id != "flag-value") {
      return own;
    }
    if (isMisspelt && !isError) {
      return "misspelt-key";
    }
    return fate == Fate::Refused ? RuleId("unknown-option") : RuleId("ignored-option");
  }

  std::string unreadMessage(const Written& written, Fate fate, bool isCertain) const {
    const std::string& key = written.value.key();
    std::string what = formatted("the key {} in {}", inQuotes(key),
                                 spokenName(written.parent.substr(0, written.parent.size() - 1)));
    if (written.parent == "--") {
      const bool isNegated = written.value.boolean() == false && fate == Fate::Refused;
      what = "the flag " + inQuotes(isNegated ? "--no-" + key : "--" + key);
    } else if (written.parent == "$") {
      what = "the variable " + inQuotes(key);
    }

    const char* refuses = isCertain ? "refuses" : "may not know";
    const char* ignores = isCertain ? "ignores" : "may ignore";
    return formatted("{} {} {}", releaseTitle(settings_), fate == Fate::Refused ? refuses : ignores,
                     what);
  }

  std::string unreadHelp(const Written& written, const std::optional<std::string>& meant) const {
    if (const auto successor = successorOf(written.name(), release_)) {
      return formatted("use {}", successor->substr(successor->starts_with('$') ? 1 : 0));
    }
    if (const auto elsewhere = samePartElsewhere(written, release_)) {
      return formatted("use {}", *elsewhere);
    }

    if (written.parent == "--") {
      if (const OptionRow* shortForm = newestRow("-" + written.value.key())) {
        return formatted("did you mean {}?", shortForm->attribute("successor").value());
      }
      if (const Strings longer = flagsStartingWith(written.name(), release_); longer.size() > 1) {
        return formatted("write it in full: it may mean {}", listed(longer));
      }
    }
    if (meant) {
      return formatted("did you mean {}{}?", written.parent == "--" ? "--" : "", *meant);
    }
    return "remove it, or name the release that you run";
  }

  const Settings& settings_;
  const Release& release_;
  Findings& findings_;
};

}  // namespace

void checkFlags(const Node& flags, const Settings& settings, Findings& findings) {
  NameChecker checker(settings, findings);
  for (const Node& flag : flags) {
    checker.checkFlag(flag);
  }
}

void checkVariableNames(const Settings& settings, Findings& findings) {
  NameChecker checker(settings, findings);
  for (const Node& variable : settings.role().env) {
    checker.checkVariable(variable);
  }
}

}  // namespace moeconf::vllm
