#pragma once

#include <map>

#include "document/text.hpp"

// `triage`: reads the logs of a launch, and finds why it failed.
namespace moeconf::logs {

/// What a phrase takes from a line, by name.
using Values = std::map<std::string, std::string, std::less<>>;

/// A part of a log line. `{name}` stands for a number, `<name>` for the text up to what follows it,
/// and `*` for any text. Unlike a regular expression, it never backtracks over a long line.
class Phrase {
 public:
  /// The text is built in, so a mistake in it throws `std::logic_error`.
  explicit Phrase(std::string text);

  const std::string& text() const { return text_; }
  /// Its longest literal part, which every line that has the phrase contains.
  const std::string& anchor() const;

  /// Nothing if the line does not have the phrase.
  std::optional<Values> find(std::string_view line) const;

 private:
  struct Part {
    enum class Kind { Literal, Number, Text };

    Kind kind = Kind::Literal;
    /// The text itself, or the value's name.
    std::string text;
  };
  /// The parts between two stars. The first is a literal.
  using Run = std::vector<Part>;

  static Run parseRun(std::string_view text);
  /// Returns the rest of the line if that starts with the run.
  static std::optional<std::string_view> takeRun(const Run& run, std::string_view line,
                                                 Values& values);

  std::string text_;
  std::vector<Run> runs_;
};

/// A number as a log prints it, with or without commas.
std::optional<double> numberIn(std::string_view text);

/// Fills in each `{...}`, which holds a value's name, or a sum such as `needed*2+1` that is worked
/// out from left to right and rounded down. Nothing if a value is missing.
std::optional<std::string> filledIn(std::string_view pattern, const Values& values);
/// The first pattern that has all its values. The last must need none.
std::string firstFilledIn(const Strings& patterns, const Values& values);

}  // namespace moeconf::logs
