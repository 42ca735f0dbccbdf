// Finds the secrets in a text. It uses no parser, because a secret must stay hidden in a file that
// cannot be parsed too. Where the end of a secret is in doubt, it takes more.
#include <algorithm>
#include <set>

#include "document/character_set.hpp"
#include "document/pasted.hpp"
#include "document/secrets.hpp"
#include "document/secrets_by_form.hpp"
#include "document/text.hpp"

namespace moeconf {
namespace {

constexpr auto kSecretNameCharacters = CharacterSet::alphanumericAnd("_-.");
constexpr CharacterSet kInlineBlanks(" \t");
constexpr CharacterSet kQuoting("'\"\\");

/// Removes the first of `starts` that the text starts with.
bool skipOneOf(std::string_view& text, Words starts) {
  for (const std::string_view start : starts) {
    if (text.starts_with(start)) {
      text.remove_prefix(start.size());
      return true;
    }
  }
  return false;
}

void skipAll(std::string_view& text, const CharacterSet& characters) {
  text.remove_prefix(characters.prefixOf(text).size());
}

/// Removes all up to the end of one of `separators`, if only symbols and blanks come before it.
/// They may be a closing quote, or a slip.
bool skipSeparator(std::string_view& text, Words separators) {
  constexpr std::size_t kMostBytesBefore = 40;
  static constexpr auto kEnds = CharacterSet::alphanumericAnd("\n=:");

  for (std::size_t index = 0; index < std::min(text.size(), kMostBytesBefore); ++index) {
    if (std::string_view rest = text.substr(index); skipOneOf(rest, separators)) {
      text = rest;
      return true;
    }
    if (kEnds.has(text[index])) {
      break;
    }
  }
  return false;
}

bool startsWithKey(std::string_view text) {
  skipAll(text, CharacterSet(" \t,-\"'/"));
  const std::string_view key = CharacterSet::alphanumericAnd("_-./").prefixOf(text);
  text.remove_prefix(key.size());
  skipAll(text, CharacterSet(" \"'"));
  return !key.empty() && text.starts_with(':');
}

/// A flag or a comment does. A long word after a single dash is a token that starts so.
bool endsArguments(std::string_view text) {
  constexpr std::size_t kLongestShortFlag = 5;
  skipOneOf(text, {"\"", "'", "\\\""});
  const std::string_view word = kSecretNameCharacters.prefixOf(text);
  const bool isShortFlag = word.starts_with('-') && word.size() <= kLongestShortFlag;
  return text.starts_with('#') || text.starts_with("--") || isShortFlag;
}

std::string_view firstLineOf(std::string_view text) {
  return text.substr(0, text.find('\n'));
}

/// The size of the quoted text at the start, with its quotes. An open quote ends with its line.
std::size_t quotedSize(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && text[size] != '\n') {
    if (text[size] == text.front()) {
      return size + 1;
    }
    size += text[size] == '\\' && text.front() == '"' ? 2 : 1;
  }
  return std::min(size, text.size());
}

/// The start of the text, up to the first of `ends` that is outside quotes and brackets.
std::string_view valueBefore(std::string_view text, const CharacterSet& ends) {
  std::size_t size = 0;
  int depth = 0;
  while (size < text.size() && text[size] != '\n' && (depth > 0 || !ends.has(text[size]))) {
    const char c = text[size];
    depth += static_cast<int>(c == '[' || c == '{' || c == '(');
    depth -= static_cast<int>(depth > 0 && (c == ']' || c == '}' || c == ')'));
    if (c == '"' || c == '\'') {
      size += quotedSize(text.substr(size));
    } else {
      size += c == '\\' ? 2 : 1;
    }
  }
  return text.substr(0, size);
}

std::string_view withoutQuotes(std::string_view value) {
  value = trim(value);
  skipAll(value, kQuoting);
  while (!value.empty() && kQuoting.has(value.back())) {
    value.remove_suffix(1);
  }
  return value;
}

class SecretFinder {
 public:
  explicit SecretFinder(std::string_view text) : text_(text) {}

  std::vector<std::string_view> find() {
    scan();
    if (!aliases_.empty()) {
      secrets_.clear();
      scan();
    }
    return std::move(secrets_);
  }

 private:
  void scan() {
    rest_ = text_;
    while (!rest_.empty()) {
      const std::string_view word = kSecretNameCharacters.prefixOf(rest_);
      rest_.remove_prefix(std::max<std::size_t>(word.size(), 1));
      if (!word.empty()) {
        readAfter(word);
      }
    }
  }

  void readAfter(std::string_view word) {
    const std::optional<std::string_view> secret = secretByForm(word, rest_);
    // The random letters of a token may spell a secret name.
    const bool isToken = secret && secret->data() == word.data();
    if (!isToken && (namesSecret(word) || aliases_.contains(word))) {
      readValueOf(word);
    } else if (secret) {
      keep(*secret);
    }
  }

  /// `key` alone is a label, but not in a URL's query, or as the end of `--api–key`.
  bool namesSecret(std::string_view word) const {
    if (word != "key") {
      return isSecretName(word);
    }
    return textBefore(word).ends_with('?') || textBefore(word).ends_with('&') || isFlag(word);
  }

  void readValueOf(std::string_view name) {
    const std::string_view before = textBefore(name);
    if (before.ends_with("${")) {
      readDefault();
    } else if (skipSeparator(rest_, {"=", "\uFF1D"})) {
      readAssigned(name);
    } else if (skipSeparator(rest_, {":", "\uFF1A"}) || skipToValueKey()) {
      readMember(name);
    } else if (isFlag(name)) {
      readArguments(name);
    } else if (before.ends_with('&') || lacksSeparator(name)) {
      keep(withoutQuotes(firstLineOf(rest_)));
    }
  }

  /// `${NAME:-default}`. The text after `:?` is a message.
  void readDefault() {
    if (skipOneOf(rest_, {":-", ":=", "-", "="})) {
      keep(withoutQuotes(CharacterSet("}\n").textBefore(rest_)));
    }
  }

  void readAssigned(std::string_view name) {
    static constexpr CharacterSet kWordEnds(" \t");
    const std::string_view before = textBefore(name);
    skipAll(rest_, kInlineBlanks);
    if (skipOneOf(rest_, {"\\\n"})) {
      skipAll(rest_, kInlineBlanks);
    }

    skipOneOf(rest_, {"Basic ", "Bearer ", "Token "});

    // In `"NAME=value"`, the quote before the name ends the value.
    const bool isInQuotes = before.ends_with('"') || before.ends_with('\'');
    if (isInQuotes && !rest_.empty() && !kQuoting.has(rest_.front())) {
      keepValue(CharacterSet(before.ends_with('"') ? "\"\n" : "'\n").textBefore(rest_));
    } else {
      keepValue(valueBefore(rest_, kWordEnds));
    }
    readOpenLines(name);
  }

  /// The value of a YAML or JSON key.
  void readMember(std::string_view name) {
    static constexpr CharacterSet kFlowEnds(",}");
    static constexpr CharacterSet kNoEnds("");
    static constexpr CharacterSet kBeforeContent(" \t\n{\"'");

    std::string_view content = rest_;
    skipAll(content, kBeforeContent);
    if (skipOneOf(content, {"fromEnv", "fromSecret"})) {
      return;
    }

    const std::string_view line = lineBefore(name);
    const bool isInFlow = containsAny(line, {"{", ","}) || line.ends_with('"');
    skipAll(rest_, kInlineBlanks);
    if (rest_.starts_with(',') && !startsWithKey(rest_)) {
      skipAll(rest_, CharacterSet(" \t,"));
    }

    const std::string_view value = valueBefore(rest_, isInFlow ? kFlowEnds : kNoEnds);
    keepValue(value);
    if (std::ranges::none_of(value, isAlphanumeric) && !contains(value, "\"\"")) {
      readValueOnNextLine();
    }
    readDeeperLines(name);
  }

  /// It is taken however it is indented, because that may be the mistake.
  void readValueOnNextLine() {
    if (!rest_.starts_with('\n')) {
      return;
    }
    const std::string_view line = firstLineOf(rest_.substr(1));
    if (!startsWithKey(line)) {
      keepValue(trim(line));
    }
  }

  /// A value goes on in the lines that are indented more than its key, and in a list below it.
  void readDeeperLines(std::string_view name) {
    const std::size_t keyColumn = CharacterSet(" \t-").prefixOf(lineBefore(name)).size();
    skipAll(rest_, CharacterSet(" \t\r"));
    while (rest_.starts_with('\n')) {
      const std::string_view line = firstLineOf(rest_.substr(1));
      const std::size_t column = kInlineBlanks.prefixOf(line).size();
      const bool isItem = column == keyColumn && line.substr(column).starts_with("- ");
      if (column <= keyColumn && !isItem && !trim(line).empty()) {
        return;
      }
      keepValue(line.substr(column));
    }
  }

  /// A quote or a bracket that is still open takes in the next lines, if they are indented.
  void readOpenLines(std::string_view name) {
    const std::string_view line = lineBefore(rest_);
    const bool isOpen = std::ranges::count(line, '"') % 2 == 1 ||
                        std::ranges::count(line, '\'') % 2 == 1 || line.ends_with('(');
    if (isOpen && rest_.starts_with('\n')) {
      readDeeperLines(name);
    }
  }

  /// A flag takes the words up to the next flag, in a command or in a list.
  void readArguments(std::string_view flag) {
    static constexpr CharacterSet kWordEnds(" \t,;|&>]");
    const bool isInQuotes = !rest_.empty() && kQuoting.has(rest_.front());
    if (isInQuotes) {
      skipOneOf(rest_, {"\"", "'", "\\\""});
    }

    const bool isItem = trim(lineBefore(flag)).starts_with("- ") || trim(lineBefore(flag)) == "-";
    while (skipToArgument(isItem) && !endsArguments(rest_)) {
      const std::string_view argument = valueBefore(rest_, kWordEnds);
      if (argument.empty()) {
        return;
      }
      keepValue(argument);
    }
  }

  /// Returns false at the end of the command. An indented line goes on with it, even if the
  /// backslash was forgotten.
  bool skipToArgument(bool isItem) {
    bool isContinued = false;
    while (true) {
      if (skipOneOf(rest_, {"\\\n", "\\ ", "\\\t", "\\\r"})) {
        isContinued = true;
      } else if (rest_.starts_with('\n') && !isContinued) {
        if (!skipOneOf(rest_, {"\n ", "\n\t"}) && !(isItem && skipOneOf(rest_, {"\n"}))) {
          return false;
        }
      } else if (!skipOneOf(rest_, {" ", "\t", "\r", "\n", ",", "- "})) {
        return !rest_.empty();
      }
    }
  }

  /// In a list of variables, `value` follows the name.
  bool skipToValueKey() {
    std::string_view next = rest_;
    skipAll(next, CharacterSet(" \t\n,\"'"));
    if (!skipOneOf(next, {"value:", "value\":", "value\" :"})) {
      return false;
    }
    rest_ = next;
    return true;
  }

  bool isFlag(std::string_view name) const {
    // Each pasted dash takes three bytes.
    constexpr std::size_t kDashSize = 3;

    const std::string_view before = textBefore(name);
    const auto pasted =
        pastedCharacterAt(before.substr(before.size() - std::min(before.size(), kDashSize)));
    return name.starts_with('-') || (pasted && pasted->kind == PastedCharacter::Kind::Dash);
  }

  /// True for a name that is where a key or a variable would be. A plain word starts a sentence.
  bool lacksSeparator(std::string_view name) const {
    const std::string_view before = withoutQuotes(lineBefore(name));
    const bool isPlaceOfKey =
        oneOf(before, {"", "export", "ENV"}) || before.ends_with('{') || before.ends_with(',');
    const bool isCompound =
        containsAny(name, {"_", "-"}) || lower(name.substr(1)) != name.substr(1);
    std::string_view after = rest_;
    skipAll(after, kQuoting);
    const bool isFollowed = !after.empty() && !holds(std::string_view(",}])"), after.front());
    return isPlaceOfKey && isCompound && isFollowed;
  }

  /// A value that only refers to a variable or an anchor makes that name a secret one.
  void keepValue(std::string_view written) {
    const std::string_view value = withoutQuotes(written);
    std::string_view alias = value;
    if (skipOneOf(alias, {"${", "$", "*"})) {
      alias = kSecretNameCharacters.prefixOf(alias);
      if (isVariableName(alias)) {
        aliases_.insert(alias);
      }
    }

    keep(value);
    moveBehind(written);
  }

  void keep(std::string_view secret) {
    if (canBeSecret(secret)) {
      secrets_.push_back(secret);
    }
    moveBehind(secret);
  }

  void moveBehind(std::string_view part) {
    const std::size_t end = textBefore(part).size() + part.size();
    rest_ = text_.substr(std::max(end, textBefore(rest_).size()));
  }

  std::string_view textBefore(std::string_view part) const { return {text_.data(), part.data()}; }

  /// The search is bounded, so that a text of one huge line takes linear time.
  std::string_view lineBefore(std::string_view part) const {
    constexpr std::size_t kMostBytes = 500;
    std::string_view before = textBefore(part);
    before.remove_prefix(before.size() - std::min(before.size(), kMostBytes));
    return before.substr(before.rfind('\n') + 1);
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<std::string_view> secrets_;
  std::set<std::string_view> aliases_;
};

}  // namespace

std::vector<std::string_view> secretsIn(std::string_view text) {
  return SecretFinder(text).find();
}

}  // namespace moeconf
