#pragma once

#include <map>

#include "pipeline/compile.hpp"

namespace moeconf {

/// The rule `host-clash`: the ports and devices that several specs take of the same hosts.
class HostClaims {
 public:
  /// Reports what the spec has in common with those that were added before it.
  void add(const Compiled& compiled, const SourcePtr& spec, Findings& findings);

 private:
  struct Owner {
    std::string name;
    std::string path;
    Strings parents;
  };
  struct Claim {
    std::size_t owner = 0;
    HostUse use;
  };

  std::vector<Owner> owners_;
  std::multimap<std::string, Claim> claimsByAddress_;
};

}  // namespace moeconf
