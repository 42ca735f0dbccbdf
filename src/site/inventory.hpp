#pragma once

#include "site/address.hpp"
#include "site/host_keys.hpp"

namespace moeconf {

/// Far more than any host has; it bounds the work on a wrong file.
inline constexpr std::size_t kMaxHostDevices = 64;
/// How far into a file its column titles may stand.
inline constexpr std::size_t kHeaderReach = std::size_t{64} * 1024;

using Parts = std::vector<std::string_view>;

/// Collects the entries of one inventory. Any word in the file may be a password, so text gets out
/// only through `value`, which lets pass what has the form of its key, and no message quotes the
/// file.
class Inventory {
 public:
  Inventory(SourcePtr source, Findings& findings);

  const SourcePtr& source() const { return source_; }
  std::string_view text() const { return source_->text(); }
  Findings& findings() const { return findings_; }
  /// `part` must point into `text()`.
  Origin at(std::string_view part) const;
  bool failed() const { return findings_.fatalCount() > errorsBefore_; }
  /// After many errors, or too many hosts, reading on tells nothing new.
  bool hopeless() const;

  /// Absent for empty text; unknown, and reported, for text that does not suit the key.
  Node value(HostKey key, std::string_view text, const Origin& origin);
  /// For a scalar, or a list of them.
  Node value(HostKey key, const Node& written);
  /// One text for each device; empty ones at the end do not count.
  Node list(HostKey key, const std::vector<Text>& items);
  /// As `expandHosts`, reporting a failure.
  Strings expand(std::string_view word, Int step, const Origin& origin);
  void add(Node entry, const Origin& origin);
  /// Absent after an error.
  Node finish();

 private:
  Node scalar(HostKey key, std::string_view text, const Origin& origin);

  SourcePtr source_;
  Findings& findings_;
  std::size_t errorsBefore_;
  bool full_ = false;
  Node entries_ = Node::array();
};

/// Trimmed, without empty lines and `#` or `;` comment lines.
Parts contentLines(std::string_view text);

// The forms, one a file.

bool isAnsibleSection(std::string_view line);
bool looksLikeAnsible(std::string_view text);
void readAnsible(Inventory& inventory);

/// False, with nothing reported, if the text has no header row.
bool readTable(Inventory& inventory);

void readPlainList(Inventory& inventory);
/// `address`, `name address`, `address name` or a range of addresses.
void readPlainHost(Inventory& inventory, std::string_view line, const Origin& origin);

bool looksLikeHostDocument(std::string_view text);
/// YAML or JSON: a list of hosts, or a rank table.
void readHostDocument(Inventory& inventory);
void readRankTable(Inventory& inventory, const Node& table);

/// `head` is the undecoded start of a file, and `rest` goes on where it ends.
bool looksLikeNodeList(std::string_view head);
Node readNodeList(const std::string& path, std::string_view head, std::istream& rest,
                  Findings& findings);

}  // namespace moeconf
