#pragma once

#include "launch/runtime.hpp"

namespace moeconf::vllm {

const Runtime& runtime();

// The rest of this file is the parts behind that runtime.

inline constexpr std::string_view kOwnAddressVariable = kHcclAddressVariable;
/// The address that vLLM gives its peers. Without it, vLLM takes that of the default route.
inline constexpr std::string_view kAdvertisedVariable = "VLLM_HOST_IP";
/// Its value among a role's variables, where it is each host's own address.
inline constexpr std::string_view kEachHostsAddress = "each host's address";
/// Each names the network interface of one communication library.
inline constexpr std::array<std::string_view, 3> kInterfaceVariables{
    "GLOO_SOCKET_IFNAME", "TP_SOCKET_IFNAME", kHcclInterfaceVariable};

/// The tree of configs/runtimes/vllm/defaults.json.
const Node& builtInDefaults();
/// A role's `options` or `env` from that file. A recipe has none of them.
Node roleDefaults(const Deployment& deployment, const Role& role, std::string_view section);
/// Whether moeconf's own scripts give this variable this value.
bool isStockVariable(const Node& variable);

// From a spec to a plan.

void completeRoles(Deployment& deployment, Findings& findings);
/// For a launcher that does not place the ranks itself.
void completePlacement(Deployment& deployment, Findings& findings);
std::optional<std::string> typedKeyFor(std::string_view pointer);
LaunchPlan plan(const Deployment& deployment);

// From files to a deployment.

/// The runs of its template, for the vendor's launch_online_dp.py. Nothing for any other command.
std::optional<Invocations> ranksOfDpLauncher(shell::ValueSpan words);

std::vector<Deployment> read(const Files& files, const ReadContext& context);

// For sizing.

void tune(Deployment& deployment);

// For `diff` and `import`.

void keepMeaning(Deployment& deployment);
LaunchWords launchWordsOf(const ShellWords& words);
/// Adds a `fromEnv` option for each flag whose value a script takes from its environment.
void addInheritedFlags(const Deployment& deployment, Node& spec);

}  // namespace moeconf::vllm
