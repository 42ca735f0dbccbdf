#pragma once

#include "launchers/launchers.hpp"
#include "runtimes/runtimes.hpp"

// An engine is a runtime with its launchers. These steps take both.
namespace moeconf {

/// Adds the defaults of the runtime and the launcher, and reports values that they cannot express.
void completeDeployment(Deployment& deployment, Findings& findings);
/// With the spec's `patch` applied.
Files writeFiles(const Deployment& deployment, const LaunchPlan& plan, const Node& patch,
                 Findings& findings);
std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& plan,
                                const std::string& folder);

bool engineRecognises(const EngineFacts& engine, const File& file);
/// Reads the files as those of `context.known.engine`.
std::vector<Deployment> readDeployments(const Files& files, const ReadContext& context);

void keepMeaning(Deployment& deployment);
void addSpecKeys(const Deployment& deployment, Node& spec);

}  // namespace moeconf
