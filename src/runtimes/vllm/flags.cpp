#include "runtimes/vllm/flags.hpp"

#include <array>

#include "document/print.hpp"
#include "document/unicode.hpp"
#include "runtimes/vllm/flag_json.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kNegation = "no-";

struct FormList {
  std::string_view name;
  FlagForm form;
};

/// The lists under `flags` in defaults.json.
constexpr auto kFormLists = std::to_array<FormList>({
    {"switches", FlagForm::Switch},
    {"json", FlagForm::Json},
    {"json lists", FlagForm::Json},
    {"lists", FlagForm::Texts},
    {"lists of whole numbers", FlagForm::WholeNumbers},
    {"whole numbers", FlagForm::WholeNumber},
    {"sizes", FlagForm::Size},
    {"numbers", FlagForm::Number},
    {"texts", FlagForm::Text},
});

/// Searches the list's text, because a render asks for too few flags to pay for a table.
bool isListedAs(std::string_view list, std::string_view flag) {
  static const Node& kLists = builtInDefaults()["flags"];

  const std::string_view names = kLists[list].text();
  for (std::size_t at = names.find(flag); at != names.npos; at = names.find(flag, at + 1)) {
    const std::size_t end = at + flag.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) {
      return true;
    }
  }
  return false;
}

const Strings& knownFlags() {
  static const Strings kKnown = [] {
    Strings names;
    for (const Node& kind : builtInDefaults()["flags"]) {
      for (const std::string_view name : split(kind.text(), " ")) {
        names.emplace_back(name);
      }
    }
    return names;
  }();
  return kKnown;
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

}  // namespace

std::string longName(std::string_view spelling) {
  const std::size_t dashes = std::min(spelling.find_first_not_of("-_"), spelling.size());
  std::string name(spelling.substr(dashes));
  std::ranges::replace(name, '_', '-');

  if (const Node& expanded = builtInDefaults()["short flags"][name]; expanded.present()) {
    name = expanded.text();
  }
  return name;
}

bool isFlag(std::string_view word) {
  if (word.starts_with("--")) {
    return true;
  }
  return word.size() > 1 && word.starts_with('-') && !parseNumber(word);
}

FlagForm formOfFlag(std::string_view name) {
  for (const FormList& list : kFormLists) {
    if (isListedAs(list.name, name)) {
      return list.form;
    }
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
  return isListedAs("json", name);
}

bool takesJsonList(std::string_view name) {
  return isListedAs("json lists", name);
}

void addFlag(Node& flags, std::string_view spelling, Node value, Findings& findings) {
  // `--speculative-config.method mtp` sets one key of a JSON value.
  const std::size_t dot = std::min(spelling.find('.'), spelling.size());
  const auto innerKeys = split(spelling.substr(dot), ".");

  std::string name = longName(spelling.substr(0, dot));
  if (name.starts_with(kNegation) && value.boolean()) {
    name.erase(0, kNegation.size());
    value = Node(!value.isTrue(), value.origin);
  }

  if (innerKeys.empty()) {
    parseJsonValue(value, name, findings);
  }
  if (innerKeys.empty() || innerKeys.size() > kMaxDepth) {
    flags.set(name, std::move(value));
    return;
  }

  std::string pointer = pointerToken(name);
  for (const std::string_view key : innerKeys) {
    pointer += pointerToken(key);
  }
  flags.setAt(pointer, std::move(value));
}

Node canonicalFlags(const Node& flags, Findings& findings) {
  Node result(Node::Kind::Object, flags.origin);
  for (const Node& flag : flags) {
    addFlag(result, flag.key(), flag, findings);
  }
  return result;
}

void checkSpelling(const Node& flags, Findings& findings) {
  for (const Node& flag : flags) {
    // argparse takes any unambiguous beginning of a flag.
    const auto beginsSo = [&](const std::string& name) { return name.starts_with(flag.key()); };
    if (!flag.origin.fromUser() || std::ranges::any_of(knownFlags(), beginsSo)) {
      continue;
    }

    if (!isAscii(flag.key())) {
      reportForeignCharacter(flag, findings);
    } else if (const auto near = nearest(flag.key(), knownFlags())) {
      findings
          .add("misspelt-key", {flag.origin.key()},
               formatted("vLLM may not know the flag {}", inQuotes("--" + flag.key())))
          .help(formatted("did you mean --{}?", *near));
    }
  }
}

std::optional<std::string> negatedName(std::string_view flag) {
  const bool enablesFeature = flag.starts_with("enable-") && flag != "enable-expert-parallel";
  if (!enablesFeature && !isListedAs("on by default", flag)) {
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
