#pragma once

#include "document/findings.hpp"
#include "site/host_keys.hpp"
#include "site/site_limits.hpp"
#include "site/unread_parts.hpp"

namespace moeconf {

/// Lines, words or cells that point into a file's text.
using TextParts = std::vector<std::string_view>;

/// Returns the trimmed lines, without empty lines and without comment lines (`#` or `;`).
TextParts contentLines(std::string_view text);

/// `part` must point into the source's text.
Origin originOfPart(const SourcePtr& source, std::string_view part);

/// Returns a source with the name of `original` and another text, of which no message shows a part.
SourcePtr inventorySource(const Source& original, std::string text);

/// Returns nothing unless the text is a whole number from 0 to `deviceCount - 1`.
std::optional<std::size_t> parseDeviceId(std::string_view text, std::size_t deviceCount);

/// Collects the host entries of one inventory file.
///
/// Any word in the file may be a password. So text reaches an entry only through `value` and
/// `list`, which accept only text of the key's form, and no message quotes a value.
class Inventory {
 public:
  Inventory(SourcePtr source, const Reader& reader, Findings& findings);

  const SourcePtr& source() const { return source_; }
  std::string_view text() const { return source_->text(); }
  const Reader& reader() const { return reader_; }
  Findings& findings() const { return findings_; }

  /// `part` must point into `text()`.
  Origin originOf(std::string_view part) const { return originOfPart(source_, part); }

  Finding& report(RuleId rule, const Origin& origin, std::string message);
  bool failed() const { return errorCount() > 0; }

  /// True after many errors or too many hosts. The rest of the file would then tell nothing new.
  bool shouldStop() const;

  /// Names a column, a key or a variable that is not read.
  void passOver(std::string label, const Origin& origin) { unread_.add(std::move(label), origin); }

  /// The same for one that may be a better source of the hosts' addresses than `addressLabel`.
  void doubtAddress(std::string addressLabel, std::string label, const Origin& origin) {
    unread_.addRivalAddress(std::move(addressLabel), std::move(label), origin);
  }

  /// Returns the value of a key. It is absent for empty text, and for text that is meant for
  /// another tool. Text that does not suit the key is reported, and gives an unknown value.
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
  const Reader& reader_;
  Findings& findings_;
  std::size_t errorsBefore_;
  bool hasTooManyHosts_ = false;
  UnreadParts unread_;
  Node entries_ = Node::array();
};

}  // namespace moeconf
