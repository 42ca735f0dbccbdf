// The rules on one value: its type, its bounds and its choices.
#include <cmath>

#include "rules/rules.hpp"
#include "runtimes/vllm/flag_numbers.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {
namespace {

/// One of a row's `choices`: `word`, or `word@releases`.
struct Choice {
  std::string_view word;
  std::optional<Releases> releases;

  explicit Choice(std::string_view text) : word(text.substr(0, text.find('@'))) {
    if (word.size() < text.size()) {
      releases.emplace(text.substr(word.size() + 1));
    }
  }

  /// A release that was not named may be a later one.
  Presence presenceIn(const Release& release) const {
    if (!releases) {
      return Presence::Present;
    }
    const bool cameLater =
        release.kind == Release::Kind::Unnamed && releases->first() > release.judgedAs;
    return cameLater ? Presence::Present : releases->has(release.judgedAs);
  }
};

bool isNumberType(OptionType type) {
  return type == OptionType::Integer || type == OptionType::Number || type == OptionType::Size ||
         type == OptionType::Length;
}

std::string_view wantedFor(OptionType type) {
  switch (type) {
    case OptionType::Switch:
    case OptionType::Toggle:
    case OptionType::Bool:
      return "true or false";
    case OptionType::Number:
      return "a number";
    case OptionType::Text:
      return "a text";
    case OptionType::Map:
      return "a JSON object";
    case OptionType::List:
      return "a list";
    default:
      return "a whole number";
  }
}

class ValueChecker {
 public:
  ValueChecker(const OptionRow& row, RuleId rule, const Settings& settings, Findings& findings)
      : row_(row),
        name_(spokenName(row.name())),
        isVariable_(row.name().starts_with('$')),
        isKey_(contains(row.name(), ".")),
        rule_(rule),
        settings_(settings),
        findings_(findings) {}

  bool check(const Node& value) {
    const OptionType type = typeOf(row_);

    // Each of a flag's words is one value.
    if (!isKey_ && !isVariable_ && value.isArray() && type != OptionType::List) {
      return std::ranges::all_of(value, [&](const Node& word) { return checkOne(word, type); });
    }
    if (!checkOne(value, type)) {
      return false;
    }

    const auto items = row_.attribute("items");
    const auto suits = [&](const Node& item) { return checkOne(item, typeNamed(*items)); };
    return !items || !value.isArray() || std::ranges::all_of(value, suits);
  }

 private:
  bool checkOne(const Node& value, OptionType type) {
    if (value.isUnknown() || meansNotSet(value, type)) {
      return true;
    }
    if (!hasType(value, type)) {
      reportType(value, type);
      return false;
    }

    if (type == OptionType::Truth) {
      checkTruth(value);
    } else if (isNumberType(type)) {
      checkBounds(value, looseNumber(value, type).value());
    }
    if (value.isScalar()) {
      checkChoices(value);
    }
    return true;
  }

  bool meansNotSet(const Node& value, OptionType type) const {
    if (isKey_) {
      return value.isNull() && (row_.has("null") || type == OptionType::Truth);
    }
    if (type == OptionType::Length && oneOf(lower(value.text()), {"auto", "-1"})) {
      return true;
    }
    return value.isScalar() && oneOf(value.text(), {"None", ""}) && row_.has("null");
  }

  bool hasType(const Node& value, OptionType type) const {
    const bool isStrict = row_.has("strict");

    if (isNumberType(type)) {
      // A variable is text, so true is no number there.
      if (isVariable_) {
        return looseNumber(Node(value.text()), type).has_value();
      }
      const auto number = isStrict && value.isString() ? std::nullopt : looseNumber(value, type);
      const bool mustBeWhole = type != OptionType::Number;
      const bool isReal = value.kind() == Node::Kind::Real;
      return number && !(mustBeWhole && isReal && (isStrict || *number != std::floor(*number)));
    }

    switch (type) {
      case OptionType::Switch:
      case OptionType::Toggle:
        return value.boolean().has_value();
      case OptionType::Bool:
        return isStrict ? value.boolean().has_value() : looseBoolean(value).has_value();
      case OptionType::Text:
        return !isKey_ || value.isString();
      case OptionType::Map:
        return value.isObject();
      case OptionType::List:
        // A flag's JSON list stays text, and was checked when it was read.
        return !isKey_ || value.isArray();
      default:
        return true;
    }
  }

  /// Whether the engine tests the value at all.
  bool isTested() const {
    Settings::Scope scope;
    const std::string_view condition = row_.condition();
    return condition.empty() || settings_.evaluate(parseExpression(condition), scope).isOn();
  }

  /// What has held in every release that reads the option holds in one that is not in the table.
  bool dependsOnUnknownRelease() const {
    const auto differs = [&](const OptionRow& form) {
      const auto isOther = [&](std::string_view key) {
        return form.attribute(key) != row_.attribute(key);
      };
      return isRead(form) && (form.type() != row_.type() ||
                              std::ranges::any_of(Words{"min", "max", "above", "strict"}, isOther));
    };
    return !settings_.release().isInTable() &&
           std::ranges::any_of(optionTable().named(row_.name()), differs);
  }

  Finding& report(const Node& value, std::string message) {
    return findings_.add(rule_, {value}, std::move(message))
        .warningIf(!isTested() || dependsOnUnknownRelease());
  }

  /// Reports it, too.
  bool isPlaceholder(const Node& value) {
    const bool mayBeExample = settings_.deployment().engine.writtenAs != WrittenAs::Spec;
    return reportPlaceholder(Text(value), name_, mayBeExample, findings_);
  }

  void reportType(const Node& value, OptionType type) {
    if (isPlaceholder(value)) {
      return;
    }
    if (type == OptionType::Switch || type == OptionType::Toggle) {
      findings_.add(rule_, {value}, formatted("{} is a switch, and takes no value", name_))
          .help("give the flag alone; in a spec, write true or false");
      return;
    }

    report(value, formatted("{} must be {}, not {}", name_, wantedFor(type), shown(value)))
        .help(typeHelp(value, type));
  }

  std::string typeHelp(const Node& value, OptionType type) const {
    if (type == OptionType::Text && value.isScalar()) {
      return "put it in double quotes";
    }
    if (!isNumberType(type) && type != OptionType::Bool) {
      return {};
    }

    if (const auto meant = looseBoolean(value); meant && isVariable_) {
      return *meant ? "write 1" : "write 0";
    }
    if (value.isString() && Setting::of(value, type).isKnown()) {
      return "write it without quotes";
    }
    return numberHelp(value.text());
  }

  void checkTruth(const Node& value) {
    if (value.isString() && looseBoolean(value) == false) {
      findings_
          .add(rule_, {value},
               formatted("{} is the text {}, which the engine takes for true", name_, shown(value)))
          .warningIf(true)
          .help("write false without quotes");
    }
  }

  void checkBounds(const Node& value, double number) {
    const auto bound = [&](std::string_view key) {
      const auto text = row_.attribute(key);
      return text ? parseNumber(*text) : std::nullopt;
    };
    const auto least = bound("min");
    const auto above = bound("above");
    const auto most = bound("max");
    if (!(least && number < *least) && !(above && number <= *above) && !(most && number > *most)) {
      return;
    }

    Strings limits;
    for (const auto& [limit, words] :
         {std::pair(least, "at least"), std::pair(above, "above"), std::pair(most, "at most")}) {
      if (limit) {
        limits.push_back(formatted("{} {}", words, *limit));
      }
    }
    report(value, formatted("{} must be {}, not {}", name_, join(limits, " and "), shown(value)));
  }

  void checkChoices(const Node& value) {
    const auto text = row_.attribute("choices");
    if (!text) {
      return;
    }

    const bool ignoresCase = row_.has("anycase");
    std::optional<Choice> named;
    for (const std::string_view word : split(*text, ",")) {
      const Choice choice(word);
      if (ignoresCase ? lower(choice.word) == lower(value.text()) : choice.word == value.text()) {
        named = choice;
      }
    }

    if (!named || named->presenceIn(settings_.release()) != Presence::Present) {
      reportChoice(value, named, *text);
    }
  }

  /// `named` is the choice that the value is, in some other release.
  void reportChoice(const Node& value, const std::optional<Choice>& named, std::string_view all) {
    const Release& release = settings_.release();
    Strings choices;
    for (const std::string_view word : split(all, ",")) {
      if (const Choice choice(word); choice.presenceIn(release) == Presence::Present) {
        choices.emplace_back(choice.word);
      }
    }

    const auto meant = nearest(value.text(), choices);
    const bool isOpen = row_.has("open");
    if ((isOpen && !meant) || isPlaceholder(value)) {
      return;
    }

    const bool mayHaveIt = named && named->presenceIn(release) == Presence::InDoubt;
    // Main may have gained a name in a list that has grown before.
    const bool isName = value.isString() && contains(all, "@");
    const bool mayBeNew = release.judgedAs == kMainBranch && !named && !meant && isName;
    const bool dependsOnRelease = mayHaveIt || !release.isInTable();
    const bool isInDoubt = isOpen || mayBeNew || dependsOnRelease;

    Finding& finding =
        report(value, formatted("{} {} {} as {}", releaseTitle(settings_),
                                isInDoubt ? "may not take" : "does not take", shown(value), name_))
            .warningIf(isInDoubt)
            .help(meant && !named ? formatted("did you mean {}?", *meant)
                                  : "use " + listed(choices));
    if (named && !mayHaveIt) {
      finding.note(whereItExists(named->releases->first(), named->releases->last(), settings_));
    }
    finding.note(named && dependsOnRelease ? doubtAbout(settings_) : "");
  }

  const OptionRow& row_;
  std::string_view name_;
  bool isVariable_;
  bool isKey_;
  RuleId rule_;
  const Settings& settings_;
  Findings& findings_;
};

}  // namespace

bool cameLaterOrWent(std::string_view word, const OptionRow& row, const Release& release) {
  const auto choiceIn = [&](const OptionRow& form) -> std::optional<Choice> {
    for (const std::string_view text : split(form.attribute("choices").value_or(""), ",")) {
      if (const Choice choice(text); choice.word == word) {
        return choice;
      }
    }
    return std::nullopt;
  };

  if (const std::optional<Choice> choice = choiceIn(row)) {
    return choice->presenceIn(release) == Presence::Absent;
  }
  // It may have come with a later form of the option.
  const OptionRow* newest = newestRow(row.name());
  return row.attribute("choices") && newest != nullptr && choiceIn(*newest);
}

bool checkValue(const Node& value, const OptionRow& row, RuleId rule, const Settings& settings,
                Findings& findings) {
  return ValueChecker(row, rule, settings, findings).check(value);
}

}  // namespace moeconf::vllm
