#include "runtimes/vllm/role_settings.hpp"

#include "document/launch_value.hpp"

namespace moeconf::vllm {

bool isOn(const Node& value) {
  return value.isTrue() || oneOf(lower(value.text()), {"1", "true"});
}

bool lacksSwitch(const Role& role, std::string_view variable) {
  const Node& value = role.env[variable];
  const bool isKnown = role.env.present() && !value.isUnknown() && !isLaunchValue(value);
  return isKnown && !isOn(value);
}

const Node& additional(const Role& role, std::string_view key) {
  const Node& config = role.options["additional-config"];
  return firstPresent(config["scheduler_config"][key], config[key]);
}

const Node& redundantExpertsSetting(const Role& role) {
  return firstPresent(additional(role, "eplb_config")["num_redundant_experts"],
                      additional(role, "init_redundancy_expert"));
}

Int redundantExperts(const Role& role) {
  return std::max<Int>(countIn(redundantExpertsSetting(role)).valueOr(0), 0);
}

bool usesGraphs(const Role& role) {
  const Node& mode = role.options["compilation-config"]["cudagraph_mode"];
  return !role.options["enforce-eager"].isTrue() && mode.text() != "NONE";
}

bool splitsCache(const Role& role) {
  return role.cp.above(1) || role.sp.above(1);
}

}  // namespace moeconf::vllm
