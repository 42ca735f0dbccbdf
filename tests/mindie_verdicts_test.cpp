// One-value changes to MindIE's files, each with the verdict of the engine's own config manager.
#include "mindie_support.hpp"

namespace moeconf::test::mindie {
namespace {

using MindieVerdicts = WithData;

/// The config manager accepts these, and a later stage refuses them.
bool isRefusedLater(const Node& row) {
  const std::string change = formatted("{} {}", row["pointer"].text(), row["value"].text());
  return oneOf(change, {
                           // http_server.cpp, HttpServerInit.
                           "/ServerConfig/metricsPort 1025",
                           "/ServerConfig/metricsPort 1120",
                           // HCCL's config.cc, CheckRankIpFamily.
                           "/server_list/1/device/7/device_ip 2001:db8::9",
                           // HCCL's topoinfo_ranktableConcise.cc: GetSingleServer,
                           // CheckSuperPodInfo, GetSingleSuperPod and GetSingleSuperPodSever.
                           "/server_list/1/server_id 192.0.2.1",
                           "/server_list/1/device/15/super_device_id delete",
                           "/super_pod_list/0/super_pod_id 0",
                           "/super_pod_list/0/server_list/1/server_id 192.0.2.9",
                       });
}

/// Only the changed file is checked, which is the harder test and the faster one.
std::vector<Diagnostic> findingsOnChange(const Node& row, Node tree) {
  const std::string& pointer = row["pointer"].text();
  if (row["value"].text() == "delete") {
    tree.takeAt(pointer);
  } else {
    tree.setAt(pointer, row["value"]);
  }
  return checked({{baseName(row["file"].text()), toCompactJson(tree)}});
}

TEST_F(MindieVerdicts, RefusalsAreErrorsAndAcceptedChangesAreNot) {
  const std::string lines = readFile(dataPath("engine/mindie-verdicts.jsonl"));
  std::map<std::string, Node> bases;
  std::size_t refusals = 0;
  Strings missed;

  for (const std::string_view line : split(lines, "\n")) {
    const Node row = parse(std::string(line));
    const std::string& note = row["note"].text();
    const bool isRefused = row["engine"].text() == "refuses";
    const bool mayHaveError = (!note.empty() && note != "false alarm") || isRefusedLater(row);
    if (!isRefused && mayHaveError) {
      continue;
    }

    Node& base = bases[row["file"].text()];
    if (!base.present()) {
      base = parse(readFile(dataPath("engine/" + row["file"].text())));
    }
    const std::vector<Diagnostic> found = findingsOnChange(row, base);

    if (!isRefused) {
      EXPECT_EQ(rulesOf(found), Strings{}) << line << "\n" << describe(found);
      continue;
    }
    ++refusals;
    if (rulesOf(found).empty()) {
      missed.emplace_back(line);
    }
  }

  ASSERT_GE(refusals, 400U);
  EXPECT_LE(missed.size() * 100, refusals * 2) << join(missed, "\n");
}

}  // namespace
}  // namespace moeconf::test::mindie
