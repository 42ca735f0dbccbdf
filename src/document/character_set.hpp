#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <string_view>

namespace moeconf {

/// A constant set of bytes, for the loops that test every character of a script or a JSON text.
class CharacterSet {
 public:
  constexpr explicit CharacterSet(std::string_view members) { add(members); }

  /// ASCII letters, digits and the characters in `extra`.
  static constexpr CharacterSet alphanumericAnd(std::string_view extra) {
    CharacterSet set(extra);
    set.add("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
    return set;
  }

  constexpr bool has(char c) const { return isMember_[static_cast<unsigned char>(c)]; }

  /// The start of `text`, as far as its characters are in this set.
  constexpr std::string_view prefixOf(std::string_view text) const {
    return {text.begin(), std::ranges::find_if_not(text, [this](char c) { return has(c); })};
  }

  /// The start of `text`, up to the first character that is in this set.
  constexpr std::string_view textBefore(std::string_view text) const {
    return {text.begin(), std::ranges::find_if(text, [this](char c) { return has(c); })};
  }

  /// True for non-empty text of this set's characters alone.
  constexpr bool makesUp(std::string_view text) const {
    return !text.empty() && prefixOf(text).size() == text.size();
  }

 private:
  constexpr void add(std::string_view members) {
    for (const char c : members) {
      isMember_[static_cast<unsigned char>(c)] = true;
    }
  }

  std::array<bool, UCHAR_MAX + 1> isMember_{};
};

}  // namespace moeconf
