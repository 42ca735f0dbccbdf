#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The rules that hold for every engine.
namespace moeconf {

void checkLayout(const Deployment& deployment, Findings& findings);
void checkModel(const Deployment& deployment, Findings& findings);
void checkMemory(const Deployment& deployment, Findings& findings);
void checkMounts(const Deployment& deployment, Findings& findings);
void checkVariables(const Deployment& deployment, Findings& findings);
void checkNames(const Deployment& deployment, Findings& findings);
/// For a spec's hosts.
void checkInterfaces(const Deployment& deployment, Findings& findings);

/// Whether the degrees are known and their products are right. Rules that build on the layout wait
/// for this, since they would only repeat its mistake.
bool layoutHolds(const Deployment& deployment, const Role& role);
/// The devices of one instance: by its nodes, or by its degrees where the files do not tell the
/// nodes.
Count instanceDevices(const Deployment& deployment, const Role& role);

/// Reports a value that was left to be filled in. True if it was.
bool reportPlaceholder(const Text& value, std::string_view what, bool inDoubt, Findings& findings);

/// A port that something listens on, for `checkPortClashes`.
struct PortUse {
  Int first = 0;
  Int count = 1;
  std::string use;
  Origin origin;
};
void checkPortClashes(std::vector<PortUse> uses, std::string_view where, Findings& findings);

}  // namespace moeconf
