#include "cli/console.hpp"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/disk.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"

namespace moeconf::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";
bool progressIsShown = false;

void clearProgress() {
  if (std::exchange(progressIsShown, false)) {
    writeAll(STDERR_FILENO, kClearLine);
  }
}

bool isTerminal(Stream stream) {
  const char* kind = std::getenv("TERM");
  return isatty(static_cast<int>(stream)) != 0 &&
         (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

void printData(std::string_view text) {
  clearProgress();
  if (!writeAll(STDOUT_FILENO, text)) {
    throw Failure(formatted("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void printMessage(std::string_view text) {
  clearProgress();
  writeAll(STDERR_FILENO, text);
}

bool usesColour(Stream stream) {
  const char* refusal = std::getenv("NO_COLOR");
  return (refusal == nullptr || *refusal == '\0') && isTerminal(stream);
}

void showProgress(std::string_view what, std::size_t done, std::size_t total) {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point due = Clock::now() + std::chrono::milliseconds(400);
  if (Clock::now() < due) {
    return;
  }
  due = Clock::now() + std::chrono::milliseconds(100);
  if (!isTerminal(Stream::Messages)) {
    return;
  }
  const std::string amount =
      total > 0 ? formatted("{} of {}", done, total) : formatted("{} MiB", done / kMebibyte);
  writeAll(STDERR_FILENO, formatted("{}{}: {}", kClearLine, printable(what), amount));
  progressIsShown = true;
}

void printTree(const Node& tree, std::string_view format) {
  printData(format == "yaml" ? toYaml(tree) : toJson(tree));
}

std::string table(const std::vector<Strings>& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], displayWidth(row[i]));
    }
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line +=
          row[i] + std::string(i + 1 < row.size() ? widths[i] - displayWidth(row[i]) + 2 : 0, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string grouped(double number) {
  std::string digits = formatted("{:.0f}", number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) {
    digits.insert(static_cast<std::size_t>(at), ",");
  }
  return digits;
}

}  // namespace moeconf::cli
