#pragma once

#include <string>
#include <vector>

#include "deployment/version.hpp"

namespace moeconf {

enum class Presence { Absent, InDoubt, Present };

/// Some releases of an engine, written as docs/option-tables.md describes: `0.11-0.17,0.22?,0.23-`.
class Releases {
 public:
  /// `text` is built in, and so outlives this object.
  explicit Releases(std::string_view text) : text_(text) {}

  /// Throws `std::logic_error` if the text is malformed.
  Presence has(Version release) const;
  bool surelyHas(Version release) const { return has(release) == Presence::Present; }
  /// Whether they are this release and every later one.
  bool areAllFrom(Version release) const;

  /// These two leave out the releases that are in doubt. Nothing if there is no last one.
  Version first() const;
  std::optional<Version> last() const;
  /// The first from `release` on that is not in doubt, or else the last.
  Version nearestTo(Version release) const;

 private:
  struct Span {
    Version first;
    /// Nothing for a span that is open.
    std::optional<Version> last;
    bool inDoubt = false;
  };

  /// Removes the first span from `rest`.
  Span takeSpan(std::string_view& rest) const;
  Version versionIn(std::string_view word) const;

  std::string_view text_;
};

/// `0.23`, or `main`.
std::string releaseName(Version release);

}  // namespace moeconf
