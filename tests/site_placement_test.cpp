// From hosts to their places in a deployment.
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "site/hosts.hpp"
#include "site_support.hpp"

namespace moeconf::test {
namespace {

/// A role that uses two devices of each node, with one dp rank on each device.
Role roleToPlace(RoleKind kind, Int instances, Int nodesPerInstance) {
  const auto count = [](Int value) { return Count(value, Origin::engineDefault()); };
  return {.kind = kind,
          .instances = count(instances),
          .nodesPerInstance = count(nodesPerInstance),
          .devicesPerNode = count(2),
          .cp = count(1),
          .tp = count(1),
          .pp = count(1)};
}

/// Returns an Ansible inventory of hosts named a, b, c and so on, with these variables.
std::string letteredHosts(const Strings& variablesByHost) {
  std::string inventory;
  for (std::size_t index = 0; index < variablesByHost.size(); ++index) {
    const auto name = static_cast<char>('a' + index);
    inventory +=
        formatted("{} ansible_host=192.0.2.{} {}\n", name, index + 1, variablesByHost[index]);
  }
  return inventory;
}

/// Two prefill instances of one host, and one decode instance of two hosts.
struct Placed {
  Deployment deployment;
  std::vector<Diagnostic> diagnostics;

  explicit Placed(const Strings& variablesByHost) {
    Site site(letteredHosts(variablesByHost));
    deployment.engine = findEngineFacts("vllm").value();
    deployment.hardware = findHardware("A3");
    deployment.roles = {roleToPlace(RoleKind::Prefill, 2, 1), roleToPlace(RoleKind::Decode, 1, 2)};
    deployment.hosts = site.hosts;

    placeHosts(deployment, site.entries.origin, site.findings);
    diagnostics = site.findings.diagnostics();
  }

  /// Returns each host's place and then each finding's rule. `a:p0` is host a in prefill instance
  /// 0.
  std::string summary() const {
    Strings parts;
    for (const Host& host : deployment.hosts) {
      parts.push_back(formatted("{}:{}{}", host.name, nameOf(*host.role).front(), *host.instance));
    }
    for (const Diagnostic& diagnostic : diagnostics) {
      parts.push_back(diagnostic.rule);
    }
    return join(parts, " ");
  }
};

/// Each character of `pods` is the super pod of one host.
Placed placedInSuperPods(std::string_view pods) {
  Strings variablesByHost;
  for (const char pod : pods) {
    variablesByHost.push_back(formatted("super_pod={}", pod));
  }
  return Placed(variablesByHost);
}

TEST(Placement, FollowsTheInventoryOrder) {
  const Placed placed({"", "", "", "", "", ""});
  ASSERT_EQ(placed.summary(), "a:p0 b:p1 c:d0 d:d0 unused-hosts");
  EXPECT_EQ(placed.diagnostics[0].message, "2 hosts not needed: e and f");

  const Host& last = placed.deployment.hosts.back();
  EXPECT_EQ(last.nodeRank, 1);
  EXPECT_EQ(last.masterAddress, "192.0.2.3");
  EXPECT_EQ(last.dpRankStart, 2);
}

TEST(Placement, HonoursPins) {
  EXPECT_EQ(Placed({"role=decode", "role=prefill instance=1", "", ""}).summary(),
            "c:p0 b:p1 a:d0 d:d0");
  EXPECT_EQ(Placed({"", "", "", "", "role=prefill"}).summary(), "e:p0 a:p1 b:d0 c:d0 unused-hosts");
}

TEST(Placement, KeepsAnInstanceInsideASuperPod) {
  EXPECT_EQ(placedInSuperPods("1122").summary(), "a:p0 b:p1 c:d0 d:d0");
  EXPECT_EQ(placedInSuperPods("1213").summary(), "b:p0 d:p1 a:d0 c:d0");
  EXPECT_EQ(placedInSuperPods("1234").summary(), "a:p0 b:p1 c:d0 d:d0 super-pod");
}

TEST(Placement, FillsAnInstanceFromThePodOfItsPinnedHost) {
  const Placed placed(
      {"superPod=1", "superPod=2", "superPod=2", "superPod=1 role=decode instance=0"});
  EXPECT_EQ(placed.summary(), "b:p0 c:p1 a:d0 d:d0");
}

TEST(Placement, RefusesTooFewHosts) {
  EXPECT_EQ(Placed({"", "", ""}).summary(), "host-count");
}

TEST(Placement, ErrorsNameTheHostAndLeaveNone) {
  const std::pair<std::string, std::string> cases[] = {
      {"role=mixed", "host-pin"},
      {"instance=0", "host-pin"},
      {"role=decode instance=2", "host-pin"},
      {"role=decode", "host-pin"},
      {"role=decode instance=0", "host-pin"},
      {"hardware=A2", "host-hardware"},
      {"npu_num=1", "host-devices"},
      {"deviceip=198.51.100.1", "host-devices"},
      {"deviceip=198.51.100.1,198.51.100.2,198.51.100.3", "host-devices"},
      {"deviceip=198.51.100.1,198.51.100.2 superDeviceIds=1", "host-devices"},
  };

  for (const auto& [variables, rule] : cases) {
    // Hosts a and b fill the decode instance. Host c has another chip of the same hardware.
    const Placed placed(
        {"role=decode instance=0", "role=decode instance=0", "hardware=A910_93-560T", variables});
    ASSERT_EQ(placed.summary(), rule) << variables;

    const std::string& message = placed.diagnostics[0].message;
    EXPECT_TRUE(message.starts_with("host d ")) << message;
  }
}

TEST(Placement, PacksTheLargestCluster) {
  constexpr std::size_t kSuperPods = 512;
  Site site("2001:db8::1-2001:db8::1000\n");

  // Neighbours in the inventory are in different super pods.
  Deployment deployment;
  deployment.hosts = site.hosts;
  for (std::size_t index = 0; index < deployment.hosts.size(); ++index) {
    deployment.hosts[index].superPod = {std::to_string(index % kSuperPods), {}};
  }
  deployment.roles = {roleToPlace(RoleKind::Prefill, 1024, 2),
                      roleToPlace(RoleKind::Decode, 512, 4)};

  placeHosts(deployment, {}, site.findings);
  EXPECT_EQ(std::ssize(deployment.hosts), kMaxNodes);
  EXPECT_EQ(site.report(), "");
}

}  // namespace
}  // namespace moeconf::test
