#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"
#include "moeconf/check.hpp"

// What a command found and did not check.
namespace moeconf {

enum class PassReason {
  Unreadable,
  LinkedFolder,
  DeepFolder,
  EmptyFolder,
  TooLarge,
  NotText,
  Empty,
  PartOfSpec,
  QuotedCommand,
  IdleScript,
  OtherEngine,
  UnloadedEnv,
  UnusedInventory,
  NotADeployment,
  ModelConfig,
  Foreign,
  OtherName,
  Hidden,
  NotALog,
};

/// A file, or a folder with all that is in it.
struct PassedOver {
  std::string path;
  PassReason reason = PassReason::Foreign;
  /// The system's own words, for what cannot be read.
  std::optional<std::string> cause;
};

/// Such as "an empty file".
std::string describeReason(const PassedOver& passed);

/// As the JSON report and the library give it.
PassedOverPath published(const PassedOver& passed);
Node passedOverTree(const std::vector<PassedOver>& all);

/// Adds one note for each reason.
void notePassedOver(const std::vector<PassedOver>& all, Findings& findings);

}  // namespace moeconf
