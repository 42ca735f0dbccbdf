#include "shell/cursor.hpp"

#include <algorithm>

namespace moeconf::shell {
namespace {

/// Finds the end of a bracket. `open_` has the characters that close what is open.
class BracketScanner {
 public:
  BracketScanner(char closingBracket, bool readsQuotes)
      : open_(1, closingBracket), readsQuotes_(readsQuotes) {}

  /// The length through the closing bracket. Nothing if there is none.
  std::optional<std::size_t> lengthIn(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      at += readsQuotes_ ? readQuoting(text.substr(at)) : readBracket(text.substr(at));
      if (open_.empty()) {
        return at + 1;
      }
    }
    return std::nullopt;
  }

 private:
  // Both return how many more characters they have read.

  std::size_t readBracket(std::string_view rest) {
    if (rest.front() == open_.back()) {
      open_.pop_back();
    } else if (rest.starts_with("${") || rest.starts_with("$(")) {
      open_ += rest[1] == '{' ? '}' : ')';
      return 1;
    } else if (rest.front() == '(' && open_.back() == ')') {
      open_ += ')';
    }
    return 0;
  }

  std::size_t readQuoting(std::string_view rest) {
    const bool isInQuotes = open_.back() == '"';
    if (rest.front() == '\\') {
      return 1;
    }
    if (rest.front() == '\'' && !isInQuotes) {
      return std::min(rest.find('\'', 1), rest.size());
    }
    if (rest.front() == '"' && !isInQuotes) {
      open_ += '"';
      return 0;
    }
    return readBracket(rest);
  }

  std::string open_;
  bool readsQuotes_;
};

}  // namespace

std::string_view Cursor::lineFrom(std::size_t offset) const {
  const std::string_view text = text_.substr(offset);
  return text.substr(0, text.find('\n'));
}

std::string_view Cursor::takeLine() {
  const std::string_view line = lineFrom(offset_);
  skip(line.size() + 1);
  return line;
}

std::string_view Cursor::takeLinesBefore(std::string_view lastLine) {
  const std::size_t start = offset_;
  while (!atEnd()) {
    const std::size_t lineStart = offset_;
    if (trim(takeLine()) == lastLine) {
      return text_.substr(start, lineStart - start);
    }
  }
  return text_.substr(start);
}

std::string_view Cursor::takeBracketed(std::string_view opener, char closingBracket) {
  const std::string_view inside = rest().substr(opener.size());

  auto length = BracketScanner(closingBracket, trustsQuotes_).lengthIn(inside);
  if (!length && trustsQuotes_) {
    // The quote may be an apostrophe in a comment or in a message.
    trustsQuotes_ = false;
    length = BracketScanner(closingBracket, false).lengthIn(inside);
  }
  return take(opener.size() + length.value_or(inside.size()));
}

std::optional<std::size_t> Cursor::placeholderLength() const {
  constexpr std::size_t kLongestPlaceholder = 80;

  if (peek() != '<') {
    return std::nullopt;
  }
  const std::size_t close = rest().substr(0, kLongestPlaceholder).find('>');
  if (close == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view name = rest().substr(1, close - 1);
  const bool hasShellSyntax = name.find_first_of("<&|;()$\"'\n") != std::string_view::npos;
  if (name.empty() || name != trim(name) || hasShellSyntax) {
    return std::nullopt;
  }
  return close + 1;
}

std::optional<std::size_t> Cursor::nextFlagLine() const {
  std::size_t lineStart = offset_;
  while (lineStart < text_.size()) {
    const std::string_view line = lineFrom(lineStart);
    const std::string_view content = trim(line);
    if (content.starts_with("--")) {
      return lineStart;
    }
    if (!content.empty() && !content.starts_with('#')) {
      break;
    }
    lineStart += line.size() + 1;
  }
  return std::nullopt;
}

bool Cursor::skipContinuation() {
  if (peek() != '\\') {
    return false;
  }

  const std::string_view after = rest().substr(1);
  const std::size_t spaces = std::min(after.find_first_not_of(" \t"), after.size());
  const std::string_view next = after.substr(spaces);
  const bool endsLine = next.empty() || next.starts_with('\n');
  const bool commentFollows = spaces > 0 && next.starts_with('#');
  if (!endsLine && !commentFollows) {
    return false;
  }

  if (spaces > 0) {
    report(offset_, formatted("{} follows the backslash, so the command ends on this line",
                              commentFollows ? "a comment" : "a space"))
        .help("make the backslash the last character of the line");
  }
  takeLine();

  const auto flagLine = nextFlagLine();
  if (flagLine && *flagLine != offset_) {
    report(offset_, "this comment or blank line ends the command, so the flags below it are lost")
        .help("move it above the command");
    moveTo(*flagLine);
  }
  return true;
}

Finding& Cursor::report(std::size_t offset, std::string message) {
  return findings_.add("shell-syntax", {Origin::in(source_, offset)}, std::move(message));
}

}  // namespace moeconf::shell
