#pragma once

#include "rules/layouts.hpp"

// The words of helps. A help names what the user wrote: a spec's keys, or the flags and keys of an
// engine's own files.
namespace moeconf {

/// A role key of the spec as the input spells it: `tp`, or a flag such as `--tensor-parallel-size`.
std::string keyInInput(const Deployment& deployment, std::string_view roleKey);
/// An option of the runtime as the input spells it: `options.NAME`, `--NAME` or `NAME`.
std::string optionInInput(const Deployment& deployment, std::string_view option);

/// `tp: 8`, or `--tensor-parallel-size 8`.
std::string keySetTo(const Deployment& deployment, std::string_view roleKey, const Node& value);
/// The same for an option. A flag that is a switch has no value.
std::string optionSetTo(const Deployment& deployment, std::string_view option, const Node& value);

/// For weights that lack the layer which MTP needs (model_rules.cpp).
std::string mtpWeightsHelp(const Deployment& deployment);

/// How to name a release.
std::string releaseAdvice(const Deployment& deployment, std::string_view release);

/// What to write so that the role has this layout: "tp: 4 and dp: 8".
std::string layoutChange(const Deployment& deployment, const Role& role,
                         const InstanceLayout& layout);

/// "set tp: 4, or dp: 8": the nearest layout that passes each test. Alternatives that run out of
/// memory or take other nodes are left out if there is one that does not.
std::string layoutHelp(const Deployment& deployment, const Role& role,
                       const std::vector<LayoutTest>& alternatives);
/// For a rule that every sound layout passes.
std::string layoutHelp(const Deployment& deployment, const Role& role);

}  // namespace moeconf
