#!/usr/bin/env bash
# Finds out what a pod cannot know before it starts, and runs the script that is named, or else that of its rank.
set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

export MOECONF_OWN_ADDRESS=${POD_IP:?} MOECONF_ANY_ADDRESS=0.0.0.0
if [[ $POD_IP == *:* ]]; then MOECONF_ANY_ADDRESS=::; fi
if (($# > 0)); then exec bash "$here/$1"; fi

# The images have Python, but not always `ip`.
interface_with() {
  python3 - "$1" <<'END'
import fcntl, ipaddress, socket, sys

wanted = ipaddress.ip_address(sys.argv[1]).packed
if len(wanted) == 16:
    rows = [line.split() for line in open("/proc/net/if_inet6")]
    print(next(row[-1] for row in rows if row[0] == wanted.hex()))
    sys.exit()

GET_ADDRESS = 0x8915
for _, name in socket.if_nameindex():
    try:
        if fcntl.ioctl(socket.socket(), GET_ADDRESS, name.encode().ljust(256, b"\0"))[20:24] == wanted:
            print(name)
            sys.exit()
    except OSError:
        continue
sys.exit(1)
END
}

if [[ -z ${MOECONF_OWN_INTERFACE:-} ]] && ! MOECONF_OWN_INTERFACE=$(interface_with "$POD_IP" 2>/dev/null); then
  echo "$0: found no interface that has $POD_IP, and takes eth0; MOECONF_OWN_INTERFACE can name another" >&2
  MOECONF_OWN_INTERFACE=eth0
fi
export MOECONF_OWN_INTERFACE

# The leader's name has an address only once its pod has one.
address_of() {
  local line deadline=$((SECONDS + ${MOECONF_LEADER_SECONDS:-1800}))
  until line=$(getent hosts "$1"); do
    if ((SECONDS >= deadline)); then
      echo "$0: the leader $1 has no address" >&2
      return 1
    fi
    sleep 1
  done
  echo "${line%%[[:space:]]*}"
}

MOECONF_LEADER_ADDRESS=$POD_IP
if ((${LWS_WORKER_INDEX:?} > 0)); then MOECONF_LEADER_ADDRESS=$(address_of "${LWS_LEADER_ADDRESS:?}"); fi
export MOECONF_LEADER_ADDRESS

exec bash "$here/node-$LWS_WORKER_INDEX.sh"
