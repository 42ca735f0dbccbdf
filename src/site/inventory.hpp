#pragma once

#include "document/findings.hpp"
#include "site/host_keys.hpp"

namespace moeconf {

/// Far more devices than any host has. The limit bounds the work on a wrong file.
inline constexpr std::size_t kMaxHostDevices = 64;

/// Column titles must be within this many bytes of the start of a file.
inline constexpr std::size_t kMaxHeaderOffset = std::size_t{64} * 1024;

/// Lines, words or cells that point into a file's text.
using TextParts = std::vector<std::string_view>;

/// Returns the trimmed lines, without empty lines and without comment lines (`#` or `;`).
TextParts contentLines(std::string_view text);

/// `part` must point into the source's text.
Origin originOfPart(const SourcePtr& source, std::string_view part);

/// Returns nothing unless the text is a whole number from 0 to `deviceCount - 1`.
std::optional<std::size_t> parseDeviceId(std::string_view text, std::size_t deviceCount);

/// Collects the host entries of one inventory file.
///
/// Any word in the file may be a password. So text reaches an entry only through `value` and
/// `list`, which accept only text of the key's form, and no message quotes the file.
class Inventory {
 public:
  Inventory(SourcePtr source, Findings& findings);

  const SourcePtr& source() const { return source_; }
  std::string_view text() const { return source_->text(); }
  Findings& findings() const { return findings_; }

  /// `part` must point into `text()`.
  Origin originOf(std::string_view part) const { return originOfPart(source_, part); }

  Finding& report(RuleId rule, const Origin& origin, std::string message);
  bool failed() const { return errorCount() > 0; }

  /// True after many errors or too many hosts. The rest of the file would then tell nothing new.
  bool shouldStop() const;

  /// Returns the value of a key. It is absent for empty text. Text that does not suit the key is
  /// reported, and gives an unknown value.
  Node value(HostKey key, std::string_view text, const Origin& origin);

  /// The same for a scalar or a list in a YAML or JSON file.
  Node value(HostKey key, const Node& written);

  /// The same for one text for each device. Empty texts at the end do not count.
  Node list(HostKey key, const std::vector<Text>& items);

  /// Returns the hosts of a word that may be a range. The result is empty after an error.
  Strings expand(std::string_view word, const Origin& origin, Int step = 1);

  void add(Node entry, const Origin& origin);

  /// Returns the list of entries, which is absent after an error.
  Node finish();

 private:
  std::size_t errorCount() const { return findings_.fatalCount() - errorsBefore_; }
  Node scalar(HostKey key, std::string_view text, const Origin& origin);
  Node refuse(HostKey key, const Origin& origin);

  SourcePtr source_;
  Findings& findings_;
  std::size_t errorsBefore_;
  bool hasTooManyHosts_ = false;
  Node entries_ = Node::array();
};

}  // namespace moeconf
