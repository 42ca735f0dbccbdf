// Launches in the forms that users write.
#include "forms/weight_names.hpp"
#include "import_support.hpp"
#include "program.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::in_forms {
namespace {

constexpr std::string_view kFacts =
    "--hardware A2 --model qwen3-30b-a3b --quantization bf16 --engine-version 0.23";

/// Fills in the parts that the examples share.
std::string whole(std::string text, std::string_view tp = "4") {
  const std::pair<std::string_view, std::string_view> parts[] = {
      {"REST", "--enable-expert-parallel --max-model-len 8192"},
      {"DOCKER", "--net host --shm-size 16g --device=/dev/davinci{0..3} DRIVER -v /w:/w"},
      {"DRIVER",
       "--device /dev/davinci_manager --device /dev/devmm_svm --device /dev/hisi_hdc -v "
       "/usr/local/Ascend/driver:/usr/local/Ascend/driver"},
      {"IMAGE", "vllm-ascend:v0.23.0"},
      {"SERVICE",
       "services:\n  a:\n    image: vllm-ascend:v0.23.0\n    privileged: true\n    ipc: host\n    "
       "volumes: [/w:/w]"},
      {"POD",
       "resources: {limits: {huawei.com/Ascend910: 4}}, image: 'vllm-ascend:v0.23.0', "
       "volumeMounts: [{name: s, mountPath: /s}, {name: w, mountPath: /w}, {name: m, mountPath: "
       "/dev/shm}]"},
      {"<TP>", tp}};
  for (const auto& [name, part] : parts) {
    text = replaced(text, name, part);
  }
  return text;
}

struct Example {
  std::string path;
  /// The line with `<TP>` is where a wrong degree must be reported.
  std::string text;
};

const std::vector<Example>& examples() {
  static const std::vector<Example> kExamples{
      {"function.sh",
       "f() {\n vllm serve $1 \\\n -tp $((<TP> * $2)) REST \"${@:3}\"\n}\nf /w/q 1 \"$@\"\n"},
      {"text.sh",
       "A='/w/q'\nA+=' -tp <TP>'\n[ -n \"${X:-}\" ] && A+=' --seed 1'\nvllm serve $A REST\n"},
      {"eval.sh",
       "C=\"vllm serve /w/q \\\n -tp <TP> --additional-config '{\\\"refresh\\\": true}' "
       "REST\"\n\neval \"$C\"\n"},
      {"written.sh", "cat >/opt/s.sh <<E\nvllm serve /w/q \\\\\n -tp <TP> REST\nE\n"},
      {"ssh.sh", "ssh -p 22 root@n1 \"cd /w &&\n nohup vllm serve /w/q \\\n -tp <TP> REST &\"\n"},
      {"input.sh",
       "ssh n1 docker exec -i c bash -s <<'E'\nset -e\nvllm serve /w/q -tp <TP> REST\nE\n"},
      {"run.sh",
       "sudo docker run -itd DOCKER -e T=1 IMAGE bash -lc '\nvllm serve /w/q \\\n -tp $((T * "
       "<TP>)) REST'\n"},
      {"exec.sh",
       "docker run -d --name c DOCKER IMAGE sleep infinity\ndocker exec -d c vllm serve /w/q -tp "
       "<TP> REST\n"},
      {"entry.sh", "docker run DOCKER --entrypoint vllm IMAGE \\\n serve /w/q -tp <TP> REST\n"},
      {"wrapped.sh", "timeout 9h su - ml -c '\nvllm serve /w/q -tp <TP> REST'\n"},
      {"folded.yaml",
       "SERVICE\n    command: >\n      vllm serve /w/q --additional-config '{\"refresh\": true}'\n "
       "     -tp ${T:-<TP>} REST\n"},
      {"shell.yaml",
       "SERVICE\n    environment: {W: /w/q}\n    entrypoint: [bash, -c]\n    command:\n      - |\n "
       "       vllm serve $$W \\\n          -tp <TP> REST\n"},
      {"pod.yaml",
       "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - {POD, env: [{name: W, value: "
       "/w/q}], command: [vllm, serve, $(W),\n       '--additional-config={\"refresh\":true}',\n   "
       "    -tp, '<TP>', --enable-expert-parallel, --max-model-len=8192]}\n"},
      {"job.yaml",
       "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  go: \"set -e\\nvllm serve "
       "/w/q -tp <TP> REST\"\n---\napiVersion: x/v1\nkind: Own\nspec:\n  tasks:\n    - template:\n "
       "       spec:\n          volumes: [{name: s, configMap: {name: c}}]\n          containers: "
       "[{POD, args: [sh, /s/go]}]\n"},
      {"map.yaml",
       "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  s.sh: |\n    vllm serve "
       "/w/q \\\n      -tp <TP> REST\n"},
      {"apply.sh",
       "kubectl apply -f - <<E\napiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - {POD,\n     "
       "  args: [sh, -c, 'vllm serve /w/q -tp <TP> REST']}\nE\n"},
      {"a.service",
       "[Unit]\nDescription=vllm serve\n[Service]\nEnvironment=\"W=/w/q\" "
       "OMP_NUM_THREADS=1\nExecStart=-/usr/bin/env vllm serve ${W} \\\n# why\n  -tp <TP> REST\n"},
      {"notes.md",
       "It's here.\n\n1. Start:\n\n   ```console\n   $ vllm serve /w/q \\\n       -tp <TP> REST\n  "
       " INFO ready\n   ```\n\n```python\nrun('vllm serve x')\n```\n"},
      {"plain.md", "Run this:\n\n    vllm serve /w/q \\\n      -tp <TP> REST\n\nDone.\n"},
      {"paste.txt",
       "(venv) [root@n1 ~]# export OMP_NUM_THREADS=1\n[root@n1 ~]# vllm serve /w/q \\\n> -tp <TP> "
       "REST\nINFO args: vllm serve -tp 9 isn't\n"},
  };
  return kExamples;
}

Strings placedComplaints(const std::vector<Diagnostic>& diagnostics) {
  Strings found;
  for (const Diagnostic& each : diagnostics) {
    if (each.severity != Severity::Note) {
      found.push_back(formatted("{}{} {}:{}", each.rule,
                                each.severity == Severity::Error ? "" : "?", each.file, each.line));
    }
  }
  return found;
}

std::string placeOfDegree(const Example& example) {
  const std::string text = whole(example.text, "<TP>");
  const std::string_view before = std::string_view(text).substr(0, text.find("<TP>"));
  return formatted("attention-heads {}:{}", example.path, 1 + std::ranges::count(before, '\n'));
}

class Forms : public testing::Test {
 protected:
  std::vector<Diagnostic> check(const Texts& files, std::string_view flags = kFacts) const {
    Strings paths;
    for (const auto& [path, text] : files) {
      box.write(path, whole(text));
      paths.push_back(path);
    }
    return box.check(formatted("{} {}", join(paths, " "), flags));
  }

  std::string verdict(const Texts& files, std::string_view flags = kFacts) const {
    return join(complaints(check(files, flags)), " ");
  }

  /// `diff` must find no difference between the files and their spec.
  Node importAndCompare(const std::string& paths, std::string_view flags = kFacts) const {
    const Outcome imported = box.run(formatted("import {} {}", replaced(paths, ",", " "), flags));
    EXPECT_EQ(imported.status, 0) << imported.err;
    box.write("imported.yaml", imported.out);

    const Outcome compared = box.run(formatted("diff {} imported.yaml", paths));
    EXPECT_EQ(compared.status, 0) << compared.out << compared.err << imported.out;
    return parse(imported.out);
  }

  Sandbox box;
};

TEST_F(Forms, AMistakeIsFoundAtItsOwnLineAndTheRestComesBack) {
  for (const Example& example : examples()) {
    SCOPED_TRACE(example.path);
    const std::vector<Diagnostic> found = check({{example.path, whole(example.text, "3")}});
    EXPECT_EQ(placedComplaints(found), Strings{placeOfDegree(example)}) << describe(found);

    EXPECT_EQ(verdict({{example.path, example.text}}), "");
    EXPECT_EQ(importAndCompare(example.path).at("/mixed/tp").integer(), 4);
  }
}

TEST_F(Forms, ATemplateHidesOnlyWhatItFillsIn) {
  const Example templates[] = {
      {"a.sh.j2",
       "{# it's #}\n{% if x %}\nP=1\n{% else %}\nP=2\n{% endif %}\nvllm serve {{ w | quote }} "
       "--port $P \\\n{% if e %}\n --seed 1 \\\n{% endif %}\n {% if t %}--enforce-eager{% endif %} "
       "-tp <TP> REST\n"},
      {"b.yaml.j2",
       "SERVICE\n{% if r %}\n    restart: always\n{% else %}\n    restart: 'no'\n{% endif %}\n    "
       "command: vllm serve /w/{{ m }}\n      -tp <TP> REST\n"},
      {"helm.yaml",
       "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n  {{- include "
       "\"labels\" . | nindent 2 }}\nspec:\n  containers:\n    - {POD,\n       args: [vllm, serve, "
       "/w/q, --port, {{ .Values.port }}, -tp, '<TP>']}\n"}};

  for (const Example& example : templates) {
    const std::vector<Diagnostic> found = check({{example.path, whole(example.text, "3")}});
    EXPECT_EQ(placedComplaints(found), Strings{placeOfDegree(example)}) << describe(found);
  }
}

TEST_F(Forms, AnUnknownValueHidesNeitherItsJsonNorOtherRules) {
  const std::string json =
      R"( --compilation-config "{\"cudagraph_capture_sizes\": [$(x)], \"cudagraph_mode\": \"FUL\"}")";
  EXPECT_EQ(verdict({{"a.sh", "vllm serve /w/q -tp 4 REST" + json}}), "flag-value");

  const std::string maybeMore = "a=(); x && a+=(--seed 1)\nvllm serve /w/q REST \"${a[@]}\" \"$@\"";
  EXPECT_EQ(verdict({{"a.sh", maybeMore}}), "memory-fit");
  EXPECT_EQ(verdict({{"a.sh", replaced(maybeMore, "--seed 1", "--tensor-parallel-size 4")}}), "");
}

TEST_F(Forms, VariablesAndArgumentsFromTheCommandLineChangeWhatIsRead) {
  const Texts script{{"a.sh",
                      "T=4; while getopts t: o; do [ $o = t ] && T=$OPTARG; done\nvllm serve /w/q "
                      "-tp $T ${E--tp 3} REST"}};
  EXPECT_EQ(verdict(script), "attention-heads");
  EXPECT_EQ(verdict(script, formatted("{} --var E=", kFacts)), "");
  EXPECT_EQ(verdict(script, formatted("{} --var E= --var 1=-t --var 2=3", kFacts)),
            "attention-heads");
}

TEST_F(Forms, AContainerIsHeldAgainstItsCommand) {
  const std::string good = whole("docker run DOCKER IMAGE vllm serve /w/q -tp 4 REST");
  const std::array<std::string_view, 3> changes[] = {
      {"{0..3}", "{0..1}", "container-devices"},
      {"--device=/dev/davinci{0..3}", "", "container-devices?"},
      {"--device=/dev/davinci{0..3}", "$DEVICES", ""},
      {"--device=/dev/davinci{0..3}", "--privileged", ""},
      {"--device=/dev/davinci{0..3}", "--runtime ascend -e ASCEND_VISIBLE_DEVICES=0-3", ""},
      {"{0..3}", "{4..7} -e ASCEND_RT_VISIBLE_DEVICES=4,5,6,7", "container-devices"},
      {"{0..3}", "{4..7} -e ASCEND_RT_VISIBLE_DEVICES=0,1,2,3", ""},
      {"--device /dev/davinci_manager", "", "container-devices"},
      {"-v /usr/local/Ascend/driver:/usr/local/Ascend/driver", "", "container-value?"},
      {"-v /w:/w", "-v /w:/data", "weight-mount?"},
      {"-v /w:/w", "-v $WEIGHTS:/w", ""},
      {"--shm-size 16g", "", "shared-memory?"},
      {"--shm-size 16g", "--ipc=host", ""}};
  for (const auto& [from, to, wanted] : changes) {
    EXPECT_EQ(verdict({{"a.sh", replaced(good, from, to)}}), wanted) << from << " to " << to;
  }

  const std::string pod =
      "apiVersion: v1\nkind: Pod\nspec: {containers: [{POD, args: [sh, -c, 'vllm serve /w/q -tp 8 "
      "REST']}]}";
  EXPECT_EQ(verdict({{"pod.yaml", pod}}), "container-devices");
}

TEST_F(Forms, ServersClashOnlyIfTheyRunTogetherOnOneHost) {
  const std::string serve = "vllm serve /w/q -tp 4 REST";
  const std::pair<std::string, std::string_view> scripts[] = {
      {"for i in 1 2; do @ & done", "port-clash"},
      {"for i in 1 2; do @ --seed $i & wait; done", ""},
      {"if x; then @ & else @ --seed 1 & fi", ""},
      {"for h in n1 n2; do ssh $h @ & done", ""},
      {"for h in n1 n1; do ssh $h @ & done", "port-clash"},
      {"for i in 1 2; do docker run -d DOCKER IMAGE @; done", "port-clash"},
      {"for i in 1 2; do docker run -d --privileged --ipc host -v /w:/w IMAGE @; done", ""}};
  for (const auto& [script, wanted] : scripts) {
    EXPECT_EQ(verdict({{"a.sh", replaced(script, "@", serve)}}), wanted) << script;
  }

  const std::string block = formatted("```sh\nexport HCCL_IF_IP=192.0.2.1\n{} &\n```\n", serve);
  EXPECT_EQ(verdict({{"a.md", block + block}}), "");
}

TEST_F(Forms, ALoopOnOneHostIsImportedAsInstancesThatShareIt) {
  box.write("a.sh",
            whole("d=(0,1,2,3 4,5,6,7)\nfor i in 0 1; do\nASCEND_RT_VISIBLE_DEVICES=${d[i]} "
                  "vllm serve /w/q --port $((8000 + i)) -tp 4 REST &\ndone\nwait\n"));
  const Node spec = importAndCompare("a.sh");
  EXPECT_EQ(spec.at("/mixed/instances").integer(), 2) << toYaml(spec);
  EXPECT_EQ(spec["nodes"].integer(), 1) << toYaml(spec);
}

std::string addressOfNode(int number) {
  return formatted(
      "export HCCL_IF_IP=192.0.2.{} GLOO_SOCKET_IFNAME=eth0 TP_SOCKET_IFNAME=eth0 "
      "HCCL_SOCKET_IFNAME=eth0\n",
      number);
}

TEST_F(Forms, TheVendorsStarterAndItsTemplateAreOneDeployment) {
  const auto writeNode = [&](int number, int firstRank) {
    box.write(formatted("site/d{}/run_dp_template.sh", number),
              whole(addressOfNode(number) +
                    "export ASCEND_RT_VISIBLE_DEVICES=$1\nvllm serve /w/q --port $2 -dp $3 "
                    "--data-parallel-rank $4 "
                    "--data-parallel-address $5 --data-parallel-rpc-port $6 -tp $7 REST\n"));
    box.write(formatted("site/d{}/go.sh", number),
              formatted("python launch_online_dp.py --dp-size 4 --tp-size 4 --dp-size-local 2 \\\n"
                        " --dp-rank-start {} --dp-address 192.0.2.1\n",
                        firstRank));
  };

  writeNode(1, 0);
  writeNode(2, 1);
  EXPECT_EQ(placedComplaints(box.check(formatted("site {}", kFacts))),
            Strings{"dp-rank site/d2/go.sh:2"});

  writeNode(2, 2);
  EXPECT_EQ(placedComplaints(box.check(formatted("site {}", kFacts))), Strings{});
  const Node spec = importAndCompare("site");
  EXPECT_EQ(spec["hosts"].size(), 2U);
  EXPECT_EQ(spec.at("/ports/http").integer(), 9000);

  box.write("alone.sh", "python launch_online_dp.py --dp-size 2 --dp-address 192.0.2.1\n");
  EXPECT_TRUE(contains(describe(box.check("alone.sh")), "it runs run_dp_template.sh"));
}

TEST_F(Forms, ARayClusterIsOneDeployment) {
  const std::string head =
      addressOfNode(1) +
      "ray start --head\nvllm serve /w/q --distributed-executor-backend ray REST ";
  const std::string worker = addressOfNode(2) + "ray start --address=192.0.2.1:6379\n";

  EXPECT_EQ(
      verdict({{"head.sh", head + "-tp 8 -pp 2"}, {"worker.sh", replaced(worker, "6379", "6380")}}),
      "ray-cluster");
  EXPECT_EQ(verdict({{"head.sh", head + "-tp 8 -pp 3"}, {"worker.sh", worker}}), "ray-cluster?");
  EXPECT_EQ(verdict({{"worker.sh", worker}}), "no-launch?");

  for (const char* degrees :
       {"-tp 8 -pp 2", "-tp 4 -dp 4 --data-parallel-size-local 2 --data-parallel-backend ray"}) {
    EXPECT_EQ(verdict({{"head.sh", head + degrees}, {"worker.sh", worker}}), "") << degrees;
    const Node spec = importAndCompare("head.sh,worker.sh");
    EXPECT_EQ(spec.at("/hosts/1/address").text(), "192.0.2.2") << toYaml(spec);
  }
  EXPECT_TRUE(contains(box.run("import head.sh worker.sh --hardware A2").err,
                       "starts its nodes without Ray"));
}

TEST_F(Forms, TheWorkersOfALeaderWorkerSetHaveTheirRanks) {
  const std::string set =
      "apiVersion: leaderworkerset.x-k8s.io/v1\nkind: LeaderWorkerSet\nspec:\n  replicas: 2\n  "
      "leaderWorkerTemplate:\n    size: 2\n"
      "    workerTemplate:\n      spec:\n        containers:\n          - {POD, args: [bash, -c, "
      "'[ $LWS_WORKER_INDEX = 0 ] || H=--headless;"
      " vllm serve /w/q -tp 4 -pp 2 --nnodes $(LWS_GROUP_SIZE) --node-rank $LWS_WORKER_INDEX "
      "--master-addr $(LWS_LEADER_ADDRESS) ${H:-} REST']}\n";
  EXPECT_EQ(verdict({{"set.yaml", set}}), "");
  EXPECT_EQ(importAndCompare("set.yaml")["nodes"].integer(), 4);
  EXPECT_EQ(verdict({{"set.yaml", replaced(set, "H=--headless", "true")}}), "headless");
}

TEST_F(Forms, AFindingThatRestsOnAGuessIsAWarning) {
  const std::string script =
      "docker run --privileged --ipc host -v /w:/w IMAGE vllm serve /w/DeepSeek-R1-W8A8 -q ascend "
      "-tp 8 REST";
  EXPECT_EQ(verdict({{"a.sh", script}}, ""), "memory-fit?");
  EXPECT_EQ(verdict({{"a.sh", script}}, "--hardware A2 --model deepseek-r1 --quantization w8a8"),
            "memory-fit");
  EXPECT_EQ(verdict({{"a.sh", replaced(script, "-tp 8", "-tp 8 --port x")}}, ""),
            "flag-value memory-fit?");

  const std::string notes = describe(check({{"a.sh", replaced(script, "IMAGE", "IMAGE-a3")}}, ""));
  for (const char* guess :
       {"suggests release 0.23", "suggests the hardware A3", "suggests deepseek-r1 in w8a8"}) {
    EXPECT_TRUE(contains(notes, guess)) << notes;
  }
}

TEST(WeightNames, AModelIsGuessedOnlyIfNoOtherWordCouldChangeIt) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"/d/DeepSeek-R1-0528-W8A8/", "deepseek-r1 w8a8"},
      {"/d/deepseek_v3.1_terminus_w4a8_c8_mtp", "deepseek-v3.1 w4a8c8"},
      {"/hub/models--Qwen--Qwen3-235B-A22B-Instruct-2507/snapshots/1f", "qwen3-235b-a22b "},
      {"Qwen/Qwen3-30B", "qwen3-30b-a3b "},
      {"/d/GLM-5.1-bf16", "glm-5.1 bf16"},
      {"/d/DeepSeek-R1-Distill-Qwen-32B-w8a8", " w8a8"},
      {"/d/GLM-4.5-Air", " "},
      {"/d/GLM-5.9", " "},
      {"/d/DeepSeek-V3-2layer", " "},
      {"/d/DeepSeek-V3-1", " "},
      {"/", " "}};
  for (const auto& [path, wanted] : cases) {
    const forms::NamedWeights named = forms::weightsNamedBy(path);
    EXPECT_EQ(formatted("{} {}", named.modelId.value_or(""),
                        named.quantization ? nameOf(*named.quantization) : ""),
              wanted)
        << path;
  }
}

TEST_F(Forms, AFileWithoutALaunchIsNamedAndFailsAStrictCheck) {
  const std::array<std::string, 3> files[] = {
      {"a.md", "# Notes\n", "found no launch"},
      {"a.sh", "echo 'vllm serve /w'\n", "names one, but does not run it"},
      {"b.sh", "python3 -m sglang.launch_server --tp 8\n", "this starts SGLang"},
      {"a.yaml", "services:\n  a: {image: redis}\n", "found no launch"},
      {"b.yaml", "apiVersion: v1\nkind: Service\n", "found no launch"},
      {"c.yaml", "services:\n  a: {image: x, command: lmdeploy serve api_server}\n",
       "this starts LMDeploy"},
      {"c.sh", "docker run --gpus all vllm/vllm-openai /w\n", "on GPUs"},
      {"a.service", "[Service]\nExecStart=/opt/start.sh\n", "it runs start.sh"}};

  for (const auto& [path, text, message] : files) {
    const std::vector<Diagnostic> found = check({{path, text}}, "");
    EXPECT_EQ(complaints(found), Strings{"no-launch?"}) << path;
    EXPECT_TRUE(contains(describe(found), message)) << describe(found);
    EXPECT_EQ(box.run(formatted("check {} --strict", path)).status, 1) << path;
  }
}

TEST_F(Forms, ASecretInANestedScriptStaysMasked) {
  box.write("a.sh", whole("ssh n1 \"vllm serve /w/q --api-key sk-12345678 --port x\"\n"));
  const std::string report = box.run("check a.sh").out;
  EXPECT_TRUE(contains(report, "flag-value") && !contains(report, "sk-12345678")) << report;
}

}  // namespace
}  // namespace moeconf::test::in_forms
