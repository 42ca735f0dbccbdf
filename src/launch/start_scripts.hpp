#pragma once

#include "launch/launch_plan.hpp"

// A folder for each host, with a start script and the variables and config that it loads.
namespace moeconf {

inline constexpr std::string_view kStartScript = "start.sh";
inline constexpr std::string_view kEnvFile = "env";
inline constexpr std::string_view kProxyScript = "proxy.sh";

/// Only the main config is written without hosts, or with a layout that does not fit them.
Files writeStartScripts(const Deployment& deployment, const LaunchPlan& plan);

// The scripts of pods. Those of one instance lie in one folder, and share their fixed code.

inline constexpr std::string_view kSupervisionFile = "supervise.sh";
std::string podScriptName(Int rank);
std::string podEnvName(Int rank);

/// The variable from which a pod's script takes a symbol's value.
constexpr std::string_view podVariableOf(Symbol symbol) {
  switch (symbol) {
    case Symbol::OwnAddress:
      return "MOECONF_OWN_ADDRESS";
    case Symbol::OwnInterface:
      return "MOECONF_OWN_INTERFACE";
    case Symbol::AnyAddress:
      return "MOECONF_ANY_ADDRESS";
    case Symbol::LeaderAddress:
      break;
  }
  return "MOECONF_LEADER_ADDRESS";
}

}  // namespace moeconf
