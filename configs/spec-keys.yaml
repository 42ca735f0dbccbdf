# What each key of a spec or of a preset file means, for `moeconf schema`, `moeconf init` and
# docs/spec-keys.md. Each section here describes the table of that name in src/spec/fields.cpp.
# Only the commands that print a description parse this file.

spec:
  version: "1 or 2. A later version has better defaults, which may change rendered values. Default: 1"
  name: Names the deployment and its folder
  namespace: "The Kubernetes namespace and job id. Default: `name`"
  image: The engine's container image
  engine: &engine "Default: mindie"
  engineVersion: "Default: MindIE 3.0; vLLM-Ascend (also under PyMotor) 0.23"
  launcher: "What starts vLLM or mixed MindIE (containers.md). Default: script"
  hardware: &hardware The kind of node
  maxSeqLen: Tokens needed, input plus output. It picks the bucket
  nodes: Nodes in the whole deployment
  preset: A recipe or a bucket by name, or `none`
  model: What is served
  prefill: &prefill The role that reads prompts
  decode: &decode The role that writes answers
  mixed: &mixed One role for both phases, in place of the two
  kvConnector: "vLLM: how the cache travels. Default: MooncakeConnectorV1"
  proxy: "vLLM: whether mixed servers get a proxy. Default: with version 2, if there are several"
  ports: For targets that run on hosts
  env: "Environment variables of all roles. A value is text, `{prepend, append, separator}`, `{fromEnv: NAME}` or `{fromSecret: {name, key}}`"
  tls: "False, or certificate files. Default: as the vendor has it"
  logPath: The log folder on the hosts
  mounts: "More folders for the containers: host path to container path"
  container: For the launchers docker, compose and kubernetes
  kubernetes: For the launcher kubernetes
  deployDir: "Where the engine's tools will see the rendered folder. Default: `./<name>`"
  hosts: A list of hosts, or the path of an inventory (hosts.md)
  nic: The interface of hosts that name none
  hccnConf: Each host's hccn.conf, with `{name}` or `{address}` in the path
  workload: The load that `estimate` and `plan` assume
  pricePerDeviceHour: In any currency
  calibration: A site's own sizing constants
  extends: Specs that this one overrides
  patch: "`{FILE: {JSON-Pointer: value}}`, applied last and checked again"
  ignore: Rule ids to waive

role:
  instances: Instances of this role
  nodesPerInstance: Nodes in one instance
  devicesPerNode: "Devices used on each node. Default: all"
  maxSeqLen: Exact limit on input plus output. It never changes the bucket
  maxInputTokenLen: "MindIE: limit on the input"
  dp: Data parallel degree
  cp: "Context parallel degree (vLLM: prefill context parallel)"
  tp: Tensor parallel degree
  sp: "Devices that share one request's cache (vLLM: decode context parallel)"
  pp: Pipeline parallel degree. MindIE supports only 1
  moe_ep: Expert parallel degree. Use 1 for a dense model
  moe_tp: Tensor parallel degree inside an expert
  ep_level: "MindIE: 1 gathers tokens, 2 sends them all-to-all"
  MTP: Multi-token prediction
  maxPrefillTokens: "MindIE: tokens in one prefill batch"
  maxIterTimes: "MindIE: limit on the output"
  enable_init_routing_cutoff: "MindIE: cut off expert routing, to save prefill memory"
  topk_scaling_factor: "MindIE: the share of routed tokens kept by the cutoff"
  speculativeTokens: Draft tokens a step. 0 turns speculation off
  maxBatchSize: Requests at once in one dp group
  memoryFraction: Share of device memory that the engine may use
  maxBatchedTokens: "vLLM: tokens in one step"
  launch: "vLLM: one process a node (internal) or a DP rank (external)"
  speculativeMethod: "vLLM: the draft method. Default: mtp"
  env: Environment variables of this role, as in the top-level `env`. Null removes a default
  options: "Engine options, passed through. A value may be `{fromEnv: NAME}` or `{fromSecret: {name, key}}`. Null removes a default"

model:
  id: A built-in model, as `moeconf models` lists them, or `other` for one whose shape is unknown
  config: A Hugging Face config.json, in place of `id`
  quantization: Of the weights; the c8 kinds also have a cache of 8 bits
  path: The weight folder on the hosts
  mount: "The folder mounted into containers. Default: the parent of `path`, never `/`"
  servedName: "The name that clients ask for. Default: `id`, or else `name`"
  expertMap: A static expert placement for the role that decodes
  draftPath: The folder of a separate draft model on the hosts, such as EAGLE-3's. For vLLM

host:
  name: "Names the host's folder. Default: its address"
  address: IPv4 or IPv6
  nic: The interface that has this address
  role: Pins the host to a role
  instance: Pins the host to an instance, counted from 0
  hccnConf: A copy of the host's /etc/hccn.conf
  deviceIps: Device addresses, by device id
  superDeviceIds: "A3: super device ids, by device id"
  superPod: "A3: the super pod's id"
  hardware: Checked against the spec's
  devices: Devices that the host has

certificates: &certificates
  caCert: The certificate authority's file
  cert: The certificate file
  key: The private key file
  passphraseFile: The file that holds the key's passphrase
  crl: The revocation list file

tls:
  <<: *certificates
  infer: &channel "MindIE: this channel's own files, or false"
  management: *channel
  metrics: *channel
  ccae: *channel
  cluster: *channel
  etcd: *channel

ports:
  http: "The first HTTP port on each host. Default: MindIE 1025; vLLM 7100, or 8000 when mixed"
  rpc: "The port on which an instance's nodes meet. Default: MindIE 1120, vLLM 12321, PyMotor 9000"
  kv: "vLLM: the first KV transfer port. Default: 36000, above the reserved range"
  proxy: "vLLM: the proxy's port. Default: 1999"

container:
  shmSize: "The size of /dev/shm, such as `16g`. Default: 4 GiB for each device"
  privileged: "Whether the servers' containers may use all of the host. Default: false"

kubernetes:
  resourceName: "The resource under which pods ask for devices. Default: MindCluster's, such as `huawei.com/Ascend910`"
  scheduler: "The scheduler's name. `volcano` adds MindCluster's annotations. Default: the cluster's own"
  superPod: "With `volcano` on A3: keep each instance in one super pod. Default: false"
  hostNetwork: "Whether the servers use their host's network. Default: false"
  nodeSelector: "The labels that a node must have. Default: none, and the hardware's with `volcano`"

workload:
  inputTokens: Mean prompt length
  outputTokens: Mean answer length
  concurrency: "Requests in flight. Default: as many as fit"
  ttftMs: Target for the time to first token
  tpotMs: Target for the time per output token
  outputTokensPerSecond: Target for throughput
  trace: Request lengths as JSON Lines or CSV, in place of the two means

calibration:
  overheadGiB: Replaces the estimated overhead
  # This entry describes every constant of sizing.json.
  constant: A constant of the estimate (sizing.md)

presetFile:
  version: "The format's version. Default: 1"
  engine: *engine
  hardware: *hardware
  models: &models Built-in ids, or `other`. The first is meant when a spec names none
  quantization: &quantization Meant when a spec names none
  source: &source Where the values come from
  layouts: &layouts Layouts that `nodes` alone picks
  presets: The presets

preset:
  engine: *engine
  hardware: *hardware
  models: *models
  quantization: *quantization
  source: *source
  layouts: *layouts
  bucket: "The preset's name. Default for a mixed preset: `mixed`"
  length: "The longest `maxSeqLen` that it serves. Default: its prefill `maxSeqLen`"
  prefill: *prefill
  decode: *decode
  mixed: *mixed

layout:
  prefill: Instances, and nodes in each
  decode: Instances, and nodes in each
