#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// A recipe was published for one release and one layout, and a family's needs for recent releases.
// Where a spec has others, those values move or give way, with a note. What the user wrote stays.
namespace moeconf::vllm {

inline constexpr std::string_view kToolParserFlag = "tool-call-parser";
/// vLLM refuses it without that parser.
inline constexpr std::string_view kToolChoiceFlag = "enable-auto-tool-choice";

/// Whether a value comes from a preset, a recipe or a family's needs.
inline bool isFromVendor(const Origin& origin) {
  return origin.standing == Standing::Preset;
}

/// Lets a recipe's sp follow the spec's tp, and its step the spec's batch.
void fitToSpec(const Deployment& deployment, Role& role, Findings& findings);
/// Goes by the table of options.
void fitToRelease(const Deployment& deployment, Role& role, Findings& findings);
/// Goes by the relations. The role's values must be complete.
void fitToRole(const Deployment& deployment, Role& role, Findings& findings);

}  // namespace moeconf::vllm
