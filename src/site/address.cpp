#include "site/address.hpp"

#include <arpa/inet.h>

namespace moeconf {
namespace {

constexpr std::size_t kLongestName = 253;
/// IPv4 is held in its IPv6-mapped form, so that both spellings are one address.
using Bytes = std::array<std::uint8_t, 16>;
constexpr std::array<std::uint8_t, 12> kMappedPrefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

std::optional<Bytes> parseAddress(std::string_view text) {
  if (text.size() >= INET6_ADDRSTRLEN || !madeOf(text, ".:")) {
    return std::nullopt;
  }
  const std::string mapped = (contains(text, ":") ? "" : "::ffff:") + std::string(text);
  Bytes bytes{};
  if (!contains(text, ":") && !contains(text, ".")) {
    return std::nullopt;
  }
  return inet_pton(AF_INET6, mapped.c_str(), bytes.data()) == 1 ? std::optional(bytes)
                                                                : std::nullopt;
}

std::string addressText(const Bytes& bytes) {
  const bool isV4 = std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), bytes.begin());
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(isV4 ? AF_INET : AF_INET6, &bytes[isV4 ? kMappedPrefix.size() : 0], text.data(),
            INET6_ADDRSTRLEN);
  return text.data();
}

/// False if it runs past the last address.
bool advance(Bytes& bytes, Int step) {
  for (std::size_t i = bytes.size(); i-- > 0;) {
    step += bytes[i];
    bytes[i] = static_cast<std::uint8_t>(step % 256);
    step /= 256;
  }
  return step == 0;
}

Expansion tooMany() {
  return {{}, formatted("this range has more than the limit of {} hosts", kMaxNodes), true};
}

Expansion addressRange(Bytes next, const Bytes& last, Int step) {
  if (last < next) {
    return {{}, "this range ends before it starts"};
  }
  Expansion range{{addressText(next)}};
  while (next != last) {
    // Whether ascend-deployer adds an end that the steps pass over is not documented.
    if (!advance(next, step) || next > last) {
      return {{}, "steps of step_len miss the end of this range"};
    }
    if (std::ssize(range.hosts) == kMaxNodes) {
      return tooMany();
    }
    range.hosts.push_back(addressText(next));
  }
  return range;
}

/// What `01:08`, `1:7:2` or `a:d` stands for; it stops one past the limit. Empty if it is none of
/// them.
Strings bracketValues(std::string_view inside) {
  constexpr std::size_t kMostDigits = 9;
  const auto parts = split(inside, ":");
  if (parts.size() < 2 || parts.size() > 3) {
    return {};
  }
  const auto isNumber = [](std::string_view part) {
    return allDigits(part) && part.size() <= kMostDigits;
  };
  const auto isOneLetter = [](std::string_view part) {
    return part.size() == 1 && isLetter(part[0]);
  };
  const bool letters = isOneLetter(parts[0]) && isOneLetter(parts[1]);
  if (!std::all_of(parts.begin() + (letters ? 2 : 0), parts.end(), isNumber)) {
    return {};
  }
  const auto number = [&](std::size_t i) {
    return letters && i < 2 ? parts[i][0] : std::stoi(std::string(parts[i]));
  };
  const int step = parts.size() == 3 ? number(2) : 1;
  const int last = number(1);
  const std::size_t width = hasLeadingZero(parts[0]) ? parts[0].size() : 1;
  Strings values;
  for (int i = number(0); step > 0 && i <= last && std::ssize(values) <= kMaxNodes; i += step) {
    values.push_back(letters ? std::string(1, static_cast<char>(i))
                             : formatted("{:0{}}", i, width));
  }
  return values;
}

}  // namespace

std::optional<std::string> canonicalAddress(std::string_view text) {
  const auto bytes = parseAddress(text);
  return bytes ? std::optional(addressText(*bytes)) : std::nullopt;
}

std::optional<std::string> hostAddress(std::string_view text) {
  return canonicalAddress(lower(text) == "localhost" ? "127.0.0.1" : text);
}

bool isLoopback(std::string_view canonical) {
  return canonical.starts_with("127.") || canonical == "::1";
}

bool isFiller(std::string_view text) {
  return oneOf(
      lower(canonicalAddress(text).value_or(std::string(text))),
      {"-.-.-.-", "x.x.x.x", "xx.xx.xx.xx", "xxx.xxx.xxx.xxx", "0.0.0.0", "255.255.255.255", "::"});
}

bool isSafeName(std::string_view text) {
  return text.size() <= kLongestName && madeOf(text, "._-") && isAlphanumeric(text[0]);
}

Expansion expandHosts(std::string_view word, Int step) {
  if (word.size() > kLongestName) {
    return {{}, "this is too long for a host's name or address"};
  }
  if (const std::size_t dash = word.find('-'); dash != std::string_view::npos) {
    const auto first = parseAddress(word.substr(0, dash));
    const auto last = parseAddress(word.substr(dash + 1));
    if (first && last) {
      return addressRange(*first, *last, step);
    }
    if (first && allDigits(word.substr(dash + 1))) {
      return {{}, "a range must end in a whole address"};
    }
  }
  Strings stems{""};
  for (auto open = word.find('['); open != std::string_view::npos; open = word.find('[')) {
    const std::size_t close = word.find(']', open);
    const Strings values = close == std::string_view::npos
                               ? Strings()
                               : bracketValues(word.substr(open + 1, close - open - 1));
    if (values.empty()) {
      return {{}, "a range in brackets must be [first:last] or [first:last:step], rising"};
    }
    if (std::ssize(stems) * std::ssize(values) > kMaxNodes) {
      return tooMany();
    }
    Strings longer;
    for (const std::string& stem : stems) {
      for (const std::string& value : values) {
        longer.push_back(formatted("{}{}{}", stem, word.substr(0, open), value));
      }
    }
    stems = std::move(longer);
    word.remove_prefix(close + 1);
  }
  for (std::string& host : stems) {
    host += word;
    host = canonicalAddress(host).value_or(host);
  }
  return {std::move(stems)};
}

}  // namespace moeconf
