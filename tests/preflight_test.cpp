// A made-up host is whole, and each test breaks one thing.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host_support.hpp"
#include "pipeline/report.hpp"

namespace moeconf::test::hosts {
namespace {

const std::string kTwoHosts = R"(version: 2
name: r1
hardware: A2
maxSeqLen: 8k
model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/r1}
nic: eth0
hosts:
  - name: n1
    address: 192.0.2.1
    deviceIps: [198.51.100.1, 198.51.100.2, 198.51.100.3, 198.51.100.4,
                198.51.100.5, 198.51.100.6, 198.51.100.7, 198.51.100.8]
  - name: n2
    address: 192.0.2.2
    deviceIps: [198.51.100.11, 198.51.100.12, 198.51.100.13, 198.51.100.14,
                198.51.100.15, 198.51.100.16, 198.51.100.17, 198.51.100.18]
)";

const std::string kVllm =
    kTwoHosts +
    "engine: vllm\npreset: none\nmixed: {dp: 2, tp: 8, MTP: true, memoryFraction: 0.95}\n";
const std::string kVllmInDocker = kVllm + "launcher: docker\nimage: vllm-ascend:v0.23.0\n";
const std::string kMindie = kTwoHosts + R"(deployDir: /srv/r1
mixed: {nodesPerInstance: 2}
tls: {caCert: security/ca/ca.pem, cert: security/cert.pem, key: security/key.pem}
)";
const std::string kInstallFolder = "/usr/local/lib/python3.11/site-packages/mindie_llm";

/// One thing that is broken by a shell command in the host's folder, and the one finding about it.
struct Breakage {
  std::string command;
  std::string finding;
  std::string text;
};

class Preflight : public testing::Test {
 protected:
  Preflight() { rebuild(); }

  void rebuild() const {
    std::filesystem::remove_all(box.path("root"));
    writeHost(box, "root", 8);
    writeWeights(box, "root/data/weights/r1", "deepseek-r1");
    box.write("root/srv/r1/ranktable.json", "{}");
    for (const char* file : {"ca/ca.pem", "cert.pem", "key.pem"}) {
      box.write(formatted("root{}/security/{}", kInstallFolder, file), "pem");
    }
  }

  void change(const std::string& command) const {
    const Outcome outcome = box.shell("cd root && W=data/weights/r1 && " + command);
    ASSERT_EQ(outcome.status, 0) << command << outcome.err;
  }

  PreflightReport reportOn(const std::string& target) {
    request.target.paths = {box.path(target)};
    const DiskFileSystem disk;
    const FileSystemReader reader(disk);
    PreflightReport report = runPreflight(request, machine, {reader, Presets()});
    text = textReport(report.diagnostics, false);
    return report;
  }

  /// As "severity[rule]", with the notes.
  Strings findingsOn(const std::string& target) {
    Strings found;
    for (const Diagnostic& each : reportOn(target).diagnostics) {
      found.push_back(formatted("{}[{}]", nameOf(each.severity), each.rule));
    }
    return found;
  }

  Strings findingsFor(const std::string& spec) {
    box.write("spec.yaml", spec);
    return findingsOn("spec.yaml");
  }

  void expectOnly(const std::string& spec, const std::string& finding, std::string_view words) {
    EXPECT_EQ(findingsFor(spec), finding.empty() ? Strings() : Strings{finding}) << text;
    EXPECT_TRUE(contains(text, words)) << text;
  }

  void expectEach(const std::string& spec, const std::vector<Breakage>& breakages) {
    expectOnly(spec, "", "");
    for (const Breakage& each : breakages) {
      SCOPED_TRACE(each.command);
      change(each.command);
      expectOnly(spec, each.finding, each.text);
      rebuild();
    }
  }

  /// `address` is as the kernel prints it, and 0A is the state of a listener.
  void addSocket(const std::string& address, int port, const std::string& state = "0A") const {
    change(formatted("echo '0: {}:{:04X} 00000000:0000 {} 0:0 0:0 0 1000 0 {}' >> proc/net/{}",
                     address, port, state, port, address.size() > 8 ? "tcp6" : "tcp"));
  }

  Sandbox box;
  MadeUpMachine machine{box.path("root")};
  PreflightRequest request;
  std::string text;
};

TEST_F(Preflight, FindsItsHostByAnAddress) {
  box.write("spec.yaml", kVllm);
  EXPECT_EQ(reportOn("spec.yaml").hosts, Strings{"n1"});
  EXPECT_EQ(reportOn("spec.yaml").driverVersion, "25.5.1");

  machine.network[1].addresses = {"2001:db8::1", "192.0.2.2"};
  EXPECT_EQ(reportOn("spec.yaml").hosts, Strings{"n2"});

  machine.network[1].addresses = {"192.0.2.9"};
  expectOnly(kVllm, "error[host-address]", "--host");

  request.host = "192.0.2.1";
  expectOnly(kVllmInDocker, "error[host-interface]", "eth0 (192.0.2.9)");
  request.host = "n3";
  EXPECT_EQ(reportOn("spec.yaml").knownHosts, (Strings{"n1", "n2"}));
}

TEST_F(Preflight, ChecksTheDriverAndItsDeviceFiles) {
  for (const std::string& spec : {kVllm, kVllmInDocker, kMindie}) {
    expectEach(
        spec,
        {{"rm dev/davinci5", "error[device-file]", "/dev/davinci5"},
         {"rm dev/hisi_hdc", "error[device-file]", "/dev/hisi_hdc"},
         {"rm dev/davinci7; mkdir dev/davinci7", "error[device-file]", "/dev/davinci7"},
         {"rm -r usr/local/Ascend/driver dev/davinci*", "error[host-driver]", "version.info"},
         {"mkdir usr/local/Ascend/driver/lib64; rm usr/local/Ascend/driver/version.info", "", ""}});
  }
  expectEach(kVllm, {{"mkdir opt; mv usr/local/Ascend/driver opt; "
                      "echo driver_install_path_param=/opt > etc/ascend_install.info",
                      "", ""}});
}

TEST_F(Preflight, CountsDevicesAsAServerInAContainerDoes) {
  const std::string half = R"(engine: vllm
name: q
hardware: A2
maxSeqLen: 8k
preset: none
model: {id: qwen3-30b-a3b, quantization: w8a8, path: /data/q}
mixed: {dp: 1, tp: 4, devicesPerNode: 4}
hosts: [192.0.2.1]
)";
  writeWeights(box, "root/data/q", "qwen3-30b-a3b");
  change("rm dev/davinci1");
  expectOnly(half, "warning[device-file]", "take others");
  change("rm dev/davinci[023]");
  expectOnly(half, "", "");
  change("rm dev/davinci4");
  expectOnly(half, "error[device-file]", "/dev/davinci0");
}

TEST_F(Preflight, ChecksTheInterface) {
  for (const std::string& spec : {kVllm, kMindie}) {
    expectOnly(replaced(spec, "eth0", "bond0"), "error[host-interface]",
               "name eth0, which has 192.0.2.1");
    expectOnly(replaced(spec, "eth0", "eth1"), "error[host-interface]",
               "is on eth0, and not on eth1");
  }
  machine.network[1].isUp = false;
  expectOnly(kVllm, "error[host-interface]", "spec.yaml:6:6");
}

TEST_F(Preflight, NamesTheProcessThatHoldsAPort) {
  addSocket("00000000", 8000);
  expectOnly(kVllm, "error[busy-port]", "a process of user 1000 listens on port 8000");

  change("mkdir -p proc/812/fd; ln -s 'socket:[8000]' proc/812/fd/3; echo nginx > proc/812/comm");
  expectOnly(kVllmInDocker, "error[busy-port]", "nginx (pid 812)");

  request.stillRunning.proxy = true;
  expectOnly(kVllm, "error[busy-port]", "8000");
  request.stillRunning.servers = true;
  expectOnly(kVllm, "note[skipped]", "what still runs");
}

TEST_F(Preflight, APortIsBusyOnlyWhereTheAddressesMeet) {
  const std::string spec = kVllm + "ports: {rpc: 13389}\n";
  const auto inKernelOrder = [](const char* address) {
    return formatted("{:08X}", inet_addr(address));
  };

  addSocket(inKernelOrder("203.0.113.1"), 13389);
  expectOnly(spec, "", "");
  addSocket(inKernelOrder("192.0.2.1"), 13389, "01");
  expectOnly(spec, "warning[busy-port]", "has a connection from port 13389");
  addSocket(std::string(32, '0'), 13389);
  expectOnly(spec, "error[busy-port]", "listens on port 13389");

  rebuild();
  addSocket(inKernelOrder("127.0.0.1"), 1026);
  expectOnly(kMindie, "error[busy-port]", "a management port");
}

TEST_F(Preflight, AFollowerNeedsNoneOfItsLeadersPorts) {
  machine.network[1].addresses = {"192.0.2.2"};
  change("sed -i 's/100\\./100.1/' etc/hccn.conf");
  for (const int port : {8000, 1025, 1120}) {
    addSocket("00000000", port);
  }
  expectOnly(kVllm, "", "");
  expectOnly(kMindie, "", "");
}

TEST_F(Preflight, APatchedPortIsTheOneThatCounts) {
  const std::string spec = kMindie + "patch: {config.json: {/ServerConfig/metricsPort: 7000}}\n";
  addSocket("00000000", 1027);
  expectOnly(spec, "", "");
  addSocket("00000000", 7000);
  expectOnly(spec, "error[busy-port]", "7000");
}

TEST_F(Preflight, ChecksEveryMount) {
  for (const std::string launcher : {"docker", "compose"}) {
    const std::string spec = replaced(kVllmInDocker, "docker", launcher) + "logPath: /var/log/r1\n";
    expectEach(spec, {{"rm usr/local/bin/npu-smi", "error[host-mount]", "comes with the driver"},
                      {"rm etc/hccn.conf", "error[host-mount]", "/etc/hccn.conf"},
                      {"rm -r data", "error[host-mount]", "/data/weights"},
                      {"touch var", "error[host-mount]", "/var is no folder"}});
    expectOnly(spec + "mounts: {/mnt/cache: /cache}\n", "error[host-mount]", "spec.yaml:");
  }

  machine.readOnly = {"/etc"};
  expectOnly(kVllm + "logPath: /etc/r1\n", "warning[host-mount]", "this user may not");
}

TEST_F(Preflight, FollowsAMountToTheWeights) {
  const std::string spec = replaced(kVllmInDocker, "path: /data/weights/r1", "path: /models/r1") +
                           "mounts: {/data/weights: /models}\n";
  expectEach(spec, {{"rm $W/model-00001*", "error[weight-files]", "/data/weights/r1/model-00001"},
                    {"sed -i s/W8A8/W4A8/ $W/quant*", "warning[quantization-mismatch]", "w4a8"}});
}

TEST_F(Preflight, ALinkMustNotLeaveTheContainersMounts) {
  expectEach(
      kVllmInDocker,
      {{"mv $W real; ln -s ../../real $W", "error[weight-files]", "give its true path, /real"},
       {"mv $W/model-00001* one; ln -s /one $W/model-00001-of-00003.safetensors",
        "error[weight-files]", "does not mount"},
       {"mv $W $W-v2; ln -s r1-v2 $W", "", ""},
       {"mv data/weights disk; ln -s ../disk data/weights", "", ""}});
}

TEST_F(Preflight, ChecksTheOtherFilesThatAServerOpens) {
  const std::string spec =
      replaced(kVllm, "dp: 2", "options: {chat-template: /data/a.jinja}, dp: 2");
  expectOnly(spec, "error[missing-file]", "chat template");
  expectOnly(spec + "launcher: docker\nimage: vllm-ascend:v0.23.0\n", "note[skipped]",
             "in the image");
  expectEach(kVllm, {{"mv $W/quant_model_description{,_w8a8}.json", "error[missing-file]",
                      "quant_model_description.json"}});
}

TEST_F(Preflight, AWaiverHidesNoOtherFault) {
  change("rm -r usr/local/Ascend/driver dev/davinci3");
  box.write("spec.yaml", kVllm + "ignore: [host-driver]\n");
  EXPECT_EQ(rulesOf(reportOn("spec.yaml").diagnostics), Strings{"device-file"});
}

TEST_F(Preflight, ReadsAUsersOwnScript) {
  const std::string serve = "vllm serve /data/weights/r1 -tp 8 --quantization ascend";
  const auto errorsOf = [&](const std::string& script) {
    box.write("own.sh", script);
    return rulesOf(reportOn("own.sh").diagnostics);
  };

  for (const char* pattern : {"eth", "=eth0", "^docker", "bond0,eth1"}) {
    EXPECT_EQ(errorsOf(formatted("HCCL_SOCKET_IFNAME='{}' {}", pattern, serve)), Strings()) << text;
  }
  for (const std::string& script :
       {"HCCL_SOCKET_IFNAME==eth " + serve,
        "GLOO_SOCKET_IFNAME=eth0 TP_SOCKET_IFNAME=eth9 " + serve,
        "HCCL_IF_IP=192.0.2.1 VLLM_HOST_IP=192.0.2.7 " + serve, serve + " --host 192.0.2.7"}) {
    EXPECT_EQ(errorsOf(script), Strings{"host-interface"}) << script << text;
  }

  EXPECT_EQ(errorsOf("HCCL_IF_IP=192.0.2.1 HCCL_SOCKET_IFNAME=bond0 " + serve), Strings());

  addSocket("00000000", 8000);
  EXPECT_EQ(errorsOf(serve), Strings{"busy-port"});
  for (const std::string& script :
       {serve + " --uds /tmp/a.sock", "ssh npu-2 " + serve, "docker exec c1 " + serve}) {
    EXPECT_EQ(errorsOf(script), Strings()) << script << text;
  }
  EXPECT_TRUE(contains(text, "not checked: the devices, files and ports")) << text;
}

TEST_F(Preflight, HoldsEachShardAgainstItsHeader) {
  for (const std::string& spec : {kVllm, kMindie}) {
    expectEach(
        spec,
        {{"rm $W/model-00002*", "error[weight-files]", "00002-of-00003.safetensors: error"},
         {"truncate -s -1 $W/model-00002*", "error[weight-files]",
          "has 7 bytes of data, but its header describes 8"},
         {"truncate -s +1 $W/model-00002*", "error[weight-files]", "has 9 bytes"},
         {"truncate -s 20 $W/model-00002*", "error[weight-files]", "ends inside its header"},
         {"truncate -s 0 $W/model-0000[12]*", "error[weight-files]", "2 of the 3 shards"},
         {"truncate -s 0 $W/model-00002*; truncate -s 300 $W/model-00002*", "error[weight-files]",
          "does not start with"},
         {"echo 'version https://git-lfs' | tee $W/model-00002*", "error[weight-files]",
          "Git LFS pointer"},
         {"ln -sf ../blobs/1 $W/model-00002*", "error[weight-files]", "link to no file"},
         {"rm $W/*index* $W/model-00002*", "error[weight-files]", "00002-of-00003"},
         {"rm $W/*index* $W/model-00002*; cp $W/model-00003* $W/a.safetensors",
          "error[weight-files]", "00002-of-00003"},
         {"truncate -s 30 $W/config.json", "error[weight-files]", "not a valid JSON object"},
         {"sed -i '$s/}/,}/' $W/config.json", "error[weight-files]", "not a valid JSON object"},
         {"ln -sf gone $W/model.safetensors.index.json", "error[weight-files]", "link to no file"},
         {"mv $W real; ln -s /real $W", "", ""},
         {"rm $W/*index* $W/*.safetensors", "error[weight-files]", "no safetensors file"},
         {"rm $W/config.json", "error[weight-files]", "config.json is missing"},
         {"truncate -s 30 $W/quant*", "error[weight-files]", "description is not valid JSON"},
         {"rm $W/*", "error[weight-files]", "is empty"},
         {"rm -r $W", "error[weight-files]", "does not exist on this host"},
         {"mkdir blobs; mv $W/model-00002* blobs/2; ln -s ../../../blobs/2 "
          "$W/model-00002-of-00003.safetensors",
          "", ""},
         {"mv $W/model.safetensors.index.json $W/quant_model_weights.safetensors.index.json", "",
          ""}});
  }
}

TEST_F(Preflight, GoesByTheIndexOnlyWhereTheRuntimeDoes) {
  const std::string stale = "sed -i s/model-0/old-0/ $W/*index*";
  expectEach(kMindie, {{stale, "", ""},
                       {"truncate -s 30 $W/*index*", "warning[weight-files]", "not valid JSON"},
                       {"echo x > $W/spare.safetensors", "error[weight-files]", "spare"}});
  expectEach(kVllm, {{stale, "error[weight-files]", "old-00001"},
                     {"truncate -s 30 $W/*index*", "error[weight-files]", "not valid JSON"},
                     {"echo x > $W/spare.safetensors", "", ""}});
}

TEST_F(Preflight, HoldsTheWeightsAgainstTheSpec) {
  expectEach(kVllm,
             {{"sed -i 's/layers\": 61/layers\": 60/' $W/config.json; sed -i s/61/60/ $W/quant* "
               "$W/model-00003*",
               "warning[weight-config]", "60 layers in place of 61"},
              {"sed -i s/W8A8/W4A8/ $W/quant*", "warning[quantization-mismatch]", "w4a8"},
              {"rm $W/quant*", "error[quantization-mismatch]", "quant_model_description.json"}});

  writeWeights(box, "root/data/weights/r1", "qwen3-30b-a3b");
  expectOnly(kVllm, "error[weight-config]", "not the weights of deepseek-r1");
}

TEST_F(Preflight, LooksForTheMtpLayerOnlyIfItIsUsed) {
  const std::string unlisted = "sed -i 's/00003-of/00001-of/' $W/*index*";
  expectEach(kVllm, {{unlisted, "error[mtp-weights]", "no shard that the servers load"},
                     {unlisted + "; sed -i s/61/2/ $W/quant*", "error[mtp-weights]", "description"},
                     {"rm $W/model-00003*", "error[weight-files]", "is missing"}});
  expectEach(
      replaced(kVllm, "MTP: true", "MTP: false"),
      {{unlisted, "", ""}, {"rm $W/model-00003*", "warning[weight-files]", "only the MTP layer"}});
}

TEST_F(Preflight, ChecksADraftModel) {
  const std::string spec =
      replaced(replaced(kVllm, "MTP: true", "speculativeMethod: eagle3, speculativeTokens: 1"),
               "weights/r1}", "weights/r1, draftPath: /data/draft}");
  const auto errors = [&] { return std::ranges::count(findingsFor(spec), "error[weight-files]"); };

  EXPECT_EQ(errors(), 1);
  EXPECT_TRUE(contains(text, "the draft model's folder /data/draft does not exist")) << text;
  box.write("root/data/draft/config.json", "{}");
  box.write("root/data/draft/model.safetensors", shardWith({"fc.weight"}));
  EXPECT_EQ(errors(), 0) << text;
  change("truncate -s -1 data/draft/model.safetensors");
  EXPECT_EQ(errors(), 1);
}

TEST_F(Preflight, HoldsHccnConfAgainstTheRankTable) {
  const std::string moved = "sed -i 's/address_3=.*/address_3=198.51.100.99/' etc/hccn.conf";
  expectEach(kMindie,
             {{moved, "error[device-address]",
               "device 3 has 198.51.100.4 in the rank table, but 198.51.100.99"},
              {"sed -i /address_7/d etc/hccn.conf", "error[device-address]", "but no address"},
              {"sed -i s/=/=x/ etc/hccn.conf", "warning[device-address]", "but x198.51.100.1"},
              {"rm etc/hccn.conf", "warning[device-address]", "cannot be confirmed"}});
  expectEach(kVllm, {{moved, "warning[device-address]", "in the inventory"}});
}

TEST_F(Preflight, ChecksSharedMemory) {
  machine.sharedMemory.freeBytes = 600 * kBytesPerMebibyte;
  expectOnly(kMindie, "error[shared-memory]", "remove the files");
  expectOnly(kVllm, "", "");

  machine.sharedMemory = {64 * kBytesPerMebibyte, 64 * kBytesPerMebibyte};
  expectOnly(kMindie, "error[shared-memory]", "--shm-size");
  expectOnly(kVllm, "warning[shared-memory]", "the vendor gives at least 1024 MiB");
  expectOnly(kVllmInDocker, "", "");
}

TEST_F(Preflight, ChecksCertificatesWithTheirOwnersAndModes) {
  const std::string enter = formatted("cd .{}/security && ", kInstallFolder);
  const std::vector<Breakage> breakages{
      {enter + "rm key.pem", "error[missing-file]", "security/key.pem"},
      {enter + "chmod 644 cert.pem ca/ca.pem", "error[file-access]", "chmod it to 640"},
      {enter + "ln -sf cert.pem key.pem", "error[file-access]", "symbolic link"},
      {enter + "chmod 400 key.pem", "", ""}};
  const std::string inDocker = kMindie + "launcher: docker\nimage: mindie:3.0.0-800I-A2\n";

  expectEach(kMindie, breakages);
  expectEach(inDocker + formatted("mounts: {{{0}/security: {0}/security}}\n", kInstallFolder),
             breakages);
  expectOnly(inDocker, "note[skipped]", "must be in the image");

  machine.owners[kInstallFolder + "/security/key.pem"] = 1000;
  expectOnly(kMindie, "error[file-access]", "belongs to user 1000, and the servers run as user 0");
}

TEST_F(Preflight, RootMayUseWeightsThatAUserMayNot) {
  machine.owners["/data/weights/r1"] = 7;
  expectEach(kMindie, {{"chmod 777 $W", "error[file-access]", "chmod it to 750"},
                       {"chmod 755 $W", "warning[file-mode]", ""},
                       {"rm srv/r1/ranktable.json", "warning[missing-file]", "rank table"}});

  machine.user = 1000;
  expectOnly(kMindie, "error[file-access]", "belongs to user 7");
  expectOnly(kMindie + "env: {MINDIE_CHECK_INPUTFILES_PERMISSION: 0}\n", "", "");
  expectOnly(kVllm, "", "");

  machine.owners.clear();
  expectEach(kMindie, {{"chmod 644 $W/config.json", "error[file-access]", "chmod it to 640"}});
}

TEST_F(Preflight, ListsWhatItMayNotRead) {
  for (const std::string path :
       {"/data/weights/r1", "/data/weights/r1/model-00001-of-00003.safetensors", "/etc/hccn.conf",
        "/proc/net/tcp", "/usr/local/Ascend/driver"}) {
    machine.forbidden = {path};
    expectOnly(kVllm, "note[skipped]", baseName(path));
  }

  machine.forbidden.clear();
  change("rm -r $W");
  expectOnly(replaced(kVllm, "dp: 2", "options: {load-format: dummy}, dp: 2"), "note[skipped]",
             "--load-format");
}

TEST_F(Preflight, ARenderedFolderGivesTheSameFindings) {
  request.target.settings = {parseSetting("model.id=deepseek-r1"), parseSetting("hardware=A2")};
  for (const std::string& spec : {kVllm, kVllmInDocker, kMindie}) {
    box.write("spec.yaml", spec);
    ASSERT_EQ(box.shell("rm -rf out; moeconf render spec.yaml -o out").status, 0);
    const auto errors = [&] { return rulesOf(reportOn("out").diagnostics); };
    EXPECT_EQ(errors(), Strings()) << text;

    change("rm dev/davinci5 $W/model-00001*");
    addSocket("00000000", spec == kMindie ? 1025 : 8000);
    machine.network[1].isUp = false;
    EXPECT_EQ(errors(), (Strings{"device-file", "host-interface", "busy-port", "weight-files"}))
        << text;

    machine.network[1].isUp = true;
    rebuild();
  }
}

TEST_F(Preflight, ANodeOfAClusterGetsTheChecksThatHoldForAnyNode) {
  const std::string model =
      "name: r1\nhardware: A2\nmaxSeqLen: 16k\nmodel: {id: deepseek-r1, quantization: w8a8, path: "
      "/data/weights/r1}\n";
  for (const std::string& spec : {model + "nodes: 8\nimage: mindie:3.0.0-800I-A2\n",
                                  model + "engine: vllm\nlauncher: kubernetes\nimage: "
                                          "vllm-ascend:v0.23.0\nmixed: {dp: 4, tp: 8}\n"}) {
    expectOnly(spec, "note[skipped]", "the cluster decides");
    change("chmod 666 $W/model-00002*");
    EXPECT_EQ(holds(findingsFor(spec), "error[file-access]"), contains(spec, "mindie")) << text;

    rebuild();
    change("rm dev/davinci7; truncate -s 9 $W/model-00001*");
    EXPECT_EQ(findingsFor(spec),
              (Strings{"error[device-file]", "error[weight-files]", "note[skipped]"}))
        << text;
    rebuild();
  }
}

// The program itself, on this machine's loopback.

class PreflightHere : public testing::Test {
 protected:
  PreflightHere() {
    writeHost(box, "root", 8);
    writeWeights(box, "root/data/q", "qwen3-30b-a3b");
    box.shell("rm -r root/proc; ln -s /proc root/proc");
    box.write("spec.yaml", R"(engine: vllm
name: q
hardware: A2
maxSeqLen: 8k
preset: none
model: {id: qwen3-30b-a3b, quantization: w8a8, path: /data/q}
mixed: {dp: 1, tp: 8}
nic: lo
hosts: [{name: here, address: 127.0.0.1}]
)");
  }

  Sandbox box;
};

TEST_F(PreflightHere, SeesARealListenerAndTheRealInterfaces) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_TRUE(bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, generic, &size) == 0);

  const std::string command =
      formatted("preflight spec.yaml --root root --set ports.http={}", ntohs(address.sin_port));
  const Outcome busy = box.run(command);
  EXPECT_EQ(busy.status, 1);
  EXPECT_TRUE(contains(busy.out, formatted("(pid {}) listens on port", getpid()))) << busy.out;

  close(listener);
  const Outcome free = box.run(command);
  EXPECT_EQ(free.status, 0) << free.out;
  EXPECT_TRUE(contains(free.out, "here: 0 errors") && contains(free.out, "; driver 25.5.1"))
      << free.out;

  const Outcome wrongName = box.run(command + " --set nic=nosuch0");
  EXPECT_TRUE(contains(wrongName.out, "name lo, which has 127.0.0.1")) << wrongName.out;
  const Outcome wrongAddress = box.run(command + " --set 'hosts=[198.51.100.77]'");
  EXPECT_TRUE(contains(wrongAddress.out, "no interface of this host has the address"))
      << wrongAddress.out;
}

TEST_F(PreflightHere, ReportsAsCheckDoes) {
  box.shell("rm root/dev/davinci0");
  const std::string command = "preflight - --root root --ignore busy-port <spec.yaml --format ";

  const Node json = parse(box.run(command + "json").out);
  EXPECT_EQ(json.at("/diagnostics/0/rule").text(), "device-file");
  EXPECT_EQ(json.at("/hosts/0").text(), "here");
  EXPECT_EQ(parse(box.run(command + "sarif").out).at("/runs/0/results/0/ruleId").text(),
            "device-file");
  EXPECT_TRUE(box.run(command + "github").out.starts_with("::error "));
  EXPECT_EQ(box.run(command + "text --ignore device-file").status, 0);

  for (const char* mistake :
       {"", "spec.yaml --host n9", "spec.yaml --root nowhere", "missing.yaml"}) {
    EXPECT_EQ(box.run(formatted("preflight {}", mistake)).status, 2) << mistake;
  }
}

TEST_F(PreflightHere, ChangesNothingAndOpensNoConnection) {
  const Outcome outcome = box.shell(
      "ASAN_OPTIONS=detect_leaks=0 strace -f -o calls moeconf preflight spec.yaml --root root");
  if (!contains(outcome.out, "here: ")) {
    GTEST_SKIP() << "strace cannot run here: " << outcome.err;
  }

  const std::string calls = box.read("calls");
  EXPECT_TRUE(contains(calls, "model-00001-of-00003.safetensors"));
  EXPECT_FALSE(
      containsAny(calls, {"socket(AF_INET", "connect(", "O_WRONLY", "O_RDWR", "mkdir", "unlink"}));
}

}  // namespace
}  // namespace moeconf::test::hosts
