#!/usr/bin/env bash
# Runs this host's containers: run.sh start|stop|status|wait|logs [servers|proxy]
# Written by moeconf: change the spec, not this file.
# shellcheck disable=SC1003,SC1097,SC1112,SC2016,SC2088 # The spec's values are text.
set -euo pipefail
folder=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
name=qwen
start_seconds=3600

# The arguments of `docker run` for each container.
servers=(
  --network host
  --restart unless-stopped
  --stop-timeout 45
  --shm-size 16g
  --device /dev/davinci0
  --device /dev/davinci1
  --device /dev/davinci2
  --device /dev/davinci3
  --device /dev/davinci_manager
  --device /dev/devmm_svm
  --device /dev/hisi_hdc
  --volume "$folder":/moeconf:ro
  --mount 'type=bind,source=/usr/local/Ascend/driver,target=/usr/local/Ascend/driver,readonly'
  --mount 'type=bind,source=/usr/local/dcmi,target=/usr/local/dcmi,readonly'
  --mount 'type=bind,source=/usr/local/bin/npu-smi,target=/usr/local/bin/npu-smi,readonly'
  --mount 'type=bind,source=/etc/ascend_install.info,target=/etc/ascend_install.info,readonly'
  --mount 'type=bind,source=/data/weights,target=/data/weights,readonly'
  --env API_KEY
  --health-cmd "python3 -c 'import sys, urllib.request as r; [r.build_opener(r.ProxyHandler({})).open(url, timeout=10) for url in sys.argv[1:]]' http://127.0.0.1:8000/health"
  --health-interval 10s
  --health-timeout 30s
  --health-start-period 3600s
  --label moeconf.hardware=A910B
  --label moeconf.fingerprint=2eebdaf30f407289
  vllm-ascend:v0.23.0
  bash /moeconf/hosts/here/start.sh
)
proxy=()

# The rest of this file is the same for every host.

usage() {
  echo "usage: $0 start|stop|status|wait|logs [servers|proxy] [options of docker logs]" >&2
  exit 2
}

# Sets $container and $words, the arguments of `docker run`. A host without that part has no words.
choose() {
  container=$name-$1
  if [[ $1 == servers ]]; then words=("${servers[@]}"); else words=(${proxy[@]+"${proxy[@]}"}); fi
}

# Sets $state, $restarts, $health and $started_as.
inspect() {
  local format='{{.State.Status}} {{.RestartCount}} {{if .State.Health}}{{.State.Health.Status}}{{else}}none{{end}}'
  local line
  line=$(docker inspect --type container --format "$format {{index .Config.Labels \"moeconf.run\"}}" \
    "$container" 2>/dev/null) || line='absent 0 none'
  read -r state restarts health started_as <<<"$line"
}

# A checksum of the words. They hold a fingerprint of the files that the container reads.
wanted() {
  printf '%s\0' "${words[@]}" | cksum | tr ' ' -
}

is_ready() {
  [[ $state == running && ($health == healthy || $health == none) ]]
}

# A bare name after --env passes on this shell's variable.
require_variables() {
  local word previous=''
  for word in "${words[@]}"; do
    if [[ $previous == --env && $word != *=* && -z ${!word:-} ]]; then
      echo "$0: $word is empty or not set, and the spec takes a value from it" >&2
      exit 1
    fi
    previous=$word
  done
}

do_stop() {
  inspect
  [[ $state != absent ]] || return 0
  docker stop "$container" >/dev/null
  docker rm "$container" >/dev/null
  echo "$container: stopped"
}

do_start() {
  if ((${#words[@]} == 0)); then
    do_stop
    return
  fi

  inspect
  if [[ $state == running && $started_as == "$(wanted)" ]]; then
    echo "$container: already running"
    return
  fi

  require_variables
  do_stop
  docker run --detach --name "$container" --label "moeconf.run=$(wanted)" "${words[@]}" >/dev/null
  echo "$container: started"
}

do_status() {
  ((${#words[@]} > 0)) || return 0
  inspect

  local text=$state
  if [[ $state == running && $health != none ]]; then text+=", $health"; fi
  if [[ $state != absent && $started_as != "$(wanted)" ]]; then text+=", from other files"; fi
  echo "$container: $text"
  is_ready || status=3
}

do_wait() {
  ((${#words[@]} > 0)) || return 0
  inspect

  local problem earlier_restarts=$restarts deadline=$((SECONDS + ${WAIT_SECONDS:-$start_seconds}))
  until is_ready && ((restarts == earlier_restarts)); do
    if [[ $state != running ]] || ((restarts != earlier_restarts)); then
      problem='is not running, or has crashed'
    elif ((SECONDS >= deadline)); then
      problem='is not ready in time'
    else
      sleep 1
      inspect
      continue
    fi

    if [[ $state != absent ]]; then docker logs --tail 20 "$container" >&2; fi
    echo "$0: $container $problem" >&2
    exit 1
  done
  echo "$container: ready"
}

do_logs() {
  docker logs "$@" "$container"
}

action=${1:-}
case $action in
  start | status | wait) parts=(servers proxy) ;;
  stop) parts=(proxy servers) ;;
  logs) parts=(servers) ;;
  *) usage ;;
esac
shift
if [[ ${1:-} == servers || ${1:-} == proxy ]]; then
  parts=("$1")
  shift
fi
[[ $action == logs || $# == 0 ]] || usage

# Without this, a Docker that does not answer would look like one that has no such container.
docker ps --quiet >/dev/null

status=0
for part in "${parts[@]}"; do
  choose "$part"
  case $action in
    start) do_start ;;
    stop) do_stop ;;
    status) do_status ;;
    wait) do_wait ;;
    logs) do_logs "$@" ;;
  esac
done
exit "$status"
