#pragma once

#include <map>

#include "document/node.hpp"
#include "document/secrets.hpp"

namespace moeconf {

/// Knows the secrets that only their script shows to be secret, such as `K` in `--api-key "$K"`.
class ScriptSecrets {
 public:
  bool include(const Node& value) {
    const SourcePtr& source = value.origin.source;
    if (!source || !value.isScalar()) {
      return false;
    }

    const auto [entry, isNew] = bySource_.try_emplace(source);
    if (isNew) {
      entry->second = secretsIn(source->text());
    }
    return holds(entry->second, value.text());
  }

 private:
  std::map<SourcePtr, std::vector<std::string_view>> bySource_;
};

}  // namespace moeconf
