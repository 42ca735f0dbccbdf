// How start.sh supervises its servers. The servers are stand-ins that tell their state in files.
#include <sys/prctl.h>
#include <sys/wait.h>

#include "program.hpp"

namespace moeconf::test::supervising {
namespace {

/// One host with two servers, whose first devices are 0 and 4.
constexpr std::string_view kTwoServers = R"(name: t
engine: vllm
hardware: A2
maxSeqLen: 16k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q}
nic: eth0
mixed: {tp: 4, launch: external}
hosts: [{name: n1, address: 192.0.2.1}]
)";

/// It ends at once on TERM. Its worker goes on until the file `hold` is gone. Both end by
/// themselves when the test's folder is removed.
constexpr std::string_view kServer = R"sh(#!/bin/bash
exec 2>/dev/null
me=${ASCEND_RT_VISIBLE_DEVICES%%,*}
printf '%s\n' "$@" >"arguments.$me"
idle() { while [[ -d bin ]]; do sleep 0.02; done; }
clean_up() {
  : >"cleaning.$me"
  while [[ -e hold ]]; do sleep 0.02; done
  : >"clean.$me"
  exit 0
}
trap 'echo TERM >"got.$me"; exit 0' TERM
(trap clean_up TERM; echo $$ $BASHPID >"pids.$me"; idle) &
idle
)sh";

constexpr std::string_view kHelpers = R"sh(
PATH=$PWD/bin:$PATH
rm -f pids.* got.* clean*
ulimit -c 0
runs() { [[ $(cat "/proc/$1/stat" 2>/dev/null) == *') '[!Z]* ]]; }
ended() { ! runs "$1"; }
await() {
  local deadline=$((SECONDS + 20))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up on: $*"; return; }
    sleep 0.01
  done
}
servers() { cat pids.* 2>/dev/null; }
leader() { cut -d' ' -f1 "pids.$1"; }
# With job control, the script gets a process group of its own and does not ignore INT and QUIT.
launch() { set -m; "$@" out/hosts/n1/start.sh "${arguments[@]}" & script=$!; set +m; }
start() { launch "$@"; await test -s pids.0 -a -s pids.4; }
# Prints the script's status, and what it has left running.
finish() {
  await ended "$script"
  if runs "$script"; then kill -KILL "$script"; fi
  wait "$script"
  echo "status $?"
  for pid in $(servers); do
    if runs "$pid"; then echo "left running"; kill -KILL "$pid"; fi
  done
}
)sh";

class StartScript : public testing::Test {
 protected:
  void SetUp() override {
    box.write("bin/vllm", std::string(kServer), 0750);
    render("");
  }

  void render(std::string_view moreSpec) {
    box.write("spec.yaml", std::string(kTwoServers).append(moreSpec));
    const Outcome outcome = box.run("render spec.yaml -o out --force");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  /// Changes the rendered script with sed, to bring about a rare moment or to shorten a wait.
  void edit(const std::string& program) {
    const std::string before = box.read("out/hosts/n1/start.sh");
    box.write("edit.sed", program);
    box.shell("sed -i -f edit.sed out/hosts/n1/start.sh");
    ASSERT_NE(box.read("out/hosts/n1/start.sh"), before);
  }

  std::string run(std::string_view steps) {
    return box.shell(std::string(kHelpers).append(steps)).out;
  }

  /// A shell cannot catch a signal that it was started to ignore, as under nohup.
  bool canCatch(std::string_view signal) {
    return box.shell(formatted("trap -p {}", signal)).out.empty();
  }

  bool workersHaveCleanedUp() const { return box.has("clean.0") && box.has("clean.4"); }

  Sandbox box;
};

TEST_F(StartScript, EverySignalStopsTheServersFirst) {
  for (const auto& [signal, status] :
       {std::pair("QUIT", 131), std::pair("USR1", 138), std::pair("SEGV", 139),
        std::pair("PIPE", 141), std::pair("ALRM", 142), std::pair("37", 165)}) {
    if (!canCatch(signal)) {
      continue;
    }
    EXPECT_EQ(run(formatted("start; kill -{} -- -$script; finish", signal)),
              formatted("status {}\n", status));
    EXPECT_TRUE(workersHaveCleanedUp()) << signal;
  }
}

TEST_F(StartScript, WaitsForTheWorkersAndIgnoresFurtherSignals) {
  EXPECT_EQ(run(R"sh(
touch hold; start; kill -TERM $script
await test -e cleaning.0 -a -e cleaning.4; await ended "$(leader 0)"; await ended "$(leader 4)"
for signal in INT INT QUIT TERM; do kill -$signal -- -$script; sleep 0.1; done
runs $script && echo waiting
rm hold; finish)sh"),
            "waiting\nstatus 143\n");
  EXPECT_TRUE(workersHaveCleanedUp());
}

TEST_F(StartScript, KillsWhatOutlastsTheGracePeriod) {
  edit("s/^grace_seconds=30$/grace_seconds=0/");
  EXPECT_EQ(run("touch hold; start; kill -TERM $script; finish"), "status 143\n");
  EXPECT_FALSE(box.has("clean.0"));
}

TEST_F(StartScript, DoesNotWaitForWorkersThatNobodyReaps) {
  // This process adopts the workers, and leaves them as zombies as some containers do.
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  EXPECT_EQ(run(R"sh(
touch hold; start; kill -TERM $script
await ended "$(leader 0)"; await ended "$(leader 4)"; rm hold; finish)sh"),
            "status 143\n");
  prctl(PR_SET_CHILD_SUBREAPER, 0);

  for (const char* file : {"pids.0", "pids.4"}) {
    const std::string pids = box.read(file);
    const auto worker = static_cast<pid_t>(*parseInteger(split(pids, " \n").at(1)));
    EXPECT_EQ(waitpid(worker, nullptr, WNOHANG), worker);
  }
}

TEST_F(StartScript, WakesAStoppedServer) {
  EXPECT_EQ(run("start; kill -STOP -- -$(leader 0); kill -TERM $script; finish"), "status 143\n");
  EXPECT_TRUE(workersHaveCleanedUp());
}

TEST_F(StartScript, TheWatchdogStopsTheServersOfAKilledScript) {
  // `cat` ends when no process holds the script's output open.
  EXPECT_EQ(run(R"sh(
mkfifo output; cat output & reader=$!
start >output 2>&1; children=$(cat /proc/$script/task/$script/children)
kill -KILL -- -$script
for pid in $(servers) $children $reader; do await ended $pid; done
finish)sh"),
            "status 137\n");
  EXPECT_TRUE(workersHaveCleanedUp());
}

TEST_F(StartScript, AnInheritedTimeoutDoesNotAlarmTheWatchdog) {
  EXPECT_EQ(run("start env TMOUT=0.05; sleep 0.3; cat got.*; kill -TERM $script; finish"),
            "status 143\n");
}

TEST_F(StartScript, LeavesNoWatchdogBehind) {
  EXPECT_EQ(run(R"sh(
start; children=$(cat /proc/$script/task/$script/children); kill -TERM $script; finish
for pid in $children; do ended $pid || echo "$pid runs"; done)sh"),
            "status 143\n");
}

/// Does `action` between the first start and the line that records it, once that server is up.
std::string afterFirstStart(std::string_view action) {
  return formatted("0,/^pids+=/s//until [[ -s pids.0 ]]; do sleep 0.01; done; {}; &/", action);
}

TEST_F(StartScript, StopsAServerThatIsNotRecordedYet) {
  for (const auto& [action, status] :
       {std::pair("kill -TERM $$", 143), std::pair("(exit 7)", 7), std::pair(": $unset", 1)}) {
    render("");
    edit(afterFirstStart(action));
    EXPECT_EQ(run("launch; finish"), formatted("status {}\n", status));
    EXPECT_TRUE(box.has("clean.0")) << action;
    EXPECT_FALSE(box.has("pids.4")) << action;
  }
}

TEST_F(StartScript, TheWatchdogKnowsAServerThatIsNotRecordedYet) {
  edit(afterFirstStart("kill -KILL $$"));
  EXPECT_EQ(
      run("launch; await test -e clean.0; for p in $(servers); do await ended $p; done; finish"),
      "status 137\n");
}

TEST_F(StartScript, SaysWhyItStopsTheServers) {
  EXPECT_EQ(run("start 2>errors; kill -KILL $(leader 4); finish; cat errors"),
            "status 137\n"
            "out/hosts/n1/start.sh: a server ended with status 137; stopping the others\n");
  EXPECT_TRUE(workersHaveCleanedUp());
}

TEST_F(StartScript, StopsTheServersWhereverItsOutputGoes) {
  for (const std::string_view start : {
           "start <&- >&- 2>&-",
           "start >/dev/full 2>&1",
           // A pipe that nobody reads any more, and a pipe that is full.
           "mkfifo gone; exec 3<>gone 4>gone 3<&-; start >&4 2>&4",
           "mkfifo full; exec 3<>full; dd if=/dev/zero of=full oflag=nonblock; start >&3 2>&3",
       }) {
    EXPECT_EQ(run(formatted("{}; kill -KILL $(leader 4); finish", start)), "status 137\n") << start;
    EXPECT_TRUE(workersHaveCleanedUp()) << start;
  }
}

TEST_F(StartScript, StopsTheOthersIfALogCannotBeOpened) {
  render(formatted("logPath: {}\n", box.path("logs")));
  EXPECT_EQ(run("mkdir -p logs/n1-1.log; launch; finish"), "status 1\n");
}

TEST_F(StartScript, OutlivesAHangupUnderNohup) {
  EXPECT_EQ(run("start nohup; kill -HUP -- -$script; kill -TERM $script; finish"), "status 143\n");
  EXPECT_EQ(box.read("got.0"), "TERM\n");
}

TEST_F(StartScript, PassesItsArgumentsToEveryServer) {
  EXPECT_EQ(run("arguments=(--seed 'a  b' ''); start; kill -TERM $script; finish"), "status 143\n");
  EXPECT_TRUE(box.read("arguments.0").ends_with("\n--seed\na  b\n\n"));
  EXPECT_TRUE(box.read("arguments.4").ends_with("\n--seed\na  b\n\n"));
}

TEST_F(StartScript, ItsArgumentsHideNoFlagFromCheck) {
  const std::string command = "check out/hosts/n1/start.sh --hardware A2";
  const std::string report = box.run(command).out;

  edit(R"(/run_server.*shared/,+1s/ "$@"//)");
  EXPECT_EQ(box.run(command).out, report);
}

}  // namespace
}  // namespace moeconf::test::supervising
