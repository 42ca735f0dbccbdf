#include "site/host_range.hpp"

#include <climits>

#include "site/address.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

HostRangeError malformedRange(std::string message) {
  return {"syntax", std::move(message)};
}

HostRangeError oversizedRange() {
  return {"limit", formatted("this range has more than the limit of {} hosts", kMaxNodes)};
}

/// Returns nothing if the step runs past the last address.
std::optional<IpAddress> addressAfter(IpAddress address, Int step) {
  constexpr Int kByteValues = Int{1} << CHAR_BIT;

  Int carry = step;
  for (auto byte = address.rbegin(); byte != address.rend(); ++byte) {
    const Int sum = *byte + carry;
    *byte = static_cast<std::uint8_t>(sum % kByteValues);
    carry = sum / kByteValues;
  }

  if (carry != 0) {
    return std::nullopt;
  }
  return address;
}

HostRange expandAddresses(const IpAddress& first, const IpAddress& last, Int step) {
  if (last < first) {
    return malformedRange("this range ends before it starts");
  }

  Strings hosts{ipAddressText(first)};
  IpAddress current = first;
  while (current != last) {
    // ascend-deployer does not document whether it adds an end that the steps pass over.
    const auto next = addressAfter(current, step);
    if (!next || *next > last) {
      return malformedRange("steps of step_len miss the end of this range");
    }
    if (std::ssize(hosts) == kMaxNodes) {
      return oversizedRange();
    }

    current = *next;
    hosts.push_back(ipAddressText(current));
  }
  return hosts;
}

/// What stands between brackets: `01:08`, `1:7:2` or `a:d`. Without a start, it starts at 0.
struct BracketRange {
  /// Numbers, or the codes of letters.
  int first = 0;
  int last = 0;
  int step = 1;
  bool ofLetters = false;
  /// Numbers are padded with zeros to this width.
  std::size_t width = 1;
};

std::optional<int> bracketNumber(std::string_view text) {
  // The sum of two such numbers still fits an int.
  constexpr std::size_t kMostDigits = 9;

  if (!allDigits(text) || text.size() > kMostDigits) {
    return std::nullopt;
  }
  return std::stoi(std::string(text));
}

bool isOneLetter(std::string_view text) {
  return text.size() == 1 && isLetter(text.front());
}

/// Returns nothing unless the range is well formed and rises.
std::optional<BracketRange> parseBracketRange(std::string_view inside) {
  auto parts = split(inside, ":");
  if (inside.starts_with(':')) {
    parts.insert(parts.begin(), "0");
  }

  const bool hasStep = parts.size() == 3;
  if (parts.size() != 2 && !hasStep) {
    return std::nullopt;
  }

  BracketRange range;
  if (isOneLetter(parts[0]) && isOneLetter(parts[1])) {
    range.first = static_cast<unsigned char>(parts[0].front());
    range.last = static_cast<unsigned char>(parts[1].front());
    range.ofLetters = true;
  } else {
    const auto first = bracketNumber(parts[0]);
    const auto last = bracketNumber(parts[1]);
    if (!first || !last) {
      return std::nullopt;
    }
    range.first = *first;
    range.last = *last;
  }

  if (hasLeadingZero(parts[0])) {
    range.width = parts[0].size();
  }
  if (hasStep) {
    const auto step = bracketNumber(parts[2]);
    if (!step) {
      return std::nullopt;
    }
    range.step = *step;
  }

  const bool rises = range.step > 0 && range.first <= range.last;
  if (!rises) {
    return std::nullopt;
  }
  return range;
}

Int valueCount(const BracketRange& range) {
  return (range.last - range.first) / range.step + 1;
}

/// Returns each stem followed by `infix` and by each value of the range.
Strings withEachValue(const Strings& stems, std::string_view infix, const BracketRange& range) {
  Strings longer;
  for (const std::string& stem : stems) {
    for (int value = range.first; value <= range.last; value += range.step) {
      if (range.ofLetters) {
        longer.push_back(formatted("{}{}{}", stem, infix, static_cast<char>(value)));
      } else {
        longer.push_back(formatted("{}{}{:0{}}", stem, infix, value, range.width));
      }
    }
  }
  return longer;
}

HostRange expandBrackets(std::string_view word) {
  Strings hosts{""};
  while (contains(word, "[")) {
    const std::size_t open = word.find('[');
    const std::size_t close = word.find(']', open);

    std::optional<BracketRange> range;
    if (close != std::string_view::npos) {
      range = parseBracketRange(word.substr(open + 1, close - open - 1));
    }
    if (!range) {
      return malformedRange(
          "a range in brackets must be [first:last] or [first:last:step], rising");
    }
    if (std::ssize(hosts) * valueCount(*range) > kMaxNodes) {
      return oversizedRange();
    }

    hosts = withEachValue(hosts, word.substr(0, open), *range);
    word.remove_prefix(close + 1);
  }

  for (std::string& host : hosts) {
    host += word;
    host = canonicalAddress(host).value_or(host);
  }
  return hosts;
}

}  // namespace

HostRange expandHostRange(std::string_view word, Int step) {
  if (word.size() > kLongestHostName) {
    return malformedRange("this is too long for a host's name or address");
  }

  const std::size_t dash = word.find('-');
  if (dash == std::string_view::npos) {
    return expandBrackets(word);
  }

  const std::string_view end = word.substr(dash + 1);
  const auto first = parseIpAddress(word.substr(0, dash));
  const auto last = parseIpAddress(end);
  if (first && last) {
    return expandAddresses(*first, *last, step);
  }
  if (first && allDigits(end)) {
    return malformedRange("a range must end in a whole address");
  }
  return expandBrackets(word);
}

bool namesAddresses(std::string_view word) {
  // The first host of a range tells, and a range may be too large to expand.
  const std::size_t open = word.find('[');
  if (open == std::string_view::npos) {
    return isIpAddress(word.substr(0, word.find('-')));
  }

  const std::size_t close = word.find(']', open);
  if (close == std::string_view::npos || word.size() > kLongestHostName) {
    return false;
  }
  return namesAddresses(formatted("{}1{}", word.substr(0, open), word.substr(close + 1)));
}

}  // namespace moeconf
