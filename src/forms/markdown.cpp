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

class BlockReader {
 public:
  explicit BlockReader(const SourcePtr& markdown) : markdown_(markdown) {}

  std::vector<CodeBlock> read() && {
    for (const Line& line : linesOf(markdown_->text())) {
      if (open_) {
        readFencedLine(line);
      } else {
        readOtherLine(line);
      }
      followsText_ = !trim(line.text).empty();
    }

    endBlock();
    return std::move(blocks_);
  }

 private:
  void readFencedLine(const Line& line) {
    const std::optional<Fence> fence = fenceIn(line.text);
    if (fence && fence->marks.starts_with(open_->marks) && fence->language.empty()) {
      endBlock();
      return;
    }

    const std::size_t margin = std::min(line.text.find_first_not_of(" \t>"), line.text.size());
    appendLine(text_, markdown_, line, std::min(margin, open_->indent));
  }

  void readOtherLine(const Line& line) {
    constexpr std::string_view kIndent = "    ";

    std::optional<Fence> fence = fenceIn(line.text);
    const bool isInBlock = !text_.text.empty();
    if (!fence && line.text.starts_with(kIndent) && (isInBlock || !followsText_)) {
      appendLine(text_, markdown_, line, kIndent.size());
      return;
    }
    if (trim(line.text).empty()) {
      return;
    }
    endBlock();

    // Another directive, such as a set of tabs, holds blocks of its own.
    if (fence && fence->language.starts_with('{')) {
      directives_.push_back(fence->marks);
    } else if (fence && fence->language.empty() && !directives_.empty() &&
               directives_.back() == fence->marks) {
      directives_.pop_back();
    } else {
      open_ = std::move(fence);
    }
  }

  void endBlock() {
    // Without a fence, an indented paragraph may be a part of a list. It then has marks of prose.
    const bool isProse = !open_ && containsAny(text_.text, {"`", "**"});
    if (!text_.text.empty() && !isProse) {
      blocks_.push_back({open_ ? open_->language : "", text_.asSource()});
    }
    open_.reset();
    text_ = {};
  }

  const SourcePtr& markdown_;
  std::vector<CodeBlock> blocks_;
  std::optional<Fence> open_;
  std::vector<std::string_view> directives_;
  shell::Value text_;
  bool followsText_ = false;
};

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
  return BlockReader(markdown).read();
}

}  // namespace moeconf::forms
