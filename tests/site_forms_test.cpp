// /etc/hosts, kubectl's output, pasted characters, and files that are checked without a spec.
#include "site/site_file.hpp"
#include "site/site_limits.hpp"
#include "site_support.hpp"

namespace moeconf::test {
namespace {

const std::string kEtcHosts = R"(127.0.0.1	localhost localhost.localdomain
127.0.1.1	laptop
::1     localhost ip6-localhost ip6-loopback
fe00::0 ip6-localnet
ff02::1 ip6-allnodes
fe80::1%lo0 localhost
255.255.255.255 broadcasthost

# The cluster
192.0.2.1 a a.example.com  # first
192.0.2.2 b
2001:db8::2 b
)";

const std::string kWideNodes = R"($ kubectl get nodes -o wide
NAME     STATUS                     ROLES           AGE   VERSION   INTERNAL-IP   EXTERNAL-IP   OS-IMAGE
ctl      Ready                      control-plane   9d    v1.28.2   192.0.2.9     <none>        openEuler 22.03 (LTS)
npu-10   Ready                      <none>          9d    v1.28.2   192.0.2.2     <none>        openEuler 22.03 (LTS)
npu-2    Ready                      worker          9d    v1.28.2   192.0.2.1     <none>        openEuler 22.03 (LTS)
npu-3    Ready,SchedulingDisabled   worker          9d    v1.28.2   192.0.2.3     <none>        openEuler 22.03 (LTS)
npu-4    NotReady                   worker          9d    v1.28.2   192.0.2.4     <none>        openEuler 22.03 (LTS)
)";

const std::string kYamlNodes = R"(apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      baseDeviceInfos: '{"Ascend910-0":{"IP":"198.51.100.1","SuperDeviceID":0}}'
    name: npu-1
  spec: {}
  status:
    addresses:
    - address: 192.0.2.1
      type: InternalIP
    allocatable:
      huawei.com/Ascend910: "1"
    conditions:
    - message: kubelet is posting
        ready status
      status: "True"
      type: Ready
kind: List
metadata:
  resourceVersion: ""
)";

std::vector<Diagnostic> checkedAlone(const std::string& text) {
  Findings findings;
  std::istringstream nothingMore;
  checkSiteFile(siteFileKind(text).value(), "file", text, nothingMore, MemoryFiles(), findings);
  return findings.diagnostics();
}

TEST(EtcHosts, LeavesOutTheLinesOfTheSystem) {
  const Site site(kEtcHosts);
  EXPECT_EQ(site.summary(), "a 192.0.2.1; b 192.0.2.2");
  EXPECT_TRUE(site.report().starts_with("site/hosts:2: [unused-hosts] left out: 2 hosts"))
      << site.report();

  EXPECT_EQ(Site("127.0.0.1 localhost\n").summary(), "localhost 127.0.0.1");
  EXPECT_EQ(Site("192.0.2.1 a.example.com a\n").report(), "");
}

TEST(Kubectl, ReadsTheWideTable) {
  const Site site(kWideNodes);
  EXPECT_EQ(site.summary(), "npu-2 192.0.2.1; npu-10 192.0.2.2");
  EXPECT_TRUE(
      contains(site.report(), "ctl (control plane), npu-3 (cordoned) and npu-4 (not ready)"));
  EXPECT_TRUE(contains(site.report(), "not checked: whether the listed nodes have NPUs"));

  EXPECT_TRUE(contains(Site("NAME STATUS ROLES AGE VERSION\na Ready <none> 9d v1\n").report(),
                       "has no addresses | use kubectl get nodes -o json"));
}

TEST(Kubectl, ReadsYaml) {
  const Site site(kYamlNodes);
  EXPECT_EQ(site.summary(), "npu-1 192.0.2.1 198.51.100.1");
  EXPECT_EQ(site.hosts.at(0).origin.describe(), "site/hosts:8");

  EXPECT_EQ(rulesOf(Site(kYamlNodes + "a: &a [1]\nb: *a\n").findings.diagnostics()),
            Strings{"syntax"});
}

TEST(PastedInventory, IsReadAsItIsMeant) {
  for (const char* text : {
           "主机名，IP地址\na，192.0.2.1\n",
           "\xD6\xF7\xBB\xFA\xC3\xFB\xA3\xACIP\na\xA3\xAC"
           "192.0.2.1\n",
           "name,ip\na，192.0.2.1\n",
           "name,remark,ip\na,机房，二楼,192.0.2.1\n",
           "name\u200B,ip\u00A0\na\u00A0,\u200B192.0.2.1\n",
           "a\u3000１９２。0。2。1\n",
           "【worker】\n192.0.2.1\u00A0set_hostname＝“a”\n",
           "[worker]\n192.0.2.1 x=1\u00A0set_hostname=a\n",
           "[worker]\n192.0.2.1 place=机房\u3000二楼 set_hostname=a\n",
           "- name：\u00A0a\n  address: 192.0.2.1\n",
       }) {
    EXPECT_EQ(Site(text).summary(), "a 192.0.2.1") << text;
  }

  const std::string conf = "address_0=198.51.100.1\u00A0\n\u200Baddress_1＝198.51.100.2\n";
  EXPECT_EQ(Site("a 192.0.2.1", {{"conf", conf}}, "conf").summary(),
            "a 192.0.2.1 198.51.100.1 198.51.100.2");
}

TEST(PastedInventory, NamesACharacterThatMayMeanTwoThings) {
  const Site site("name,ip,remark\na,192.0.2.1，x\nb,192.0.2.2,机房，二楼\n");
  const auto diagnostics = site.findings.diagnostics();
  ASSERT_EQ(diagnostics.size(), 1U) << site.report();
  EXPECT_EQ(diagnostics[0].notes,
            Strings{"column 12 of this line has a full-width comma (U+FF0C)"});
}

TEST(Inventory, SaysWhenItStopsAfterManyErrors) {
  std::string text;
  for (std::size_t line = 0; line <= kMaxInventoryErrors; ++line) {
    text += "192.0.2.300\n";
  }
  EXPECT_TRUE(
      contains(Site(text).report(), "not checked: the rest of site/hosts, after 20 errors"));
}

TEST(Hosts, ARepeatedNameNeedsNoAddressToBeReported) {
  Findings findings;
  makeHosts(parse("[{name: a}, {name: a}]"), {}, {}, MemoryFiles(), findings);
  EXPECT_TRUE(contains(describe(findings.diagnostics()), "an earlier host has the same name"));
}

TEST(SiteFile, RecognisesEveryForm) {
  for (const std::string& text :
       Strings{kEtcHosts, kWideNodes, kYamlNodes, "[worker]\n192.0.2.[1:4]\n",
               "a ansible_host=192.0.2.1\n", "all:\n  hosts:\n    192.0.2.1:\n",
               "主机名，IP\na，192.0.2.1\n", "hosts:\n- {address: 192.0.2.1}\n", R"(["192.0.2.1"])",
               "192.0.2.1\n"}) {
    ASSERT_EQ(siteFileKind(text), SiteFileKind::Inventory) << text;
    EXPECT_EQ(rulesOf(checkedAlone(text)), Strings{}) << text;
  }
}

TEST(SiteFile, ClaimsNoOtherFile) {
  for (const char* text : {
           "",
           "127.0.0.1 localhost\n::1 localhost\n",
           "[tool]\nserver = 192.0.2.1\n",
           "[worker]\nthreads = 4\n",
           "export HCCL_IF_IP=192.0.2.1\n",
           "HCCL_IF_IP=192.0.2.1\n",
           "#!/bin/sh\nping 192.0.2.1\nssh 192.0.2.2\n",
           "name: a\nhosts: [{address: 192.0.2.1}]\n",
           "- hosts: all\n  tasks: []\n",
           "ingress:\n  enabled: true\n  hosts: {192.0.2.1: a}\n",
           "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n",
           R"({"server_list": [{"server_id": "192.0.2.1"}]})",
           "time,ip,url\n1,192.0.2.1,/\n",
           "192.0.2.1 - - [01/Jan/2025] \"GET /\" 200\n",
           "Use this:\n[worker]\n192.0.2.1\n",
       }) {
    EXPECT_EQ(siteFileKind(text), std::nullopt) << text;
  }
}

TEST(SiteFile, FindsMistakesWithoutASpec) {
  const std::pair<std::string, Strings> cases[] = {
      {"[worker]\na ansible_host=192.0.2.1\nb ansible_host=192.0.2.1\n", {"host-address"}},
      {"address_0=198.51.100.1\nnetmask_0=255.255.255.0\naddress_1=198.51.100.2\n", {}},
      {"address_0=198.51.100.1\naddress_1=198.51.100.1\n", {"host-address"}},
      {"address_0=198.51.100.1\naddress_2=198.51.100.2\n", {"host-devices"}},
      {"[worker]\nnpu-1\n", {"host-address"}},
      {"all:\n  hosts:\n    npu-1:\n", {"host-address"}},
      {"address_0=198.51.100\n", {"host-address"}},
  };

  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(rulesOf(checkedAlone(text)), expected) << text;
  }
}

}  // namespace
}  // namespace moeconf::test
