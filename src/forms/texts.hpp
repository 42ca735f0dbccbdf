#pragma once

#include "shell/value.hpp"

// The forms that are scripts with other text around them. Each result keeps its places in the file.
namespace moeconf::forms {

/// A line of a text, without its line end.
struct Line {
  std::string_view text;
  std::size_t offset = 0;
};

/// With the empty ones.
std::vector<Line> linesOf(std::string_view text);

/// Adds the line from `start` on, and a line end.
void appendLine(shell::Value& text, const SourcePtr& source, const Line& line,
                std::size_t start = 0);

// markdown.cpp

struct CodeBlock {
  /// In lower case. It may be empty.
  std::string language;
  SourcePtr source;
};

std::vector<CodeBlock> codeBlocksIn(const SourcePtr& markdown);

// terminal.cpp

bool hasPrompt(std::string_view text);
/// What was typed, without the prompts and the output.
SourcePtr commandsInTerminal(const SourcePtr& paste);

// unit.cpp

/// A script that does what the `[Service]` of a systemd unit does.
SourcePtr scriptOfUnit(const SourcePtr& unit);

// template.cpp

bool isTemplate(const Source& file);
/// The name of the file that a template is for.
std::string_view withoutTemplateEnding(std::string_view name);

enum class TemplateOf { Script, Yaml };

/// The text of a Jinja or Helm template, with a hole for all that is filled in.
SourcePtr withHoles(const SourcePtr& file, TemplateOf kind);

}  // namespace moeconf::forms
