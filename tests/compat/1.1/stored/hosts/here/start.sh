#!/usr/bin/env bash
# Starts vLLM on here: node 0 of mixed instance 0 of qwen.
# Written by moeconf: change the spec, not this file.
# shellcheck disable=SC1003,SC1097,SC1112,SC2016,SC2088 # The spec's values are text.
set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

# The file is in the format of `docker --env-file`, so it is read as text and never run. An editor may have
# added a byte order mark or Windows line ends. An inherited TMOUT must not cut the reading short.
env_line_number=0
while TMOUT=0 IFS= read -r assignment || [[ -n $assignment ]]; do
  env_line_number=$((env_line_number + 1))
  assignment=${assignment#$'\xEF\xBB\xBF'}
  assignment=${assignment%$'\r'}
  while [[ $assignment == [[:blank:]]* ]]; do assignment=${assignment:1}; done
  [[ -n $assignment && $assignment != \#* ]] || continue
  if [[ $assignment == *$'\r'* ]] || ! export -- "${assignment?}" 2>/dev/null; then
    echo "$here/env:$env_line_number: expected NAME=value in UTF-8, without export or a space before =" >&2
    exit 1
  fi
done <"$here/env"
: "${API_KEY:?is empty or not set, and the spec takes a value from it}"
export LD_PRELOAD=/usr/lib/libjemalloc.so.2"${LD_PRELOAD:+:$LD_PRELOAD}"

# Each server gets a process group of its own, so that a signal reaches its workers too.
set -m
pids=()
grace_seconds=30

signal_groups() {
  local pid
  for pid in "${pids[@]}"; do kill -s "$1" -- "-$pid"; done
}

# A process that has ended stays in its group until it is reaped, and some containers reap nothing.
group_runs() {
  local file stat fields state group threads only_zombies=false
  kill -0 -- "-$1" || return 1
  for file in /proc/[0-9]*/stat; do
    stat=''
    TMOUT=0 read -r -d '' stat <"$file"
    [[ $stat == *" $1 "* ]] || continue
    TMOUT=0 read -r -a fields <<<"${stat##*) }"
    state=${fields[0]} group=${fields[2]} threads=${fields[17]}
    [[ $group == "$1" ]] || continue
    [[ $state == Z && $threads -le 1 ]] || return 0
    only_zombies=true
  done
  ! $only_zombies
}

await_groups() {
  local pid deadline=$((SECONDS + $1))
  for pid in "${pids[@]}"; do
    while ((SECONDS <= deadline)) && group_runs "$pid"; do command -p sleep 0.1; done
  done
}

# A stopped process acts on a signal only after CONT.
end_groups() {
  signal_groups "$1"
  signal_groups CONT
  await_groups "$grace_seconds"
  signal_groups KILL
  await_groups 5
}

# The watchdog reads the servers' ids. If its input ends before an empty line, this script was killed.
watch_script() {
  local pid
  set +eum
  while true; do
    if read -r pid; then
      [[ -n $pid ]] || return 0
      pids+=("$pid")
    elif (($? <= 128)); then
      # A higher status is only a timeout, as with an exported TMOUT.
      break
    fi
  done
  end_groups TERM
}

# Linux's numbers of the signals that end a process. Bash itself runs the EXIT trap after ILL, BUS, FPE and SEGV.
signals=(1 2 3 5 6 10 {12..16} {24..27} {29..31} {34..64})

# It is a new bash, so that killing this script by its name spares it.
coproc {
  trap '' "${signals[@]}" || true
  exec "$BASH" -c "$(declare -f signal_groups group_runs await_groups end_groups watch_script)
    grace_seconds=$grace_seconds; watch_script" watchdog
} >/dev/null 2>&1
watchdog=$!
exec {to_watchdog}>&"${COPROC[1]}"

# The server gives its id itself, so there is no moment at which the watchdog could miss it.
run_server() {
  echo "$BASHPID" >&"$to_watchdog"
  exec "$@" {to_watchdog}>&-
}

# Ends all servers with the signal $1, and prints the reason $2.
stop() {
  set +eum
  trap '' "${signals[@]}"
  trap - EXIT
  # A signal may come between a start and the line that records it.
  [[ " $watchdog ${pids[*]} " == *" $! "* ]] || pids+=("$!")

  # Only a process of its own writes the reason, because writing to a full pipe blocks.
  local writer
  if [[ -n $2 ]]; then
    echo "$0: $2" >&"$errors" &
    writer=$!
  fi
  end_groups "$1"
  echo >&"$to_watchdog"
  wait "$watchdog"
  if [[ -n $writer ]] && kill -0 "$writer"; then
    command -p sleep 1
    kill -s KILL "$writer"
  fi
  return 0
} 2>/dev/null

trap 'stop TERM' EXIT
for signal in "${signals[@]}"; do
  # shellcheck disable=SC2064 # Each trap has its own status.
  trap "stop TERM; exit $((128 + signal))" "$signal" 2>/dev/null || true
done
trap 'stop HUP; exit 129' HUP
trap 'stop INT; exit 130' INT

# An instance cannot serve without one of its ranks, so when one server ends, all must. Only if all end well
# within a few seconds of each other is that a clean shutdown.
supervise() {
  local pid status running patience=50 ended=()
  set +em
  # Bash itself reports a killed server, and a full pipe must not block that either.
  exec {errors}>&2 || exec {errors}>/dev/null
  exec 2>/dev/null

  while true; do
    running=0
    for pid in "${pids[@]}"; do
      if kill -0 "$pid"; then
        running=$((running + 1))
      elif [[ -z ${ended[pid]:-} ]]; then
        ended[pid]=yes
        wait "$pid"
        status=$?
        if ((status != 0)); then
          stop TERM "a server ended with status $status; stopping the others"
          exit "$status"
        fi
      fi
    done
    if ((running == 0)); then exit 0; fi
    if ((running < ${#pids[@]} && --patience == 0)); then
      stop TERM "a server ended; stopping the others"
      exit 1
    fi
    command -p sleep 0.1
  done
}

shared=(
  /data/weights/qwen
  --served-model-name qwen3-30b-a3b
  --data-parallel-size 1
  --tensor-parallel-size 4
  --max-model-len 32768
  --max-num-batched-tokens 4096
  --max-num-seqs 16
  --enable-expert-parallel
  --gpu-memory-utilization 0.92
  --seed 1024
  --trust-remote-code
  --no-enable-prefix-caching
  --compilation-config '{"cudagraph_mode":"FULL_DECODE_ONLY"}'
  --tool-call-parser hermes
  --enable-auto-tool-choice
  --api-key="${API_KEY}"
  --host 0.0.0.0
)

ASCEND_RT_VISIBLE_DEVICES='0,1,2,3' run_server vllm serve "${shared[@]}" \
  --port 8000 "$@" </dev/null &
pids+=("$!")

supervise
