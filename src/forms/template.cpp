#include "forms/texts.hpp"
#include "shell/shell.hpp"

namespace moeconf::forms {
namespace {

/// `{{ ... }}`, `{% ... %}` or `{# ... #}`.
struct Tag {
  std::size_t start = 0;
  std::size_t end = 0;
  /// Its first word if it is a statement, such as `if`. Otherwise empty.
  std::string_view keyword;
  bool isComment = false;

  bool opens() const {
    return oneOf(keyword, {"if", "for", "range", "with", "macro", "define", "block"});
  }
  bool continues() const { return oneOf(keyword, {"elif", "else"}); }
  bool closes() const { return keyword.starts_with("end"); }
};

std::vector<Tag> tagsIn(std::string_view text) {
  std::vector<Tag> tags;
  std::string unclosed;

  for (std::size_t at = text.find('{'); at != std::string_view::npos && at + 1 < text.size();
       at = text.find('{', at + 1)) {
    const char sign = text[at + 1];
    // `${#list[@]}` is the shell's.
    const bool isOfShell = sign == '#' && at > 0 && text[at - 1] == '$';
    if (!holds(std::string_view("{%#"), sign) || isOfShell || holds(unclosed, sign)) {
      continue;
    }

    const std::size_t close = text.find(formatted("{}}}", sign == '{' ? '}' : sign), at + 2);
    if (close == std::string_view::npos) {
      unclosed += sign;
      continue;
    }

    const auto words = split(text.substr(at + 2, close - at - 2), " \t\n-+(");
    Tag tag{.start = at, .end = close + 2, .keyword = words.empty() ? "" : words.front()};
    tag.isComment = sign == '#' || tag.keyword.starts_with("/*");

    // Helm's statements have the braces of values.
    if (sign != '%' &&
        (tag.isComment || (!tag.opens() && !tag.continues() && tag.keyword != "end"))) {
      tag.keyword = {};
    }
    tags.push_back(tag);
    at = close + 1;
  }
  return tags;
}

class TemplateReader {
 public:
  TemplateReader(const SourcePtr& file, TemplateOf kind)
      : file_(file), text_(file->text()), kind_(kind), tags_(tagsIn(text_)) {}

  SourcePtr read() && {
    for (next_ = 0; next_ < tags_.size(); ++next_) {
      readTag(tags_[next_]);
    }
    copyUpTo(text_.size());
    return result_.asSource();
  }

 private:
  void copyUpTo(std::size_t end) {
    result_.append(text_.substr(copied_, std::max(end, copied_) - copied_),
                   Origin::in(file_, copied_));
    copied_ = std::max(end, copied_);
  }

  void replace(std::size_t start, std::size_t end, std::string_view piece) {
    copyUpTo(start);
    result_.append(piece, Origin::in(file_, start));
    copied_ = end;
  }

  std::size_t startOfSpaceBefore(const Tag& tag) const {
    std::size_t start = tag.start;
    while (start > 0 && (text_[start - 1] == ' ' || text_[start - 1] == '\t')) {
      --start;
    }
    return start;
  }

  std::size_t endOfSpaceAfter(const Tag& tag) const {
    return std::min(text_.find_first_not_of(" \t", tag.end), text_.size());
  }

  /// Whether nothing else is on the lines from the first tag to the last.
  bool fillLines(const Tag& first, const Tag& last) const {
    const std::size_t start = startOfSpaceBefore(first);
    const std::size_t end = endOfSpaceAfter(last);
    return (start == 0 || text_[start - 1] == '\n') && (end == text_.size() || text_[end] == '\n');
  }

  void removeLines(const Tag& first, const Tag& last) {
    replace(startOfSpaceBefore(first), std::min(endOfSpaceAfter(last) + 1, text_.size()), "");
  }

  bool isInsideCommand(const Tag& tag) {
    copyUpTo(startOfSpaceBefore(tag));
    return result_.text.ends_with("\\\n");
  }

  void readTag(const Tag& tag) {
    const bool isAlone = fillLines(tag, tag);
    const bool isStatement = !tag.keyword.empty();

    if (tag.opens() && (!isAlone || isInsideCommand(tag))) {
      replaceBlock(tag);
    } else if (isAlone && isStatement && kind_ == TemplateOf::Script && !isInsideCommand(tag)) {
      replace(tag.start, tag.end, shellStatementFor(tag));
    } else if (isAlone && tag.continues()) {
      // YAML cannot hold both branches, so it gets the first.
      removeLines(tag, skipToEndOfBlock());
    } else if (isAlone && (isStatement || tag.isComment || kind_ == TemplateOf::Yaml)) {
      removeLines(tag, tag);
    } else if (isStatement || tag.isComment) {
      replace(tag.start, tag.end, "");
    } else {
      replace(tag.start, tag.end, holeFor(tag.start, tag.end).mark());
    }
  }

  shell::Hole holeFor(std::size_t start, std::size_t end) const {
    return shell::Hole::ofExpression(text_.substr(start, end - start));
  }

  /// The shell reader then follows each branch.
  std::string shellStatementFor(const Tag& tag) const {
    if (tag.opens() || tag.keyword == "elif") {
      return formatted("{} [ {} ]; then :", tag.opens() ? "if" : "elif",
                       holeFor(tag.start, tag.end).mark());
    }
    if (tag.keyword == "endraw") {
      return "";
    }
    if (tag.closes()) {
      return "fi";
    }
    return tag.continues() ? "else :" : "";
  }

  const Tag& skipToEndOfBlock() {
    for (int depth = 1; depth > 0 && next_ + 1 < tags_.size();) {
      const Tag& tag = tags_[++next_];
      depth += tag.opens() ? 1 : 0;
      depth -= tag.closes() ? 1 : 0;
    }
    return tags_[next_];
  }

  /// A block inside a command becomes one hole, which names the flags that it may give.
  void replaceBlock(const Tag& first) {
    const std::size_t firstIndex = next_;
    const Tag& last = skipToEndOfBlock();

    std::string plain;
    for (std::size_t index = firstIndex; index < next_; ++index) {
      plain += text_.substr(tags_[index].end, tags_[index + 1].start - tags_[index].end);
      plain += ' ';
    }

    Strings flags;
    for (const std::string_view word : split(plain, " \t\n")) {
      if (word.starts_with("--")) {
        flags.emplace_back(word.substr(0, word.find('=')));
      }
    }

    shell::Hole hole = holeFor(first.start, last.end);
    const bool givesFlags = trim(plain).starts_with("--");
    if (givesFlags) {
      hole = {.kind = shell::Hole::Kind::Flags, .expression = join(flags, " ")};
    }

    const bool continuesLine =
        trim(plain).ends_with('\\') && text_.substr(endOfSpaceAfter(last)).starts_with('\n');
    const std::string piece =
        formatted("{0}{1}{0}{2}", givesFlags ? " " : "", hole.mark(), continuesLine ? "\\" : "");
    replace(first.start, continuesLine ? endOfSpaceAfter(last) : last.end, piece);
  }

  const SourcePtr& file_;
  std::string_view text_;
  TemplateOf kind_;
  std::vector<Tag> tags_;
  std::size_t next_ = 0;

  shell::Value result_{.origin = Origin::in(file_, 0)};
  /// The text before this offset has been read.
  std::size_t copied_ = 0;
};

}  // namespace

std::string_view withoutTemplateEnding(std::string_view name) {
  for (const std::string_view ending : {".j2", ".jinja", ".jinja2", ".tmpl", ".tpl"}) {
    if (name.ends_with(ending)) {
      return name.substr(0, name.size() - ending.size());
    }
  }
  return name;
}

bool isTemplate(const Source& file) {
  if (withoutTemplateEnding(file.name()) != file.name() && !file.isEmbedded()) {
    return true;
  }
  return containsAny(file.text(), {"{{ ", "{{- ", "{% ", "{%- "}) &&
         !contains(file.text(), kWrittenScriptMark);
}

SourcePtr withHoles(const SourcePtr& file, TemplateOf kind) {
  return TemplateReader(file, kind).read();
}

}  // namespace moeconf::forms
