#include "runtimes/vllm/flags.hpp"

#include "document/json.hpp"
#include "document/print.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kNegation = "no-";

/// The flags that defaults.json lists.
struct FlagTable {
  using Names = std::vector<std::string_view>;

  Names switches;
  Names onByDefault;
  Names json;
  Names lists;
  Node longNames;
};

const FlagTable& flagTable() {
  static const FlagTable kTable = [] {
    const Node& file = builtInDefaults();
    const auto names = [&](std::string_view kind) {
      return split(file["flags"][kind].text(), " ");
    };
    return FlagTable{.switches = names("switches"),
                     .onByDefault = names("on by default"),
                     .json = names("json"),
                     .lists = names("lists"),
                     .longNames = file["short flags"]};
  }();
  return kTable;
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

/// Where a value's text stands in its file. Nothing if quoting or a variable has changed it.
std::optional<std::size_t> verbatimOffset(const Node& value) {
  // A quote, or `--flag='`.
  constexpr std::size_t kLongestLead = 64;

  const Origin& origin = value.origin;
  if (!origin.source || origin.offset >= origin.source->text().size()) {
    return std::nullopt;
  }

  const std::string_view file = origin.source->text();
  const std::size_t lead =
      file.substr(origin.offset, kLongestLead + value.text().size()).find(value.text());
  if (lead == std::string_view::npos) {
    return std::nullopt;
  }
  return origin.offset + lead;
}

/// Gives each member its own place in the file. Otherwise two mistakes in one flag would count as
/// one.
void locateMembers(Node& tree, const Node& holder) {
  const auto start = verbatimOffset(holder);
  if (!start) {
    return;
  }

  const std::string& json = holder.text();
  std::size_t at = 0;
  tree.visit([&](Node& member) {
    if (member.key().empty()) {
      return;
    }
    const std::string quotedKey = formatted("\"{}\"", member.key());
    at = json.find(quotedKey, at);
    if (at == std::string::npos) {
      return;
    }

    member.origin.keyOffset = static_cast<std::uint32_t>(*start + at);
    at = std::min(json.find_first_not_of(": \t\n", at + quotedKey.size()), json.size());
    member.origin.offset = static_cast<std::uint32_t>(*start + at);
  });
}

void parseJsonValue(Node& value, std::string_view flag, Findings& findings) {
  if (!value.isScalar()) {
    return;
  }
  const bool isOptimisationLevel = flag == "compilation-config" && allDigits(value.text());
  const bool mustBeJson = holds(flagTable().json, flag) && !isOptimisationLevel;
  if (!mustBeJson && !trim(value.text()).starts_with("{\"")) {
    return;
  }

  std::string failure;
  Node tree = parseJsonText(value, failure);
  if (tree.isObject()) {
    locateMembers(tree, value);
    value.become(std::move(tree));
  } else if (mustBeJson) {
    findings
        .add("flag-value", {value},
             formatted("--{} needs a JSON object{}", flag, failure.empty() ? "" : ": " + failure))
        .help("put the JSON in single quotes, with double quotes inside");
    value.become(Node(Node::Kind::Unknown, value.origin));
  }
}

std::string longName(std::string_view spelling) {
  const std::size_t dashes = std::min(spelling.find_first_not_of("-_"), spelling.size());
  std::string name(spelling.substr(dashes));
  std::ranges::replace(name, '_', '-');

  if (const Node& expanded = flagTable().longNames[name]; expanded.present()) {
    name = expanded.text();
  }
  return name;
}

}  // namespace

bool isFlag(std::string_view word) {
  if (word.starts_with("--")) {
    return true;
  }
  return word.size() > 1 && word.starts_with('-') && !parseNumber(word);
}

bool isSwitch(std::string_view name) {
  const bool soundsLikeSwitch =
      name.starts_with("enable-") || name.starts_with("disable-") || name.starts_with(kNegation);
  return soundsLikeSwitch || holds(flagTable().switches, name);
}

bool takesSeveralValues(std::string_view name) {
  return holds(flagTable().lists, name);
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

    if (const auto near = nearest(flag.key(), knownFlags())) {
      findings
          .add("misspelt-key", {flag.origin.key()},
               formatted("vLLM may not know the flag {}", inQuotes("--" + flag.key())))
          .help(formatted("did you mean --{}?", *near));
    }
  }
}

std::optional<std::string> negatedName(std::string_view flag) {
  const bool enablesFeature = flag.starts_with("enable-") && flag != "enable-expert-parallel";
  if (!enablesFeature && !holds(flagTable().onByDefault, flag)) {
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
