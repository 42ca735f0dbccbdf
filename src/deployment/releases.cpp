#include "deployment/releases.hpp"

#include <stdexcept>

#include "document/text.hpp"

namespace moeconf {

Version Releases::versionIn(std::string_view word) const {
  // The tables spell releases in two ways only, and a render reads hundreds of them.
  if (word == "main") {
    return kMainBranch;
  }

  constexpr int kBase = 10;
  Version version;
  int* number = &version.majorNumber;
  for (const char c : word) {
    if (isDigit(c)) {
      *number = *number * kBase + (c - '0');
    } else if (c == '.' && number == &version.majorNumber) {
      number = &version.minorNumber;
    } else {
      throw std::logic_error(formatted("{} is no list of releases", text_));
    }
  }
  return version;
}

Releases::Span Releases::takeSpan(std::string_view& rest) const {
  const std::size_t end = std::min(rest.find_first_of(",+"), rest.size());
  std::string_view text = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));

  const bool inDoubt = text.ends_with('?');
  text.remove_suffix(inDoubt ? 1 : 0);

  const std::size_t dash = text.find('-');
  Span span{.first = versionIn(text.substr(0, dash)), .inDoubt = inDoubt};
  if (dash == std::string_view::npos) {
    span.last = span.first;
  } else if (dash + 1 < text.size()) {
    span.last = versionIn(text.substr(dash + 1));
  }
  return span;
}

Presence Releases::has(Version release) const {
  for (std::string_view rest = text_; !rest.empty();) {
    const Span span = takeSpan(rest);
    if (release >= span.first && release <= span.last.value_or(kMainBranch)) {
      return span.inDoubt ? Presence::InDoubt : Presence::Present;
    }
  }
  return Presence::Absent;
}

bool Releases::areAllFrom(Version release) const {
  std::string_view rest = text_;
  const Span span = takeSpan(rest);
  return span.first <= release && !span.last;
}

Version Releases::first() const {
  std::string_view rest = text_;
  Span span = takeSpan(rest);
  while (span.inDoubt && !rest.empty()) {
    span = takeSpan(rest);
  }
  return span.first;
}

std::optional<Version> Releases::last() const {
  std::string_view rest = text_;
  std::optional<Version> found = takeSpan(rest).last;
  while (!rest.empty()) {
    if (const Span span = takeSpan(rest); !span.inDoubt) {
      found = span.last;
    }
  }
  return found == kMainBranch ? std::nullopt : found;
}

Version Releases::nearestTo(Version release) const {
  for (std::string_view rest = text_; !rest.empty();) {
    const Span span = takeSpan(rest);
    if (!span.inDoubt && release <= span.last.value_or(kMainBranch)) {
      return std::max(release, span.first);
    }
  }
  return last().value_or(kMainBranch);
}

std::string releaseName(Version release) {
  if (release == kMainBranch) {
    return "main";
  }
  return formatted("{}.{}", release.majorNumber, release.minorNumber);
}

}  // namespace moeconf
