#include "logs/line_form.hpp"

#include "document/json.hpp"
#include "document/path.hpp"
#include "document/unicode.hpp"

namespace moeconf::logs {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;
constexpr char kEscape = '\x1B';

/// No single prefix is longer, so that the search for its end is short.
constexpr std::size_t kLongestPrefix = 160;

constexpr Int kSecondsPerDay = Int{24} * 60 * 60;
/// Only the order of two times matters, so every month counts as a long one.
constexpr Int kDaysPerMonth = 31;
constexpr Int kSecondsPerYear = 12 * kDaysPerMonth * kSecondsPerDay;

/// In `form`, a 0 stands for any digit and a `?` for any character.
bool startsInForm(std::string_view text, std::string_view form) {
  const auto fits = [](char wanted, char found) {
    return wanted == '0' ? isDigit(found) : wanted == '?' || wanted == found;
  };
  return text.size() >= form.size() && std::equal(form.begin(), form.end(), text.begin(), fits);
}

std::optional<Level> levelNamed(std::string_view word) {
  if (oneOf(word, {"INFO", "DEBUG", "EVENT", "TRACE", "I", "info"})) {
    return Level::Info;
  }
  if (oneOf(word, {"WARNING", "WARN", "W", "warning"})) {
    return Level::Warning;
  }
  if (oneOf(word, {"ERROR", "CRITICAL", "FATAL", "E", "Error", "error"})) {
    return Level::Error;
  }
  return std::nullopt;
}

/// Takes the prefixes off a line. They come in any order and number.
class PrefixReader {
 public:
  explicit PrefixReader(std::string_view line) : line_(line), parts_{.message = line} {}

  LineParts read() {
    while (takeProcess() || takeBracket() || takeTime() || takeLevel() || takeJournal() ||
           takeSender() || takeSourcePlace() || takeStreamName() || takeSeparator() ||
           takeProgressBar()) {
    }
    return parts_;
  }

 private:
  std::string_view near() const { return parts_.message.substr(0, kLongestPrefix); }
  std::string_view word() const { return near().substr(0, near().find(' ')); }
  bool isAtStart() const { return parts_.message.size() == line_.size(); }
  bool isBeforeLogger() const { return parts_.process.empty() && parts_.level == Level::None; }

  /// With one space after it. Any further ones are the message's indentation.
  bool drop(std::size_t length) {
    parts_.message.remove_prefix(length);
    parts_.message.remove_prefix(parts_.message.starts_with(' ') ? 1 : 0);
    return true;
  }

  /// The innermost prefix names the process, unless only an outer one is that of a rank.
  void setProcess(std::string_view process, bool isRank) {
    if (isRank || !parts_.isRank) {
      parts_.process = process;
      parts_.isRank = isRank;
    }
  }

  /// `(Worker_TP3 pid=812)`, and CANN's `HCCL(812,python):`.
  bool takeProcess() {
    const std::size_t open = word().find('(');
    const std::size_t close = near().find(')');
    if (open == kAbsent || close == kAbsent || close < open) {
      return false;
    }

    const std::string_view inside = near().substr(open + 1, close - open - 1);
    if (open == 0 && contains(inside, " pid=")) {
      setProcess(inside, contains(inside, "Worker"));
      return drop(close + 1);
    }

    const std::string_view id = inside.substr(0, inside.find(','));
    if (parts_.level != Level::None && id != inside && allDigits(id) &&
        near().substr(close).starts_with("):")) {
      setProcess(parts_.process.empty() ? id : parts_.process, true);
      return drop(close + 2);
    }
    return false;
  }

  /// `[pod/a/b]`, `[rank3]`, `[ERROR]`, `[W1212 ...]`, `[file.py:12]` and any other.
  bool takeBracket() {
    const std::size_t close = near().find(']');
    if (!near().starts_with('[') || close == kAbsent) {
      return false;
    }

    const std::string_view inside = near().substr(1, close - 1);
    const bool isOfTorch = startsInForm(inside, "?000");
    if (inside.starts_with("pod/")) {
      parts_.sender = inside;
    } else if (startsInForm(inside, "rank0") || inside.starts_with("PID: ")) {
      setProcess(parts_.isRank ? parts_.process : inside, true);
    } else if (allDigits(inside) && parts_.process.empty()) {
      setProcess(inside, true);
    } else if (parts_.level == Level::None) {
      parts_.level = levelNamed(isOfTorch ? inside.substr(0, 1) : inside).value_or(Level::None);
    }
    return drop(close + 1);
  }

  bool takeTime() {
    const std::string_view text = word();
    const bool isDateOrTime =
        startsInForm(text, "00-00") || startsInForm(text, "00:00") || startsInForm(text, "0000-00");
    return isDateOrTime && text.find_first_not_of("0123456789-:.,+TZ") == kAbsent &&
           drop(text.size());
  }

  /// Outside brackets, only a whole word in capitals is a level.
  bool takeLevel() {
    const std::string_view text = word();
    const auto level = levelNamed(text.substr(0, text.find(':')));
    const bool isInCapitals = text.size() > 2 && text[1] >= 'A' && text[1] <= 'Z';
    if (!level || !isInCapitals || parts_.level != Level::None) {
      return false;
    }

    parts_.level = *level;
    return drop(std::min(text.find(':'), text.size()));
  }

  /// `Aug 01 10:00:00 host unit[812]:`.
  bool takeJournal() {
    constexpr std::string_view kForm = "??? ?0 00:00:00 ";

    if (!isAtStart() || !startsInForm(near(), kForm)) {
      return false;
    }
    const std::size_t end = near().find(": ", kForm.size());
    if (end == kAbsent) {
      return false;
    }

    const std::string_view sender = near().substr(kForm.size(), end - kForm.size());
    parts_.sender = sender.substr(0, sender.find('['));
    return drop(end + 1);
  }

  /// Compose's `servers-1  |`, and `npu-1:` from pdsh and its kin.
  bool takeSender() {
    if (!parts_.sender.empty() || !isBeforeLogger()) {
      return false;
    }

    const std::string_view text = word();
    const std::size_t next = near().find_first_not_of(' ', text.size());
    if (next != kAbsent && near()[next] == '|' && madeOf(text, "_.-")) {
      parts_.sender = text;
      return drop(next + 1);
    }

    // Such a name differs from an exception's, and from a program's, by its digit and its case.
    const std::string_view name = text.substr(0, text.size() - 1);
    if (isAtStart() && text.ends_with(':') && madeOf(name, "_.-") &&
        std::ranges::any_of(name, isDigit) && name == lower(name)) {
      parts_.sender = name;
      return drop(text.size());
    }
    return false;
  }

  /// Older loggers write `engine.py:400]`, without the opening bracket.
  bool takeSourcePlace() {
    return parts_.level != Level::None && word().ends_with(']') && contains(word(), ".py:") &&
           drop(word().size());
  }

  /// In the files that a kubelet keeps.
  bool takeStreamName() {
    constexpr std::string_view kForm = "std??? ? ";
    return oneOf(word(), {"stdout", "stderr"}) && startsInForm(near(), kForm) &&
           drop(kForm.size() - 1);
  }

  bool takeSeparator() {
    return !isAtStart() && (near().starts_with(':') || near().starts_with("- ")) && drop(1);
  }

  /// A bar ends without a line end, so another process's line may follow it directly.
  bool takeProgressBar() {
    const std::size_t end = near().find(']');
    const bool isBar = end != kAbsent && containsAny(near().substr(0, end), {"%|", "% Completed"});
    if (isBar) {
      parts_ = {.sender = parts_.sender, .message = parts_.message};
    }
    return isBar && drop(end + 1);
  }

  std::string_view line_;
  LineParts parts_;
};

/// Nothing unless the line is a record of Docker's json-file driver.
std::optional<std::string> storedLine(std::string_view line) {
  if (!line.starts_with("{\"log\":")) {
    return std::nullopt;
  }

  std::string failure;
  const Node record = parseJsonText(Node(line), failure);
  const std::string& text = record["log"].text();
  const std::string_view content =
      std::string_view(text).substr(0, text.find_last_not_of("\r\n") + 1);
  if (!record.present()) {
    return std::nullopt;
  }

  // Each of a progress bar's returns has overwritten what came before it.
  return formatted("{} {}", record["time"].text(), content.substr(content.rfind('\r') + 1));
}

/// The length of the terminal command that the text starts with.
std::size_t lengthOfEscape(std::string_view text) {
  if (!text.substr(1).starts_with('[')) {
    return 1;
  }
  const auto* const last = std::find_if(text.begin() + 2, text.end(), isLetter);
  return std::min(static_cast<std::size_t>(last - text.begin()) + 1, text.size());
}

}  // namespace

LineParts partsOf(std::string_view line) {
  return PrefixReader(line).read();
}

std::string_view plainLine(std::string_view line, std::string& buffer) {
  if (line.starts_with(kUtf8ByteOrderMark)) {
    line.remove_prefix(kUtf8ByteOrderMark.size());
  }

  const std::optional<std::string> stored = storedLine(line);
  if (stored) {
    line = *stored;
  } else if (line.find(kEscape) == kAbsent) {
    return line;
  }

  buffer.clear();
  for (std::size_t at = line.find(kEscape); at != kAbsent; at = line.find(kEscape)) {
    buffer += line.substr(0, at);
    line.remove_prefix(at + lengthOfEscape(line.substr(at)));
  }
  return buffer += line;
}

std::optional<Int> timeOf(std::string_view line) {
  constexpr std::string_view kForm = "00-00?00:00:00";
  constexpr std::size_t kBeforeColon = kForm.find(':');
  constexpr std::size_t kFieldWidth = 3;

  const std::string_view near = line.substr(0, kLongestPrefix);
  for (std::size_t colon = near.find(':', kBeforeColon); colon != kAbsent;
       colon = near.find(':', colon + 1)) {
    const std::string_view text = near.substr(colon - kBeforeColon);
    if (!startsInForm(text, kForm)) {
      continue;
    }

    const auto field = [&](std::size_t index) {
      return Int{10} * (text[index * kFieldWidth] - '0') + (text[index * kFieldWidth + 1] - '0');
    };
    const Int days = field(0) * kDaysPerMonth + field(1);
    return days * kSecondsPerDay + (field(2) * 60 + field(3)) * 60 + field(4);
  }
  return std::nullopt;
}

bool isEarlierTime(Int one, Int other) {
  const bool crossesNewYear = std::abs(one - other) > kSecondsPerYear / 2;
  return crossesNewYear ? other < one : one < other;
}

bool isExceptionLine(std::string_view message) {
  // Ray indents the exception that it passes on. Source code is indented further.
  message.remove_prefix(message.starts_with(' ') ? 1 : 0);

  const std::string_view name = message.substr(0, message.find(':'));
  return madeOf(name, "_.") && (name.ends_with("Error") || name.ends_with("Exception")) &&
         name != "Error";
}

bool quotesException(std::string_view message) {
  constexpr std::string_view kEnding = "Error: ";

  const std::size_t at = message.find(kEnding);
  return at != kAbsent && at > 0 && isLetter(message[at - 1]);
}

bool isSourceCode(std::string_view message) {
  const std::string_view text = trim(message);
  const auto startsText = [&](std::string_view start) { return text.starts_with(start); };
  return message.starts_with(' ') &&
         std::ranges::any_of(
             Words{"raise ", "assert ", "echo ", "logger.", "File \"", "\"", "f\"", "#"},
             startsText);
}

bool looksLikeLog(std::string_view start) {
  constexpr std::size_t kBytesLookedAt = std::size_t{32} * 1024;
  constexpr std::ptrdiff_t kEnoughLines = 3;

  std::string buffer;
  const auto isLogged = [&](std::string_view stored) {
    const std::string_view line = plainLine(stored, buffer);
    const LineParts parts = partsOf(line);
    const bool hasStamp = timeOf(line) && parts.message.size() < line.size();
    return hasStamp || contains(parts.process, "pid=") || isExceptionLine(parts.message) ||
           parts.message.starts_with("Traceback (most");
  };

  const auto lines = split(start.substr(0, kBytesLookedAt), "\r\n");
  const std::ptrdiff_t logged = std::ranges::count_if(lines, isLogged);
  return logged >= kEnoughLines || (logged > 0 && 2 * logged >= std::ssize(lines));
}

bool hasLogName(std::string_view path) {
  const std::string name = lower(baseName(path));
  return contains(name, ".log.") || name.ends_with(".log") || name.ends_with(".out") ||
         name.ends_with(".err");
}

}  // namespace moeconf::logs
