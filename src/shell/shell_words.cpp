#include "shell/shell_words.hpp"

namespace moeconf {
namespace {

class ShellLexer {
 public:
  ShellLexer(const SourcePtr& source, Findings& findings)
      : source_(source), text_(source->text()), findings_(findings) {}

  std::vector<ShellToken> run() {
    while (at_ < text_.size()) {
      if (isSpace(peek()) && peek() != '\n') {
        ++at_;
      } else if (peek() == '#') {
        at_ = lineEnd(at_);
      } else if (peek() == '(' && peek(1) == '(') {
        const std::size_t start = at_;
        tokens_.push_back({ShellToken::Kind::Arithmetic,
                           start,
                           std::string(take(bracketedLength(0, '(', ')'))),
                           {}});
      } else if (!continuation() && !shellOperator()) {
        word();
      }
    }
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  std::size_t lineEnd(std::size_t from) const {
    return std::min(text_.find('\n', from), text_.size());
  }
  Finding& report(std::size_t at, std::string message) {
    return findings_.add("shell-syntax", {Origin::in(source_, at)}, std::move(message));
  }

  /// Where the next flag stands, if only comments and blank lines come before it.
  std::optional<std::size_t> nextFlag(std::size_t from) const {
    for (; from < text_.size(); from = lineEnd(from) + 1) {
      const std::string_view line = trim(text_.substr(from, lineEnd(from) - from));
      if (line.starts_with("--")) {
        return from;
      }
      if (!line.empty() && !line.starts_with('#')) {
        break;
      }
    }
    return std::nullopt;
  }

  /// A backslash that ends a line, or was meant to. After reporting a broken one, reads on as it
  /// was meant, so that the flags below are still checked.
  bool continuation() {
    if (peek() != '\\') {
      return false;
    }
    const std::size_t end = std::min(text_.find_first_not_of(" \t", at_ + 1), text_.size());
    const bool comment = end < text_.size() && text_[end] == '#' && end > at_ + 1;
    if (!comment && end < text_.size() && text_[end] != '\n') {
      return false;
    }
    if (end > at_ + 1) {
      report(at_, formatted("{} follows the backslash, so the command ends on this line",
                            comment ? "a comment" : "a space"))
          .help("make the backslash the last character of the line");
    }
    at_ = std::min(lineEnd(at_) + 1, text_.size());
    if (const auto flag = nextFlag(at_); flag && *flag != at_) {
      report(at_, "this comment or blank line ends the command, so the flags below it are lost")
          .help("move it above the command");
      at_ = *flag;
    }
    return true;
  }

  bool shellOperator() {
    if (peek() == '\n') {
      lineBreak();
      return true;
    }
    // The digit of `2>&1` belongs to the operator.
    const std::size_t digits = isDigit(peek()) && (peek(1) == '>' || peek(1) == '<') ? 1 : 0;
    for (const std::string_view symbol : {"<<<", "<<-", "&>>", "&&", "||", ";;", ">>", "<<", ">&",
                                          "<&", "&>", ";", "&", "|", "(", ")", "<", ">"}) {
      if (!text_.substr(at_ + digits).starts_with(symbol) ||
          (symbol == "<" && placeholderLength() > 0)) {
        continue;
      }
      tokens_.push_back({ShellToken::Kind::Operator, at_, std::string(symbol), {}});
      at_ += digits + symbol.size();
      return true;
    }
    return false;
  }

  void lineBreak() {
    const std::size_t end = at_++;
    const bool inCommand = !tokens_.empty() && tokens_.back().kind == ShellToken::Kind::Word;
    const auto flag =
        inCommand && arrayDepth() == 0 && hereDocuments_.empty() ? nextFlag(at_) : std::nullopt;
    // A `case` pattern such as `--help)` starts like a flag too.
    if (flag && !contains(split(text_.substr(*flag, lineEnd(*flag) - *flag), " \t").front(), ")")) {
      report(end, "a backslash is missing here, so the flags below are lost")
          .help("end the line with ' \\'");
      at_ = *flag;
      return;
    }
    tokens_.push_back({ShellToken::Kind::Operator, end, ";", {}});
    for (const std::string& delimiter : hereDocuments_) {
      for (bool found = false; at_ < text_.size() && !found;
           at_ = std::min(lineEnd(at_) + 1, text_.size())) {
        found = trim(text_.substr(at_, lineEnd(at_) - at_)) == delimiter;
      }
    }
    hereDocuments_.clear();
  }

  int arrayDepth() {
    for (; counted_ < tokens_.size(); ++counted_) {
      if (tokens_[counted_].kind != ShellToken::Kind::Operator) {
        continue;
      }
      if (tokens_[counted_].text == "(") {
        ++openBrackets_;
      }
      if (tokens_[counted_].text == ")") {
        openBrackets_ = std::max(openBrackets_ - 1, 0);
      }
    }
    return openBrackets_;
  }

  /// Manuals write `<your_ip>` for a value to fill in; nobody means two redirections by it.
  std::size_t placeholderLength() const {
    constexpr std::size_t kLongest = 80;
    const std::size_t close =
        peek() == '<' ? text_.substr(at_, kLongest).find('>') : std::string_view::npos;
    if (close == std::string_view::npos) {
      return 0;
    }
    const std::string_view name = text_.substr(at_ + 1, close - 1);
    const bool found = !name.empty() && name == trim(name) &&
                       name.find_first_of("<&|;()$\"'\n") == std::string_view::npos;
    return found ? close + 1 : 0;
  }

  void word() {
    ShellToken token{ShellToken::Kind::Word, at_, "", {}};
    while (at_ < text_.size()) {
      if (const std::size_t length = placeholderLength()) {
        literal(token, take(length), false);
      } else if (isSpace(peek()) || holds(std::string_view(";&|()<>"), peek())) {
        break;
      } else if (peek() == '\'') {
        const std::size_t open = at_++;
        literal(token, take(text_.find('\'', at_) - at_), true);
        closeQuote(open);
      } else if (peek() == '"') {
        doubleQuoted(token);
      } else if (peek() == '\\') {
        if (continuation()) {
          continue;
        }
        ++at_;
        literal(token, take(1), true);
      } else if (!expansion(token, false)) {
        literal(token, take(1), false);
      }
    }
    if (token.parts.empty()) {
      return;
    }
    const WordPart& first = token.parts.front();
    if (token.parts.size() == 1 && first.kind == WordPart::Kind::Literal && !first.quoted) {
      token.text = first.text;
    }
    const bool opensDocument = !tokens_.empty() &&
                               tokens_.back().kind == ShellToken::Kind::Operator &&
                               oneOf(tokens_.back().text, {"<<", "<<-"});
    if (opensDocument) {
      hereDocuments_.push_back(first.text);
    }
    tokens_.push_back(std::move(token));
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = text_.substr(at_, length);
    at_ += taken.size();
    return taken;
  }

  static void literal(ShellToken& token, std::string_view text, bool quoted) {
    auto& parts = token.parts;
    if (parts.empty() || parts.back().kind != WordPart::Kind::Literal ||
        parts.back().quoted != quoted) {
      parts.push_back({WordPart::Kind::Literal, "", quoted, std::nullopt});
    }
    parts.back().text += text;
  }

  void closeQuote(std::size_t open) {
    if (take(1).empty()) {
      report(open, "this quote is never closed");
    }
  }

  void doubleQuoted(ShellToken& token) {
    const std::size_t open = at_++;
    if (peek() == '"') {
      literal(token, "", true);
    }
    while (at_ < text_.size() && peek() != '"') {
      if (peek() == '\\' && holds(std::string_view("\"\\$`\n"), peek(1))) {
        const std::string_view escaped = take(2).substr(1);
        if (escaped != "\n") {
          literal(token, escaped, true);
        }
      } else if (!expansion(token, true)) {
        literal(token, take(1), true);
      }
    }
    closeQuote(open);
  }

  /// The length from here through the bracket that closes the one at `peek(ahead)`.
  std::size_t bracketedLength(std::size_t ahead, char open, char close) const {
    std::size_t length = ahead + 1;
    for (int depth = 1; depth > 0 && at_ + length < text_.size(); ++length) {
      depth += (peek(length) == open ? 1 : 0) - (peek(length) == close ? 1 : 0);
    }
    return length;
  }

  bool expansion(ShellToken& token, bool quoted) {
    WordPart part{WordPart::Kind::Opaque, "", quoted, std::nullopt};
    if (peek() == '`') {
      part.text = take(std::min(text_.find('`', at_ + 1), text_.size()) - at_ + 1);
    } else if (peek() != '$') {
      return false;
    } else if (peek(1) == '(') {
      part.text = take(bracketedLength(1, '(', ')'));
    } else if (peek(1) == '{') {
      part.text = take(bracketedLength(1, '{', '}'));
      if (part.text.ends_with('}')) {
        readBraces(part);
      }
    } else {
      std::size_t length = isDigit(peek(1)) || holds(std::string_view("@*#?!$"), peek(1)) ? 2 : 1;
      if (length == 1) {
        while (isAlphanumeric(peek(length)) || peek(length) == '_') {
          ++length;
        }
      }
      if (length == 1) {
        return false;
      }
      part.kind = WordPart::Kind::Variable;
      part.text = take(length).substr(1);
    }
    token.parts.push_back(std::move(part));
    return true;
  }

  /// Understands `${NAME}`, `${NAME[@]}`, `${NAME:?message}` and `${NAME:-literal}`; other forms
  /// stay opaque.
  static void readBraces(WordPart& part) {
    std::string name = part.text.substr(2, part.text.size() - 3);
    name.resize(std::min(name.find(":?"), name.size()));
    std::optional<std::string> fallback;
    if (const std::size_t dash = name.find(":-"); dash != std::string::npos) {
      fallback = replaced(name.substr(dash + 2), "\"", "");
      name.resize(dash);
    }
    if (name.ends_with("[@]")) {
      name.resize(name.size() - 3);
    }
    if (!madeOf(name, "_") || (fallback && fallback->find_first_of("$`'") != std::string::npos)) {
      return;
    }
    part = {WordPart::Kind::Variable, name, part.quoted, fallback};
  }

  const SourcePtr& source_;
  std::string_view text_;
  Findings& findings_;
  std::size_t at_ = 0;
  std::vector<ShellToken> tokens_;
  Strings hereDocuments_;
  std::size_t counted_ = 0;
  int openBrackets_ = 0;
};

}  // namespace

std::vector<ShellToken> shellTokens(const SourcePtr& source, Findings& findings) {
  return ShellLexer(source, findings).run();
}

}  // namespace moeconf
