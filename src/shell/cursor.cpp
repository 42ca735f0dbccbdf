#include "shell/cursor.hpp"

#include <algorithm>

namespace moeconf::shell {

std::string_view Cursor::lineFrom(std::size_t offset) const {
  const std::string_view text = text_.substr(offset);
  return text.substr(0, text.find('\n'));
}

std::string_view Cursor::takeLine() {
  const std::string_view line = lineFrom(offset_);
  skip(line.size() + 1);
  return line;
}

void Cursor::skipThroughLine(std::string_view lastLine) {
  bool ended = false;
  while (!ended && !atEnd()) {
    ended = trim(takeLine()) == lastLine;
  }
}

std::string_view Cursor::takeBracketed(std::string_view opener, char closingBracket) {
  const char openingBracket = opener.back();
  const std::string_view text = rest();

  std::size_t length = opener.size();
  for (int depth = 1; depth > 0 && length < text.size(); ++length) {
    if (text[length] == openingBracket) {
      ++depth;
    } else if (text[length] == closingBracket) {
      --depth;
    }
  }
  return take(length);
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
