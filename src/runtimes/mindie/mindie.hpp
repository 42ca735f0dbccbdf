#pragma once

#include "launch/runtime.hpp"

namespace moeconf::mindie {

const Runtime& runtime();

// The parts behind that runtime. `Runtime` explains those that have the name of one of its members.

void complete(Deployment& deployment, Findings& findings);
/// The part of `complete` that gives a role its options.
void completeOptions(const Deployment& deployment, Role& role, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);

LaunchPlan plan(const Deployment& deployment, Findings& findings);
std::vector<PortRange> portsOf(const Deployment& deployment, const Role& role,
                               NodePosition position);

std::vector<Deployment> readMixed(const Files& files, const ReadContext& context);
void tune(Deployment& deployment, const Reader& reader);

void addSpecKeys(const Deployment& deployment, Node& spec);
/// For files that have the keys of the key store (KMC), which only releases before 3.0 have.
void assumeOlderRelease(const Deployment& deployment, Node& spec);
void keepMeaning(Deployment& deployment);

}  // namespace moeconf::mindie
