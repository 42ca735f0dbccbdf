// What a role's options and variables mean for memory, speed and mounts.
#include "rules/rules.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/expert_map.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "sizing/memory.hpp"

namespace moeconf::mindie {
namespace {

/// Unknown unless the variable is above 0 and at most 1.
Real fractionIn(const Node& variable) {
  const std::optional<double> value = parseNumber(variable.text());
  const bool isValid = value > 0 && value <= 1;
  return {isValid ? value : std::nullopt, variable.origin};
}

void readMemoryFraction(const Deployment& deployment, Role& role) {
  const Node& variable = role.env[kFractionVariable];
  if (variable.present()) {
    role.memoryFraction = fractionIn(variable);
  } else if (role.env.present()) {
    role.memoryFraction = {};
  } else if (deployment.hardware != nullptr) {
    // Hardly anyone runs with the engine's own 0.8. So where the environment is not known, the
    // vendor's value is the best guess.
    const Defaults defaults = runtimeDefaults(deployment);
    const std::string section = roleSection(role.kind, "env");
    role.memoryFraction = Real(defaults.value(section, pointerToken(kFractionVariable)));
  }
}

Text weightPathOf(const Deployment& deployment, const Role& role) {
  Text path(role.options[kWeightPath]);
  if (path && looksLikePlaceholder(*path)) {
    return {};
  }

  // Where both roles name the same folder, a mount that does not hold it is the likelier mistake.
  const Node& first = deployment.roles.front().options[kWeightPath];
  const Node& last = deployment.roles.back().options[kWeightPath];
  if (!deployment.isMixed() && equal(first, last)) {
    path.origin.standing = std::min(path.origin.standing, Standing::Usual);
  }
  return path;
}

Text expertMapOf(const Role& role, const ModelOptions& options) {
  const Node& path = options.at(kExpertMapFile);
  const bool isRead = !usesTorch(role) && options.at(kEplbLevel).integer() == kEplbByMap;
  if (!isRead || !path.text().starts_with('/')) {
    return {};
  }
  return Text(path);
}

/// The copies of experts that the map places. It is 0 where the map cannot be read or used.
Int redundantExpertsInMap(const Node& path, const Model& model, const Role& role,
                          const Reader& reader) {
  if (!model.shape) {
    return 0;
  }
  const std::optional<ExpertMap> map = readExpertMap(path, reader);
  if (!map || map->flaw || !role.moeEp.is(map->devices)) {
    return 0;
  }
  return std::max<Int>(map->expertsPerDevice * map->devices - model.shape->experts, 0);
}

void tuneExperts(Role& role, const ModelOptions& options, const Model& model,
                 const Reader& reader) {
  Tuning& tuning = role.tuning;
  tuning.sharedExpertDevices = countIn(options.at(kDanglingExperts)).valueOr(0);

  const Node& level = options.at(kEplbLevel);
  tuning.expertsPlacedByMap = level.integer() == kEplbByMap || level.isUnknown();

  if (level.integer() == kEplbByMap) {
    // The count comes from the map, whatever the config says.
    tuning.redundantExperts =
        redundantExpertsInMap(options.at(kExpertMapFile), model, role, reader);
  } else if (level.integer() == kEplbDynamic) {
    const Node& redundant = options.at(kRedundantExperts);
    tuning.redundantExperts = std::max<Int>(countIn(redundant).valueOr(0), 0);
    tuning.redundantExpertsOrigin = redundant.origin;
  }
}

/// Nothing where the option splits nothing, or the devices that bound it are not known.
std::optional<Int> localTpIn(const Node& option, const Count& devices) {
  const Count degree = countIn(option);
  if (!degree.above(1) || !devices) {
    return std::nullopt;
  }
  return std::min(*degree, *devices);
}

/// Otherwise the output head is split over the whole instance.
bool hasHeadPerRank(const Role& role) {
  if (!role.env.present()) {
    return role.kind == RoleKind::Decode;
  }
  return isSet(role.env[kPartitionVariable]);
}

void tuneTensorSplits(Role& role, const ModelOptions& options, const Count& devices) {
  Tuning& tuning = role.tuning;
  tuning.outputProjectionTp = localTpIn(options.parallel(kOutputTp), devices);
  tuning.denseTp = localTpIn(options.parallel(kDenseTp), devices);
  tuning.sharedExpertTp = role.epLevel.is(2) ? aboveZero(role.moeTp.value) : devices.value;

  tuning.headTp = devices.value;
  if (hasHeadPerRank(role)) {
    tuning.headTp = localTpIn(options.parallel(kHeadTp), devices);
    if (tuning.headTp && role.devicesPerNode) {
      tuning.headTp = aboveZero(std::min(*tuning.headTp, *role.devicesPerNode));
    }
  }
}

void tuneBuffers(Role& role, const ModelOptions& options) {
  Count buffer = countIn(options.parallel(kEpBuffer));
  if (!buffer.given()) {
    buffer = countIn(role.env[kBufferVariable]);
  }
  if (buffer.above(0)) {
    role.tuning.hcclBufferMiB = static_cast<double>(*buffer);
  }

  constexpr std::string_view kCacheSize = "npuMemSize";
  const Count cacheGiB(role.options[kCacheSize]);
  if (cacheGiB.above(0)) {
    role.tuning.fixedCacheBytes = static_cast<double>(*cacheGiB) * kGibibyte;
    role.tuning.fixedCacheOption = kCacheSize;
  }
}

}  // namespace

void tune(Deployment& deployment, const Reader& reader) {
  for (Role& role : deployment.roles) {
    const ModelOptions options(deployment.model, role);
    readMemoryFraction(deployment, role);

    // The mounts do not come from the options, so they stay as they are.
    role.paths.weights = weightPathOf(deployment, role);
    role.paths.expertMap = expertMapOf(role, options);

    role.tuning = {};
    tuneExperts(role, options, deployment.model, reader);
    tuneTensorSplits(role, options, instanceDevices(deployment, role));
    tuneBuffers(role, options);
  }
}

}  // namespace moeconf::mindie
