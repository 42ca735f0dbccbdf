#include "shell/tokens.hpp"

#include <algorithm>
#include <array>

#include "shell/cursor.hpp"
#include "shell/word_reader.hpp"

namespace moeconf::shell {
namespace {

struct Operator {
  std::string_view symbol;
  Token::Kind kind;
};

/// A symbol comes before the shorter ones that it starts with.
constexpr auto kOperators = std::to_array<Operator>({
    {";;&", Token::Kind::EndOfCase},
    {";;", Token::Kind::EndOfCase},
    {";&", Token::Kind::EndOfCase},
    {";", Token::Kind::EndOfCommand},
    {"(", Token::Kind::OpenBracket},
    {")", Token::Kind::CloseBracket},
    {"||", Token::Kind::Or},
    {"|&", Token::Kind::Pipe},
    {"|", Token::Kind::Pipe},
    {"&&", Token::Kind::And},
    {"&>>", Token::Kind::OtherRedirection},
    {"&>", Token::Kind::OtherRedirection},
    {"&", Token::Kind::Background},
    {"<<<", Token::Kind::OtherRedirection},
    {"<<-", Token::Kind::HereDocument},
    {"<<", Token::Kind::HereDocument},
    {"<>", Token::Kind::OtherRedirection},
    {"<&", Token::Kind::OtherRedirection},
    {"<", Token::Kind::InputFile},
    {">>", Token::Kind::OtherRedirection},
    {">|", Token::Kind::OtherRedirection},
    {">&", Token::Kind::OtherRedirection},
    {">", Token::Kind::OtherRedirection},
});

/// `text` must start with an operator character.
const Operator& operatorAtStartOf(std::string_view text) {
  return *std::ranges::find_if(
      kOperators, [&](const Operator& candidate) { return text.starts_with(candidate.symbol); });
}

/// A `case` pattern such as `--help)` starts like a flag.
bool isCasePattern(std::string_view line) {
  const auto words = split(line, " \t");
  return contains(words.front(), ")") || (words.size() > 1 && oneOf(words[1], {"|", ")"}));
}

class Tokenizer {
 public:
  Tokenizer(const SourcePtr& source, std::string_view range, WordStorage& storage,
            Findings& findings)
      : cursor_(source, range, findings), storage_(storage) {}

  std::vector<Token> run() {
    // This is enough room for a usual start script, so that the vectors need not grow.
    constexpr std::size_t kFewestBytesPerToken = 8;
    constexpr std::size_t kFewestBytesPerPart = 11;
    tokens_.reserve(cursor_.rest().size() / kFewestBytesPerToken);
    storage_.parts.reserve(cursor_.rest().size() / kFewestBytesPerPart);

    while (!cursor_.atEnd()) {
      readNext();
    }
    attachParts();
    return std::move(tokens_);
  }

 private:
  void readNext() {
    const char next = cursor_.peek();
    if (next == '\n') {
      readLineEnd();
    } else if (isSpace(next)) {
      cursor_.skip(1);
    } else if (next == '#') {
      cursor_.skip(cursor_.lineFrom(cursor_.offset()).size());
    } else if (next == '(' && cursor_.peek(1) == '(') {
      readArithmetic();
    } else if (atOperator()) {
      readOperator();
    } else if (next != '\\' || !cursor_.skipContinuation()) {
      readWordToken();
    }
  }

  void readArithmetic() {
    const std::size_t start = cursor_.offset();
    tokens_.push_back({Token::Kind::Arithmetic, start, cursor_.takeBracketed("(", ')')});
  }

  /// The length of the `2` in `2>&1`, or of the `{name}` in `{name}>file`. It belongs to the
  /// operator.
  std::size_t descriptorLength() const {
    constexpr std::size_t kLongest = 40;

    const std::string_view start = cursor_.rest().substr(0, kLongest);
    if (!isDigit(start.front()) && start.front() != '{') {
      return 0;
    }

    const std::size_t sign = start.find_first_of("<> \n");
    if (sign == std::string_view::npos || isSpace(start[sign])) {
      return 0;
    }
    const std::string_view name = start.substr(0, sign);
    const bool isNamed = name.size() > 2 && name.front() == '{' && name.back() == '}' &&
                         isVariableName(name.substr(1, name.size() - 2));
    return allDigits(name) || isNamed ? sign : 0;
  }

  bool atOperator() const {
    if (kOperatorCharacters.has(cursor_.peek())) {
      return !cursor_.placeholderLength() && !cursor_.atProcessSubstitution();
    }
    return descriptorLength() > 0;
  }

  void readOperator() {
    const std::size_t start = cursor_.offset();
    const std::size_t descriptor = descriptorLength();
    const Operator& found = operatorAtStartOf(cursor_.rest().substr(descriptor));
    tokens_.push_back({found.kind, start, cursor_.take(descriptor + found.symbol.size())});

    if (found.kind == Token::Kind::OpenBracket) {
      ++openBrackets_;
    } else if (found.kind == Token::Kind::CloseBracket && openBrackets_ > 0) {
      --openBrackets_;
    }
  }

  void readWordToken() {
    Token word{Token::Kind::Word, cursor_.offset()};
    const std::span<const WordPart> parts = readWord(cursor_, storage_);
    if (parts.empty()) {
      return;
    }

    if (parts.size() == 1 && parts.front().isUnquotedLiteral()) {
      word.text = parts.front().text;
    }
    if (lastTokenIs(Token::Kind::HereDocument)) {
      std::string lastLine;
      for (const WordPart& part : parts) {
        lastLine += part.text;
      }
      hereDocumentEnds_.emplace_back(tokens_.back().offset, std::move(lastLine));
    }
    tokens_.push_back(word);
    partCounts_.push_back(parts.size());
  }

  void readLineEnd() {
    const std::size_t lineEnd = cursor_.offset();
    cursor_.skip(1);

    if (const auto flagLine = flagLineWithoutCommand()) {
      cursor_.report(lineEnd, "a backslash is missing here, so the flags below are lost")
          .help("end the line with ' \\'");
      cursor_.moveTo(*flagLine);
      return;
    }

    tokens_.push_back({Token::Kind::EndOfCommand, lineEnd});
    readHereDocuments();
  }

  /// The next line, if it starts with a flag that was meant for the command that has just ended.
  std::optional<std::size_t> flagLineWithoutCommand() const {
    // The lines of an array need no backslash.
    const bool needsBackslash = openBrackets_ == 0 && hereDocumentEnds_.empty();
    if (!lastTokenIs(Token::Kind::Word) || !needsBackslash) {
      return std::nullopt;
    }

    const auto flagLine = cursor_.nextFlagLine();
    if (flagLine && isCasePattern(cursor_.lineFrom(*flagLine))) {
      return std::nullopt;
    }
    return flagLine;
  }

  void readHereDocuments() {
    for (const auto& [start, lastLine] : hereDocumentEnds_) {
      storage_.hereDocuments.emplace(start, cursor_.takeLinesBefore(lastLine));
    }
    hereDocumentEnds_.clear();
  }

  bool lastTokenIs(Token::Kind kind) const {
    return !tokens_.empty() && tokens_.back().kind == kind;
  }

  /// The parts move while their vector grows, so the words get them only at the end.
  void attachParts() {
    std::span<const WordPart> remaining = storage_.parts;
    auto count = partCounts_.begin();
    for (Token& token : tokens_) {
      if (token.isWord()) {
        token.parts = remaining.first(*count);
        remaining = remaining.subspan(*count);
        ++count;
      }
    }
  }

  Cursor cursor_;
  WordStorage& storage_;
  std::vector<Token> tokens_;
  /// The number of parts of each word.
  std::vector<std::size_t> partCounts_;
  /// For each here-document that starts after this line: its operator's offset, and its delimiter.
  std::vector<std::pair<std::size_t, std::string>> hereDocumentEnds_;
  std::size_t openBrackets_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const SourcePtr& source, std::string_view range, WordStorage& storage,
                            Findings& findings) {
  return Tokenizer(source, range, storage, findings).run();
}

}  // namespace moeconf::shell
