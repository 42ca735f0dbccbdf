
# The daemon changes its folder, so a relative rank table is looked for in the rendered folder.
if [[ -n ${RANK_TABLE_FILE:-} && $RANK_TABLE_FILE != /* ]]; then
  RANK_TABLE_FILE=$(cd -- "${here:?}/../.." && pwd)/${RANK_TABLE_FILE##*/}
  export RANKTABLEFILE=$RANK_TABLE_FILE
fi
export MIES_CONFIG_JSON_PATH=${here:?}/config.json

# MindIE reads a file only if it is its user's own, is no link, and has a mode of 640 or tighter.
# This prints the path of a file that is so: the given one, or a private copy.
acceptable_file() {
  local folder
  if [[ ! -e $1 ]] || { [[ -O $1 ]] && ((!(8#$(stat -c %a -- "$1") & 8#137))); }; then
    printf '%s\n' "$1"
  elif folder=$(mktemp -d) && install -m 640 -- "$1" "$folder"; then
    echo "MindIE would refuse $1, so it gets a copy in $folder. To avoid that: chown $UID and chmod 640 the file." >&2
    printf '%s\n' "$folder/${1##*/}"
  else
    echo "MindIE would refuse $1, and it cannot be copied: chown $UID and chmod 640 the file." >&2
    return 1
  fi
}
MIES_CONFIG_JSON_PATH=$(acceptable_file "$MIES_CONFIG_JSON_PATH")
if [[ -n ${RANK_TABLE_FILE:-} ]]; then
  rank_table=$(acceptable_file "$RANK_TABLE_FILE")
  if [[ $rank_table != "$RANK_TABLE_FILE" ]]; then export RANK_TABLE_FILE=$rank_table RANKTABLEFILE=$rank_table; fi
fi

if [[ -n ${MINDIE_DAEMON:-} ]]; then exec "$MINDIE_DAEMON" "$@"; fi
if command -v mindie_llm_server >/dev/null; then exec mindie_llm_server "$@"; fi
if command -v mindieservice_daemon >/dev/null; then exec mindieservice_daemon "$@"; fi
cd -- "${MIES_INSTALL_PATH:-/usr/local/Ascend/mindie/latest/mindie-service}"
exec ./bin/mindieservice_daemon "$@"
