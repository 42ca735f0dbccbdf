#include "runtimes/vllm/command_line.hpp"

#include "document/print.hpp"
#include "launch/reading.hpp"
#include "runtimes/vllm/flag_json.hpp"
#include "runtimes/vllm/flag_spelling.hpp"
#include "runtimes/vllm/proxy_programs.hpp"

namespace moeconf::vllm {
namespace {

Node typedWord(const ShellWord& word) {
  if (word.isUnknown) {
    Node json = partlyKnownJson(word);
    return json.present() ? json : word.node();
  }

  Node value = Node::plain(word.text, word.origin);
  const bool isTyped = value.number() || oneOf(lower(word.text), {"true", "false"});
  return isTyped ? value : word.node();
}

bool startsWith(std::span<const ShellWord> words, const FlagWords& flag) {
  if (words.size() <= flag.values.size() || words.front().text != flag.first) {
    return false;
  }
  return std::ranges::equal(flag.values, words.subspan(1, flag.values.size()), {}, toBareText,
                            &ShellWord::text);
}

bool standsForFlags(const ShellWord& word) {
  return word.isUnknown && !word.possibleFlags().empty();
}

class ArgumentParser {
 public:
  ArgumentParser(std::span<const ShellWord> words, const ParseContext& context, Findings& findings)
      : rest_(words), context_(context), findings_(findings) {}

  Arguments parse() && {
    while (!rest_.empty()) {
      if (standsForFlags(rest_.front())) {
        readPossibleFlags();
      } else if (!isFlag(rest_.front().text)) {
        readPositional();
      } else if (!readWrittenFlag()) {
        readFlag();
      }
    }
    applyDottedKeys();
    return std::move(result_);
  }

 private:
  /// In a script of ours, the word gets the origin of the flag that it was printed from.
  ShellWord takeWord() {
    ShellWord word = rest_.front();
    rest_ = rest_.subspan(1);
    if (isWritten()) {
      word.origin = writtenOriginOf(word);
    }
    return word;
  }

  bool isWritten() const { return !context_.written.empty(); }

  /// Of the flags whose text has this word, the one that the user chose most deliberately.
  Origin writtenOriginOf(const ShellWord& word) const {
    Origin found;
    for (const Node* flags : context_.written) {
      for (const Node& flag : *flags) {
        const bool isMoreDeliberate = flag.origin.standing > found.standing;
        if (isMoreDeliberate &&
            (contains(word.text, flag.key()) || contains(toBareText(flag), word.text))) {
          found = flag.origin;
        }
      }
    }
    return found;
  }

  bool hasModel() const { return context_.hasModel || result_.flags["model"].present(); }

  /// A branch that is not known has added these, or has not. They hide no other flag.
  void readPossibleFlags() {
    const ShellWord word = takeWord();
    for (const std::string& spelling : word.possibleFlags()) {
      Findings ignored;
      std::string name = readSpelling({spelling, word.origin}, context_.release, ignored).name;
      if (name.starts_with("no-") && isNegatable(name.substr(3))) {
        name.erase(0, 3);
      }
      result_.flags.set(name, Node::unknown(word.node().expression(), word.origin));
    }
  }

  bool atValue() const {
    return !rest_.empty() && !isFlag(rest_.front().text) && !standsForFlags(rest_.front());
  }

  void readPositional() {
    if (!hasModel()) {
      readModel();
      return;
    }

    const ShellWord word = takeWord();
    // Only a user's example has text that is still to be filled in.
    const bool isPlaceholder = !isWritten() && looksLikePlaceholder(word.text);
    if (word.isUnknown) {
      result_.open = true;
    } else if (!word.text.empty() && !isPlaceholder) {
      reportStray(word);
    }
  }

  /// The words after it, up to the next flag, are a part of the same mistake.
  void reportStray(const ShellWord& word) {
    const bool lacksDashes = formOfFlag(longName(word.text)) != FlagForm::NotKnown;
    findings_
        .add("flag-value", {word.origin}, formatted("{} belongs to no flag", inQuotes(word.text)))
        .help(lacksDashes ? formatted("did you mean --{}?", longName(word.text)) : strayHelp_);
    skipValues();
  }

  bool atKnownValue() const {
    return !rest_.empty() && !rest_.front().isUnknown && !isFlag(rest_.front().text);
  }

  void skipValues() {
    while (atKnownValue()) {
      rest_ = rest_.subspan(1);
    }
  }

  void readModel() {
    for (const Node* flags : context_.written) {
      const Node& model = (*flags)["model"];
      if (model.present() && model.text() == rest_.front().text) {
        result_.flags.set("model", model);
        rest_ = rest_.subspan(1);
        return;
      }
    }
    result_.flags.set("model", takeWord().node());
  }

  /// False unless the next words are exactly those of a written flag.
  bool readWrittenFlag() {
    constexpr std::string_view kNegated = "--no-";
    const std::string_view word = rest_.front().text;
    const std::string_view spelling = word.substr(0, word.find('='));

    for (const Node* flags : context_.written) {
      if (spelling.starts_with("--") && takeIfNext((*flags)[spelling.substr(2)])) {
        return true;
      }
      if (spelling.starts_with(kNegated) &&
          takeIfNext((*flags)[spelling.substr(kNegated.size())])) {
        return true;
      }
    }
    return false;
  }

  bool takeIfNext(const Node& flag) {
    const auto words = flag.present() ? flagWords(flag) : std::nullopt;
    if (!words || !startsWith(rest_, *words)) {
      return false;
    }

    rest_ = rest_.subspan(1 + words->values.size());
    if (flag.origin.fromUser()) {
      addFlag(result_.flags, completed(replaced(flag.key(), "_", "-")), flag, findings_);
    } else {
      // Our own flags have their full names, and their JSON is a tree already.
      result_.flags.set(flag.key(), flag);
    }
    return true;
  }

  std::string completed(std::string name) const {
    return context_.release ? completedName(std::move(name), *context_.release) : name;
  }

  FlagForm formOf(const SpeltFlag& flag) const {
    if (!context_.release) {
      const bool listsServers = containsAny(flag.name, {"prefiller-", "decoder-"}) ||
                                flag.name.ends_with("-hosts") || flag.name.ends_with("-ports");
      return listsServers ? FlagForm::Texts : formOfFlag(flag.name);
    }
    return flag.keys.empty() ? formOfFlag(flag.name) : FlagForm::Text;
  }

  void readFlag() {
    const ShellWord word = takeWord();
    const SpeltFlag flag = readSpelling(word, context_.release, findings_);
    const FlagForm form = formOf(flag);

    Node value;
    if (flag.attached) {
      value = attachedValue({*flag.attached, word.origin}, flag.name, form);
    } else if (atOnlyValue(form) || (!flag.keys.empty() && !rest_.empty())) {
      value = oneValue(takeWord(), flag.name, form);
    } else if (form != FlagForm::Switch) {
      value = takeValues(form);
    }
    strayHelp_ =
        form == FlagForm::Switch
            ? "a switch takes no value"
            : formatted("--{} takes one value; put one that has spaces in quotes", flag.name);

    if (!value.present()) {
      value = withoutValue(word, flag.name, form);
    }

    const bool sameFile = word.origin.source == value.origin.source;
    value.origin.keyOffset = sameFile ? word.origin.offset : value.origin.offset;
    if (flag.keys.empty()) {
      addFlag(result_.flags, flag.name, std::move(value), findings_);
    } else {
      addDottedKey(dotted_, flag, value);
    }
  }

  /// The rules on numbers report those that are missing.
  Node withoutValue(const ShellWord& word, std::string_view name, FlagForm form) {
    const OptionRow* row = context_.release ? newestRow(flagName(name)) : nullptr;
    const bool needsText = form == FlagForm::Text || form == FlagForm::Texts;
    if (row == nullptr || !needsText || row->attribute("values") == "?") {
      return {true, word.origin};
    }

    findings_.add("flag-value", {word.origin}, formatted("--{} has no value", name))
        .help("give one, or remove the flag");
    return Node(Node::Kind::Unknown, word.origin);
  }

  /// The value of `--flag=value`.
  Node attachedValue(const ShellWord& word, std::string_view name, FlagForm form) {
    const bool isKnownSwitch = form == FlagForm::Switch && context_.release &&
                               newestRow(flagName(name.substr(name.starts_with("no-") ? 3 : 0)));
    if (!isKnownSwitch) {
      return oneValue(word, name, form);
    }

    const bool meansOff = parseSwitch(word.text) == false || word.text == "0";
    findings_
        .add("flag-value", {word.origin}, formatted("--{} is a switch, and takes no value", name))
        .help(meansOff && isNegatable(name) ? formatted("write --no-{}", name)
                                            : "give the flag alone, or leave it out");
    return Node(Node::Kind::Unknown, word.origin);
  }

  /// The parser makes one JSON value of a flag's dotted keys and puts it last, so it wins.
  void applyDottedKeys() {
    for (const Node& keys : dotted_) {
      if (const Node& whole = result_.flags[keys.key()]; whole.present()) {
        findings_
            .add("ignored-option", {whole},
                 formatted("vLLM drops this value, because --{} is also given with a dotted key",
                           keys.key()))
            .help("move the dotted keys into the JSON");
      }
      result_.flags.set(keys.key(), keys);
    }
  }

  bool atOnlyValue(FlagForm form) const {
    if (!atValue()) {
      return false;
    }
    return takesOneValue(form) || isSplitJson(rest_.front(), form);
  }

  /// The value of a flag that takes one. The other pieces of a value that the shell has split are
  /// skipped.
  Node oneValue(const ShellWord& word, std::string_view name, FlagForm form) {
    // Quotes in a variable's text are ordinary characters, unless `eval` or another shell reads
    // them.
    const bool opensQuote = word.text.starts_with('\'') || word.text.starts_with('"');
    if (opensQuote && atKnownValue() && !isJsonChangedByShell(word)) {
      findings_
          .add("flag-value", {word.origin},
               formatted("the value of --{} is split at its spaces, because its quotes are a part "
                         "of the text",
                         name))
          .warningIf(true)
          .help("keep the flags in an array, and pass it as \"${NAME[@]}\"");
    } else if (isSplitJson(word, form)) {
      reportJsonChangedByShell(word.origin, name, findings_);
    } else {
      return typedWord(word);
    }

    skipValues();
    return Node(Node::Kind::Unknown, word.origin);
  }

  /// In a script of ours, a word's origin is in the spec, which no shell reads.
  bool isSplitJson(const ShellWord& word, FlagForm form) const {
    if (form != FlagForm::Json) {
      // A flag that we do not know may take a list, such as `{a,b}`.
      const bool mayBeJson = form == FlagForm::NotKnown && contains(word.text, ":");
      return mayBeJson && !isWritten() && isJsonChangedByShell(word);
    }

    const bool isUnclosed = word.text.starts_with('{') && !word.text.ends_with('}');
    return (isUnclosed && atKnownValue()) || (!isWritten() && isJsonChangedByShell(word));
  }

  /// Whether a flag that has one value takes this word too. A flag that we do not know may take a
  /// list, but the word may also be the model, or stand for more flags.
  bool continuesList(FlagForm form, const ShellWord& word) const {
    return form != FlagForm::NotKnown || (hasModel() && !word.isUnknown);
  }

  /// Absent if the flag has none.
  Node takeValues(FlagForm form) {
    std::vector<Node> values;
    while (atValue()) {
      if (!values.empty() && !continuesList(form, rest_.front())) {
        break;
      }
      values.push_back(typedWord(takeWord()));
    }

    if (values.empty()) {
      return {};
    }
    if (values.size() == 1) {
      return std::move(values.front());
    }
    const Origin origin = values.front().origin;
    Node list = Node::array(std::move(values));
    list.origin = origin;
    return list;
  }

  std::span<const ShellWord> rest_;
  const ParseContext& context_;
  Findings& findings_;
  Arguments result_;
  /// The JSON values that were given key by key.
  Node dotted_;
  /// For a word that follows the last flag and its values.
  std::string strayHelp_ = "put a path that has spaces in quotes";
};

}  // namespace

std::optional<std::size_t> serveArguments(const ShellWords& words) {
  if (words.empty() || oneOf(words[0].text, {"echo", "printf", "pkill", "pgrep", "grep"})) {
    return std::nullopt;
  }

  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    const bool isModule = word == "vllm.entrypoints.openai.api_server";
    const bool isSubcommand = word == "serve" && i > 0 && namesProgram(words[i - 1], "vllm");
    if (isModule || isSubcommand) {
      const bool onlyAsks = i + 1 < words.size() &&
                            (words[i + 1].text.starts_with("--help") || words[i + 1].text == "-h");
      return onlyAsks ? std::nullopt : std::optional(i + 1);
    }
  }
  return std::nullopt;
}

bool runsProxy(const ShellWords& words) {
  // Other programs have a flag for servers' hosts too.
  const auto showsProxy = [](const ShellWord& word) {
    return word.text.starts_with("--prefiller-host") || word.text == "--dp-hosts" ||
           word.text.ends_with(kHybridProxy.file);
  };
  return std::ranges::any_of(words, showsProxy);
}

Arguments parseArguments(std::span<const ShellWord> words, const ParseContext& context,
                         Findings& findings) {
  return ArgumentParser(words, context, findings).parse();
}

}  // namespace moeconf::vllm
