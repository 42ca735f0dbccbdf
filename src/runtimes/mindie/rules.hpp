#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

// MindIE's rules on a deployment that has been tuned. Their order matters: where two findings blame
// the same value, the user sees the first.
namespace moeconf::mindie {

void checkParallelism(const Deployment& deployment, Findings& findings);
void checkPlugins(const Deployment& deployment, Findings& findings);
void checkLengths(const Deployment& deployment, Findings& findings);
void checkOptions(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings);
void checkServer(const Deployment& deployment, const Role& role, const Reader& reader,
                 Findings& findings);

// The parts of `checkParallelism` that are for prefill and decode only.

void checkControllerLimits(const Deployment& deployment, const Role& role, Findings& findings);
/// The role's layout must hold.
void checkSplitLayout(const Deployment& deployment, const Role& role, Findings& findings);
void checkKvLink(const Deployment& deployment, Findings& findings);

// Parts of `checkLengths` and `checkServer`. `config` is the role's.

void checkBatches(const Role& role, const Node& config, Findings& findings);
void checkDeviceIds(const Role& role, const Node& config, Findings& findings);
void checkLayerwise(const Role& role, const Node& config, Findings& findings);
void checkWeights(const Deployment& deployment, const Role& role, const Reader& reader,
                  Findings& findings);

}  // namespace moeconf::mindie
