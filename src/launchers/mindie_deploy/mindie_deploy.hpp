#pragma once

#include "launch/launcher.hpp"
#include "runtimes/mindie/defaults.hpp"

// MindIE's Kubernetes deploy script, which takes user_config.json and mindie_env.json.
namespace moeconf::mindie_deploy {

const Launcher& launcher();

// The parts behind that launcher.

/// configs/launchers/mindie-deploy/defaults.json. The hardware must be known.
mindie::Defaults scriptDefaults(const Deployment& deployment);

Files write(const Deployment& deployment, const LaunchPlan& plan, Findings& findings);

bool recognises(const File& file);
std::vector<Deployment> read(const Files& files, const ReadContext& context);

void addSpecKeys(const Deployment& deployment, Node& spec);
void keepMeaning(Deployment& deployment);

}  // namespace moeconf::mindie_deploy
