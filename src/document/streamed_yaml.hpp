#pragma once

#include "document/json_stream.hpp"

namespace moeconf {

/// Lines count from 0.
using YamlScalarAction =
    std::function<void(const JsonPath& path, const std::string& text, std::size_t line)>;

struct YamlStreamError {
  /// It never quotes the file.
  std::string message;
  std::size_t line = 0;
};

/// `streamJson` for one YAML document that a program wrote. Aliases are an error, because they
/// would need the values that are not kept.
std::optional<YamlStreamError> streamYaml(std::istream& stream, const YamlScalarAction& action);

}  // namespace moeconf
