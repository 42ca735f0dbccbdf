// The rules on a rank table's super pods. From HCCL's topoinfo_ranktableConcise.cc.
#include <map>
#include <set>

#include "runtimes/mindie/rank_table.hpp"

namespace moeconf::mindie {
namespace {

constexpr Int kNoSuperDeviceId = 4294967295;

bool isSameServer(const Node& one, const Node& other) {
  return one[kServerId].isString() && one[kServerId].text() == other[kServerId].text();
}

class SuperPodCheck {
 public:
  SuperPodCheck(const Node& table, bool inDoubt, Findings& findings)
      : servers_(table[kServerList]),
        pods_(table[kSuperPodList]),
        inDoubt_(inDoubt),
        findings_(findings) {}

  void run() {
    for (const Node& pod : pods_) {
      if (pod.isObject()) {
        checkPodId(pod);
        checkMembers(pod);
      }
    }
    for (const Node& server : servers_) {
      checkServer(server);
    }
  }

 private:
  Finding& report(Suspects suspects, std::string message) {
    return findings_.add("rank-table", std::move(suspects), std::move(message)).warningIf(inDoubt_);
  }

  void checkPodId(const Node& pod) {
    const Node& id = pod[kSuperPodId];
    if (!id.isString() || id.text().empty()) {
      report({id.present() ? id : pod},
             "each super pod needs a super_pod_id, as text in double quotes");
    } else if (!podIds_.insert(id.text()).second) {
      report({id}, formatted("super_pod_id {} is used twice", inQuotes(id.text())));
    }
  }

  void checkMembers(const Node& pod) {
    const Node& members = pod[kServerList];
    if (!members.isArray()) {
      report({members.present() ? members : pod}, "each super pod needs a server_list");
      hasBadMember_ = true;
      return;
    }

    for (const Node& member : members) {
      const auto mayBeIt = [&](const Node& server) {
        return !server[kServerId].isString() || isSameServer(server, member);
      };
      if (servers_.isArray() && std::ranges::none_of(servers_, mayBeIt)) {
        const Node& id = member[kServerId];
        report({id.present() ? id : member},
               "super_pod_list names a server that is not in server_list");
        hasBadMember_ = true;
      }
    }
  }

  void checkServer(const Node& server) {
    const auto lacksId = [](const Node& device) {
      return device.isObject() && !device[kSuperDeviceId].present();
    };
    const Node& devices = server[kDeviceList];
    if (const auto device = std::ranges::find_if(devices, lacksId); device != devices.end()) {
      report({*device}, "in version 1.2, each device needs a super_device_id");
      return;
    }

    // A wrong member is usually the server that is missing.
    const Node& pod = podOf(server, pods_);
    if (pod.present()) {
      checkDeviceIds(devices, pod);
    } else if (server[kServerId].isString() && !pods_.isUnknown() && !hasBadMember_) {
      report({server[kServerId]}, "in version 1.2, super_pod_list must name each server");
    }
  }

  /// Reports one repeat for a pod, because a list that was copied repeats every id.
  void checkDeviceIds(const Node& devices, const Node& pod) {
    for (const Node& device : devices) {
      const Node& id = device[kSuperDeviceId];
      if (!id.isString()) {
        continue;
      }

      if (countIn(id).value >= kNoSuperDeviceId) {
        report({id}, formatted("HCCL takes super_device_id {} for none", id.text()))
            .help("give the id from npu-smi info -t spod-info, or use a table of version 1.0");
        return;
      }

      const auto [earlier, isNew] = deviceIds_[&pod].emplace(id.text(), &id);
      if (!isNew && podsWithRepeats_.insert(&pod).second) {
        findings_
            .add("rank-order", {id},
                 formatted("super_device_id {} is used twice in one super pod; the other is at {}",
                           id.text(), earlier->second->origin.describe()))
            .warningIf(inDoubt_)
            .help("take each host's own ids and its super pod from npu-smi info -t spod-info");
      }
    }
  }

  const Node& servers_;
  const Node& pods_;
  bool inDoubt_;
  Findings& findings_;

  bool hasBadMember_ = false;
  std::set<std::string_view> podIds_;
  std::map<const Node*, std::map<std::string_view, const Node*>> deviceIds_;
  std::set<const Node*> podsWithRepeats_;
};

}  // namespace

const Node& podOf(const Node& server, const Node& pods) {
  const auto isIt = [&](const Node& member) { return isSameServer(server, member); };
  const auto pod = std::ranges::find_if(
      pods, [&](const Node& each) { return std::ranges::any_of(each[kServerList], isIt); });
  return pods.item(static_cast<std::size_t>(pod - pods.begin()));
}

void checkSuperPods(const Node& table, const Deployment& deployment, Findings& findings) {
  // HCCL skips these checks without the list, and on hardware that has no super pods.
  const bool isSkipped =
      !table[kSuperPodList].present() || deployment.hardwareLacks(&Hardware::superPods);
  SuperPodCheck(table, isSkipped, findings).run();
}

}  // namespace moeconf::mindie
