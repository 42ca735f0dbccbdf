#pragma once

#include "document/node.hpp"

// The words by which launches are known. configs/launch-signs.json has them.
namespace moeconf::forms {

const Node& launchSigns();
bool isSign(std::string_view list, std::string_view word);

/// Whether a text has a command that may lead to a launch, outside its comments.
bool mentionsLaunch(std::string_view text);

struct OtherEngine {
  std::string name;
  Origin origin;
};

/// The first engine that the file starts, and that moeconf does not know.
std::optional<OtherEngine> otherEngineIn(const SourcePtr& file);

}  // namespace moeconf::forms
