#include "rules/keys.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/expert_map.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "sizing/memory.hpp"

namespace moeconf::mindie {
namespace {

void readMemoryFraction(const Deployment& deployment, Role& role, std::string_view variable) {
  const Node& fraction = role.env[variable];
  if (fraction.present()) {
    const auto value = parseNumber(fraction.text());
    role.memoryFraction = {value > 0 && value <= 1 ? value : std::nullopt, fraction.origin};
  } else if (role.env.present()) {
    role.memoryFraction = {};
  } else if (deployment.hardware) {
    // Hardly anyone runs with the engine's own 0.8, so without the environment the vendor's value
    // is the best guess.
    role.memoryFraction = Real(defaults(deployment, formatted("{} env", role.name()))[variable]);
  }
}

Text weightPathOf(const Deployment& deployment, const Role& role) {
  constexpr std::string_view kKey = "modelWeightPath";
  Text path(role.options[kKey]);
  if (path && looksLikePlaceholder(*path)) {
    return {};
  }

  // Where both roles name the same folder, a mount that does not hold it is the likelier mistake.
  const bool rolesAgree = !deployment.isMixed() && equal(deployment.roles.front().options[kKey],
                                                         deployment.roles.back().options[kKey]);
  if (rolesAgree) {
    path.origin.standing = std::min(path.origin.standing, Standing::Usual);
  }
  return path;
}

Text expertMapOf(const Deployment& deployment, const Role& role) {
  const Node& path = modelOption(deployment, role, "/eplb/expert_map_file");
  const bool isRead = !usesTorch(role) && Count(modelOption(deployment, role, "/eplb/level")).is(1);
  return isRead && path.text().starts_with('/') ? Text(path) : Text();
}

Node mountsOf(const Deployment& deployment, const Role& role) {
  if (deployment.isMixed()) {
    return deployment.mounts;
  }
  return lookUp(deployment.settings,
                formatted("/deploy_config/deploy_mount_path/{}_server_mount", role.name()));
}

void readExperts(const Deployment& deployment, Role& role, const Reader& reader) {
  Tuning& tuning = role.tuning;
  const Node& eplb = modelOption(deployment, role, "/eplb");
  const Int level = eplb["level"].integer().value_or(0);
  tuning.sharedExpertDevices =
      countIn(modelOption(deployment, role, "/num_dangling_shared_experts")).valueOr(0);
  tuning.expertsPlacedByMap = level == 1 || eplb["level"].isUnknown();
  if (level == 2) {
    tuning.redundantExperts = std::max<Int>(countIn(eplb["num_redundant_experts"]).valueOr(0), 0);
    tuning.redundantExpertsOrigin = eplb["num_redundant_experts"].origin;
  }
  // At level 1 the count comes from the map, whatever the config says.
  const auto map = level == 1 && deployment.model.shape
                       ? readExpertMap(eplb["expert_map_file"], reader)
                       : std::nullopt;
  if (map && map->flaw.empty() && role.moeEp.is(map->devices)) {
    tuning.redundantExperts =
        std::max<Int>(map->expertsPerDevice * map->devices - deployment.model.shape->experts, 0);
  }
}

}  // namespace

void tune(Deployment& deployment, const Reader& reader) {
  for (Role& role : deployment.roles) {
    role.tuning = {};
    readMemoryFraction(deployment, role, "NPU_MEMORY_FRACTION");
    readExperts(deployment, role, reader);
    role.paths = {.weights = weightPathOf(deployment, role),
                  .expertMap = expertMapOf(deployment, role),
                  .mounts = mountsOf(deployment, role)};
    Tuning& tuning = role.tuning;
    const auto option = [&](std::string_view key) {
      return countIn(modelOption(deployment, role, "/parallel_options")[key]);
    };
    const Int devices = instanceDevices(deployment, role).valueOr(0);
    const auto localTp = [&](std::string_view key) {
      return option(key).above(1) ? std::min(*option(key), devices) : 0;
    };
    tuning.outputProjectionTp = localTp("o_proj_local_tp");
    tuning.denseTp = localTp("dense_mlp_local_tp");
    tuning.headTp = std::min(localTp("lm_head_local_tp"), role.devicesPerNode.valueOr(devices));
    const bool headPerRank = role.env.present() ? isSet(role.env["DP_PARTITION_UP_ENABLE"])
                                                : role.kind == RoleKind::Decode;
    if (!headPerRank) {
      tuning.headTp = devices;
    }
    tuning.sharedExpertTp = role.epLevel.is(2) ? role.moeTp.valueOr(0) : devices;
    const Count buffer = option("hccl_moe_ep_buffer").given() ? option("hccl_moe_ep_buffer")
                                                              : countIn(role.env["HCCL_BUFFSIZE"]);
    if (buffer.above(0)) {
      tuning.hcclBufferMiB = static_cast<double>(*buffer);
    }
    if (const Count fixed(role.options["npuMemSize"]); fixed.above(0)) {
      tuning.fixedCacheBytes = static_cast<double>(*fixed) * kGibibyte;
    }
  }
}

}  // namespace moeconf::mindie
