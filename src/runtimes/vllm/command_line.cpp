#include "runtimes/vllm/command_line.hpp"

#include "catalog/catalog.hpp"
#include "document/json.hpp"
#include "document/print.hpp"
#include "launch/reading.hpp"

namespace moeconf::vllm {
namespace {

/// A list of configs/runtimes/vllm/defaults.json.
bool listedAs(std::string_view kind, std::string_view flag) {
  return holds(split(builtIn("runtimes/vllm/defaults.json")["flags"][kind].text(), " "), flag);
}

bool isSwitch(std::string_view flag) {
  return flag.starts_with("enable-") || flag.starts_with("disable-") || flag.starts_with("no-") ||
         listedAs("switches", flag);
}

bool isFlag(const Node& word) {
  return word.text().size() > 1 && word.text()[0] == '-' && !parseNumber(word.text());
}

/// Gives each member its own place, where the JSON stands in the file as it is. Otherwise two
/// mistakes in one flag would count as one.
void locateMembers(Node& tree, const Node& holder) {
  constexpr std::size_t kLongestLead = 64;  // A quote, or `--flag='`.
  const std::string& json = holder.text();
  const SourcePtr& source = holder.origin.source;
  if (!source || holder.origin.offset >= source->text().size()) {
    return;
  }
  const std::size_t lead = std::string_view(source->text())
                               .substr(holder.origin.offset, kLongestLead + json.size())
                               .find(json);
  if (lead == std::string_view::npos) {
    return;
  }
  const auto inFile = [&](std::size_t at) {
    return static_cast<std::uint32_t>(holder.origin.offset + lead + at);
  };
  std::size_t at = 0;
  tree.visit([&](Node& member) {
    if (member.key().empty()) {
      return;
    }
    at = json.find(formatted("\"{}\"", member.key()), at);
    if (at == std::string::npos) {
      return;
    }
    member.origin.keyOffset = inFile(at);
    at = std::min(json.find_first_not_of(": \t\n", at + member.key().size() + 2), json.size());
    member.origin.offset = inFile(at);
  });
}

void parseJsonValue(Node& value, const std::string& flag, Findings& findings) {
  const bool mustBeJson =
      listedAs("json", flag) && !(flag == "compilation-config" && allDigits(value.text()));
  if (!value.isScalar() || (!mustBeJson && !trim(value.text()).starts_with("{\""))) {
    return;
  }
  std::string failure;
  Node tree = parseJsonText(value, failure);
  if (!tree.isObject() && mustBeJson) {
    findings
        .add("flag-value", {value},
             formatted("--{} needs a JSON object{}", flag, failure.empty() ? "" : ": " + failure))
        .help("put the JSON in single quotes, with double quotes inside");
    value.become(Node(Node::Kind::Unknown, value.origin));
  } else if (tree.isObject()) {
    locateMembers(tree, value);
    value.become(std::move(tree));
  }
}

void addFlag(Node& flags, std::string_view spelling, Node value, Findings& findings) {
  // `--speculative-config.method mtp` sets one key of a JSON value.
  const std::size_t dot = std::min(spelling.find('.'), spelling.size());
  std::string name = replaced(spelling.substr(0, dot), "_", "-");
  name.erase(0, name.find_first_not_of('-'));
  name = Text(builtIn("runtimes/vllm/defaults.json")["short flags"][name]).valueOr(name);
  if (name.starts_with("no-") && value.boolean()) {
    name.erase(0, 3);
    value = Node(!value.isTrue(), value.origin);
  }
  const auto keys = split(spelling.substr(dot), ".");
  if (keys.empty()) {
    parseJsonValue(value, name, findings);
  }
  if (keys.empty() || keys.size() > kMaxDepth) {
    return flags.set(name, std::move(value));
  }
  std::string pointer = pointerToken(name);
  for (const std::string_view key : keys) {
    pointer += pointerToken(key);
  }
  flags.setAt(pointer, std::move(value));
}

Node typedWord(const Node& word) {
  if (!word.isString()) {
    return word;
  }
  Node value = Node::plain(word.text(), word.origin);
  return value.number() || oneOf(lower(word.text()), {"true", "false"}) ? value : word;
}

/// The values from `at` up to the next flag. A flag takes one, unless it is known to take several.
Node takeValues(std::span<const Node> words, std::size_t& at, const std::string& name,
                bool modelSeen) {
  std::vector<Node> values;
  const bool several = modelSeen || listedAs("lists", name);
  while (at < words.size() && !isFlag(words[at]) &&
         (values.empty() || (several && (listedAs("lists", name) || !words[at].isUnknown())))) {
    values.push_back(typedWord(words[at++]));
  }
  if (values.size() < 2) {
    return values.empty() ? Node() : values.front();
  }
  Node list = Node::array(values);
  list.origin = values.front().origin;
  return list;
}

}  // namespace

std::optional<std::size_t> serveArguments(const std::vector<Node>& words) {
  if (words.empty() || oneOf(words[0].text(), {"echo", "printf", "pkill", "pgrep", "grep"})) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].text() == "vllm.entrypoints.openai.api_server") {
      return i + 1;
    }
    if (i + 1 < words.size() && namesProgram(words[i], "vllm") && words[i + 1].text() == "serve") {
      return i + 2;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> proxyArguments(const std::vector<Node>& words) {
  const auto first =
      std::ranges::find_if(words, [](const Node& word) { return word.text().starts_with("--"); });
  const bool isProxy = std::ranges::any_of(
      words, [](const Node& word) { return word.text().starts_with("--prefiller-host"); });
  return isProxy ? std::optional(static_cast<std::size_t>(first - words.begin())) : std::nullopt;
}

Arguments parseArguments(std::span<const Node> words, Findings& findings) {
  Arguments result{Node::object()};
  for (std::size_t at = 0; at < words.size();) {
    const Node& word = words[at++];
    if (!isFlag(word)) {
      const bool isModel = !result.flags["model"].present();
      if (isModel) {
        result.flags.set("model", word);
      }
      result.open = result.open || (!isModel && word.isUnknown());
      if (!isModel && word.isString() && !word.text().empty() &&
          !looksLikePlaceholder(word.text())) {
        findings
            .add("flag-value", {word}, formatted("{} belongs to no flag", inQuotes(word.text())))
            .help("a switch takes no value");
      }
      continue;
    }
    const std::size_t equals = word.text().find('=');
    const std::string name = replaced(word.text().substr(0, equals), "_", "-")
                                 .substr(word.text().starts_with("--") ? 2 : 1);
    Node value;
    if (equals != std::string::npos) {
      value = typedWord(Node(word.text().substr(equals + 1), word.origin));
    } else if (!isSwitch(name) || contains(name, ".")) {
      value = takeValues(words, at, name, result.flags["model"].present());
    }
    if (!value.present()) {
      value = Node(true, word.origin);
    }
    value.origin.keyOffset =
        word.origin.source == value.origin.source ? word.origin.offset : value.origin.offset;
    addFlag(result.flags, word.text().substr(0, equals), std::move(value), findings);
  }
  return result;
}

Node canonicalFlags(const Node& flags, Findings& findings) {
  Node result(Node::Kind::Object, flags.origin);
  for (const Node& flag : flags) {
    addFlag(result, flag.key(), flag, findings);
  }
  return result;
}

void checkSpelling(const Node& flags, Findings& findings) {
  static const Strings kKnown = [] {
    Strings names;
    for (const Node& kind : builtIn("runtimes/vllm/defaults.json")["flags"]) {
      for (const std::string_view name : split(kind.text(), " ")) {
        names.emplace_back(name);
      }
    }
    return names;
  }();
  for (const Node& flag : flags) {
    // argparse takes any unambiguous beginning of a flag.
    if (!flag.origin.fromUser() || std::ranges::any_of(kKnown, [&](const std::string& name) {
          return name.starts_with(flag.key());
        })) {
      continue;
    }
    if (const auto near = nearest(flag.key(), kKnown)) {
      findings
          .add("misspelt-key", {flag.origin.key()},
               formatted("vLLM may not know the flag {}", inQuotes("--" + flag.key())))
          .help(formatted("did you mean --{}?", *near));
    }
  }
}

std::optional<std::string> negatedName(std::string_view flag) {
  const bool mayBeOn = (flag.starts_with("enable-") && flag != "enable-expert-parallel") ||
                       listedAs("on by default", flag);
  return mayBeOn ? std::optional(formatted("no-{}", flag)) : std::nullopt;
}

std::string flagText(const Node& flag) {
  if (flag.isTrue()) {
    return shellWord("--" + flag.key());
  }
  if (flag.boolean()) {
    return negatedName(flag.key()) ? shellWord("--" + *negatedName(flag.key())) : "";
  }
  // As a word of its own, a value that starts with a dash would be taken for a flag.
  if (flag.isString() && isFlag(flag)) {
    return shellWord(formatted("--{}={}", flag.key(), flag.text()));
  }
  std::string text = shellWord("--" + flag.key());
  for (const Node& value : flag.isArray() ? flag : Node::array({flag})) {
    text += " " + shellWord(toBareText(value));
  }
  return text;
}

}  // namespace moeconf::vllm
