#include "forms/texts.hpp"

namespace moeconf::forms {
namespace {

struct Fence {
  /// The backquotes or tildes.
  std::string_view marks;
  std::size_t indent = 0;
  std::string language;
};

std::optional<Fence> fenceIn(std::string_view line) {
  const std::size_t indent = line.find_first_not_of(" \t>");
  const std::string_view text = line.substr(std::min(indent, line.size()));
  if (!text.starts_with("```") && !text.starts_with("~~~")) {
    return std::nullopt;
  }

  const std::string_view marks = text.substr(0, text.find_first_not_of(text.front()));
  const std::string_view label = text.substr(marks.size());
  if (contains(label, "```")) {
    return std::nullopt;
  }

  // MyST writes `{code-block} bash`.
  auto words = split(label, " \t");
  if (!words.empty() && words.front().starts_with("{code")) {
    words.erase(words.begin());
  }
  return Fence{marks, indent, words.empty() ? "" : lower(words.front())};
}

}  // namespace

std::vector<Line> linesOf(std::string_view text) {
  std::vector<Line> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().text.size() + 1) {
    lines.push_back({text.substr(start, text.find('\n', start) - start), start});
  }
  return lines;
}

void appendLine(shell::Value& text, const SourcePtr& source, const Line& line, std::size_t start) {
  text.append(formatted("{}\n", line.text.substr(start)), Origin::in(source, line.offset + start));
}

std::vector<CodeBlock> codeBlocksIn(const SourcePtr& markdown) {
  std::vector<CodeBlock> blocks;
  std::optional<Fence> open;
  std::vector<std::string_view> directives;
  shell::Value text;

  const auto close = [&] {
    if (!text.text.empty()) {
      blocks.push_back({open->language, text.asSource()});
    }
    open.reset();
    text = {};
  };

  for (const Line& line : linesOf(markdown->text())) {
    std::optional<Fence> fence = fenceIn(line.text);
    if (!open) {
      // Another directive, such as a set of tabs, holds blocks of its own.
      if (fence && fence->language.starts_with('{')) {
        directives.push_back(fence->marks);
      } else if (fence && fence->language.empty() && !directives.empty() &&
                 directives.back() == fence->marks) {
        directives.pop_back();
      } else {
        open = std::move(fence);
      }
    } else if (fence && fence->marks.starts_with(open->marks) && fence->language.empty()) {
      close();
    } else {
      const std::size_t margin = std::min(line.text.find_first_not_of(" \t>"), line.text.size());
      appendLine(text, markdown, line, std::min(margin, open->indent));
    }
  }

  if (open) {
    close();
  }
  return blocks;
}

}  // namespace moeconf::forms
