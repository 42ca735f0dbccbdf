// Ansible's inventories in their three forms. The expected hosts and values are those that the
// inventory reader of ansible-core 2.14 gives, except where a test says otherwise.
#include "site_support.hpp"

namespace moeconf::test {
namespace {

/// `name address nic role` for each host.
std::string variablesOf(const Site& site) {
  if (site.findings.failed()) {
    return site.report();
  }

  Strings lines;
  for (const Host& host : site.hosts) {
    const std::string_view role = host.role ? nameOf(*host.role) : "-";
    lines.push_back(
        formatted("{} {} {} {}", host.name, *host.address, host.nic.valueOr("-"), role));
  }
  return join(lines, "; ");
}

TEST(Ansible, EveryFormGivesTheSameVariables) {
  const std::string ini = R"([rack]
a ansible_host=192.0.2.1
b ansible_host=192.0.2.2 nic=own0
[decode]
c ansible_host=192.0.2.3
[prefill:children]
rack
[rack:vars]
nic=bond0
[all:vars]
nic=eth0
)";

  const std::string yaml = R"(all:
  vars:
    nic: eth0
    ansible_password: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      3132
  children:
    prefill:
      children:
        rack:
          vars: {nic: bond0}
          hosts:
            a: {ansible_host: 192.0.2.1}
            b: {ansible_host: 192.0.2.2, nic: own0}
    decode:
      hosts:
        c:
          ansible_host: 192.0.2.3
)";

  const std::string json = R"({
    "_meta": {"hostvars": {
        "a": {"ansible_host": "192.0.2.1", "nic": "bond0"},
        "b": {"ansible_host": {"__ansible_unsafe": "192.0.2.2"}, "nic": "own0"},
        "c": {"ansible_host": "192.0.2.3", "nic": "eth0"}}},
    "all": {"children": [
        "server",
        "decode", "prefill", "ungrouped"]},
    "rack": {"hosts": ["a", "b"]},
    "prefill": {"children": ["rack"]},
    "decode": {"hosts": ["c"]}})";

  for (const std::string& text : {ini, yaml, json}) {
    const Site site(text);
    EXPECT_EQ(variablesOf(site) + site.report(),
              "a 192.0.2.1 bond0 prefill; b 192.0.2.2 own0 prefill; c 192.0.2.3 eth0 decode");
  }
}

TEST(Ansible, ReadsHostPatterns) {
  const std::pair<std::string, std::string> cases[] = {
      {"[2001:db8::1]:2222", "2001:db8::1"},
      {"[2001:db8::[1:2]]:22", "2001:db8::1 2001:db8::2"},
      {"2001:db8::[1:2]:22", "2001:db8::1:22 2001:db8::2:22"},
      {"[192.0.2.1]:22", "192.0.2.1"},
      {"192.0.2.1:22", "192.0.2.1"},
      {"192.0.2.1[:1]", "192.0.2.10 192.0.2.11"},
      {"192.0.2.[1:5:2]:22", "192.0.2.1 192.0.2.3 192.0.2.5"},
  };

  for (const auto& [pattern, expected] : cases) {
    const std::string yaml = "all:\n  hosts:\n    '" + pattern + "':\n";
    for (const std::string& text : {"[worker]\n" + pattern + "\n", pattern + " x=1\n", yaml}) {
      const Site site(text);
      Strings addresses;
      for (const Host& host : site.hosts) {
        addresses.push_back(*host.address);
      }
      EXPECT_EQ(join(addresses, " ") + site.report(), expected) << text;
    }
  }
  EXPECT_EQ(Site("[2001:db8::1]:22\n").summary(), "2001-db8--1 2001:db8::1");
}

// Ansible leaves the port in such a host's name, and then cannot reach the host.
TEST(Ansible, AnOpenRangeMayHaveAPort) {
  EXPECT_EQ(Site("[worker]\n192.0.2.1[:0]:22\n").summary(), "192.0.2.10 192.0.2.10");
}

TEST(Ansible, ACommentMayTouchAWord) {
  EXPECT_EQ(variablesOf(Site("[worker]#x\n192.0.2.1#a b\n192.0.2.2 nic=bond0#c d\n")),
            "192.0.2.1 192.0.2.1 - -; 192.0.2.2 192.0.2.2 bond0 -");

  const Site hidden("[worker]\n192.0.2.1 x=1#c nic=bond0\n");
  EXPECT_EQ(variablesOf(hidden), "192.0.2.1 192.0.2.1 - -");
  EXPECT_TRUE(contains(hidden.report(), "the variables after a '#'")) << hidden.report();
}

// Ansible cuts the password at the `#`, but the user means the whole line.
TEST(Ansible, APasswordMayHoldAHash) {
  EXPECT_EQ(variablesOf(Site("[worker]\n192.0.2.1 ansible_ssh_pass=a#1 nic=bond0\n")),
            "192.0.2.1 192.0.2.1 bond0 -");
}

TEST(Ansible, SiblingGroupsGoByPriorityAndThenByName) {
  const std::string groups = "[b]\n192.0.2.1\n[a]\n192.0.2.1\n[b:vars]\nnic=b0\n[a:vars]\nnic=a0\n";
  EXPECT_EQ(variablesOf(Site(groups)), "192.0.2.1 192.0.2.1 b0 -");
  EXPECT_EQ(variablesOf(Site(groups + "ansible_group_priority=2\n")), "192.0.2.1 192.0.2.1 a0 -");
}

TEST(Ansible, JudgesOnlyTheValuesThatAreUsed) {
  for (const char* text : {
           "[worker]\na ansible_host=a.example.com address=192.0.2.1\n",
           "[worker]\n192.0.2.1 ansible_host=jump.example.com set_hostname=a\n",
           "[worker]\na address=192.0.2.1\n[db]\nx ansible_host=db.example.com npu_num=no\n",
           "[worker]\na address=192.0.2.1\n[db]\nx nic=a\nx nic=b\n[db:vars]\nhardware=it's\n",
           "[worker]\na address=192.0.2.1 nic=eth0\n[all:vars]\nnic={{ default_nic }}\n",
           "worker: {hosts: {a: {address: 192.0.2.1}}}\ndb: {hosts: {x: {nic: [a, b]}}}\n",
       }) {
    EXPECT_EQ(Site(text).summary(), "a 192.0.2.1") << text;
  }
}

TEST(Ansible, ARoleOfAnotherToolIsNamedAndPinsNothing) {
  const Site site("[worker]\n192.0.2.1 role=master\n[decode]\n192.0.2.2 role=worker\n");
  EXPECT_EQ(variablesOf(site), "192.0.2.1 192.0.2.1 - -; 192.0.2.2 192.0.2.2 - decode");
  EXPECT_TRUE(contains(site.report(), "not read: each role that is not prefill")) << site.report();
}

TEST(Ansible, HardwareAndDevicesOfAnotherToolAreNamed) {
  const Site site("all: {hosts: {a: {address: 192.0.2.1, hardware: dell, devices: [sda]}}}\n");
  EXPECT_EQ(site.summary(), "a 192.0.2.1");
  EXPECT_TRUE(contains(site.report(), "not read: each hardware that is not")) << site.report();
}

TEST(Ansible, LeavesOutTheMachineThatRunsAnsible) {
  const Site site("[npu]\na address=192.0.2.1\n[local]\nlocalhost ansible_connection=local\n");
  EXPECT_EQ(site.summary(), "a 192.0.2.1");
  EXPECT_TRUE(contains(site.report(), "left out: 1 host")) << site.report();
}

TEST(Ansible, NamesTheUnreadVariablesThatCouldMatter) {
  const Site site(R"([worker]
a ansible_host=192.0.2.1 ip=203.0.113.1 bmc_ip=203.0.113.9 ansible_user=root adress=x
[db]
x backup_ip=203.0.113.2
[all:vars]
roce_interface=bond1
)");
  EXPECT_TRUE(contains(site.report(),
                       "not read: variable 'ip', variable 'adress', variable 'roce_interface' |"))
      << site.report();

  const Site yaml("all:\n  hosts: {192.0.2.1: }\n  var: {nic: bond1}\n");
  EXPECT_TRUE(contains(yaml.report(), "not read: key 'var' of group 'all'")) << yaml.report();
}

TEST(Ansible, NamesTheFoldersOfVariables) {
  const std::map<std::string, std::string> files{{"site/group_vars/all.yml", "nic: bond1"}};
  for (const char* text : {"[worker]\n192.0.2.1\n", "all: {hosts: {192.0.2.1: }}\n"}) {
    EXPECT_TRUE(contains(Site(text, files).report(), "not read: the variables in site/group_vars"));
  }

  const std::string listed = R"({"_meta": {"hostvars": {}}, "a": {"hosts": ["192.0.2.1"]}})";
  EXPECT_EQ(Site(listed, files).report(), "");
  EXPECT_EQ(Site("192.0.2.1\n", files).report(), "");
}

}  // namespace
}  // namespace moeconf::test
