#pragma once

#include "document/reader.hpp"
#include "runtimes/mindie/options.hpp"

// What the rules on a model's options share. Those rules come from the atb_llm routers,
// flash_causal_deepseekv2.py and decoder_model.cpp.
namespace moeconf::mindie {

/// One role, as the rules on its options see it.
struct OptionCheck {
  const Deployment& deployment;
  const Role& role;
  ModelOptions options;
  /// The role's `ep_level`, or else the engine's default.
  Count epLevel;
  bool layoutHolds = false;
  Findings& findings;

  /// Adds a finding whose message starts with the role's name.
  Finding& report(RuleId rule, Suspects suspects, std::string_view message) const;
  /// Whether the manual advises against an option on this hardware. False for unknown hardware.
  bool isAdvisedAgainst(std::string_view option) const;
};

/// The rules on how the experts are placed and how tokens reach them.
void checkExperts(const OptionCheck& check, const Reader& reader);

}  // namespace moeconf::mindie
