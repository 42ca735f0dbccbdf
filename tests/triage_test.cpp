#include "pipeline/triage.hpp"

#include <random>

#include "catalog/engine_catalog.hpp"
#include "document/print.hpp"
#include "pipeline/report.hpp"
#include "program.hpp"

namespace moeconf::test::triaging {
namespace {

using Logs = std::map<std::string, std::string>;

const std::string kBegin =
    "(APIServer pid=1) INFO 08-01 10:00:00 [utils.py:253] non-default args: {'port': 8000}\n";
const std::string kReady = "(APIServer pid=1) INFO:     Application startup complete.\n";
const std::string kDeath =
    "(APIServer pid=1) RuntimeError: Engine core initialization failed. See root cause above.\n"
    "(APIServer pid=1) [ERROR] 2026-08-01-10:20:00 (PID:1, Device:-1, RankID:-1) ERR99999 UNKNOWN "
    "applicaiton exception\n";
const std::string kHeads =
    "ValueError: Total number of attention heads (64) must be divisible by tensor parallel size "
    "(12).";

const std::string kSplitSpec = R"(version: 2
name: r1
engine: vllm
hardware: A3
maxSeqLen: 16k
nodes: 4
model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/r1}
nic: eth0
hosts: [{name: n1, address: 192.0.2.1}, {name: n2, address: 192.0.2.2},
        {name: n3, address: 192.0.2.3}, {name: n4, address: 192.0.2.4}]
)";
const std::string kMixedSpec = R"(version: 2
name: q
engine: vllm
hardware: A2
maxSeqLen: 16k
preset: none
model: {id: qwen3-30b-a3b, quantization: bf16, path: /data/q}
mixed: {dp: 1, tp: 4, memoryFraction: 0.9, maxBatchedTokens: 4096}
hosts: [192.0.2.1]
)";

/// A line as a worker logs it at that minute.
std::string ofWorker(int rank, std::string_view text, int minute = 5) {
  return formatted(
      "\x1b[0;36m(Worker_TP{0} pid=10{0})\x1b[0;0m ERROR 08-01 10:{1:02}:00 "
      "[multiproc_executor.py:751] {2}\n",
      rank, minute, text);
}

const std::string& exampleOf(std::string_view id) {
  return logs::findSignature(id)->example;
}

struct Result {
  TriageReport report;
  std::string text;
  /// As "severity[rule]".
  Strings findings;

  const Diagnostic& first() const { return report.diagnostics.at(0); }
};

Result triaged(const Logs& logs, const std::string& spec = "", TriageRequest request = {}) {
  MemoryFiles files(logs);
  for (const auto& [name, text] : logs) {
    request.logs.paths.push_back(name);
  }
  if (!spec.empty()) {
    files.files["spec.yaml"] = spec;
    request.spec = "spec.yaml";
  }

  Result result{triage(request, {files, Presets()})};
  result.text = textReport(result.report.diagnostics, false);
  for (const Diagnostic& each : result.report.diagnostics) {
    result.findings.push_back(formatted("{}[{}]", nameOf(each.severity), each.rule));
  }
  return result;
}

Result triaged(const std::string& log, const std::string& spec = "") {
  return triaged(Logs{{"server.log", log}}, spec);
}

/// Lines of the kinds that a good start prints, some of them alarming.
std::string noise(std::mt19937& random, int lines) {
  const std::array kKinds{
      "\x1b[0;36m(Worker_TP3 pid=103)\x1b[0;0m INFO 08-01 10:01:00 [loader.py:308] Loading weights "
      "took 490.74 seconds",
      "\rLoading safetensors checkpoint shards:  44% Completed | 72/163 [08:44<13:41,  9.02s/it]\r",
      "(Worker_TP1 pid=101) WARNING 08-01 10:01:00 [x.py:1] ImportError: no module named triton",
      "(Worker_TP1 pid=101) INFO 08-01 10:01:00 [worker.py:753] Free memory on device (60.9/61.27 "
      "GiB) on startup. Desired",
      "(EngineCore pid=2) WARNING 08-01 10:01:00 [vllm.py:1719] max_num_scheduled_tokens is set to "
      "4000 based on the speculative decoding settings. This may",
      "(EngineCore pid=2) INFO 08-01 10:01:00 [shm_broadcast.py:96] No available shared memory "
      "broadcast block found in 60 seconds.",
      "(Worker_TP2 pid=102) 2026-08-01 10:01:00,215 - ERROR - Failed to import an optional kernel",
      "(Worker_TP2 pid=102)     raise ValueError(\"No available memory for the cache blocks. \"",
      "(APIServer pid=1) INFO 08-01 10:01:00 [logger.py:1] Received request: prompt: 'why [Errno "
      "98]? It died unexpectedly'",
      "(APIServer pid=1) ConnectionResetError: [Errno 104] Connection reset by peer",
      "\xC3\x28 \xFF\xFE \xE5\x8A broken bytes",
      ""};

  std::string text;
  for (int line = 0; line < lines; ++line) {
    text += formatted("{}\n", kKinds.at(random() % kKinds.size()));
  }
  return text;
}

std::string withPrefix(const std::string& log, std::string_view prefix) {
  return std::string(prefix) +
         replaced(log.substr(0, log.size() - 1), "\n", formatted("\n{}", prefix)) + "\n";
}

TEST(Triage, FindsEachSignatureInsideNoise) {
  const std::array kPrefixes{"",
                             "servers-1  | ",
                             "[pod/r1-0/server] 2026-08-01T10:00:00.1Z ",
                             "npu-1: ",
                             "Aug  1 10:00:00 npu-1 start.sh[7]: ",
                             "2026-08-01T10:00:00.1Z stderr F "};
  std::mt19937 random(16);
  ASSERT_GE(logs::signatures().size(), 51U);

  for (const logs::Signature& signature : logs::signatures()) {
    std::string log = kBegin + noise(random, 20);
    for (const int rank : {2, 0, 1}) {
      log += ofWorker(rank, "WorkerProc failed to start.") + ofWorker(rank, signature.example) +
             noise(random, 3);
    }

    const Result result =
        triaged(withPrefix(log + kDeath, kPrefixes.at(random() % kPrefixes.size())));
    const auto found =
        std::ranges::find(result.report.diagnostics, signature.id, &Diagnostic::rule);
    ASSERT_NE(found, result.report.diagnostics.end()) << signature.id << "\n" << result.text;
    EXPECT_EQ(found->line, 23) << result.text;
    EXPECT_EQ(rulesOf(result.report.diagnostics).size(), 1U) << result.text;

    if (found->severity == Severity::Error) {
      EXPECT_EQ(&*found, &result.first());
      EXPECT_TRUE(holds(found->notes, "3 ranks report it")) << result.text;
    }
  }
}

TEST(Triage, EachSignatureIsWhole) {
  for (const logs::Signature& signature : logs::signatures()) {
    SCOPED_TRACE(signature.id);
    EXPECT_EQ(findRule(signature.id), nullptr);
    EXPECT_TRUE(!signature.runtime || holds(runtimeNames(), *signature.runtime));
    for (const std::string& rule : signature.rules) {
      EXPECT_NE(findRule(rule), nullptr) << rule;
    }

    // The plainest wording needs no value, and the example has those of a fuller one.
    const logs::Values values = signature.find(signature.example).value();
    for (const Strings& wordings : {signature.says, signature.help}) {
      EXPECT_EQ(logs::filledIn(wordings.back(), {}), wordings.back());
    }
    const bool hasValuesElsewhere = oneOf(signature.id, {"ray-lacks-devices"});
    EXPECT_EQ(logs::firstFilledIn(signature.says, values) != signature.summary(),
              signature.says.size() > 1 && !hasValuesElsewhere);
  }
}

TEST(Triage, BlamesNoGoodStart) {
  std::mt19937 random(7);
  for (int round = 0; round < 20; ++round) {
    const Result result = triaged(kBegin + noise(random, 50) + kReady + noise(random, 50) +
                                  "(EngineCore pid=2) KeyboardInterrupt\n");
    EXPECT_EQ(result.findings, Strings{"note[started]"}) << result.text;
  }
}

TEST(Triage, TheHelpUsesTheLogsNumbers) {
  EXPECT_TRUE(triaged(exampleOf("buffer-too-small"))
                  .first()
                  .help.starts_with("set HCCL_BUFFSIZE to 1629 "));
  EXPECT_EQ(triaged(kHeads).first().help, "set tp to a divisor of 64");

  const Result doubled = triaged(
      "HCCL_BUFFSIZE_EP is too SMALL, maxBs = 192, k = 8, NEEDED(a) + b * 1024 = 445MB, "
      "HCCL_BUFFSIZE=200MB, actual CCL_BUFFSIZE=400MB");
  EXPECT_TRUE(contains(doubled.first().help, " 223 ")) << doubled.text;

  const Result twoLines = triaged(
      "EJ0003: Failed to bind the IP port.\n  host nic listen start failed, port[60000], "
      "return[11]");
  EXPECT_EQ(twoLines.first().line, 1);
  EXPECT_TRUE(contains(twoLines.first().message, "port 60000"));
}

TEST(Triage, PassesOverWhatOnlyFollows) {
  const Logs logs{
      {"a.log", kBegin + ofWorker(0, exampleOf("peer-not-connected"), 9) + kDeath},
      {"b.log", kBegin + ofWorker(8, exampleOf("operator-failed")) + ofWorker(8, kHeads) + kDeath},
      {"c.log", kBegin + ofWorker(8, kHeads, 6) + ofWorker(9, exampleOf("out-of-memory"), 7)}};
  const Result result = triaged(logs);
  EXPECT_EQ(result.findings, Strings{"error[heads-not-divisible]"});
  EXPECT_EQ(placeOf(result.first()), "b.log:3:1");
  EXPECT_TRUE(contains(result.text, "2 ranks report it, in 2 logs")) << result.text;
  EXPECT_TRUE(contains(result.text, "another cause is at c.log:3")) << result.text;
}

TEST(Triage, ShowsTheFirstRealErrorThatItDoesNotKnow) {
  const std::string crash = ofWorker(1, "Traceback (most recent call last):") +
                            ofWorker(1, "TypeError: f() takes 2 arguments");
  const std::string timeOut = ofWorker(0, exampleOf("peer-stalled"), 9);

  for (const Logs& logs : {Logs{{"b.log", kBegin + crash + timeOut + kDeath}},
                           Logs{{"a.log", kBegin + timeOut + kDeath}, {"b.log", kBegin + crash}},
                           Logs{{"a.log", exampleOf("peer-stalled")},
                                {"b.log", "\n\nTypeError: f() takes 2 arguments"}}}) {
    const Result result = triaged(logs);
    EXPECT_EQ(result.findings, Strings{"error[unknown-failure]"});
    EXPECT_EQ(placeOf(result.first()), "b.log:3:1");
    EXPECT_EQ(result.first().message,
              "moeconf does not know this error: TypeError: f() takes 2 arguments");
  }

  EXPECT_TRUE(contains(triaged(kBegin + kDeath).first().message, "finds no cause in the logs"));
  EXPECT_TRUE(
      contains(triaged("[2026-08-01 10:00:00.1] [77] [78] [llm] [ERROR] [a.cpp:1] no such model\n"
                       "Failed to init endpoint!\n")
                   .first()
                   .message,
               ": no such model"));
}

TEST(Triage, OrdersHostsByTheirTimesAcrossANewYear) {
  const Result result =
      triaged(Logs{{"a.log", "ERROR 01-01 00:00:05 [a.py:1] KeyError: 'late'"},
                   {"b.log", "INFO 12-31 23:59:58 [a.py:1] loading\nKeyError: 'early'"}});
  EXPECT_EQ(placeOf(result.first()), "b.log:2:1");
}

TEST(Triage, TellsTheStartsInOneLogApart) {
  const std::string failed = kBegin + ofWorker(0, kHeads) + kDeath;
  EXPECT_EQ(triaged(failed + kBegin + kReady).findings,
            (Strings{"warning[other-launch]", "note[started]"}));
  EXPECT_EQ(triaged(failed + kBegin + kReady + kBegin + kReady).findings, Strings{"note[started]"});
  EXPECT_EQ(triaged(kBegin + kReady + failed).first().line, 4);
  EXPECT_EQ(triaged(failed + failed).findings, Strings{"error[heads-not-divisible]"});
  EXPECT_TRUE(contains(triaged(failed + kBegin).text, "starts again at line 5"));
  EXPECT_EQ(triaged(failed + kBegin + ofWorker(0, "KeyError: 1")).findings,
            (Strings{"error[unknown-failure]", "warning[other-launch]"}));
}

TEST(Triage, TellsADaemonsStartsApart) {
  const std::string failed =
      exampleOf("world-size-differs") + "\nFailed to init endpoint!\nKilled\n";
  const std::string good = "Daemon start success!\n";

  // Older releases print no line at their beginning.
  for (const std::string begin : {"g_mainPid = 7\n", ""}) {
    EXPECT_EQ(triaged(begin + failed + begin + good).findings,
              (Strings{"warning[other-launch]", "note[started]"}));
    EXPECT_EQ(triaged(begin + good + begin + failed).report.fields["outcome"].text(), "failed");
  }
}

TEST(Triage, AnOldLogBesideTheLaunchIsNotBlamed) {
  const std::string old =
      "[ERROR] HCCL(6,):2026-07-20-10:00:00.911.312 " + exampleOf("device-still-held");
  EXPECT_EQ(triaged(Logs{{"plog", old}, {"a.log", kBegin + kReady}}).findings,
            (Strings{"warning[other-launch]", "note[started]"}));
  EXPECT_EQ(triaged(Logs{{"plog", old}, {"a.log", kBegin + kDeath}}).first().file, "a.log");
  EXPECT_EQ(triaged(Logs{{"plog", replaced(old, "07-20", "08-01")}, {"a.log", kBegin + kDeath}})
                .first()
                .file,
            "plog");
}

TEST(Triage, PassesOverAnErrorThatTheServerOutlived) {
  const std::string caught = kBegin + ofWorker(0, "ImportError: optional", 1);
  const std::string fatal =
      ofWorker(0, "WorkerProc failed to start.", 9) + ofWorker(0, "KeyError: 1", 9);
  EXPECT_EQ(triaged(caught + fatal).first().line, 4);
  EXPECT_EQ(triaged(caught + ofWorker(0, "WorkerProc failed to start.", 1) + fatal).first().line,
            2);
}

TEST(Triage, KnowsTheFormsOfAnError) {
  for (const char* line :
       {"ERROR 02-26 09:45:37 engine.py:400] KeyError: boom", " KeyError: boom",
        "[2026-08-01 10:00:00.1] [error] [7] [a.cpp:9] boom", "[Error]: boom",
        "torch._dynamo.exc.Unsupported: boom", "docker: Error response from daemon: boom",
        "[llm] [ERROR] [a.cpp:1] cannot load: KeyError: boom\nterminate called after throwing an "
        "instance"}) {
    const Result result =
        triaged(formatted("{}\nRuntimeError: Engine process failed to start.\n", line));
    EXPECT_TRUE(result.first().message.ends_with("boom")) << result.text;
  }

  const Result folded = triaged(
      "(RayWorkerWrapper pid=5) KeyError: 1\n"
      "(RayWorkerWrapper pid=6, ip=192.0.2.2) KeyError: 1 [repeated 15x across cluster]\n");
  EXPECT_TRUE(contains(folded.text, "16 ranks report it")) << folded.text;
}

TEST(Triage, OneReadyServerHidesNoOthersFailure) {
  const std::string death = ofWorker(0, "KeyError: 1") + kDeath;
  const std::string proxy = "INFO:     Application startup complete.\n";
  for (const Logs& logs :
       {Logs{{"a.log", kBegin + kReady}, {"b.log", kBegin + death}},
        Logs{{"a.log",
              withPrefix(kBegin + death, "d-1 | ") + withPrefix(kBegin + kReady, "p-1 | ")}},
        Logs{{"a.log", "==> d.log <==\n" + kBegin + death + "==> p.log <==\n" + kBegin + kReady}},
        Logs{{"a.log", kBegin + kBegin + death + kReady}},
        Logs{{"a.log", kBegin + kBegin + kReady + death}},
        Logs{{"a.log", kBegin + death + kBegin + "start.sh: a server ended with status 1;"}},
        Logs{{"a.log", kBegin + proxy + death}}}) {
    EXPECT_EQ(triaged(logs).findings, Strings{"error[unknown-failure]"}) << logs.begin()->second;
  }
  EXPECT_EQ(triaged(Logs{{"a.log", kBegin + kReady}, {"b.log", kBegin}}).findings,
            (Strings{"warning[unfinished-log]", "note[started]"}));
}

TEST(Triage, AFollowerNeverSaysThatItIsReady) {
  const std::string follower =
      "INFO 08-01 10:00:00 [serve.py:213] Launching vLLM (v0.23.0) headless multiproc executor, "
      "with\n";
  EXPECT_EQ(triaged(Logs{{"a.log", kBegin + kReady}, {"b.log", follower}}).findings,
            Strings{"note[started]"});
  EXPECT_EQ(triaged(follower).findings, Strings{"warning[unfinished-log]"});
}

TEST(Triage, OnlyAKnownCauseCountsAfterAStart) {
  const Result known = triaged(kBegin + kReady + ofWorker(0, exampleOf("out-of-memory")));
  EXPECT_EQ(known.findings, Strings{"error[out-of-memory]"});
  EXPECT_EQ(known.report.fields["outcome"].text(), "failed-after-start");

  for (const char* line : {"KeyError: 1", "Worker proc 3 died unexpectedly"}) {
    EXPECT_EQ(triaged(kBegin + kReady + ofWorker(0, line)).findings,
              (Strings{"warning[unknown-failure]", "note[started]"}));
  }
}

TEST(Triage, ReadsLinesAsTheyCome) {
  const std::string bar = "Loading:  44%|####| 72/163 [08:44<13:41,  9.02s/it]";
  const std::string stored =
      R"({"log":"\u001b[0;36m(Worker pid=5)\u001b[0;0m KeyError: \"a\"\n","stream":"stderr","time":"2026-08-01T10:00:00.1Z"})";
  const std::string big(3 * kMebibyte, 'x');

  for (const std::string& log : {"1\n" + bar + "\r" + bar + "\rKeyError: \"a\"\n",
                                 "1\n" + bar + "(Worker pid=5) KeyError: \"a\"", "1\n" + stored,
                                 std::string("1\r\nKeyError: \"a\"\r\n"), big + "\nKeyError: \"a\"",
                                 std::string(300, '\0') + "\nKeyError: \"a\"",
                                 std::string("\xEF\xBB\xBF\n[rank3]: KeyError: \"a\""),
                                 utf16Bytes(u"\uFEFF1\r\nKeyError: \"a\"", std::endian::little)}) {
    const Result result = triaged(log);
    EXPECT_EQ(result.first().message, "moeconf does not know this error: KeyError: \"a\"")
        << log.substr(0, 200);
    EXPECT_EQ(result.first().line, 2) << log.substr(0, 200);
  }
}

TEST(Triage, FindsALineAcrossTheEndOfAChunk) {
  for (std::size_t before = kMebibyte / 4 - 100; before < kMebibyte / 4 + 4; before += 13) {
    const Result result = triaged(std::string(before, 'x') + "\r\n" + kHeads + "\r\nlast");
    EXPECT_EQ(result.first().line, 2);
    EXPECT_EQ(result.report.account.lines, 3);
  }
}

TEST(Triage, MasksSecretsAndControlCharacters) {
  const std::string padding(500, '.');
  for (const std::string& line :
       {std::string(
            "ValueError: bad args: {'api_key': ['s3cr3tvalue'], 'hf_token': 's3cr3tvalue'}"),
        std::string(
            "OSError: Repo id must be in the form 'a': 'https://me:s3cr3tvalue@example.org/w'."),
        std::string("vllm: error: unrecognized arguments: --api-keys=s3cr3tvalue \x07\x9b"),
        std::string(
            "  Value error, bad [type=value_error, input_value=Args({'a...ken': 's3cr3tvalue'})]"),
        "password=" + padding + "s3cr3tvalue " + kHeads}) {
    const Result result = triaged(line);
    EXPECT_EQ(result.first().severity, Severity::Error);
    EXPECT_FALSE(
        containsAny(result.text + toCompactJson(result.report.fields), {"s3cr3t", "\x07", "\x9b"}))
        << result.text;
  }
}

// With a spec.

TEST(TriageSpec, NamesTheKeyOfTheRoleThatFailed) {
  const std::string line = exampleOf("buffer-too-small");
  const std::string decodeOnly = "in the spec, set decode.env.HCCL_BUFFSIZE: 1629";

  EXPECT_EQ(triaged("INFO kv_role='kv_consumer'\n" + line, kSplitSpec).first().help, decodeOnly);
  EXPECT_EQ(triaged(Logs{{"logs/n4-0.log", line}}, kSplitSpec).first().help, decodeOnly);
  EXPECT_EQ(triaged("[pod/r1-decode-0/server] " + line, kSplitSpec).first().help, decodeOnly);
  EXPECT_EQ(triaged(Logs{{"a.log", line}}, kSplitSpec, {.role = RoleKind::Decode}).first().help,
            decodeOnly);
  EXPECT_TRUE(contains(triaged(line, kSplitSpec).first().help,
                       "prefill.env.HCCL_BUFFSIZE: 1629 and decode."));

  const Result mended = triaged(line, kSplitSpec + "env: {HCCL_BUFFSIZE: 2048}\n");
  EXPECT_TRUE(contains(mended.text, "already has")) << mended.text;
  EXPECT_TRUE(contains(triaged(exampleOf("warm-up-out-of-memory"), kSplitSpec).text,
                       "prints no such line"));
}

TEST(TriageSpec, NamesNoChangeThatWouldDoNothing) {
  const std::string daemon =
      "name: q\nhardware: A2\nmaxSeqLen: 8k\nhosts: [192.0.2.1]\nimage: mindie:3.0.0-800I-A2\n"
      "model: {id: qwen3-30b-a3b, quantization: bf16, path: /q}\nmixed: {dp: 1, tp: 8}\n";
  const std::string& line = exampleOf("no-shared-memory");
  EXPECT_TRUE(
      contains(triaged(line, daemon + "launcher: docker\ncontainer: {shmSize: 1g}\n").first().help,
               "container.shmSize: 3g"));
  EXPECT_FALSE(contains(triaged(line, daemon).text, "container.shmSize"));

  // The line names prefill only as the role that may have this setting.
  const Result ofDecode = triaged(Logs{{"decode.log", exampleOf("pp-with-mtp")}}, kSplitSpec);
  EXPECT_FALSE(contains(ofDecode.first().help, "prefill.")) << ofDecode.text;
}

TEST(TriageSpec, AKeyThatIsPastedFromAHelpIsExplained) {
  const Result result = triaged(kReady, kMixedSpec + "mixed.env.HCCL_BUFFSIZE: 1629\n");
  EXPECT_TRUE(contains(result.text, "nested: mixed: {env: {HCCL_BUFFSIZE: ...}}")) << result.text;
}

TEST(TriageSpec, CheckAcceptsEveryValueThatItNames) {
  constexpr std::string_view kOpening = "in the spec, set ";

  int named = 0;
  for (const std::string& spec : {kMixedSpec, kSplitSpec}) {
    const Sandbox box;
    box.write("spec.yaml", spec);

    for (const logs::Signature& signature : logs::signatures()) {
      const std::string help =
          signature.changes.empty() ? "" : triaged(signature.example, spec).first().help;
      if (!help.starts_with(kOpening)) {
        continue;
      }

      std::string flags =
          replaced(replaced(help.substr(kOpening.size()), " and ", ", "), ": ", "=");
      const auto found = box.check("spec.yaml --set " + replaced(flags, ", ", " --set "));
      EXPECT_EQ(rulesOf(found), Strings()) << help;
      ++named;
    }
  }
  EXPECT_GE(named, 20);
}

TEST(TriageSpec, TakesTheHelpOfCheckWhereThatSeesTheMistake) {
  const Result result = triaged(kHeads, replaced(kMixedSpec, "tp: 4", "tp: 6, devicesPerNode: 6"));
  EXPECT_EQ(result.findings, Strings{"error[heads-not-divisible]"});
  EXPECT_TRUE(contains(result.text, "check finds this too: spec.yaml:8:")) << result.text;
  EXPECT_TRUE(contains(result.first().help, "tp: ")) << result.text;

  EXPECT_EQ(triaged(kHeads, "hardware: A9\n").findings.front(), "error[heads-not-divisible]");
  EXPECT_EQ(triaged(kBegin + kReady, kMixedSpec + "nodse: 1\n").findings,
            (Strings{"note[started]", "error[unknown-key]"}));
}

std::string goodStart(double weightsGiB, double cacheGiB) {
  return kBegin +
         formatted(
             "(Worker_TP0 pid=5) INFO 08-01 10:01:00 [a.py:1] Loading model weights took {:.4f} "
             "GB\n"
             "(Worker_TP0 pid=5) INFO 08-01 10:01:00 [a.py:1] Available KV cache memory: {:.2f} "
             "GiB\n"
             "(Worker_TP1 pid=6) INFO 08-01 10:01:00 [a.py:1] Available memory: {:.0f}, total "
             "memory: 1\n"
             "(EngineCore pid=2) INFO 08-01 10:01:00 [a.py:1] GPU KV cache size: 42,368 tokens\n",
             weightsGiB, cacheGiB + 1, cacheGiB * kBytesPerGibibyte) +
         kReady;
}

TEST(TriageSpec, TheCalibrationClosesTheDifference) {
  for (const std::string& spec : {kMixedSpec, kSplitSpec}) {
    const Sandbox box;
    const auto estimate = [&](const std::string& text) {
      box.write("spec.yaml", text);
      return parse(box.run("estimate spec.yaml --format json").out)["roles"];
    };

    // Each role's log is off by another amount.
    Logs logs;
    std::map<std::string, double> caches;
    for (const Node& role : estimate(spec)) {
      caches[role.key()] = *role["kvBudgetGiB"].number() - (role.key() == "decode" ? 0.7 : 2);
      logs[role.key() + ".log"] = goodStart(*role["weightsGiB"].number() + 0.3, caches[role.key()]);
    }

    const Result result = triaged(logs, spec);
    ASSERT_EQ(result.findings, (Strings{"note[started]", "note[calibration]"})) << result.text;
    EXPECT_TRUE(contains(result.text, "42368 tokens in the log")) << result.text;

    const std::string help = result.report.diagnostics.back().help;
    for (const Node& role : estimate(spec + help.substr(help.find("calibration")))) {
      EXPECT_NEAR(*role["kvBudgetGiB"].number(), caches[role.key()], 0.03) << result.text;
    }
  }
}

TEST(TriageSpec, CalibratesOnlyWithALogOfThatSpec) {
  const Result other = triaged(goodStart(45, 6), kMixedSpec);
  EXPECT_EQ(other.findings, (Strings{"note[started]", "warning[other-launch]"}));
  EXPECT_TRUE(other.report.fields["calibration"].isNull());

  EXPECT_EQ(triaged(goodStart(14.3, 9000), kMixedSpec).findings, other.findings);
  EXPECT_TRUE(contains(triaged(goodStart(45, 6), kSplitSpec).text, "--role"));
  EXPECT_TRUE(contains(triaged(kBegin + kReady, kMixedSpec).text, "not checked: the estimate"));
}

// The program.

TEST(TriageCommand, ReadsFoldersAndStandardInput) {
  const Sandbox box;
  box.write("logs/n1/server.log", kBegin + ofWorker(0, kHeads));
  box.write("logs/n2/stdout", kBegin + ofWorker(1, kHeads) + kDeath);
  box.write("logs/notes.md", "Once we saw NPU out of memory.\n");
  box.write("logs/old.log.gz", "\x1F\x8B....");

  const Outcome folder = box.run("triage logs");
  EXPECT_EQ(folder.status, 1);
  EXPECT_TRUE(contains(folder.out, "2 ranks report it, in 2 logs") && contains(folder.out, "gzip"))
      << folder.out;
  EXPECT_TRUE(
      folder.out.ends_with("6 lines in 2 logs: 1 error, 0 warnings, 2 notes; 2 passed over\n"))
      << folder.out;

  const std::string piped = "triage - <logs/n1/server.log --format ";
  EXPECT_EQ(parse(box.run(piped + "json").out).at("/cause/values/heads").text(), "64");
  EXPECT_EQ(parse(box.run(piped + "sarif").out).at("/runs/0/results/0/ruleId").text(),
            "heads-not-divisible");
  EXPECT_TRUE(box.run(piped + "github").out.starts_with("::error title=heads-not-divisible"));
  EXPECT_EQ(box.run(piped + "text --ignore heads-not-divisible").status, 0);
  EXPECT_EQ(box.run(piped + "text --ignore heads-not-divisible --strict").status, 1);

  for (const char* mistake : {"", "missing.log", "logs/old.log.gz", "- --spec -", "empty"}) {
    EXPECT_EQ(box.shell(formatted("mkdir -p empty; moeconf triage {}", mistake)).status, 2)
        << mistake;
  }
}

TEST(TriageCommand, OtherCommandsPointToItForALog) {
  const Sandbox box;
  box.write("nohup.out", kBegin + "vllm serve /w --port 1\n" + ofWorker(0, kHeads) + kDeath);
  for (const char* command :
       {"check nohup.out", "check - <nohup.out", "render nohup.out", "check ."}) {
    const Outcome outcome = box.run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_TRUE(contains(outcome.out + outcome.err, "moeconf triage"))
        << outcome.out << outcome.err;
  }
}

TEST(TriageCommand, RulesSearchesByWordCodeAndLine) {
  const Sandbox box;
  const auto firstId = [&](const std::string& words, const char* list) {
    return parse(box.run("rules --format json " + words).out)[list].item(0)["id"].text();
  };

  EXPECT_EQ(firstId("ei0006", "signatures"), "peer-not-connected");
  EXPECT_EQ(firstId("207005", "signatures"), "out-of-streams");
  EXPECT_EQ(firstId(shellWord(kHeads), "rules"), "attention-heads");
  EXPECT_EQ(firstId("symbolic link", "rules"), "file-mode");

  const std::string table = box.run("rules HCCL_BUFFSIZE").out;
  EXPECT_TRUE(contains(table, "\nbuffer-too-small ") && contains(table, "\nhccl-buffer ")) << table;
  EXPECT_TRUE(contains(box.run("rules peer-stalled").out, "Error codes: EI0002"));
  EXPECT_EQ(box.run("rules EX1234").status, 2);
}

}  // namespace
}  // namespace moeconf::test::triaging
