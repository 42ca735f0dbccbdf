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

bool isServerConfig(const Node& tree);
bool isRankTable(const Node& tree);
void checkParallelism(const Deployment& deployment, Findings& findings);
void checkOptions(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings);
void checkPlugins(const Deployment& deployment, Findings& findings);
void checkLengths(const Deployment& deployment, Findings& findings);
void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings);

}  // namespace moeconf::mindie
