#pragma once

#include "deployment/fact.hpp"
#include "document/reader.hpp"

namespace moeconf::mindie {

/// A summary of a file that says which device holds which experts.
struct ExpertMap {
  /// Why the engine would refuse the file.
  std::optional<std::string> flaw;
  Int layers = 0;
  Int devices = 0;
  /// The most experts that one device holds.
  Int expertsPerDevice = 0;
};

/// Nothing if the file is not on this host.
std::optional<ExpertMap> readExpertMap(const Node& path, const Reader& reader);

}  // namespace moeconf::mindie
