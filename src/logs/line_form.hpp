#pragma once

#include "document/node.hpp"

// What tools and loggers put around the message of a log line.
namespace moeconf::logs {

enum class Level { None, Info, Warning, Error };

/// A line without colour codes, in its parts. They point into the line.
struct LineParts {
  /// The container, pod or host that a tool has put in front. Empty if there is none.
  std::string_view sender;
  /// The process that printed it. Empty if the line does not tell.
  std::string_view process;
  /// That process runs on a device, and does not only manage others.
  bool isRank = false;
  Level level = Level::None;
  /// With its indentation.
  std::string_view message;
};

LineParts partsOf(std::string_view line);

/// The line without colour codes, and out of the JSON in which Docker stores it. The result points
/// into the line or into `buffer`.
std::string_view plainLine(std::string_view line, std::string& buffer);

/// The seconds since the start of a year, from a date and a time near the start of the line. Most
/// logs give no year.
std::optional<Int> timeOf(std::string_view line);
/// Whether one such time is before another, which may be in the next year.
bool isEarlierTime(Int one, Int other);

/// For `ValueError: ...` and `torch.OutOfMemoryError`.
bool isExceptionLine(std::string_view message);
/// For `cannot load the model: ValueError: ...`.
bool quotesException(std::string_view message);
/// A traceback shows the source that holds a message, whether or not that was printed.
bool isSourceCode(std::string_view message);

/// Whether a file that starts so is a log.
bool looksLikeLog(std::string_view start);
bool hasLogName(std::string_view path);

}  // namespace moeconf::logs
