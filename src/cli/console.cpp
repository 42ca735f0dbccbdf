#include "cli/console.hpp"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

#include "cli/disk.hpp"
#include "cli/exit.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"

namespace moeconf::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";
bool progressIsShown = false;

void clearProgress() {
  if (progressIsShown) {
    writeAll(STDERR_FILENO, kClearLine);
    progressIsShown = false;
  }
}

/// Empty if the variable is not set.
std::string_view environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool isTerminal(Stream stream) {
  const int descriptor = stream == Stream::Data ? STDOUT_FILENO : STDERR_FILENO;
  return ::isatty(descriptor) != 0 && environmentValue("TERM") != "dumb";
}

std::string progressText(std::size_t done, std::optional<std::size_t> total) {
  if (!total) {
    return formatted("{} MiB", done / kMebibyte);
  }
  return formatted("{} of {}", done, *total);
}

}  // namespace

void printData(std::string_view text) {
  clearProgress();
  if (!writeAll(STDOUT_FILENO, text)) {
    throw Failure(formatted("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void printTree(const Node& tree, Format format) {
  printData(format == Format::Yaml ? toYaml(tree) : toJson(tree));
}

void printMessage(std::string_view text) {
  clearProgress();
  writeAll(STDERR_FILENO, text);
}

void printLines(std::string_view prefix, const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += formatted("{}{}\n", prefix, printable(line));
  }
  printMessage(text);
}

void printNote(std::string_view text) {
  printLines("note: ", {std::string(text)});
}

void printError(std::string_view text) {
  printLines("moeconf: error: ", {std::string(text)});
}

bool usesColour(Stream stream) {
  return environmentValue("NO_COLOR").empty() && isTerminal(stream);
}

void showProgress(std::string_view what, std::size_t done, std::optional<std::size_t> total) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kFirstDelay(400);
  constexpr std::chrono::milliseconds kInterval(100);

  static Clock::time_point due = Clock::now() + kFirstDelay;
  if (Clock::now() < due) {
    return;
  }
  due = Clock::now() + kInterval;

  if (isTerminal(Stream::Messages)) {
    writeAll(STDERR_FILENO,
             formatted("{}{}: {}", kClearLine, printable(what), progressText(done, total)));
    progressIsShown = true;
  }
}

}  // namespace moeconf::cli
