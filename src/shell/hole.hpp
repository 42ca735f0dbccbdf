#pragma once

#include "document/text.hpp"

// A part of a text that is not known. It stands in the text itself, as a mark that no shell, JSON
// or YAML reader takes apart. So it passes through variables, quotes and nested scripts, and hides
// nothing around it.
namespace moeconf::shell {

struct Hole {
  enum class Kind : char {
    /// Only running the script would give it.
    Runtime = 'r',
    /// A variable that the script takes from its caller.
    Inherited = 'i',
    /// An argument that the script needs.
    Argument = 'a',
    /// The inherited value of the variable that holds this text, if it has one: `X=/a${X:+:$X}`.
    Optional = 'o',
    /// Some flags, or none, with their values. `expression` lists the flags, between spaces.
    Flags = 'f',
  };

  Kind kind = Kind::Runtime;
  /// The variable or argument with which `--var` supplies it. It may be empty.
  std::string name;
  /// As a script writes it.
  std::string expression;
  /// The text that `${X:+...}` puts around an optional value.
  std::string before;
  std::string after;

  static Hole ofVariable(Kind kind, std::string_view name);
  static Hole ofExpression(std::string_view written, std::string_view name = {});

  bool comesFromCaller() const { return kind == Kind::Inherited || kind == Kind::Argument; }
  std::string mark() const;
};

bool hasHole(std::string_view text);

/// Known text, or the mark of one hole.
struct Segment {
  std::string_view text;
  std::optional<Hole> hole;
};

std::vector<Segment> segmentsOf(std::string_view text);
/// The hole that makes up the whole text, if there is one.
std::optional<Hole> soleHole(std::string_view text);
/// The first name that one of its holes has.
std::string nameOfHoleIn(std::string_view text);

/// The text with each hole as a script writes it. A long one is clipped.
std::string asWritten(std::string_view text);
/// The text as it is if no optional value is inherited.
std::string withoutOptionalHoles(std::string_view text);

}  // namespace moeconf::shell
