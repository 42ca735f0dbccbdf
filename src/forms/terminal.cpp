#include "forms/texts.hpp"

namespace moeconf::forms {
namespace {

/// The length of a prompt such as `$ `, `(env) root@host:/dir# ` or `[root@host dir]# `.
std::optional<std::size_t> promptLength(std::string_view line) {
  constexpr std::size_t kLongestPrompt = 200;

  if (line.starts_with("$ ")) {
    return 2;
  }

  std::size_t start = 0;
  if (line.starts_with('(')) {
    start = std::min(line.find(") "), line.size() - 1) + 2;
  }
  const std::string_view text = line.substr(std::min(start, line.size()), kLongestPrompt);
  const std::size_t sign = std::min(text.find('#'), text.find('$'));
  if (sign == std::string_view::npos) {
    return std::nullopt;
  }

  const std::string_view label = text.substr(0, sign);
  const std::string_view user =
      label.substr(0, label.find('@')).substr(label.starts_with('[') ? 1 : 0);
  const bool namesUser = contains(label, "@") && madeOf(user, "_.-");
  const bool isBracketed = label.starts_with('[') && label.ends_with(']');
  const bool isOfShell = label.starts_with("bash-") || label.starts_with("sh-");

  if (isOfShell ? !madeOf(label, ".-") : !namesUser || (!isBracketed && contains(label, " "))) {
    return std::nullopt;
  }
  return start + sign + 1;
}

/// Follows quotes and backslashes, to tell whether a command goes on in the next line.
class OpenCommand {
 public:
  bool goesOn() const { return quote_ != '\0' || endsWithBackslash_; }

  void read(std::string_view line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char next = line[at];
      if (next == '\\' && quote_ != '\'') {
        ++at;
      } else if (next == '#' && quote_ == '\0' && (at == 0 || isSpace(line[at - 1]))) {
        break;
      } else if (next == quote_) {
        quote_ = '\0';
      } else if (quote_ == '\0' && (next == '"' || next == '\'')) {
        quote_ = next;
      }
    }
    endsWithBackslash_ = trim(line).ends_with('\\');
  }

 private:
  char quote_ = '\0';
  bool endsWithBackslash_ = false;
};

}  // namespace

bool hasPrompt(std::string_view text) {
  return std::ranges::any_of(split(text, "\n"),
                             [](std::string_view line) { return promptLength(line).has_value(); });
}

SourcePtr commandsInTerminal(const SourcePtr& paste) {
  shell::Value script{.origin = Origin::in(paste, 0)};
  OpenCommand command;
  bool followsCommand = false;

  for (const Line& line : linesOf(paste->text())) {
    std::optional<std::size_t> start = promptLength(line.text);
    if (start) {
      command = {};
    } else if (followsCommand && (line.text.starts_with("> ") || line.text == ">")) {
      start = std::min<std::size_t>(line.text.size(), 2);
    } else if (followsCommand && command.goesOn()) {
      start = 0;
    }

    followsCommand = start.has_value();
    if (start) {
      command.read(line.text.substr(*start));
      appendLine(script, paste, line, *start);
    }
  }
  return script.asSource();
}

}  // namespace moeconf::forms
