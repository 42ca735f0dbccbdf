
# Each server gets a process group of its own, so that a signal reaches its workers too.
set -m
pids=()

signal_all() {
  local pid
  for pid in ${pids[@]+"${pids[@]}"}; do kill -s "$1" -- "-$pid" 2>/dev/null || true; done
}

# Passes a signal on, gives the servers 30 seconds, and exits with the given status.
stop() {
  local tick
  trap '' HUP INT TERM
  signal_all "$1"
  for ((tick = 0; tick < 300; tick++)); do
    [[ -n $(jobs -rp) ]] || break
    sleep 0.1
  done
  signal_all KILL
  exit "$2"
}
trap 'stop HUP 129' HUP
trap 'stop INT 130' INT
trap 'stop TERM 143' TERM

# An instance cannot serve without one of its ranks, so when one server ends, all must. Only if all end well
# within a few seconds of each other is that a clean shutdown.
supervise() {
  local pid status running patience=50 ended=()
  set +m
  while true; do
    running=0
    for pid in "${pids[@]}"; do
      if kill -0 "$pid" 2>/dev/null; then
        running=$((running + 1))
      elif [[ -z ${ended[pid]:-} ]]; then
        ended[pid]=yes
        status=0
        wait "$pid" || status=$?
        if ((status != 0)); then
          echo "$0: a server ended with status $status; stopping the others" >&2
          stop TERM "$status"
        fi
      fi
    done
    if ((running == 0)); then stop TERM 0; fi
    if ((running < ${#pids[@]} && --patience == 0)); then
      echo "$0: a server ended; stopping the others" >&2
      stop TERM 1
    fi
    sleep 0.1
  done
}
