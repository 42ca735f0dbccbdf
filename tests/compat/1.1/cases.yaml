# As in ../1.0/cases.yaml, whose cases hold for this release too. These are for what it adds.
resolve-recipe: {run: moeconf resolve split.yaml, compare: tree}
resolve-ignore: {run: moeconf resolve mixed.yaml --ignore image-tag --set logPath=/var/log/qwen, compare: tree}
resolve-950dt: {run: moeconf resolve mixed.yaml --hardware 950DT --get mixed.devicesPerInstance}
render-prefill: {run: moeconf render split.yaml --host n1 --format json, compare: tree}
render-decode: {run: moeconf render split.yaml --host n4 --format json, compare: tree}
render-decode-env: {run: moeconf render split.yaml --host n4 --file env | grep -v '^#', compare: lines}
render-launch-values: {run: moeconf render mixed.yaml --format json, compare: tree}
render-compose: {run: moeconf render split.yaml --launcher compose --host n1 --file compose.yaml | grep -v '^#', compare: lines}
render-cluster: {run: "moeconf render cluster.yaml | grep -E '^ *(kind|name|namespace|schedulerName|sizeLimit|replicas|size|huawei.com/[A-Za-z0-9]*):' | sort -u", compare: lines}
render-file-names:
  run: for l in script docker compose; do moeconf render split.yaml --launcher $l -o names/$l; done; moeconf render cluster.yaml -o names/kubernetes; find names -type f -printf '%p %m\n' | sort
  compare: lines
# stored/ was written by this release. A later one must find no change in it, and restart nothing.
stored-same: {run: "moeconf diff stored mixed.yaml --launcher docker --format json | jq '{action, changes, hosts, proxy}'", compare: tree}
stored-folder: {run: cp -r stored copy && moeconf render cluster.yaml -o copy && ls copy}
diff-hosts:
  run: moeconf render split.yaml -o before && moeconf render split.yaml --set decode.maxBatchSize=16 -o after && moeconf diff before after --format json | jq '{action, hosts, proxy, proxyHost}'
  compare: tree
models: {run: "moeconf models --format json | jq -r '.models[] | .id, .id + \" \" + .recipes[]?.name'", compare: lines}
check-passed-over: {run: "mkdir -p folder && cp mixed.yaml good.log folder && moeconf check folder --format json | jq '{checked, passedOver}'", compare: tree}
preflight:
  run: mkdir -p root/{proc/net,usr/local/Ascend/driver} && touch root/proc/net/tcp && echo Version=25.5.1 >root/usr/local/Ascend/driver/version.info && moeconf preflight mixed.yaml --root root --host here --ignore skipped --format json
  status: 1
  compare: tree
triage-cause: {run: moeconf triage failed.log --spec mixed.yaml --format json, status: 1, compare: tree}
triage-start: {run: moeconf triage - --format json <good.log, compare: tree}
triage-figures: {run: "moeconf triage good.log --spec mixed.yaml --format json | jq '{log: .figures.mixed.log, estimate: (.figures.mixed.estimate | map_values(0)), calibration: (.calibration | map_values(0))}'", compare: tree}
rule-ids: {run: "moeconf rules --format json | jq -r '.rules[].id, .signatures[].id'", compare: lines}
rule-search: {run: "moeconf rules EI0006 --format json | jq -r '.signatures[].id'", compare: lines}
flags:
  run: for c in init models presets resolve render check preflight triage rules import diff estimate plan schema completion; do moeconf $c --help | grep -oE '^  (-., )?--[a-z-]+' | sed "s/^/$c/"; done
  compare: lines
