
# The daemon changes its folder, so a relative rank table is looked for in the rendered folder.
if [[ -n ${RANK_TABLE_FILE:-} && $RANK_TABLE_FILE != /* ]]; then
  RANK_TABLE_FILE=$(cd -- "${here:?}/../.." && pwd)/${RANK_TABLE_FILE##*/}
  export RANKTABLEFILE=$RANK_TABLE_FILE
fi
export MIES_CONFIG_JSON_PATH=${here:?}/config.json

if [[ -n ${MINDIE_DAEMON:-} ]]; then exec "$MINDIE_DAEMON" "$@"; fi
if command -v mindie_llm_server >/dev/null; then exec mindie_llm_server "$@"; fi
if command -v mindieservice_daemon >/dev/null; then exec mindieservice_daemon "$@"; fi
cd -- "${MIES_INSTALL_PATH:-/usr/local/Ascend/mindie/latest/mindie-service}"
exec ./bin/mindieservice_daemon "$@"
