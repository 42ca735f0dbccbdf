// From an inventory and `hccn.conf` files to hosts.
#include <bit>
#include <random>

#include "document/unicode.hpp"
#include "site/ascii_buffer.hpp"
#include "site/hosts.hpp"
#include "site_support.hpp"

namespace moeconf::test {
namespace {

std::string onWindows(const std::string& text) {
  return std::string(kUtf8ByteOrderMark) + replaced(text, "\n", "\r\n");
}

/// As PowerShell saves text: with a byte order mark and CRLF line ends.
std::u16string powerShellUnits(const std::string& ascii) {
  const std::string text = replaced(ascii, "\n", "\r\n");
  return u"\uFEFF" + std::u16string(text.begin(), text.end());
}

Strings inEveryEncoding(const std::string& ascii) {
  return {ascii, onWindows(ascii), utf16Bytes(powerShellUnits(ascii), std::endian::little),
          utf16Bytes(powerShellUnits(ascii), std::endian::big)};
}

/// A Kubernetes node with two devices. `number` goes into its addresses.
std::string clusterNode(const std::string& name, int number,
                        const std::string& type = "module-910b-8") {
  std::string text = R"({"metadata": {"name": "NAME",
    "labels": {"accelerator-type": "TYPE", "mind-cluster/npu-chip-memory": "64G"},
    "annotations": {"superPodID": "3", "baseDeviceInfos":
      "{\"Ascend910-1\":{\"IP\":\"198.51.100.#1\",\"SuperDeviceID\":#1},\"Ascend910-0\":{\"IP\":\"198.51.100.#0\",\"SuperDeviceID\":#0}}"}},
    "spec": {}, "status": {"allocatable": {"huawei.com/Ascend910": "2"},
    "addresses": [{"address": "NAME", "type": "Hostname"}, {"address": "192.0.2.#", "type": "InternalIP"}],
    "conditions": [{"status": "False", "type": "DiskPressure"}, {"status": "True", "type": "Ready"}]}})";

  text = replaced(text, "NAME", name);
  text = replaced(text, "TYPE", type);
  return replaced(text, "#", std::to_string(number));
}

std::string nodeList(const Strings& nodes) {
  return "{\"apiVersion\": \"v1\", \"items\": [\n" + join(nodes, ",\n") +
         R"(], "metadata": {"resourceVersion": ""}})";
}

/// The summary of the two hosts that each of `formsOfTheCluster` describes.
const std::string kCluster =
    "npu-2 192.0.2.1 198.51.100.10 198.51.100.11; npu-10 192.0.2.2 198.51.100.20 198.51.100.21";

Strings formsOfTheCluster() {
  const std::string deployerInventory = R"(# deployer
[hccn]
192.0.2.2 deviceip=198.51.100.20,198.51.100.21 detectip=198.51.100.254,198.51.100.254
192.0.2.1 deviceip="198.51.100.10,198.51.100.11"
[hccn:vars]
netmask="255.255.255.0"
[master]
192.0.2.9 set_hostname=control
[worker]
192.0.2.1 ansible_ssh_pass='a b#c' set_hostname="npu-2" npu_num=2  # first
192.0.2.2:2222 set_hostname=npu-10
)";

  const std::string ansibleWithoutGroups =
      R"(npu-2 ansible_host=192.0.2.1 Device_IPs="['198.51.100.10', '198.51.100.11']"
npu-10 ansible_host=203.0.113.2 address=192.0.2.2 deviceIps=198.51.100.20,198.51.100.21
)";

  const std::string csv = R"(name,address,deviceIps
npu-2,192.0.2.1,"198.51.100.10,198.51.100.11"
npu-10,192.0.2.2,198.51.100.20 198.51.100.21
)";

  const std::string spreadsheet = R"(sep=;
Cluster: east;;;;
;;;;
Rack;IP Address;Host;NPU1 IP;NPU0 IP
"a;
1";192.0.2.1;npu-2;198.51.100.11;198.51.100.10
;;;;

b; 192.0.2.2 ;npu-10;198.51.100.21;198.51.100.20
)";

  const std::string tsvWithRowNumbers =
      "#\tHOSTNAME\tip\tdevice_ip_1\tdevice_ip_2\n"
      "1\tnpu-2\t192.0.2.1\t198.51.100.10\t198.51.100.11\n"
      "2\tnpu-10\t192.0.2.2\t198.51.100.20\t198.51.100.21\n";

  const std::string yaml = R"(hosts:
  - {name: npu-2, address: 192.0.2.1, device_ips: [198.51.100.10, 198.51.100.11], rack: 4}
  - hostname: npu-10
    ip: 192.0.2.2
    deviceIps: 198.51.100.20, 198.51.100.21
)";

  const std::string json = R"([
  {"name": "npu-2", "address": "192.0.2.1", "deviceIps": ["198.51.100.10", "198.51.100.11"]},
  {"name": "npu-10", "address": "192.0.2.2", "deviceIps": ["198.51.100.20", "198.51.100.21"]}
]
)";
  const std::string jsonWithTabs = replaced(json, "  ", "\t");

  const std::string rankTable = R"({"version": "1.0", "server_count": "2", "server_list": [
  {"server_id": "npu-10", "container_ip": "192.0.2.2", "device": [
    {"device_id": "1", "device_ip": "198.51.100.21", "rank_id": "3"},
    {"device_id": "0", "device_ip": "198.51.100.20", "rank_id": "2"}]},
  {"server_id": "npu-2", "container_ip": "192.0.2.1", "device": [
    {"device_id": 0, "device_ip": "198.51.100.10", "rank_id": 0},
    {"device_id": 1, "device_ip": "198.51.100.11", "rank_id": 1}]}]})";

  const std::string kubernetesNodes = nodeList({clusterNode("npu-10", 2), clusterNode("npu-2", 1)});

  return {deployerInventory,
          ansibleWithoutGroups,
          csv,
          spreadsheet,
          tsvWithRowNumbers,
          yaml,
          jsonWithTabs,
          rankTable,
          kubernetesNodes};
}

/// The one error that an inventory gives, as `line rule`.
std::string errorOf(const Site& site) {
  const auto diagnostics = site.findings.diagnostics();
  if (diagnostics.size() != 1 || !site.hosts.empty()) {
    return "not one error: " + site.report();
  }
  return formatted("{} {}", diagnostics[0].line, diagnostics[0].rule);
}

/// The findings, and the entries and hosts that other output is made from.
std::string allThatCanBeShown(Site site) {
  std::string text = site.report() + site.summary();
  for (const Diagnostic& diagnostic : site.findings.diagnostics()) {
    text += diagnostic.excerpt;
  }
  if (!site.findings.failed()) {
    site.entries.visit([&](Node& node) { text += node.key() + node.text(); });
  }
  return text;
}

/// Replaces a few short parts of the text, each with a character that some form gives a meaning.
std::string damagedInventory(std::string text, std::minstd_rand& random) {
  constexpr int kEdits = 3;
  constexpr std::size_t kLengthLimit = 8;
  constexpr std::string_view kMarks = "\n\"'[]{}:;,=#- \t0\\\xFF";

  for (int edit = 0; edit < kEdits; ++edit) {
    const std::size_t offset = random() % text.size();
    const std::size_t length = random() % kLengthLimit;
    const char mark = kMarks[random() % kMarks.size()];
    text.replace(offset, length, 1, mark);
  }
  return text;
}

TEST(Address, HasOneSpelling) {
  EXPECT_EQ(canonicalAddress("2001:DB8:0:0::01"), "2001:db8::1");
  EXPECT_EQ(canonicalAddress("::ffff:192.0.2.1"), "192.0.2.1");

  for (const char* text :
       {"", "12", "192.0.2", "192.0.2.256", "192.0.2.01", "192.0.2.1/24", "192.0.2.1:22", "npu"}) {
    EXPECT_EQ(canonicalAddress(text), std::nullopt) << text;
  }
}

TEST(Inventory, EveryFormGivesTheSameHosts) {
  for (const std::string& form : formsOfTheCluster()) {
    for (const std::string& saved : inEveryEncoding(form)) {
      const Site site(saved);
      EXPECT_EQ(site.summary(), kCluster) << form;
      for (const Diagnostic& diagnostic : site.findings.diagnostics()) {
        EXPECT_EQ(diagnostic.rule, "unread-column") << form;
      }
    }
  }
}

TEST(Inventory, ReadsChineseTitlesInUtf8AndGbk) {
  for (const std::string titles :
       {"主机名,IP地址", "\xD6\xF7\xBB\xFA\xC3\xFB,IP\xB5\xD8\xD6\xB7"}) {
    EXPECT_EQ(Site(titles + "\na,192.0.2.1\n").summary(), "a 192.0.2.1");
  }
}

TEST(Inventory, ReadsPlainLists) {
  EXPECT_EQ(
      Site("# rack 1\n2001:DB8::1\n\na 192.0.2.1 # spare\n192.0.2.2\tb\nc,192.0.2.3\n").summary(),
      "2001-db8--1 2001:db8::1; a 192.0.2.1; b 192.0.2.2; c 192.0.2.3");
  EXPECT_EQ(Site("name ip\na 192.0.2.1\n").summary(), "a 192.0.2.1");
  EXPECT_EQ(Site("[192.0.2.1, a 192.0.2.2]").summary(), "192.0.2.1 192.0.2.1; a 192.0.2.2");
  EXPECT_EQ(Site("[worker]\nlocalhost ansible_connection=local\n").summary(),
            "127.0.0.1 127.0.0.1");
}

TEST(Inventory, ExpandsRanges) {
  EXPECT_EQ(Site("[worker]\n192.0.2.1-192.0.2.3 step_len=2\n192.0.2.[8:9]\n").summary(),
            "192.0.2.1 192.0.2.1; 192.0.2.3 192.0.2.3; 192.0.2.8 192.0.2.8; 192.0.2.9 192.0.2.9");
  EXPECT_EQ(Site("2001:db8::1-2001:db8::1000\n").hosts.size(), 4096U);
}

TEST(Inventory, GroupsPinRolesAndPassVariablesDown) {
  const Site site(R"(npu09 ansible_host=192.0.2.1
npu10 ansible_host=192.0.2.2 nic=own0
npu11 ansible_host=192.0.2.3
[rack]
npu[09:10]
[Prefill:children]
rack
[decode]
npu11
[all:vars]
nic = eth0
[rack:vars]
NIC="bond0"
)");

  Strings seen;
  for (const Host& host : site.hosts) {
    seen.push_back(formatted("{} {} {}", host.name, nameOf(*host.role), *host.nic));
  }
  EXPECT_EQ(seen, (Strings{"npu09 prefill bond0", "npu10 prefill own0", "npu11 decode eth0"}))
      << site.report();
}

TEST(Inventory, TakesOnlyUsableClusterNodes) {
  const std::string a3 = clusterNode("a3", 2, "module-a3-16-super-pod");
  const std::string small = replaced(clusterNode("small", 1), "64G", "32G");
  const std::string down = replaced(clusterNode("down", 3), "True", "Unknown");
  const std::string cpu = replaced(clusterNode("cpu", 4), "huawei.com/Ascend910", "cpu");
  const std::string held = replaced(clusterNode("held", 5), "{},", R"({"unschedulable": true},)");
  const Site site(nodeList({small, a3, down, cpu, held}));

  ASSERT_EQ(site.hosts.size(), 2U) << site.report();
  EXPECT_EQ(*site.hosts[0].hardware, "A910_93");
  EXPECT_EQ(*site.hosts[0].superPod, "3");
  EXPECT_EQ(*site.hosts[0].superDeviceIds.at(1), "21");
  EXPECT_EQ(site.hosts[0].origin.describe(), "site/hosts:9");

  EXPECT_EQ(*site.hosts[1].hardware, "A910B-32G");
  EXPECT_FALSE(site.hosts[1].superPod);

  EXPECT_EQ(site.report(),
            "site/hosts:1: [unused-hosts] left out: cpu (no NPUs), down (not ready) and held "
            "(cordoned) | \n");
}

TEST(Inventory, StreamsANodeListBeyondTheFileLimit) {
  const std::string padded = clusterNode("npu-2", 1) + std::string(kMaxFileBytes + kMebibyte, ' ');
  EXPECT_EQ(Site(nodeList({padded, clusterNode("npu-10", 2)})).summary(), kCluster);
}

TEST(Inventory, ANodeListMayHoldAnyTextThatIsNotRead) {
  const std::string withNote =
      replaced(clusterNode("npu-2", 1), R"("spec": {})", R"("spec": {"note": "NOTE"})");
  std::u16string units = powerShellUnits(nodeList({withNote, clusterNode("npu-10", 2)}));

  // Chinese, a surrogate pair and half of one. They are repeated across the ends of several chunks.
  const std::u16string unusual = u"机房\U0001F600" + std::u16string(1, kFirstHighSurrogate);
  std::u16string note;
  while (note.size() < 3 * AsciiBuffer::kChunkBytes) {
    note += unusual;
  }
  units.insert(units.find(u"NOTE"), note);

  for (const std::endian byteOrder : {std::endian::little, std::endian::big}) {
    EXPECT_EQ(Site(utf16Bytes(units, byteOrder)).summary(), kCluster);
  }
}

TEST(Inventory, ReadsSuperPodsFromARankTable) {
  const Site site(R"({"version": "1.2", "server_list": [{"server_id": "192.0.2.1", "device": [
    {"device_id": "0", "device_ip": "198.51.100.1", "super_device_id": "4194304", "rank_id": "0"}]}],
    "super_pod_list": [{"super_pod_id": "7", "server_list": [{"server_id": "192.0.2.1"}]}]})");

  ASSERT_EQ(site.hosts.size(), 1U) << site.report();
  EXPECT_EQ(*site.hosts[0].superPod, "7");
  EXPECT_EQ(*site.hosts[0].superDeviceIds.at(0), "4194304");
}

TEST(Inventory, OneMistakeGivesOneErrorAtItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"# nothing\n", "1 host-count"},
      {"[worker]\n192.0.2.1-192.0.2.4 step_len=2\n", "2 syntax"},
      {"[worker]\n192.0.2.4-192.0.2.1\n", "2 syntax"},
      {"[worker]\nn[1:9999]\n", "2 limit"},
      {"[worker]\nnpu-1\n", "2 host-address"},
      {"[prefill]\n192.0.2.1\n[decode]\n192.0.2.1\n", "4 host-pin"},
      {"[worker]\n192.0.2.1 nic=a\n[hccn]\n192.0.2.1 nic=b\n", "4 duplicate-key"},
      {"[a:children]\nb\n[b:children]\na\n[a]\n192.0.2.1\n", "1 syntax"},
      {"name,adress\na,192.0.2.1\n", "1 unknown-key"},
      {"ip,address\n192.0.2.1,192.0.2.2\n", "1 duplicate-key"},
      {"ip,npu0,npu2\n192.0.2.1,198.51.100.1,198.51.100.2\n", "1 host-devices"},
      {"ip,deviceIps\n192.0.2.1,198.51.100.1,198.51.100.2\n", "2 syntax"},
      {"pwd,ip\n#x,192.0.2.1\n", "2 syntax"},
      {"ip,role\n192.0.2.1,decod\n", "2 invalid-value"},
      {"ip,deviceIps\n192.0.2.1,-.-.-.- -.-.-.-\n", "2 host-address"},
      {"ip,deviceIps\n192.0.2.1,198.51.100.1\n192.0.2.2,198.51.100.1\n", "3 host-address"},
      {"192.0.2.1 192.0.2.2\n", "1 syntax"},
      {"192.0.2.1\n192.0.2.300\n", "2 host-address"},
      {"2001:db8::1\n2001:DB8:0::1\n", "2 host-address"},
      {"a 192.0.2.1\nA 192.0.2.2\n", "2 host-address"},
      {"../a 192.0.2.1\n", "1 host-address"},
      {"192.0.2.1\n127.0.0.1\n", "2 host-address"},
      {"0.0.0.0\n", "1 host-address"},
      {"- address: 192.0.2.1\n  rolle: decode\n", "2 unknown-key"},
      {"all:\n  hosts:\n    a:\n", "3 host-address"},
      {"all:\n  hosts:\n    a: 192.0.2.1\n", "3 invalid-value"},
      {"```csv\nname,ip\na,192.0.2.1\n```\n", "1 syntax"},
      {"| name | ip |\n|---|---|\n| a | 192.0.2.1 |\n", "1 syntax"},
      {"<table>\n<tr><td>192.0.2.1</td></tr>\n</table>\n", "1 syntax"},
      {"// hosts\n[\n\"192.0.2.1\"\n]\n", "1 syntax"},
      {"plugin: constructed\n", "1 invalid-value"},
      {"{\"apiVersion\": \"v1\",\n\"items\": [", "2 syntax"},
  };

  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(errorOf(Site(text)), expected) << text;
  }
}

TEST(Inventory, NeverShowsAPassword) {
  for (const char* text : {
           "[worker]\n192.0.2.1 ansible_ssh_pass=hunter2 npu_num=x\n",
           "[worker]\n192.0.2.1 ansible_ssh_pass=my hunter2\n",
           "[worker]\n192.0.2.1 ansible_ssh_pass=\nhunter2 set_hostname=a\n",
           "[worker]\n192.0.2.1 ansible_ssh_pass=\"my\nhunter2\"\n",
           "[worker]\n192.0.2.1\nansible_ssh_pass=hunter2\n",
           "[worker]\n192.0.2.1\n[all:vars]\nansible_password=\nhunter2\n",
           "ip,password,name\n192.0.2.1,my,hunter2,a\n",
           "ip,name,password\n192.0.2.1,hunter2\n",
           "ip,pwd,role\n192.0.2.1,,hunter2\n",
           "ip,pwd\n192.0.2.1,\"hunter2\n192.0.2.2,hunter2\"\n",
           "192.0.2.1 root hunter2\n",
           "192.0.2.1 hunter2\n192.0.2.2 hunter2\n",
           "# ip password\n192.0.2.1 hunter2\n",
           "- {address: 192.0.2.1, password: my, hunter2}\n",
           R"({"hosts": [{"address": "192.0.2.1", "pwd": hunter2}]})",
           R"({"hosts": [{"hunter2": 1, "hunter2": 2}]})",
       }) {
    const std::string shownText = allThatCanBeShown(Site(text));
    EXPECT_FALSE(contains(shownText, "hunter2")) << shownText;
  }
}

TEST(Inventory, DamagedFilesGiveHostsOrAnError) {
  constexpr int kRounds = 100;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)

  for (const std::string& form : formsOfTheCluster()) {
    for (int round = 0; round < kRounds; ++round) {
      const std::string text = damagedInventory(form, random);
      const Site site(text);
      EXPECT_EQ(site.hosts.empty(), site.findings.failed()) << text;
    }
  }
}

TEST(HccnConf, GivesDeviceAddresses) {
  // The first host names its own file. The second takes the one that the pattern gives.
  const std::string inventory = "name,ip,hccnConf\nnpu-2,192.0.2.1,own.conf\nnpu-10,192.0.2.2,\n";
  const std::string first =
      onWindows("address_1=198.51.100.11\nnetmask_1=255.255.255.0\naddress_0=198.51.100.10\n");
  const std::string second = "address_0 = 198.51.100.20\naddress_1=198.51.100.21";

  const Site site(inventory, {{"site/own.conf", first}, {"npu-10/192.0.2.2", second}},
                  "{name}/{address}");
  EXPECT_EQ(site.summary(), kCluster);
}

TEST(HccnConf, ErrorsNameTheHost) {
  const std::pair<std::string, std::string> cases[] = {
      {"netmask_0=255.255.255.0\n", "1 host-devices"},
      {"address_0=198.51.100.1\naddress_2=198.51.100.3\n", "2 host-devices"},
      {"address_0=198.51.100.1\naddress_0=198.51.100.3\n", "2 host-devices"},
      {"address_0=198.51.100.9\n", "2 host-devices"},
      {"address_0=0.0.0.0\n", "1 host-address"},
  };

  for (const auto& [text, expected] : cases) {
    const Site site("name,ip,deviceIps\nnpu-7,192.0.2.1,198.51.100.1\n", {{"conf", text}}, "conf");
    EXPECT_EQ(errorOf(site), expected) << text;
    EXPECT_TRUE(contains(site.report(), "host npu-7")) << site.report();
  }
}

TEST(Hosts, SaysNothingOfUnknownValues) {
  Node entries = parse("[{address: 192.0.2.1}, {address: 192.0.2.2, deviceIps: [a]}, 1]");
  for (const char* pointer : {"/0/address", "/1/deviceIps/0", "/2"}) {
    Node& value = *entries.findAt(pointer);
    value.become(Node(Node::Kind::Unknown, value.origin));
  }

  Findings findings;
  EXPECT_TRUE(makeHosts(entries, {}, {}, MemoryFiles(), findings).empty());
  EXPECT_EQ(describe(findings.diagnostics()), "");
}

}  // namespace
}  // namespace moeconf::test
