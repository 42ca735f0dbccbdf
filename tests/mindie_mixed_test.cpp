// Mixed MindIE: rank tables, each host's folder, and its start script.
#include "mindie_support.hpp"
#include "program.hpp"

namespace moeconf::test::mindie {
namespace {

using MindieMixedData = WithData;

TEST_F(MindieMixedData, TwoA2HostsGiveThePublishedTableAndLayout) {
  const Sandbox box;
  for (const int host : {1, 2}) {
    std::string conf;
    for (int device = 7; device >= 0; --device) {
      conf += formatted("address_{0}=198.51.100.{1}{0}\nnetmask_{0}=255.255.255.0\n", device, host);
    }
    box.write(formatted("n{}.conf", host), conf);
  }

  box.write("spec.yaml", kIdentity +
                             "hardware: A2\n"
                             "maxSeqLen: 32k\n"
                             "mixed: {}\n"
                             "nic: eth0\n"
                             "hosts:\n"
                             "- {address: 192.0.2.1, hccnConf: n1.conf}\n"
                             "- {address: 192.0.2.2, hccnConf: n2.conf}\n");
  const Outcome outcome = box.run("render spec.yaml -o out");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(differences(box.readTree("out/ranktable.json"),
                        parse(readFile(dataPath("wild/02-r1-2xa2.ranktable.json")))),
            Strings{});
  const Texts ours{{"config.json", box.read("out/config.json")}};
  const Texts published{
      {"config.json",
       replaced(readFile(dataPath("wild/05-r1-hash-comment.config.json")), ", #", ", //")}};
  for (const char* key : {"M/dp", "M/tp", "M/moe_ep", "M/moe_tp", "M/worldSize", "MD/maxSeqLen",
                          "B/npuDeviceIds", "B/multiNodesInferEnabled"}) {
    EXPECT_EQ(toCompactJson(valueAt(ours, formatted("config/{}", key))),
              toCompactJson(valueAt(published, formatted("config/{}", key))))
        << key;
  }
  EXPECT_EQ(complaints(box.check("out --model deepseek-r1 --quantization w8a8 --hardware A2")),
            Strings{});
}

TEST(MindieMixed, A3TableHasTheSuperPod) {
  const std::string spec =
      kIdentity + "hardware: A3\nmaxSeqLen: 8k\nmixed: {nodesPerInstance: 2, tp: 8}\n";
  const Texts files = rendered(spec + hostsOf(2, 16, SuperPod::Yes));
  EXPECT_EQ(valueAt(files, "table/version").text(), "1.2");
  EXPECT_EQ(
      toCompactJson(valueAt(files, "table/server_list/1/device/15")),
      R"({"device_id":"15","device_ip":"198.51.100.45","super_device_id":"2015","rank_id":"31"})");
  EXPECT_EQ(
      toCompactJson(valueAt(files, "table/super_pod_list")),
      R"([{"super_pod_id":"7","server_list":[{"server_id":"192.0.2.1"},{"server_id":"192.0.2.2"}]}])");
  EXPECT_EQ(rulesOf(checked(files)), Strings{});
  EXPECT_EQ(valueAt(rendered(spec + hostsOf(2, 16)), "table/version").text(), "1.0");
  EXPECT_TRUE(holds(complaints(render({spec + hostsOf(2, 16)}).diagnostics), "super-pod?"));
}

const std::string kTwoInstances =
    kIdentity + "hardware: A2\nmaxSeqLen: 8k\nmixed: {instances: 2, nodesPerInstance: 2}\n" +
    hostsOf(4, 8);

TEST(MindieMixed, EachInstanceHasItsTableAndMaster) {
  const Texts files = rendered(kTwoInstances);
  EXPECT_FALSE(files.contains("ranktable.json"));

  const Node second = parse(files.at("ranktable-1.json"));
  EXPECT_EQ(second.at("/server_list/0/server_id").text(), "192.0.2.3");
  EXPECT_EQ(second.at("/server_list/0/device/0/rank_id").text(), "0");

  for (const char* line : {"MIES_CONTAINER_IP=192.0.2.4", "MASTER_IP=192.0.2.3",
                           "RANK_TABLE_FILE=./mindie/ranktable-1.json", "WORLD_SIZE=16"}) {
    EXPECT_TRUE(holds(split(files.at("hosts/n4/env"), "\n"), line)) << line;
  }
  EXPECT_EQ(parse(files.at("hosts/n4/config.json")).at("/ServerConfig/ipAddress").text(),
            "192.0.2.4");
  EXPECT_EQ(complaints(checked(files)), Strings{});
}

TEST(MindieMixed, PartOfANodeNeedsNoTable) {
  const Texts files = rendered(replaced(kIdentity, "id: deepseek-r1", "id: qwen3-30b-a3b") +
                               "hardware: A2\n"
                               "maxSeqLen: 8k\n"
                               "mixed: {devicesPerNode: 2, tp: 2}\n"
                               "hosts: [{name: n1, address: 192.0.2.1}]");
  EXPECT_EQ(files.size(), 4U);
  EXPECT_EQ(toCompactJson(valueAt(files, "config/B/npuDeviceIds")), "[[0,1]]");
  EXPECT_EQ(valueAt(files, "config/M/worldSize").integer(), 2);
  EXPECT_EQ(valueAt(files, "config/B/multiNodesInferEnabled").boolean(), false);
  EXPECT_FALSE(contains(files.at("hosts/n1/env"), "RANK"));
  EXPECT_EQ(complaints(checked(files)), Strings{});
}

TEST(MindieMixed, TlsForms) {
  const Texts off = rendered(kMixed + "tls: false");
  for (const char* key :
       {"config/ServerConfig/httpsEnabled", "config/ServerConfig/interCommTLSEnabled",
        "config/B/interNodeTLSEnabled"}) {
    EXPECT_EQ(valueAt(off, key).boolean(), false) << key;
  }

  const Texts own =
      rendered(kMixed + "tls: {cluster: false, caCert: ca/root.pem, infer: {cert: certs/api.pem}}");
  EXPECT_EQ(valueAt(own, "config/ServerConfig/httpsEnabled").boolean(), true);
  EXPECT_EQ(valueAt(own, "config/B/interNodeTLSEnabled").boolean(), false);
  EXPECT_EQ(valueAt(own, "config/ServerConfig/tlsCert").text(), "certs/api.pem");
  EXPECT_EQ(valueAt(own, "config/ServerConfig/tlsCaPath").text(), "ca/");
  EXPECT_EQ(valueAt(own, "config/ServerConfig/tlsCaFile/0").text(), "root.pem");
  EXPECT_EQ(rulesOf(render({kMixed + "tls: {metrics: false}"}).diagnostics),
            Strings{"unsupported-value"});
}

TEST(MindieMixed, StartScriptsPassTextOnUntouched) {
  const Sandbox box;
  const std::string awkward = R"(a b 'c' "d" $(touch ran) `touch ran` $HOME \n * #)";
  const std::string folder = "out 'a' \"b\" $(touch ran)";
  box.write("spec.yaml",
            kTwoInstances + toYaml(Node::object({{"env", Node::object({{"AWKWARD", awkward}})},
                                                 {"logPath", "/logs/" + awkward}})));
  box.write("my daemon", "#!/usr/bin/env bash\nenv\necho \"ARGUMENTS=$*\"\n", 0750);
  ASSERT_EQ(box.run("render spec.yaml -o " + shellWord(folder)).status, 0);

  const std::string root = joinPath(trim(box.shell("pwd").out), folder);
  for (const int host : {1, 2, 3, 4}) {
    const Outcome started = box.shell(formatted(
        "MINDIE_DAEMON='./my daemon' {}/hosts/n{}/start.sh --flag", shellWord(folder), host));
    ASSERT_EQ(started.status, 0) << started.err;
    const std::string table = formatted("{}/ranktable-{}.json", root, (host - 1) / 2);
    for (const std::string& line :
         Strings{"AWKWARD=" + awkward, "MINDIE_LOG_PATH=/logs/" + awkward,
                 "RANK_TABLE_FILE=" + table, "RANKTABLEFILE=" + table,
                 formatted("MIES_CONFIG_JSON_PATH={}/hosts/n{}/config.json", root, host),
                 formatted("MIES_CONTAINER_IP=192.0.2.{}", host), "GLOO_SOCKET_IFNAME=eth0",
                 "ARGUMENTS=--flag"}) {
      EXPECT_TRUE(holds(split(started.out, "\n"), line)) << line;
    }
  }
  EXPECT_EQ(box.shell("find . -name ran").out, "");
}

TEST(MindieMixed, StartScriptFindsTheDaemonAndKeepsAnAbsoluteTable) {
  const Sandbox box;
  box.write("spec.yaml", kMixed + "deployDir: /opt/my r1");
  box.write("service/bin/mindieservice_daemon",
            "#!/usr/bin/env bash\necho \"${PWD##*/} $RANK_TABLE_FILE\"\nexit 7\n", 0750);
  const Outcome started = box.shell(
      "moeconf render spec.yaml -o out && MIES_INSTALL_PATH=$PWD/service out/hosts/n1/start.sh");
  EXPECT_EQ(started.out, "service /opt/my r1/ranktable.json\n");
  EXPECT_EQ(started.status, 7);
}

TEST(MindieMixed, StartScriptCopiesFilesThatTheEngineWouldRefuse) {
  const Sandbox box;
  box.write("spec.yaml", kMixed);
  box.write("daemon",
            "#!/usr/bin/env bash\n"
            "for file in \"$MIES_CONFIG_JSON_PATH\" \"$RANK_TABLE_FILE\" \"$RANKTABLEFILE\"; do\n"
            "  [[ -O $file && -s $file ]] && stat -c %a \"$file\"\n"
            "done\n",
            0750);

  Strings changes{"chmod 644", "chmod 660"};
  if (trim(box.shell("id -u").out) == "0") {
    changes.emplace_back("chown 1000");
  }
  for (const std::string& change : changes) {
    const Outcome started = box.shell(formatted(
        "rm -rf out && moeconf render spec.yaml -o out && {} out/ranktable.json "
        "out/hosts/n1/config.json && TMPDIR=$PWD MINDIE_DAEMON=./daemon out/hosts/n1/start.sh",
        change));
    EXPECT_EQ(started.out, "640\n640\n640\n") << change << "\n" << started.err;
    EXPECT_TRUE(contains(started.err, "so it gets a copy")) << started.err;
  }
}

TEST(MindieMixed, StartScriptFindsTheModelsPackage) {
  const Sandbox box;
  box.write("spec.yaml", kMixed);
  box.write("bin/python3", "#!/bin/sh\necho /site/atb_llm\n", 0750);
  box.write("daemon", "#!/bin/sh\necho \"$ATB_SPEED_HOME_PATH\"\n", 0750);
  ASSERT_EQ(box.run("render spec.yaml -o out").status, 0);

  const std::string start = "PATH=$PWD/bin:$PATH MINDIE_DAEMON=./daemon out/hosts/n1/start.sh";
  EXPECT_EQ(box.shell(start).out, "/site/atb_llm\n");
  EXPECT_EQ(box.shell("ATB_SPEED_HOME_PATH=/own " + start).out, "/own\n");
}

TEST(MindieMixed, TheNextStepsGiveTheSharedMemoryAndTheOwner) {
  const Sandbox box;
  box.write("spec.yaml", kMixed);
  const std::string steps = box.run("render spec.yaml -o out").err;
  for (const char* part : {"--shm-size 2g", "1.3 GiB", "chown"}) {
    EXPECT_TRUE(contains(steps, part)) << steps;
  }
}

TEST(MindieMixed, StartScriptsPassShellcheck) {
  const Sandbox box;
  if (box.shell("command -v shellcheck").status != 0) {
    GTEST_SKIP() << "shellcheck is not installed";
  }

  box.write("spec.yaml", kMixed);
  const Outcome outcome =
      box.shell("moeconf render spec.yaml -o out && shellcheck out/hosts/*/start.sh");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(MindieMixed, RendersOneHost) {
  const Sandbox box;
  box.write("spec.yaml", kTwoInstances);
  const Texts all = rendered(kTwoInstances);
  EXPECT_EQ(box.run("render spec.yaml --host n3").out, all.at("hosts/n3/config.json"));
  EXPECT_EQ(
      box.shell(
             "moeconf render spec.yaml --host n3 -o out && cd out && find . -type f ! -name '.*' | "
             "LC_ALL=C sort")
          .out,
      "./hosts/n3/config.json\n./hosts/n3/env\n./hosts/n3/start.sh\n./ranktable-1.json\n");
  EXPECT_NE(box.run("render spec.yaml --host n9").status, 0);
}

TEST(MindieMixed, LooseModesAreWarnings) {
  const Sandbox box;
  const Texts files = rendered(kMixed, {"model.path=" + box.path("weights")});
  box.write("in/config.json", files.at("config.json"));
  box.write("in/ranktable.json", files.at("ranktable.json"), 0644);
  EXPECT_EQ(complaints(box.check("in")), Strings{"file-mode?"});

  box.write("weights/config.json", "{}", 0644);
  EXPECT_EQ(complaints(box.check("in")), (Strings{"file-mode?", "file-mode?"}));

  box.shell("chmod 750 weights weights/config.json; chmod 640 in/*");
  EXPECT_EQ(complaints(box.check("in")), Strings{"file-mode?"});

  box.shell("chmod 640 weights/config.json");
  EXPECT_EQ(complaints(box.check("in")), Strings{});

  box.shell("mv in/config.json real.json && ln -s ../real.json in/config.json");
  EXPECT_EQ(complaints(box.check("in/config.json")), Strings{"file-mode?"});
}

}  // namespace
}  // namespace moeconf::test::mindie
