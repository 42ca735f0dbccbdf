#pragma once

#include "deployment/fact.hpp"
#include "document/reader.hpp"

namespace moeconf::mindie {

struct ExpertMap {
  /// Empty if the file is sound.
  std::string flaw;
  Int layers = 0;
  Int devices = 0;
  /// The most experts that one device holds.
  Int expertsPerDevice = 0;
};

/// Nothing if the file is not on this host.
std::optional<ExpertMap> readExpertMap(const Node& path, const Reader& reader);

}  // namespace moeconf::mindie
