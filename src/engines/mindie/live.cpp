#include "engines/mindie/live.hpp"

#include "engines/common.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kModelId = "/deploy_config/model_id";

std::string countPointer(std::string_view role) {
  return formatted("/deploy_config/{}_instances_num", role);
}
std::string stepPointer(std::string_view role) {
  return formatted("/deploy_config/{}_instances_scale_num", role);
}

std::optional<Int> smallInteger(const Node& value) {
  return value.integer() >= -kMaxNodes && value.integer() <= kMaxNodes ? value.integer()
                                                                       : std::nullopt;
}

}  // namespace

std::string modelIdOf(const Node& file) {
  return std::string(trim(file.at(kModelId).text()));
}

Node withoutState(Node file) {
  if (!file.at(kModelId).isString()) {
    return file;
  }
  file.setAt(kModelId, "");
  for (const std::string_view role : {"p", "d"}) {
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

void writeScaleStep(Node& file, const Node& running) {
  file.setAt(kModelId, running.at(kModelId));
  for (const std::string_view role : {"p", "d"}) {
    const Int present = smallInteger(running.at(countPointer(role))).value_or(0);
    file.setAt(stepPointer(role),
               smallInteger(file.at(countPointer(role))).value_or(present) - present);
    file.setAt(countPointer(role), present);
  }
}

}  // namespace moeconf::mindie
