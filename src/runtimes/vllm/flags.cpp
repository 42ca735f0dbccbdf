#include "runtimes/vllm/flags.hpp"

#include "document/print.hpp"
#include "runtimes/vllm/flag_json.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kNegation = "no-";

const OptionRow* rowOfFlag(std::string_view name) {
  return newestRow(flagName(name));
}

bool hasType(std::string_view name, OptionType type) {
  const OptionRow* row = rowOfFlag(name);
  return row != nullptr && typeOf(*row) == type;
}

FlagForm formOfRow(const OptionRow& row) {
  const auto values = row.attribute("values");

  switch (typeOf(row)) {
    case OptionType::Switch:
    case OptionType::Toggle:
      return FlagForm::Switch;
    case OptionType::Integer:
      return values ? FlagForm::WholeNumbers : FlagForm::WholeNumber;
    case OptionType::Number:
      return FlagForm::Number;
    case OptionType::Size:
    case OptionType::Length:
      return FlagForm::Size;
    case OptionType::Map:
    case OptionType::List:
      return FlagForm::Json;
    case OptionType::Any:
      return values ? FlagForm::Texts : FlagForm::Json;
    default:
      return values ? FlagForm::Texts : FlagForm::Text;
  }
}

bool isFlagOf(const OptionRow& row, const Release& release) {
  return !contains(row.name(), ".") && row.attribute("status") != "refused" &&
         rowFor(row.name(), release) == &row;
}

/// `spelling` may go on with keys of a JSON value, as `speculative-config.method` does.
void addEntry(Node& flags, std::string name, std::string_view spelling, const Node& value,
              Findings& findings) {
  const auto innerKeys = split(spelling.substr(std::min(spelling.find('.'), spelling.size())), ".");
  if (innerKeys.empty() || innerKeys.size() > kMaxDepth) {
    addFlag(flags, std::move(name), value, findings);
    return;
  }

  flags.setAt(pointerToken(name) + pointerOf({innerKeys.begin(), innerKeys.end()}), value);
}

std::string_view beforeDot(std::string_view spelling) {
  return spelling.substr(0, spelling.find('.'));
}

}  // namespace

std::string longName(std::string_view spelling) {
  // No short form is longer.
  constexpr std::size_t kLongestShortForm = 3;

  const std::size_t dashes = std::min(spelling.find_first_not_of("-_"), spelling.size());
  std::string name = replaced(spelling.substr(dashes), "_", "-");

  const OptionRow* alias = name.size() <= kLongestShortForm ? newestRow("-" + name) : nullptr;
  return alias != nullptr ? std::string(alias->attribute("successor").value().substr(2)) : name;
}

Strings flagsStartingWith(std::string_view start, const Release& release) {
  Strings names;
  for (const OptionRow& row : optionTable().startingWith(start)) {
    if (isFlagOf(row, release)) {
      names.emplace_back(row.name());
    }
  }

  const std::string negated = flagName(kNegation);
  if (start.starts_with(negated)) {
    for (const OptionRow& row :
         optionTable().startingWith(flagName(start.substr(negated.size())))) {
      if (typeOf(row) == OptionType::Toggle && isFlagOf(row, release)) {
        names.push_back(negated + std::string(row.name().substr(2)));
      }
    }
  }
  return names;
}

std::string completedName(std::string name, const Release& release) {
  const std::string flag = flagName(name);
  if (rowFor(flag, release) != nullptr) {
    return name;
  }

  // A release that is not known may be one that has this very name.
  if (!release.isInTable() && newestRow(flag) != nullptr) {
    return name;
  }
  const Strings longer = flagsStartingWith(flag, release);
  return longer.size() == 1 ? longer.front().substr(2) : name;
}

bool isFlag(std::string_view word) {
  if (word.starts_with("--")) {
    return true;
  }
  return word.size() > 1 && word.starts_with('-') && !parseNumber(word);
}

FlagForm formOfFlag(std::string_view name) {
  if (const OptionRow* row = rowOfFlag(name)) {
    return formOfRow(*row);
  }

  const bool soundsLikeSwitch =
      name.starts_with("enable-") || name.starts_with("disable-") || name.starts_with(kNegation);
  return soundsLikeSwitch ? FlagForm::Switch : FlagForm::NotKnown;
}

bool takesOneValue(FlagForm form) {
  return form == FlagForm::Text || form == FlagForm::Json ||
         (takesNumbers(form) && form != FlagForm::WholeNumbers);
}

bool takesNumbers(FlagForm form) {
  return form == FlagForm::WholeNumber || form == FlagForm::WholeNumbers ||
         form == FlagForm::Size || form == FlagForm::Number;
}

bool isSwitch(std::string_view name) {
  return formOfFlag(name) == FlagForm::Switch;
}

bool takesJsonObject(std::string_view name) {
  return hasType(name, OptionType::Map);
}

bool takesJsonList(std::string_view name) {
  return hasType(name, OptionType::List);
}

bool isNegatable(std::string_view name) {
  return rowOfFlag(name) == nullptr || hasType(name, OptionType::Toggle);
}

void addFlag(Node& flags, std::string name, Node value, Findings& findings) {
  if (name.starts_with(kNegation) && value.boolean() &&
      isNegatable(name.substr(kNegation.size()))) {
    name.erase(0, kNegation.size());
    value = Node(!value.isTrue(), value.origin);
  }

  parseJsonValue(value, name, findings);
  flags.set(name, std::move(value));
}

Node canonicalFlags(const Node& options, Findings& findings) {
  Node flags(Node::Kind::Object, options.origin);
  for (const Node& option : options) {
    addEntry(flags, longName(beforeDot(option.key())), option.key(), option, findings);
  }
  return flags;
}

Node flagsOfConfig(const Node& config, const Release& release, Findings& findings) {
  Node flags(Node::Kind::Object, config.origin);
  for (const Node& entry : config) {
    std::string name = completedName(replaced(beforeDot(entry.key()), "_", "-"), release);
    addEntry(flags, std::move(name), entry.key(), entry, findings);
  }
  return flags;
}

std::optional<std::string> negatedName(std::string_view flag) {
  const OptionRow* row = rowOfFlag(flag);
  const bool enablesFeature = flag.starts_with("enable-") && flag != "enable-expert-parallel";
  const bool mayBeOn = enablesFeature || (row != nullptr && row->has("maybe-on"));
  if (!mayBeOn || !isNegatable(flag)) {
    return std::nullopt;
  }
  return std::string(kNegation).append(flag);
}

std::optional<FlagWords> flagWords(const Node& flag) {
  if (flag.boolean() == false) {
    const auto negated = negatedName(flag.key());
    if (!negated) {
      return std::nullopt;
    }
    return FlagWords{.first = "--" + *negated};
  }

  FlagWords words{.first = "--" + flag.key()};
  if (flag.isString() && isFlag(flag.text())) {
    // As a word of its own, a value that starts with a dash would be taken for a flag.
    words.first += "=" + flag.text();
  } else if (flag.isArray()) {
    words.values = {flag.begin(), flag.end()};
  } else if (!flag.isTrue()) {
    words.values = {&flag, 1};
  }
  return words;
}

std::string flagText(const Node& flag) {
  const auto words = flagWords(flag);
  if (!words) {
    return {};
  }

  std::string text = shellWord(words->first);
  for (const Node& value : words->values) {
    text += ' ';
    text += shellWord(toBareText(value));
  }
  return text;
}

}  // namespace moeconf::vllm
