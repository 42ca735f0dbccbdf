#pragma once

#include <functional>

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The rules that hold for every runtime and launcher.
namespace moeconf {

/// The size of HCCL's buffer in MiB, under every runtime.
inline constexpr std::string_view kBufferVariable = "HCCL_BUFFSIZE";

/// Runs the shared rules, and `checkRuntimeRules` at its place among them.
void checkAllRules(const Deployment& deployment, const std::function<void()>& checkRuntimeRules,
                   Findings& findings);

// The groups of rules that `checkAllRules` runs.
void checkRelease(const Deployment& deployment, Findings& findings);
void checkModelRelease(const Deployment& deployment, Findings& findings);
void checkLayout(const Deployment& deployment, Findings& findings);
void checkMounts(const Deployment& deployment, Findings& findings);
void checkVariables(const Deployment& deployment, Findings& findings);
void checkModel(const Deployment& deployment, Findings& findings);
void checkMemory(const Deployment& deployment, Findings& findings);
void checkNames(const Deployment& deployment, Findings& findings);

/// For the variables of one command. In an env file, quotes and comments are a part of the value.
void checkStrayText(const Node& variables, Findings& findings);

/// Checks the hosts of a spec, so it runs before any file is written.
void checkInterfaces(const Deployment& deployment, Findings& findings);

/// False only for a release that the runtime never had. One that is merely newer than the known
/// ones may exist.
bool releaseMayExist(const RuntimeTraits& runtime, Version release);

/// Whether the degrees are known and their products are right. A rule that depends on the layout
/// runs only if this is true, because it would otherwise report the same mistake again.
bool layoutHolds(const Deployment& deployment, const Role& role);

/// The devices of one instance. They are counted from its nodes, or from its degrees if the files
/// do not give the nodes.
Count instanceDevices(const Deployment& deployment, const Role& role);

/// Reports a value that is still an example's placeholder, as a warning if `inDoubt`. Returns
/// whether it was one.
bool reportPlaceholder(const Text& value, std::string_view what, bool inDoubt, Findings& findings);

/// Reports ports that have two uses or that do not exist. `where` is appended to the message.
void checkPortClashes(std::vector<PortUse> uses, std::string_view where, Findings& findings);

}  // namespace moeconf
