// Which columns and keys of an inventory are read, and what is said about the others.
#include "document/unicode.hpp"
#include "site/gbk.hpp"
#include "site_support.hpp"

namespace moeconf::test {
namespace {

/// `address nic` of the first host.
std::string networkOf(const Site& site) {
  if (site.hosts.empty()) {
    return site.report();
  }
  return formatted("{} {}", *site.hosts[0].address, site.hosts[0].nic.valueOr("-"));
}

Strings unreadFindings(const Site& site, Severity severity) {
  Strings messages;
  for (const Diagnostic& diagnostic : site.findings.diagnostics()) {
    if (diagnostic.rule == "unread-column" && diagnostic.severity == severity) {
      messages.push_back(diagnostic.message);
    }
  }
  return messages;
}

TEST(Columns, KnowsOrdinaryTitles) {
  for (const std::string titles :
       {"IP Address,Network Interface", "业务面IP,业务网卡", "IP地址（业务）,网卡名称",
        "Service IP,iface", "Private IP Address,NIC (service)", "管理IP,管理网口",
        "\xD2\xB5\xCE\xF1\xC3\xE6IP,\xD2\xB5\xCE\xF1\xCD\xF8\xBF\xA8"}) {
    const Site site(titles + "\n192.0.2.1,bond1\n");
    EXPECT_EQ(networkOf(site) + site.report(), "192.0.2.1 bond1") << titles;
  }
}

TEST(Columns, EveryChineseTitleCanBeReadFromGbk) {
  constexpr int kFirstGbkByte = 0xA1;
  constexpr int kLastGbkByte = 0xFE;

  std::string readable;
  for (int first = kFirstGbkByte; first <= kLastGbkByte; ++first) {
    for (int second = kFirstGbkByte; second <= kLastGbkByte; ++second) {
      const std::string character{static_cast<char>(first), static_cast<char>(second)};
      readable += titleFromGbk(character).value_or("");
    }
  }

  const std::string table = readFile(MOECONF_SOURCE_DIR "/src/site/title_table.hpp");
  std::string_view rest = table;
  while (!rest.empty()) {
    std::string character;
    appendCharacter(character, *takeCharacter(rest));
    EXPECT_TRUE(isAscii(character) || contains(readable, character)) << character;
  }
}

TEST(Columns, PrefersTheServiceNetworkAndNamesTheOther) {
  for (const std::string titles : {"管理IP,业务面IP", "mgmt ip,ip", "BMC IP,Host", "SSH IP,node"}) {
    const Site site(titles + "\n203.0.113.1,192.0.2.1\n");
    EXPECT_EQ(networkOf(site), "192.0.2.1 -") << titles;
    EXPECT_EQ(unreadFindings(site, Severity::Note).size(), 1U) << site.report();
    EXPECT_EQ(unreadFindings(site, Severity::Warning), Strings{}) << titles;
  }
  EXPECT_EQ(networkOf(Site("- {ansible_host: 203.0.113.1, service_ip: 192.0.2.1}")), "192.0.2.1 -");
}

TEST(Columns, WarnsIfAnotherColumnMayHoldTheServiceAddress) {
  for (const std::string titles : {"管理IP,Backend", "ip,业务面IP", "Data IP,Service IP"}) {
    const Site site(titles + "\n203.0.113.1,192.0.2.1\n");
    EXPECT_EQ(networkOf(site), "203.0.113.1 -") << titles;
    EXPECT_EQ(unreadFindings(site, Severity::Warning).size(), 1U) << site.report();
  }
}

TEST(Columns, NeverTakesTheAddressOfABmc) {
  EXPECT_EQ(rulesOf(Site("name,iBMC IP\na,192.0.2.1\n").findings.diagnostics()),
            Strings{"host-address"});
}

TEST(Columns, TakesNoInterfaceOfAnotherNetwork) {
  EXPECT_EQ(networkOf(Site("管理IP,业务网卡\n192.0.2.1,bond1\n")), "192.0.2.1 -");
  EXPECT_EQ(networkOf(Site("ip,mgmt nic\n192.0.2.1,eth0\n")), "192.0.2.1 -");
}

TEST(Columns, NamesWhatIsNotRead) {
  const std::pair<std::string, std::string> cases[] = {
      {"ip,Services,Empty,Rack\n192.0.2.1,ssh,,4\n", "column 2 ('Services'), column 4 ('Rack')"},
      {"ip,Services\n192.0.2.1,3\n", "column 2 ('Services')"},
      {"ip,,x\n192.0.2.1,bond1,\n", "column 2"},
      {"ip,Network Interface\n192.0.2.1,2 x 25 GbE\n", "column 2 ('Network Interface')"},
      {"ip,角色\n192.0.2.1,master\n", "each role that is not prefill, decode or mixed"},
      {"- {ip: 192.0.2.1, rack: 1}\n- {ip: 192.0.2.2, rack: 2}\n", "key 'rack'"},
      {"hosts: [192.0.2.1]\nnic: bond1\n", "top-level key 'nic'"},
      {"192.0.2.1 a bond1\n", "the words after a host's first name, which are taken for aliases"},
  };

  for (const auto& [text, expected] : cases) {
    const Site site(text);
    EXPECT_EQ(unreadFindings(site, Severity::Note), Strings{"not read: " + expected})
        << site.report();
    EXPECT_FALSE(site.hosts.empty()) << text;
  }
}

TEST(Columns, RefusesAnAttemptAtARole) {
  for (const std::string role : {"prefil", "decoder", "P", "d1", "解码"}) {
    EXPECT_EQ(rulesOf(Site("ip,role\n192.0.2.1," + role).findings.diagnostics()),
              Strings{"invalid-value"})
        << role;
  }
}

}  // namespace
}  // namespace moeconf::test
