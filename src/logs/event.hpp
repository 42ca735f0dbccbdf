#pragma once

#include "logs/line_form.hpp"
#include "logs/line_meaning.hpp"

// All that is kept of a line passes through here, so this is where its secrets are masked.
namespace moeconf::logs {

/// A line of interest. It points into the text that is being read.
struct Line {
  std::string_view text;
  Int number = 0;
  /// As `timeOf` gives it. A line without a time has that of the last one before it.
  std::optional<Int> time;
  LineParts parts;
  LineMeaning meaning;
};

/// A line that is kept: without secrets, and cut to a length that can be shown.
struct Event {
  Int line = 0;
  std::optional<Int> time;
  std::string text;
  std::string message;
  std::string process;
};

Event eventOf(const Line& line);
bool repeats(const Line& line, const Event& earlier);
/// Adds the values of the line's signature, unless `values` has them.
void addMissingValues(const Line& line, Values& values);

}  // namespace moeconf::logs
