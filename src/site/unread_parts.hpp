#pragma once

#include "document/findings.hpp"

namespace moeconf {

/// Collects the parts of an inventory that are not read, and names them all in one note. A label
/// names a column, a key or a variable, and never shows a value.
class UnreadParts {
 public:
  void add(std::string label, const Origin& origin);

  /// Adds a part that may hold the addresses at which the hosts serve.
  void addRivalAddress(std::string addressLabel, std::string label, const Origin& origin);

  void report(Findings& findings) const;

 private:
  struct RivalAddress {
    std::string addressLabel;
    Strings labels;
    Origin origin;
  };

  Strings labels_;
  Origin firstOrigin_;
  bool hasMore_ = false;
  std::optional<RivalAddress> rivalAddress_;
};

}  // namespace moeconf
