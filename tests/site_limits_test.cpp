// The limits agree with one another, and with docs/limits.md.
#include "site/site_limits.hpp"

#include "deployment/deployment.hpp"
#include "site_support.hpp"

namespace moeconf::test {
namespace {

struct StatedLimit {
  /// The start of a row of the page.
  std::string_view row;
  /// Most constants are private to their file, so the test reads them from the source.
  std::string_view file;
  std::string_view constant;
};

constexpr auto kStatedLimits = std::to_array<StatedLimit>({
    {"Hosts in a deployment", "deployment/deployment.hpp", "kMaxNodes"},
    {"Device addresses", "site/site_limits.hpp", "kMaxHostDevices"},
    {"Characters in a host's", "site/address.hpp", "kLongestHostName"},
    {"Characters in the name of an interface", "site/host_values.cpp", "kLongestNic"},
    {"Characters in an `hccnConf`", "site/host_values.cpp", "kLongestPath"},

    {"Size of a file", "document/limits.hpp", "kMaxFileMebibytes"},
    {"Values in a YAML", "document/limits.hpp", "kMaxValues"},
    {"Values that YAML aliases", "document/limits.hpp", "kMaxAliasValues"},
    {"Levels of nesting", "document/limits.hpp", "kMaxDepth"},
    {"Files that one spec", "spec/load.cpp", "kMostFiles"},
    {"Levels of folders", "pipeline/input_paths.cpp", "kDeepestFolder"},

    {"Size of a table", "site/site_limits.hpp", "kMaxLineFormMebibytes"},
    {"Text above a table's", "site/site_limits.hpp", "kMaxHeaderOffset"},
    {"Columns of a table", "site/site_limits.hpp", "kMaxColumns"},
    {"Groups, or members", "site/site_limits.hpp", "kMaxGroupMembers"},
    {"Size of a Kubernetes", "site/site_limits.hpp", "kMaxNodeListMebibytes"},
    {"Nodes in that list", "site/site_limits.hpp", "kMaxClusterNodes"},
    {"One value of that list", "site/site_limits.hpp", "kMaxNodeListValueMebibytes"},

    {"Size of a script", "shell/session.cpp", "kMostScriptMebibytes"},
    {"Text that a script's", "shell/budget.cpp", "kMostMebibytes"},
    {"Steps of a script", "shell/shell.hpp", "kMostSteps"},
    {"Nesting in a script", "shell/budget.cpp", "kDeepestNesting"},
    {"Files that one script", "shell/session.cpp", "kMostLoadedFiles"},
    {"A script's servers", "shell/environment.cpp", "kMostCopiedVariables"},
    {"Copies of one pod", "forms/manifest.cpp", "kMostCopiesOfPod"},

    {"Size of a line", "sizing/line_stream.cpp", "kLongestLine"},
    {"Size of a CSV row", "sizing/csv_trace.cpp", "kLongestRow"},
    {"Title rows", "sizing/csv_trace.cpp", "kMostTitleRows"},
    {"Tokens in one length", "sizing/request_counter.cpp", "kLongestLength"},
    {"Different lengths", "sizing/histogram.cpp", "kMostHugeLengths"},

    {"Piece of a line", "logs/log_lines.cpp", "kLongestPiece"},
    {"Containers, pods", "logs/log_scanner.cpp", "kMostSenders"},
    {"Processes that are", "logs/log_scanner.cpp", "kMostWitnesses"},
    {"Bytes of a line", "logs/event.cpp", "kShownBytes"},

    {"Nodes in an instance", "pipeline/plan_shapes.cpp", "kMostNodesPerInstance"},
    {"Node counts", "pipeline/plan.cpp", "kMostNodesAboveBound"},
    {"Layouts that", "cli/plan_command.cpp", "kLongestShortlist"},
    {"Nodes of an instance", "cli/device_map.cpp", "kMostNodesDrawn"},
    {"Warnings or notes", "document/findings_shown.cpp", "kMostShownPerRule"},
    {"Errors that are shown", "document/findings.cpp", "kMostKeptPerRule"},
    {"Unknown keys", "spec/normalise.cpp", "kMostUnknownKeys"},
    {"Errors after which", "site/site_limits.hpp", "kMaxInventoryErrors"},
    {"Unread columns", "site/site_limits.hpp", "kMaxUnreadNames"},
    {"Files that one `passed-over`", "pipeline/passed_over.cpp", "kMostPathsInNote"},
    {"Bytes of a value", "document/text_wording.cpp", "kMostQuotedBytes"},
});

/// Multiplies the numbers and the units in a text such as `4 * kMebibyte` or `64 KiB`.
double productOfFigures(std::string_view text) {
  constexpr double kKibibyte = 1024;
  const std::string withoutSeparators = replaced(replaced(text, "'", ""), ",", "");

  double product = 1;
  for (const std::string_view word : split(withoutSeparators, " *{}|")) {
    if (oneOf(word, {"MiB", "kMebibyte"})) {
      product *= kKibibyte * kKibibyte;
    } else if (word == "KiB") {
      product *= kKibibyte;
    } else {
      product *= parseNumber(word).value_or(1);
    }
  }
  return product;
}

double valueOfConstant(const StatedLimit& limit) {
  const std::string source = readFile(formatted("{}/src/{}", MOECONF_SOURCE_DIR, limit.file));
  const std::size_t name = source.find(formatted(" {} = ", limit.constant));
  if (name == std::string::npos) {
    ADD_FAILURE() << limit.file << " does not define " << limit.constant;
    return 0;
  }

  const std::string unit = limit.constant.ends_with("Mebibytes") ? " MiB" : "";
  return productOfFigures(source.substr(name, source.find(';', name) - name) + unit);
}

constexpr Int kDevicesOfLargestHost = 16;

std::string numberedAddress(Int number) {
  constexpr Int kPart = 200;
  return formatted("10.{}.{}.{}", number / kPart / kPart, number / kPart % kPart, number % kPart);
}

std::string deviceAddress(Int host, Int device) {
  return numberedAddress(kMaxNodes + host * kDevicesOfLargestHost + device);
}

/// The largest form of an inventory, indented as the vendor's tools write it.
std::string rankTableOf(Int hosts) {
  const std::string indent(20, ' ');

  Strings servers;
  for (Int host = 0; host < hosts; ++host) {
    Strings devices;
    for (Int device = 0; device < kDevicesOfLargestHost; ++device) {
      devices.push_back(formatted(R"({{
{0}"device_id": "{1}",
{0}"device_ip": "{2}",
{0}"super_device_id": "4194304{1}",
{0}"rank_id": "{3}"
{0}}})",
                                  indent, device, deviceAddress(host, device),
                                  host * kDevicesOfLargestHost + device));
    }
    servers.push_back(formatted(R"({{"server_id": "{}", "device": [{}]}})", numberedAddress(host),
                                join(devices, ",\n" + indent)));
  }
  return formatted(R"({{"server_list": [{}]}})", join(servers, ",\n"));
}

TEST(Limits, ThePageStatesEachConstant) {
  const std::string page = readFile(MOECONF_SOURCE_DIR "/docs/limits.md");
  std::vector<std::string_view> rows = split(page, "\n");
  std::erase_if(rows, [](std::string_view line) {
    return !line.starts_with("| ") || line.starts_with("| What");
  });
  ASSERT_EQ(rows.size(), kStatedLimits.size());

  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto cells = split(rows[index], "|");
    const StatedLimit& limit = kStatedLimits.at(index);
    EXPECT_TRUE(trim(cells.front()).starts_with(limit.row)) << rows[index];
    EXPECT_EQ(productOfFigures(cells.back()), valueOfConstant(limit)) << rows[index];
  }
}

// A part of the largest table is enough, because both measures grow with the number of hosts.
TEST(Limits, LeaveRoomForTheLargestRankTable) {
  constexpr std::size_t kParts = 64;
  constexpr Int kHosts = kMaxNodes / kParts;
  const std::string part = rankTableOf(kHosts);
  ASSERT_EQ(std::ssize(Site(part).hosts), kHosts);

  std::size_t values = 0;
  parse(part).visit([&](Node& /*node*/) { ++values; });
  EXPECT_LT(values * kParts, kMaxValues);
  EXPECT_LT(part.size() * kParts * sizeof(char16_t), kMaxFileBytes);
}

TEST(Limits, AListMayHaveTheMostHostsWithAllTheirDevices) {
  Strings hosts;
  for (Int host = 0; host < kMaxNodes; ++host) {
    Strings addresses;
    Strings ids;
    for (Int device = 0; device < kDevicesOfLargestHost; ++device) {
      addresses.push_back(deviceAddress(host, device));
      ids.push_back(std::to_string(device));
    }
    hosts.push_back(formatted(R"({{"address": "{}", "deviceIps": ["{}"], "superDeviceIds": [{}]}})",
                              numberedAddress(host), join(addresses, "\",\""), join(ids, ",")));
  }

  const Site site("[" + join(hosts, ",\n") + "]");
  EXPECT_EQ(std::ssize(site.hosts), kMaxNodes) << site.report();
}

TEST(Limits, EndAnOversizedInventoryWithOneError) {
  std::string manyMembers;
  for (std::size_t members = 0; members <= kMaxGroupMembers; members += kMaxNodes) {
    manyMembers += formatted("[g{}]\nn[1:{}]\n", members, kMaxNodes);
  }

  for (const std::string& text :
       Strings{manyMembers, "all: {hosts: {'n[0:999][0:999][0:999]': }}\n",
               "ip" + std::string(kMaxColumns, ',') + "\n",
               "192.0.2.1\n#" + std::string(kMaxLineFormBytes, 'x')}) {
    EXPECT_EQ(rulesOf(Site(text).findings.diagnostics()), Strings{"limit"}) << text.substr(0, 40);
  }
}

}  // namespace
}  // namespace moeconf::test
