#include "launchers/deploy_script.hpp"

#include "document/print.hpp"
#include "launch/completing.hpp"

namespace moeconf {
namespace {

template <class RoleType, class Action>
void forEachPodCount(std::string_view prefix, RoleType& role, Action action) {
  action(formatted("{}_instances_num", prefix), role.instances);
  action(formatted("single_{}_instance_pod_num", prefix), role.nodesPerInstance);
  action(formatted("{}_pod_npu_num", prefix), role.devicesPerNode);
}

}  // namespace

void writePodCounts(Node& deploy, std::string_view prefix, const Role& role) {
  forEachPodCount(prefix, role, [&](const std::string& key, const Count& count) {
    deploy.set(key, needed(count));
  });
}

void takePodCounts(Node& deploy, std::string_view prefix, Role& role) {
  forEachPodCount(prefix, role,
                  [&](const std::string& key, Count& count) { count = Count(deploy.take(key)); });
}

void writeJobFacts(Node& deploy, const Deployment& deployment) {
  deploy.set("image_name", needed(deployment.image));
  deploy.set("job_id", needed(deployment.jobId));
  deploy.set("hardware_type",
             {deployment.hardware->labels.deployScript.value_or(""), deployment.hardwareOrigin});
  deploy.set("weight_mount_path", needed(deployment.model.mount));
}

void takeJobFacts(Node& deploy, Deployment& deployment) {
  deployment.image = Text(deploy.take("image_name"));
  deployment.jobId = Text(deploy.take("job_id"));
  deployment.model.mount = Text(deploy.take("weight_mount_path"));
  adoptHardware(deploy.take("hardware_type"), deployment);
}

NextStep namespaceStep(const Deployment& deployment) {
  return {.text = "kubectl create namespace " + shellWord(*deployment.jobId),
          .when = NextStep::When::FirstDeployment};
}

NextStep copyStep(const Deployment& deployment, const std::string& folder, std::string_view tools) {
  return {formatted(
      "copy {} to {} as seen from {} folder, keeping the file modes (cp -rp), and go there", folder,
      *deployment.deployDir, tools)};
}

}  // namespace moeconf
