#pragma once

#include <span>

#include "document/node.hpp"
#include "shell/hole.hpp"

namespace moeconf::shell {

/// A word, or the text of a variable. It may have holes.
struct Value {
  std::string text;
  Origin origin;
  /// Where its pieces were written, for the case that it is run as a script. Without any, the text
  /// stands at `origin`.
  std::vector<Anchor> anchors;
  /// It has a hole, and so may stand for any number of words.
  bool isUncertain = false;
  /// A finding points at its own origin, and not at the variable that passes it on.
  bool keepsOrigin = false;
  /// No shell has read its text, so its quotes and braces are a part of it.
  bool isVerbatim = false;

  static Value of(const Hole& hole, Origin from) { return {hole.mark(), std::move(from)}; }
  /// The whole text of a source.
  static Value of(const SourcePtr& source) { return {source->text(), Origin::in(source, 0)}; }

  bool isKnown() const { return !hasHole(text); }
  bool holdsFlags() const { return text.starts_with("--") || contains(text, " -"); }

  void append(std::string_view piece, const Origin& place);
  void append(const Value& other);
  Value part(std::size_t start, std::size_t length = std::string::npos) const;

  /// A string, or `Unknown`.
  Node node() const;
  /// The text as a script or a document of its own.
  SourcePtr asSource() const;
};

using Values = std::vector<Value>;
using ValueSpan = std::span<const Value>;

Value joined(ValueSpan values, std::string_view separator);

}  // namespace moeconf::shell
