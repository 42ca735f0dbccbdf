#include "launchers/mindie_deploy/scaling.hpp"

#include "launchers/mindie_deploy/layout.hpp"

namespace moeconf::mindie_deploy {
namespace {

constexpr std::string_view kModelIdPointer = "/deploy_config/model_id";

std::string countPointer(RoleKind role) {
  return formatted("/{}/{}_instances_num", kDeploySection, podPrefix(role));
}

std::string stepPointer(RoleKind role) {
  return formatted("/{}/{}", kDeploySection, scaleStepKey(role));
}

/// Nothing for a number so large that a sum could overflow.
std::optional<Int> smallInteger(const Node& value) {
  const auto number = value.integer();
  if (number < -kMaxNodes || number > kMaxNodes) {
    return std::nullopt;
  }
  return number;
}

class ModelIdScaler final : public Scaler {
 public:
  std::string_view subject() const override { return "a MindIE prefill/decode deployment"; }
  std::string_view stateFile() const override { return kConfigFile; }
  std::string_view idKey() const override { return kModelIdKey; }

  std::optional<std::string> serviceId(const Node& file) const override {
    const std::string_view id = trim(file.at(kModelIdPointer).text());
    if (id.empty()) {
      return std::nullopt;
    }
    return std::string(id);
  }

  Node withoutState(Node file) const override {
    if (!file.at(kModelIdPointer).isString()) {
      return file;
    }
    file.setAt(kModelIdPointer, "");

    for (const RoleKind role : kPodRoles) {
      const auto count = smallInteger(file.at(countPointer(role)));
      const auto step = smallInteger(file.at(stepPointer(role)));
      if (!count || !step || *step == 0) {
        continue;
      }
      file.setAt(countPointer(role), {*count + *step, file.at(stepPointer(role)).origin});
      file.setAt(stepPointer(role), 0);
    }
    return file;
  }

  /// Scaling does not restart the coordinator.
  bool keepsRunningValue(std::string_view path) const override {
    return oneOf(path, {"mindie_ms_coordinator_config.request_limit.max_requests",
                        "mindie_ms_coordinator_config.exception_config.infer_timeout"});
  }

  bool writeStep(Node& file, const Node& running) const override {
    file.setAt(kModelIdPointer, running.at(kModelIdPointer));

    bool changes = false;
    for (const RoleKind role : kPodRoles) {
      const Int present = smallInteger(running.at(countPointer(role))).value_or(0);
      const Int wanted = smallInteger(file.at(countPointer(role))).value_or(present);
      file.setAt(stepPointer(role), wanted - present);
      file.setAt(countPointer(role), present);
      changes = changes || wanted != present;
    }
    return changes;
  }
};

}  // namespace

const Scaler& scaler() {
  static const ModelIdScaler kScaler;
  return kScaler;
}

}  // namespace moeconf::mindie_deploy
