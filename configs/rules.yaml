# What each rule of src/document/rule_ids.hpp finds and why, for `moeconf rules`, SARIF reports and docs/rules.md.
# A rule's `bad` and `good` replace @EXAMPLE@ in the files and the command of its base; tests/rules_test.cpp runs both.
bases:
  shell:
    about: a command of its own
    command: "@EXAMPLE@"
  spec:
    about: a whole spec
    command: moeconf resolve spec.yaml
    files: {spec.yaml: "@EXAMPLE@"}
  split:
    about: an overlay on a MindIE prefill/decode spec, whose prefill has dp 2 and tp 8 on 16 devices
    command: moeconf check split.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      split.yaml: &split |
        name: r1
        hardware: A910_93
        maxSeqLen: 16k
        nodes: 8
        image: mindie:3.0.0-800I-A3
        model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/r1}
  user-config:
    about: one change to the user_config.json of the base split
    command: moeconf check split.yaml --overlay patch.yaml
    files:
      patch.yaml: |
        patch:
          user_config.json:
            @EXAMPLE@
      split.yaml: *split
  running:
    about: flags that change the base split while it runs
    command: |
      moeconf render split.yaml -o r1 2>/dev/null
      sed -i 's/"model_id": ""/"model_id": "r1_1"/' r1/user_config.json
      moeconf render split.yaml --running r1/user_config.json @EXAMPLE@
    files: {split.yaml: *split}
  mixed:
    about: an overlay on a mixed MindIE spec for one host of 8 devices
    command: moeconf check mixed.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      mixed.yaml: &mixed |
        name: qwen
        hardware: A910B
        maxSeqLen: 8k
        model: {id: qwen3-30b-a3b, quantization: bf16, path: /data/weights/qwen}
        mixed: {instances: 1, nodesPerInstance: 1, tp: 4}
        hosts: [{address: 192.0.2.1}]
  config:
    about: one change to the config.json of the base mixed
    command: moeconf check mixed.yaml --overlay patch.yaml
    files:
      patch.yaml: |
        patch:
          config.json:
            @EXAMPLE@
      mixed.yaml: *mixed
  edited:
    about: a command run on the rendered files of the base mixed, which are then checked
    command: |
      moeconf render mixed.yaml -o out 2>/dev/null && cd out
      @EXAMPLE@
      moeconf check .
    files: {mixed.yaml: *mixed}
  model-config:
    about: one more line in a model's config.json, for the base mixed
    command: moeconf check mixed.yaml --model-config model.json
    files:
      model.json: |
        {
          @EXAMPLE@,
          "model_type": "qwen3_moe", "num_hidden_layers": 48, "hidden_size": 2048, "vocab_size": 151936,
          "num_attention_heads": 32, "num_key_value_heads": 4, "head_dim": 128,
          "num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768
        }
      mixed.yaml: *mixed
  pair:
    about: an overlay on a mixed MindIE spec for two hosts, of which it uses one device each
    command: moeconf check pair.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      pair.yaml: &pair |
        name: qwen
        hardware: A910B
        maxSeqLen: 8k
        model: {id: qwen3-30b-a3b, quantization: w8a8, path: /data/weights/qwen}
        mixed: {nodesPerInstance: 2, devicesPerNode: 1, tp: 1}
        nic: eth0
        hosts:
          - {address: 192.0.2.1, deviceIps: [198.51.100.1]}
          - {address: 192.0.2.2, deviceIps: [198.51.100.2]}
  ranks:
    about: a command run on the rendered files of the base pair, which are then checked
    command: |
      moeconf render pair.yaml -o out 2>/dev/null && cd out
      @EXAMPLE@
      moeconf check .
    files: {pair.yaml: *pair}
  env-file:
    about: the variables of a mindie_env.json
    command: moeconf check mindie_env.json
    files:
      mindie_env.json: |
        {"mindie_common_env": {@EXAMPLE@}}
  vllm:
    about: an overlay on a vLLM-Ascend prefill/decode spec, whose prefill has dp 2 and tp 8 on 16 devices
    command: moeconf check vllm.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      vllm.yaml: |
        version: 2
        name: r1
        engine: vllm
        hardware: A910_93
        maxSeqLen: 16k
        nodes: 4
        model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/r1}
        nic: eth0
        hosts: [{address: 192.0.2.1}, {address: 192.0.2.2}, {address: 192.0.2.3}, {address: 192.0.2.4}]
  container:
    about: an overlay on a mixed vLLM-Ascend spec for Docker on one host, of which it uses 4 devices
    command: moeconf check docker.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      docker.yaml: &docker |
        version: 2
        name: qwen
        engine: vllm
        launcher: docker
        image: vllm-ascend:v0.23.0
        hardware: A910B
        maxSeqLen: 8k
        preset: none
        model: {id: qwen3-30b-a3b, quantization: bf16, path: /data/weights/qwen}
        mixed: {dp: 1, tp: 4}
        hosts: [192.0.2.1]
  neighbour:
    about: more keys for a second spec, which is otherwise like the base container and has its host
    command: |
      sed s/name:.qwen/name:\ second/ docker.yaml | cat - example.yaml > second.yaml
      moeconf check docker.yaml second.yaml
    files:
      example.yaml: "@EXAMPLE@"
      docker.yaml: *docker
  cluster:
    about: an overlay on a mixed vLLM-Ascend spec for Kubernetes, with one pod of 4 devices
    command: moeconf check cluster.yaml --overlay example.yaml
    files:
      example.yaml: "@EXAMPLE@"
      cluster.yaml: |
        version: 2
        name: qwen
        namespace: serving
        engine: vllm
        launcher: kubernetes
        image: vllm-ascend:v0.23.0
        hardware: A910B
        maxSeqLen: 8k
        preset: none
        model: {id: qwen3-30b-a3b, quantization: bf16, path: /data/weights/qwen}
        mixed: {dp: 1, tp: 4}
  flags:
    about: the flags of a vLLM server for a model with 32 attention heads and 4 KV heads
    command: moeconf check start.sh --model qwen3-30b-a3b
    files: {start.sh: vllm serve /data/qwen @EXAMPLE@}
  deepseek:
    about: the flags of a vLLM server for a model with MLA
    command: moeconf check start.sh --model deepseek-r1
    files: {start.sh: vllm serve /data/r1 @EXAMPLE@}
  script:
    about: a launch script
    command: moeconf check start.sh
    files: {start.sh: "@EXAMPLE@"}
  imported:
    about: more flags for a vLLM server, whose script is imported
    command: moeconf import start.sh --hardware A2 --model qwen3-30b-a3b --quantization bf16
    files:
      start.sh: |
        export HCCL_IF_IP=192.0.2.1
        vllm serve /data/qwen --tensor-parallel-size 8 --enable-expert-parallel --max-model-len 8192 @EXAMPLE@
  table:
    about: a column title in an inventory for the base mixed
    command: moeconf check mixed.yaml --hosts hosts.csv
    files:
      hosts.csv: |
        address,@EXAMPLE@
        192.0.2.1,eth0
      mixed.yaml: *mixed
  host:
    about: a command that breaks a made-up host in the folder root, on which the base mixed is to start
    command: |
      mkdir -p root/{dev/shm,proc/net,usr/local/Ascend/driver/lib64,data/weights/qwen} && cd root && umask 027
      touch dev/{davinci{0..7},davinci_manager,devmm_svm,hisi_hdc} proc/net/tcp
      cp ../config.json data/weights/qwen && chmod 750 data/weights/qwen
      printf '\2\0\0\0\0\0\0\0{}' > data/weights/qwen/model.safetensors
      @EXAMPLE@
      moeconf preflight ../mixed.yaml --root . --set 'hosts=[127.0.0.1]' "${more[@]}"
    files:
      config.json: |
        {"model_type": "qwen3_moe", "num_hidden_layers": 48, "hidden_size": 2048, "vocab_size": 151936,
         "num_attention_heads": 32, "num_key_value_heads": 4, "head_dim": 128,
         "num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768}
      mixed.yaml: *mixed
  paired-host:
    about: the /etc/hccn.conf of a made-up host, which is to be the first of the base pair
    command: moeconf preflight pair.yaml --root root --host 192.0.2.1 --ignore host-driver,device-file,host-interface,weight-files
    files:
      root/etc/hccn.conf: "@EXAMPLE@"
      pair.yaml: *pair
  log:
    about: the lines of a log, from a server of the base mixed
    command: moeconf triage server.log --spec mixed.yaml
    files:
      server.log: "@EXAMPLE@"
      mixed.yaml: *mixed

rules:
  # Reading and resolving.
  unreadable-file:
    finds: A file that is named but cannot be read
    why: Going on without it would check or write another deployment than the one that you described.
    source: moeconf
    base: split
    bad: "extends: absent.yaml"
    good: "extends: split.yaml"
  encoding:
    finds: A file that is not UTF-8 or UTF-16 text
    why: A guess at the encoding could change a path or a name without a sign.
    source: moeconf
    base: shell
    bad: |
      printf 'hardware: A3\nimage: caf\xe9:1' | moeconf resolve - --max-seq-len 16k --nodes 8
    good: |
      printf 'hardware: A3\nimage: cafe:1' | moeconf resolve - --max-seq-len 16k --nodes 8
  syntax:
    finds: Text that is not valid YAML, JSON or inventory syntax
    why: What follows the mistake has no certain meaning.
    source: moeconf
    base: split
    bad: "prefill: {tp: 8"
    good: "prefill: {tp: 8}"
  limit:
    finds: Input beyond a limit on size, depth or count
    why: The limits lie far above any real deployment, and keep a wrong file from using up time and memory.
    source: moeconf
    base: shell
    bad: "yes '# comment' | head -c 40000000 | moeconf resolve - --hardware A3 --max-seq-len 16k"
    good: "echo 'nodes: 8' | moeconf resolve - --hardware A3 --max-seq-len 16k"
  duplicate-key:
    finds: A spec or inventory that gives one value twice
    why: One of the two would be dropped, and the file would not say which.
    source: moeconf
    base: split
    bad: "{maxSeqLen: 16k, max_seq_len: 64k}"
    good: "maxSeqLen: 64k"
  unknown-key:
    finds: A key that a spec does not have
    why: It is usually a misspelling, and the value that you meant to set would keep its default.
    source: moeconf
    base: split
    bad: "maxSeqLength: 64k"
    good: "maxSeqLen: 64k"
  invalid-value:
    finds: A spec value of the wrong type, range or place
    why: No file can be written from it.
    source: moeconf
    base: split
    bad: "nodes: eight"
    good: "nodes: 8"
  missing-value:
    finds: A value that the target needs and the spec lacks
    why: moeconf writes no placeholder, since one that is forgotten fails only at launch.
    source: moeconf
    base: split
    bad: "image: null"
    good: "image: mindie:3.0.0-800I-A3"
  spec-version:
    finds: A spec in a newer format than this release reads
    why: Its keys may mean something else here.
    source: moeconf
    base: split
    bad: "version: 3"
    good: "version: 2"
  extends-cycle:
    finds: A spec that extends itself, directly or through others
    why: There is no order in which to merge the files.
    source: moeconf
    base: split
    bad: "extends: example.yaml"
    good: "extends: split.yaml"
  no-preset:
    finds: A length, instance size or name for which there is no preset
    why: "moeconf does not invent a recipe. With `preset: none` you give the degrees yourself."
    source: moeconf
    base: split
    bad: "maxSeqLen: 150k"
    good: "maxSeqLen: 128k"
  no-layout:
    finds: A node count that no split into instances uses exactly
    why: Some nodes would stand idle, or an instance would lack some.
    source: moeconf
    base: split
    bad: "nodes: 2"
    good: "nodes: 8"
  unsupported-value:
    finds: A value that the chosen engine cannot express
    why: If it were dropped, the deployment would differ from the spec without a sign.
    source: moeconf
    base: split
    bad: "prefill: {maxBatchedTokens: 20000}"
    good: "prefill: {maxPrefillTokens: 20000}"
  invalid-patch:
    finds: A patch for a file or a list item that does not exist
    why: The change that you asked for would be in none of the files.
    source: moeconf
    base: split
    bad: "patch: {userconfig.json: {/deploy_config/job_id: prod}}"
    good: "patch: {user_config.json: {/deploy_config/job_id: prod}}"
  unknown-file:
    finds: A file that is not of a kind that the command takes
    why: A check that passed over it would look like a clean result.
    source: moeconf
    base: script
    bad: python3 train.py
    good: vllm serve /data/qwen
  running-mismatch:
    finds: A scaling step that changes more than the instance counts
    why: Scaling leaves the running instances as they are, so old and new ones would have different settings.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: running
    bad: --nodes 9 --image mindie:3.0.1-800I-A3
    good: --nodes 9
  layout-not-vendor:
    finds: A split of the nodes that moeconf chose and the vendor does not list
    why: It is within the engine's limits, but it is not among the layouts that the vendor's deployer accepts.
    source: Ascend's ascend-deployer, DeepseekDpCheck
    base: split
    bad: "nodes: 12"
    good: "nodes: 16"
  adjusted-default:
    finds: A default that moeconf dropped or chose because of your other values
    why: The result is sound, but differs from the vendor's recipe in a way that you did not write down.
    source: moeconf
    base: vllm
    bad: "{maxSeqLen: 64k, decode: {dp: 8, tp: 4}}"
    good: "maxSeqLen: 64k"
  skipped:
    finds: Rules that did not run for lack of a fact, or a value that has no effect here
    why: A clean report says nothing about them. The note names what would supply the fact.
    source: moeconf
    base: mixed
    bad: "model: {id: other}"
    good: "model: {id: qwen3-30b-a3b}"
  passed-over:
    finds: Files and folders that were found but not checked
    why: A clean report says nothing about them. They belong to other tools, or moeconf does not enter them.
    source: moeconf
    base: edited
    bad: "echo 'replicas: 2' > values.yaml"
    good: "true"
  no-launch:
    finds: A file that you named, in which moeconf finds no launch of an engine that it knows
    why: Nothing in it was checked. It may start another engine, or build its command in a way that moeconf cannot follow.
    source: moeconf
    base: script
    bad: python3 -m sglang.launch_server --model-path /data/qwen
    good: vllm serve /data/qwen
  newer-defaults:
    finds: A spec of an earlier version, for which a later one has better defaults
    why: An upgrade of moeconf changes no rendered value, so new defaults wait until you raise `version`.
    source: moeconf
    base: vllm
    bad: "version: 1"
    good: "version: 2"
  manifest:
    finds: A rendered folder whose manifest is damaged, or lists a file that is empty, gone or of no use
    why: The launch needs every file that moeconf wrote. A failed copy or a merge often loses one without a message.
    source: moeconf
    base: edited
    bad: rm hosts/*/start.sh
    good: "true"
  pasted-character:
    finds: A dash, quote or space from a web page or an input method, in place of the ASCII one
    why: The shell and the engines take it for ordinary text, so a flag or a variable is lost, or gets another value.
    source: the Bash manual, Definitions and Quoting
    base: flags
    bad: –max-num-seqs 16
    good: --max-num-seqs 16
  not-carried:
    finds: Something in the imported files that the spec does not give
    why: The files that the spec renders would start another service than the one that you run.
    source: moeconf
    base: imported
    bad: --seed "$RANDOM"
    good: --seed 1
  copied-secret:
    finds: A token, key or password that `import` copied into the spec
    why: A spec is usually committed and shared. With `fromEnv`, the secret stays in the host's environment.
    source: moeconf
    base: imported
    bad: --api-key example
    good: --seed 1

  # Hosts.
  host-count:
    finds: Fewer hosts than the deployment needs, even if its instances share them
    why: An instance that lacks a node waits for it and never serves.
    source: moeconf
    base: mixed
    bad: "mixed: {instances: 3}"
    good: "mixed: {instances: 1}"
  host-address:
    finds: A host or device address that is missing, malformed, repeated or a filler
    why: The engine exits on a malformed address, and peers cannot link over a repeated one.
    source: https://github.com/gpustack/gpustack/issues/3498
    base: mixed
    bad: "hosts: [{address: 192.0.2.256}]"
    good: "hosts: [{address: 192.0.2.25}]"
  host-devices:
    finds: A host whose devices or device addresses are too few or disagree
    why: The rank table needs one true address for each device; a stale one breaks or slows the links.
    source: https://github.com/vllm-project/vllm-ascend/pull/16847
    base: pair
    bad: "hosts: [{address: 192.0.2.1, deviceIps: [198.51.100.1]}, {address: 192.0.2.2}]"
    good: "hosts: [{address: 192.0.2.1, deviceIps: [198.51.100.1]}, {address: 192.0.2.2, deviceIps: [198.51.100.2]}]"
  host-hardware:
    finds: A host of other hardware than the deployment's
    why: Degrees, memory and the image all depend on the kind of node.
    source: moeconf
    base: mixed
    bad: "hosts: [{address: 192.0.2.1, hardware: A3}]"
    good: "hosts: [{address: 192.0.2.1, hardware: A2}]"
  host-pin:
    finds: A host pinned to a role or instance that is absent or full
    why: The host would have to run somewhere else than you said.
    source: moeconf
    base: mixed
    bad: "hosts: [{address: 192.0.2.1, role: decode}]"
    good: "hosts: [{address: 192.0.2.1, role: mixed}]"
  unused-hosts:
    finds: Listed hosts that the deployment does not use
    why: They get no files, which is right for spares and wrong if the size was meant to be larger.
    source: moeconf
    base: mixed
    bad: "hosts: [{address: 192.0.2.1}, {address: 192.0.2.2}]"
    good: "hosts: [{address: 192.0.2.1}]"
  super-pod:
    finds: An A3 instance that spans super pods, or whose hosts lack super device ids
    why: The engine recognises a super pod by these ids, and its fast links do not reach into another super pod.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: pair
    bad: "hardware: A3"
    good: |
      hardware: A3
      hosts:
        - {address: 192.0.2.1, deviceIps: [198.51.100.1], superDeviceIds: [0]}
        - {address: 192.0.2.2, deviceIps: [198.51.100.2], superDeviceIds: [4194304]}
  network-interface:
    finds: A host or a script with peers and no network interface named
    why: Gloo may pick the loopback interface, and its connections to the other nodes are refused.
    source: Ascend/MindIE-LLM, docs/zh/faq/faq.md
    base: pair
    bad: "nic: null"
    good: "nic: eth0"
  unread-column:
    finds: Columns of an inventory that moeconf does not read
    why: If one of them holds the service address or the interface, the hosts get another value than you expect.
    source: moeconf
    base: table
    bad: uplink
    good: nic
  shared-host:
    finds: Instances that share a host, because the hosts are too few for one each
    why: They then start and stop together, which is right for a small model and wrong if a host was forgotten.
    source: moeconf
    base: mixed
    bad: "mixed: {instances: 2}"
    good: "mixed: {instances: 1}"
  host-clash:
    finds: Specs that are checked together, and take the same port or device of a host
    why: The service that starts second fails. It is a warning, because the two may never run at once.
    source: vllm-project/vllm-ascend, issues 248 and 2698
    base: neighbour
    bad: "ports: {http: 8001}"
    good: |
      ports: {http: 8001}
      env: {ASCEND_RT_VISIBLE_DEVICES: "4,5,6,7"}

  # Every engine.
  attention-product:
    finds: dp × tp × cp × pp differs from the devices of an instance
    why: The deploy scripts accept any product, and the engine stops only once it has started on every node.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: split
    bad: "prefill: {tp: 4}"
    good: "prefill: {tp: 4, dp: 4}"
  expert-product:
    finds: moe_ep × moe_tp differs from the devices of an instance
    why: The engine refuses it. In MindIE's files an omitted moe_tp equals tp, not 1.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: split
    bad: "prefill: {moe_ep: 8}"
    good: "prefill: {moe_ep: 16}"
  instance-limits:
    finds: More instances, nodes or devices than the deploy script or the hardware allows
    why: The deploy script refuses the counts, and a pod that asks for more devices than a node has is never scheduled.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: split
    bad: "{nodes: 48, prefill: {instances: 24}, decode: {instances: 6, nodesPerInstance: 4}}"
    good: "{nodes: 44, prefill: {instances: 20}, decode: {instances: 6, nodesPerInstance: 4}}"
  attention-heads:
    finds: A tp that does not divide the model's heads, or leaves too few for MindIE's MLA operator
    why: vLLM exits at start. MindIE pads the heads, so there only too few are an error.
    source: https://github.com/vllm-project/vllm-ascend/issues/761
    base: flags
    bad: --tensor-parallel-size 5
    good: --tensor-parallel-size 4
  expert-split:
    finds: Experts that do not divide evenly among the expert ranks
    why: The model fails to load, with an error about expert slots or ids.
    source: https://github.com/vllm-project/vllm-ascend/pull/16384
    base: mixed
    bad: "mixed: {devicesPerNode: 6, tp: 2, moe_ep: 6}"
    good: "mixed: {devicesPerNode: 4, tp: 2, moe_ep: 4}"
  model-context:
    finds: A length above the model's longest context
    why: vLLM refuses it. Elsewhere, answers degrade at positions for which the model was not trained.
    source: the model's config.json, max_position_embeddings
    base: mixed
    bad: "maxSeqLen: 64k"
    good: "maxSeqLen: 40k"
  fp8-weights:
    finds: FP8 or MX weights, or a config.json that still declares them
    why: A2 and A3 devices do not compute in FP8, so the weights do not load.
    source: https://github.com/vllm-project/vllm-ascend/issues/1997
    base: mixed
    bad: "model: {quantization: fp8}"
    good: "model: {quantization: w8a8}"
  mtp-weights:
    finds: MTP with weights that have no MTP layer
    why: Loading ends in a KeyError on the missing layer, after all the others have been read.
    source: https://github.com/vllm-project/vllm-ascend/issues/5794
    base: mixed
    bad: "mixed: {MTP: true}"
    good: "mixed: {MTP: false}"
  model-release:
    finds: A release of the engine that does not have the model
    why: The engine stops at an architecture that it does not know. Close to the first release this is a warning, because the vendor often has a special image by then.
    source: vllm-project/vllm-ascend, docs/source/user_guide/release_notes.md
    base: spec
    bad: '{engine: vllm, engineVersion: "0.13", hardware: A3, nodes: 1, maxSeqLen: 8k, model: {id: qwen3.6-35b-a3b, quantization: bf16}, mixed: {tp: 4}}'
    good: '{engine: vllm, engineVersion: "0.23", hardware: A3, nodes: 1, maxSeqLen: 8k, model: {id: qwen3.6-35b-a3b, quantization: bf16}, mixed: {tp: 4}}'
  quantization-mismatch:
    finds: A quantization other than the one in the model's own files
    why: The memory check and the engine's flags would be for other weights. That is a warning, but vLLM stops if it gets --quantization ascend for a folder without quant_model_description.json.
    source: moeconf
    base: model-config
    bad: '"quantize": "w8a8_dynamic"'
    good: '"torch_dtype": "bfloat16"'
  trust-remote-code:
    finds: Kimi-K2 without trust in the code of its weight folder
    why: Its tokenizer is such code, and does not load.
    source: Ascend/MindIE-LLM, examples/atb_models/examples/models/kimi_k2/README.md
    base: spec
    bad: |
      {hardware: A2, maxSeqLen: 8k, model: {id: kimi-k2, quantization: w8a8},
       mixed: {options: {trustRemoteCode: false}}}
    good: "{hardware: A2, maxSeqLen: 8k, model: {id: kimi-k2, quantization: w8a8}, mixed: {}}"
  memory-fit:
    finds: Weights and one longest request that exceed a device's memory
    why: The engine runs out of memory, often only after it has loaded the weights.
    source: https://github.com/vllm-project/vllm-ascend/issues/5006
    base: mixed
    bad: "{model: {id: qwen3-235b-a22b}, mixed: {devicesPerNode: 4}}"
    good: "{model: {id: qwen3-235b-a22b, quantization: w8a8}}"
  memory-tight:
    finds: A layout that fits only if the engine's overhead is small
    why: The overhead is an estimate, so the launch may fail or leave room for very few requests.
    source: https://github.com/gpustack/gpustack/issues/3467
    base: mixed
    bad: "mixed: {memoryFraction: 0.17}"
    good: "mixed: {memoryFraction: 0.9}"
  namespace:
    finds: A job id that is no Kubernetes namespace
    why: MindIE's deploy script lets some such names through and ignores kubectl's failure, so nothing starts.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: split
    bad: "namespace: My_Job"
    good: "namespace: my-job"
  image-tag:
    finds: An image without a tag
    why: Each host runs whichever build it last pulled.
    source: Ascend's ascend-deployer, DeepseekDpCheck
    base: split
    bad: "image: mindie"
    good: "image: mindie:3.0.0-800I-A3"
  image-version:
    finds: An image whose name suggests another engine, release or hardware
    why: Install paths and required keys differ between releases, so the files would not suit the image.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/conf/mindie_env.json
    base: split
    bad: "image: mindie:2.1.RC1-800I-A3"
    good: "{image: mindie:2.1.RC1-800I-A3, engineVersion: 2.1}"
  weight-mount:
    finds: Weights outside the folder that is mounted
    why: The containers do not see them. The vendor's test of a string prefix lets /data/w2 pass under /data/w.
    source: Ascend's ascend-deployer, DeepseekDpCheck
    base: split
    bad: "model: {mount: /data/w}"
    good: "model: {mount: /data}"
  placeholder:
    finds: Text from a template that was never filled in
    why: The engine takes it for the real path or address, and fails on it.
    source: https://github.com/gpustack/gpustack/issues/3498
    base: config
    bad: "/ServerConfig/ipAddress: <host ip>"
    good: "/ServerConfig/ipAddress: 192.0.2.1"
  env-value:
    finds: A variable that will not reach the engine as written, or has an impossible value
    why: The deploy scripts paste variables into a shell script unchecked, and turn JSON's true into the text True.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: env-file
    bad: '"HCCL_BUFFSIZE": [512]'
    good: '"HCCL_BUFFSIZE": 512'
  env-reference:
    finds: Text under `env` or `options` that looks as if it used another variable
    why: Plain text stays text, so `$PATH` is not expanded. Use `prepend`, `append` or `fromEnv`.
    source: moeconf
    base: mixed
    bad: "env: {PATH: '/opt/bin:$PATH'}"
    good: "env: {PATH: {prepend: /opt/bin}}"
  port-clash:
    finds: Two uses of one port on a host or in a pod
    why: Whichever binds second fails.
    source: Ascend/MindIE-LLM, src/config_manager/config_manager_impl.cpp
    base: pair
    bad: "ports: {http: 1120}"
    good: "ports: {http: 1025}"

  # Engine files.
  strict-json:
    finds: Comments, trailing commas and other things that JSON does not have
    why: Guides show such files, but the engine's and the deploy script's parsers refuse them.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: env-file
    bad: '"OMP_NUM_THREADS": 8,'
    good: '"OMP_NUM_THREADS": 8'
  repeated-key:
    finds: A key given twice in an engine's file
    why: The last one wins, so an edit to the first does nothing.
    source: RFC 8259, section 4
    base: env-file
    bad: '"OMP_NUM_THREADS": 8, "OMP_NUM_THREADS": 1'
    good: '"OMP_NUM_THREADS": 8'
  missing-key:
    finds: A required key that an engine's file lacks
    why: The engine or its deploy script stops on it, even for some keys that the manual calls optional.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: config
    bad: "/ServerConfig/maxLinkNum: null"
    good: "/ServerConfig/maxLinkNum: 1000"
  key-type:
    finds: A value of the wrong JSON type in an engine's file
    why: The engine converts nothing, so a number in quotes is refused.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: config
    bad: '/ServerConfig/maxLinkNum: "1000"'
    good: "/ServerConfig/maxLinkNum: 1000"
  key-range:
    finds: A value outside its range or its choices in an engine's file
    why: The engine exits while it reads its config.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: config
    bad: "/ServerConfig/maxLinkNum: 5000"
    good: "/ServerConfig/maxLinkNum: 4096"
  misspelt-key:
    finds: A key, flag or variable that is nearly a known one
    why: The engine ignores keys and variables that it does not know, and runs with the default.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: config
    bad: "/ServerConfig/maxlinknum: 500"
    good: "/ServerConfig/maxLinkNum: 500"
  file-mode:
    finds: A MindIE file with a mode looser than 640, or behind a symbolic link
    why: MindIE refuses to read it. It is a warning because the copy that you check may not be the one that runs.
    source: Ascend/MindIE-LLM, docs/zh/faq/faq.md
    base: edited
    bad: chmod 644 config.json
    good: chmod 640 config.json

  # MindIE.
  cp-with-dp:
    finds: Both cp and dp above 1
    why: MindIE refuses the pair although the product is right.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: split
    bad: "prefill: {dp: 2, cp: 2, tp: 4, sp: 4}"
    good: "prefill: {dp: 1, cp: 2, tp: 8, sp: 8}"
  sp-equals-tp:
    finds: An sp that is neither 1 nor tp
    why: Sequence parallelism splits the cache over exactly the tp group, and the engine refuses any other size.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: split
    bad: "prefill: {sp: 4}"
    good: "prefill: {sp: 8}"
  tp-across-nodes:
    finds: A tp or moe_tp group that straddles nodes
    why: A group must lie within one node or be the whole instance, or the engine refuses it.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: spec
    bad: "{hardware: A2, maxSeqLen: 8k, preset: none, mixed: {nodesPerInstance: 4, tp: 16}}"
    good: "{hardware: A2, maxSeqLen: 8k, preset: none, mixed: {nodesPerInstance: 4, tp: 8}}"
  pp-ignored:
    finds: A pp above 1 in MindIE's files
    why: The server never passes it to the model, so there is no pipeline and the other degrees must fill the instance.
    source: Ascend/MindIE-LLM, mindie_llm/modeling/model_wrapper/atb/atb_model_wrapper.py
    base: config
    bad: "/BackendConfig/ModelDeployConfig/ModelConfig/0/pp: 2"
    good: "/BackendConfig/ModelDeployConfig/ModelConfig/0/pp: 1"
  context-parallel:
    finds: A use of cp or sp that the manual does not support
    why: The manual has them for the prefill of quantized DeepSeek only, with cp 2 and sp equal to tp. Other uses start, and some are reported to work.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/feature/context_parallel.md
    base: split
    bad: "prefill: {dp: 1, cp: 2, sp: 1}"
    good: "prefill: {dp: 1, cp: 2, sp: 8}"
  decode-shape:
    finds: A DeepSeek decode instance with tp or moe_tp above 1
    why: The engine allows it, but the vendor's checker does not, and each device of a tp group holds the same MLA cache.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: split
    bad: "decode: {dp: 16, tp: 2}"
    good: "decode: {dp: 32, tp: 1}"
  kv-link-tp:
    finds: A prefill tp and a decode tp of which neither divides the other
    why: Both roles start, and then cannot map their caches onto each other.
    source: Ascend/MindIE-LLM, mindie_llm/model_wrapper/utils/config.py
    base: spec
    bad: |
      hardware: A2
      maxSeqLen: 8k
      model: {id: other, quantization: bf16}
      prefill: {instances: 1, nodesPerInstance: 2, devicesPerNode: 6, tp: 6}
      decode: {instances: 1, nodesPerInstance: 4, tp: 4, options: {backendType: torch}}
    good: |
      hardware: A2
      maxSeqLen: 8k
      model: {id: other, quantization: bf16}
      prefill: {instances: 1, nodesPerInstance: 2, devicesPerNode: 6, tp: 6}
      decode: {instances: 1, nodesPerInstance: 4, tp: 2, options: {backendType: torch}}
  controller-limits:
    finds: A tp or sp above 16, or a dp above 512, in a prefill/decode split
    why: The controller refuses the instance, although the engine could run it.
    source: Ascend/MindIE-Motor, mindie_motor/src/controller/constant/ControllerConfig.cpp
    base: split
    bad: "prefill: {nodesPerInstance: 2, dp: 1, tp: 32, moe_ep: 32}"
    good: "prefill: {nodesPerInstance: 2, dp: 2, tp: 16, moe_ep: 32}"
  small-instance:
    finds: A DeepSeek instance of fewer than 16 devices for prefill or 32 for decode
    why: The weights leave little memory for the cache, and the vendor's checker objects.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: split
    bad: "{model: {quantization: w4a8}, decode: {nodesPerInstance: 1, dp: 16, moe_ep: 16}}"
    good: "decode: {nodesPerInstance: 2}"
  kimi-layout:
    finds: Kimi-K2 with fewer than 8 attention groups, or without ep_level 2
    why: It starts, and its answers are garbage.
    source: Ascend/MindIE-LLM, examples/atb_models/examples/models/kimi_k2/README.md
    base: spec
    bad: "{hardware: A2, maxSeqLen: 8k, model: {id: kimi-k2, quantization: w8a8}, mixed: {dp: 4, tp: 8}}"
    good: "{hardware: A2, maxSeqLen: 8k, model: {id: kimi-k2, quantization: w8a8}, mixed: {dp: 8, tp: 4}}"
  backend-type:
    finds: DeepSeek-V3.2 on a backend other than torch
    why: Only that backend has its sparse attention.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/models/deepseek/deepseek_v3.2.md
    base: split
    bad: "{preset: 16k, model: {id: deepseek-v3.2}, prefill: {options: {backendType: atb}}}"
    good: "{preset: 16k, model: {id: deepseek-v3.2}}"
  ep-level:
    finds: ep_level 2 with moe_tp above 1
    why: At that level each expert lies whole on one device, and the model refuses to load otherwise.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/deepseekv2/flash_causal_deepseekv2.py
    base: split
    bad: "prefill: {moe_ep: 4, moe_tp: 4}"
    good: "prefill: {moe_ep: 16, moe_tp: 1}"
  ep-level-advice:
    finds: An ep_level other than the one advised for the role and the hardware
    why: The vendor advises level 2 for decode and for prefill on A3. On two A2 nodes that level needs a switch between them.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/feature/expert_parallel.md
    base: split
    bad: "prefill: {ep_level: 1}"
    good: "prefill: {ep_level: 2}"
  topk-scaling:
    finds: A topk_scaling_factor below 0.25 with the routing cutoff on
    why: The manual allows it, but the model refuses to load.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/deepseekv2/flash_causal_deepseekv2.py
    base: spec
    bad: "{hardware: A2, maxSeqLen: 64k, nodes: 8, prefill: {topk_scaling_factor: 0.1}}"
    good: "{hardware: A2, maxSeqLen: 64k, nodes: 8, prefill: {topk_scaling_factor: 0.25}}"
  routing-cutoff:
    finds: A routing cutoff or scaling factor that has no effect
    why: The cutoff works only at ep_level 1 and the factor only with the cutoff, so no memory is saved.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/deepseekv2/flash_causal_deepseekv2.py
    base: split
    bad: "prefill: {enable_init_routing_cutoff: true}"
    good: "prefill: {enable_init_routing_cutoff: false}"
  expert-map:
    finds: Static expert balancing whose map is missing or made for another layout
    why: The engine refuses a map unless each of its layers is for exactly moe_ep devices.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/moe_utils.py
    base: split
    bad: "decode: {options: {eplb: {level: 1}}}"
    good: "model: {expertMap: /data/weights/map.json}"
  eplb-advice:
    finds: Expert balancing where the manual advises against it
    why: Each extra expert takes memory for no gain, and MindIE's level 3 fakes the routing, so its answers are wrong.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/feature/expert_parallelism_load_balancer.md
    base: split
    bad: "decode: {options: {eplb: {level: 3}}}"
    good: "decode: {options: {eplb: {level: 0}}}"
  shared-experts:
    finds: Shared-expert options that exclude each other or do not suit the weights
    why: A shared expert is mixed in with the routed ones or has devices of its own, and the model refuses both at once.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/deepseekv2/flash_causal_deepseekv2.py
    base: split
    bad: |
      nodes: 22
      decode:
        {nodesPerInstance: 18, dp: 288, moe_ep: 288,
         options: {num_dangling_shared_experts: 32, mix_shared_routing: true}}
    good: "decode: {options: {mix_shared_routing: true}}"
  shared-expert-advice:
    finds: Shared-expert options outside the cases in the manual
    why: The manual has mixed routing for decode without cp, and 32 dangling experts for 144 A3 cards. It promises nothing elsewhere.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/feature/mix_shared_routing.md
    base: split
    bad: "prefill: {options: {mix_shared_routing: true}}"
    good: "decode: {options: {mix_shared_routing: true}}"
  local-tp:
    finds: A local tp for o_proj, lm_head or the dense layers that the layout does not allow
    why: The model refuses to load. The vendor's A3 template sets two of them, so a change to its decode tp meets this.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/utils/mapping.py
    base: split
    bad: "prefill: {options: {parallel_options: {o_proj_local_tp: 2}}}"
    good: "decode: {options: {parallel_options: {o_proj_local_tp: 2}}}"
  ep-buffer:
    finds: An hccl_moe_ep_buffer below the role's HCCL_BUFFSIZE
    why: The model's option check refuses it, and the two values are in different files.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/deepseekv2/router_deepseekv2.py
    base: split
    bad: "decode: {env: {HCCL_BUFFSIZE: 8192}}"
    good: "decode: {env: {HCCL_BUFFSIZE: 8192}, options: {parallel_options: {hccl_moe_ep_buffer: 8192}}}"
  value-raised:
    finds: A value that the engine will raise by itself
    why: It runs, but takes more memory than the file suggests.
    source: Ascend/MindIE-LLM, src/llm_manager_v2/impl/llm_manager_impl.cpp
    base: mixed
    bad: "mixed: {maxInputTokenLen: 4096, maxPrefillTokens: 4096}"
    good: "mixed: {maxInputTokenLen: 4096, maxPrefillTokens: 8192}"
  option-conflict:
    finds: Model options that exclude or need each other
    why: The model's option check refuses them, even where one of the two is only a default.
    source: Ascend/MindIE-LLM, examples/atb_models/atb_llm/models/base/router.py
    base: split
    bad: "prefill: {options: {stream_options: {micro_batch: true}}}"
    good: "prefill: {options: {stream_options: {micro_batch: true}, ccl: {enable_mc2: false}}}"
  option-advice:
    finds: A model option that this layout ignores, or that the manual advises against
    why: The engine starts, but the option does nothing or runs in a way that the vendor does not support.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/user_manual/model_parameter_configuration.md
    base: split
    bad: "prefill: {options: {enable_oproj_prefetch: true}}"
    good: "decode: {options: {enable_oproj_prefetch: true}}"
  plugin-params:
    finds: A plugin_params with an unknown plugin or a wrong token count
    why: It is JSON inside a string, which the engine refuses only when its generator starts.
    source: Ascend/MindIE-LLM, mindie_llm/text_generator/plugins/plugin_utils.py
    base: mixed
    bad: "mixed: {options: {plugin_params: {plugin_type: prefixcache}}}"
    good: "mixed: {options: {plugin_params: {plugin_type: prefix_cache}}}"
  plugin-conflict:
    finds: A plugin in a role or with a setting that excludes it
    why: The engine refuses to start.
    source: Ascend/MindIE-LLM, mindie_llm/text_generator/generator.py
    base: split
    bad: "decode: {options: {plugin_params: {plugin_type: prefix_cache}, kv_cache_options: {enable_nz: true}}}"
    good: "prefill: {options: {plugin_params: {plugin_type: prefix_cache}, kv_cache_options: {enable_nz: true}}}"
  mtp-advice:
    finds: MTP on one role only, above 68000 tokens, or with features that the manual excludes
    why: The vendor supports none of these, and its own 128k presets turn MTP off.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/feature/mtp.md
    base: split
    bad: "prefill: {MTP: false}"
    good: "{prefill: {MTP: false}, decode: {MTP: false}}"
  prefill-tokens:
    finds: A maxPrefillTokens below maxInputTokenLen
    why: The longest prompt would not fit in a batch, so the engine refuses the config, on decode too.
    source: Ascend/MindIE-LLM, src/config_manager/config_manager_impl.cpp
    base: split
    bad: "prefill: {maxPrefillTokens: 8192}"
    good: "prefill: {maxPrefillTokens: 18000}"
  length-capped:
    finds: An input or output limit above maxSeqLen, or truncation turned on
    why: The engine starts, and then serves less than the file promises.
    source: https://github.com/gpustack/gpustack/issues/4132
    base: mixed
    bad: "mixed: {maxInputTokenLen: 32768}"
    good: "{maxSeqLen: 32k, mixed: {maxInputTokenLen: 32768}}"
  role-lengths:
    finds: Different length limits on prefill and decode
    why: A request between the two limits passes one role and fails on the other.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: split
    bad: "decode: {maxSeqLen: 32000}"
    good: "{prefill: {maxSeqLen: 32000}, decode: {maxSeqLen: 32000}}"
  short-answers:
    finds: A maxIterTimes of 512 or less with a far larger maxSeqLen
    why: The stock value cuts every answer at 512 tokens, which stops a reasoning model in mid-thought.
    source: Ascend/MindIE-LLM, docs/zh/user_guide/user_manual/service_parameter_configuration.md
    base: mixed
    bad: "mixed: {maxIterTimes: 512}"
    good: "mixed: {maxIterTimes: 8192}"
  batch-limits:
    finds: Scheduler limits that contradict maxBatchSize or each other
    why: The engine exits while it reads its config.
    source: Ascend/MindIE-LLM, src/config_manager/schedule_config.cpp
    base: config
    bad: "/BackendConfig/ScheduleConfig/maxPrefillBatchSize: 500"
    good: "/BackendConfig/ScheduleConfig/maxPrefillBatchSize: 50"
  device-ids:
    finds: An npuDeviceIds that disagrees with worldSize or modelInstanceNumber
    why: The engine checks this first and exits, even where a rank table would then replace both.
    source: Ascend/MindIE-LLM, src/config_manager/backend_config.cpp
    base: config
    bad: "/BackendConfig/npuDeviceIds: [[0, 1, 2, 3]]"
    good: "/BackendConfig/npuDeviceIds: [[0, 1, 2, 3, 4, 5, 6, 7]]"
  model-name:
    finds: A model or adapter name or a weight path that MindIE refuses, or a weight folder without config.json
    why: The engine exits while it reads its config. A Hugging Face name with its slash is such a name.
    source: Ascend/MindIE-LLM, src/config_manager/model_deploy_config.cpp
    base: mixed
    bad: "model: {servedName: Qwen/Qwen3}"
    good: "model: {servedName: Qwen3}"
  listen-address:
    finds: An address that a server or the layerwise proxy cannot listen on
    why: MindIE exits on 0.0.0.0 without allowAllZeroIpListening. Decode calls the layerwise proxy back, so that needs a real IPv4 address.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: config
    bad: "/ServerConfig: {ipAddress: 0.0.0.0}"
    good: "/ServerConfig: {ipAddress: 0.0.0.0, allowAllZeroIpListening: true}"
  tls-files:
    finds: A TLS path that MindIE refuses, or an installed config.json whose certificates are absent
    why: The server reads each file from a subfolder of its install folder, and does not start without it.
    source: Ascend/MindIE-LLM, src/config_manager/server_config.cpp
    base: mixed
    bad: "tls: {caCert: ca.pem}"
    good: "tls: {caCert: certs/ca.pem}"
  deploy-path:
    finds: A mindie_env_path that the deploy script refuses, or that misses the rendered file
    why: The script takes only letters, digits and `_./-` in a path.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: split
    bad: "deployDir: ./r1 prod"
    good: "deployDir: ./r1-prod"
  scale-state:
    finds: Scale numbers without a model_id, or that leave too few or too many instances
    why: The deploy script refuses the file.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: user-config
    bad: "/deploy_config: {p_instances_scale_num: 1}"
    good: "/deploy_config: {p_instances_scale_num: 1, model_id: r1_1}"
  already-deployed:
    finds: A user_config.json with a model_id and nothing to scale
    why: The deploy script writes the id into its input, and takes that file again only to scale.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: user-config
    bad: "/deploy_config/model_id: r1_1"
    good: '/deploy_config/model_id: ""'
  coordinator-memory:
    finds: More buffered requests than the coordinator has memory for
    why: The deploy script refuses max_requests × body_limit × 1.2 above the coordinator's memory, which allows 10240 requests with the stock files.
    source: Ascend/MindIE-Motor, mindie_motor/src/example/deploy_scripts/deploy_ac_job.py
    base: user-config
    bad: "/mindie_ms_coordinator_config/request_limit/max_requests: 20000"
    good: "/mindie_ms_coordinator_config/request_limit/max_requests: 10240"
  request-limit:
    finds: A max_requests too low for the number of prefill instances
    why: The coordinator turns requests away while the instances still have room.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: user-config
    bad: "/mindie_ms_coordinator_config/request_limit/max_requests: 1000"
    good: "/mindie_ms_coordinator_config/request_limit/max_requests: 10240"
  timeouts:
    finds: A timeout shorter than the vendor advises
    why: Long prompts and long answers are cut off although nothing is wrong.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: config
    bad: "/ServerConfig/e2eTimeout: 60"
    good: "/ServerConfig/e2eTimeout: 600"
  distributed-flags:
    finds: Switches for several nodes that disagree with each other or with the layout
    why: One fact is written in several places, and the boot script and the engine each read another of them.
    source: Ascend/msit, msprechecker's mindie.cmate
    base: user-config
    bad: "/mindie_server_decode_config/ServerConfig/distDPServerEnabled: false"
    good: "/mindie_server_decode_config/ServerConfig/distDPServerEnabled: true"
  rank-table:
    finds: A rank table whose counts, device addresses or super pod entries do not fit its servers
    why: The engine or HCCL exits while it reads the table.
    source: Ascend/MindIE-LLM, src/config_manager/ranktable_config.cpp
    base: ranks
    bad: |
      sed -i 's/"server_count": "2"/"server_count": "3"/' ranktable.json
    good: |
      # server_count stays "2", the length of server_list
  rank-order:
    finds: Ranks out of order, or an id or address used twice, in a rank table
    why: The engine checks neither, and fails later with a message about something else.
    source: Ascend/MindIE-LLM, src/config_manager/ranktable_config.cpp
    base: ranks
    bad: sed -i s/198.51.100.2/198.51.100.1/ ranktable.json
    good: sed -i s/198.51.100.2/198.51.100.3/ ranktable.json
  rank-table-host:
    finds: A host whose address is not in its rank table, or is another host's
    why: The engine finds no devices for itself, and blames a repeated device id.
    source: Ascend/MindIE-LLM, src/config_manager/backend_config.cpp
    base: ranks
    bad: sed -i s/192.0.2.2/192.0.2.9/ hosts/*/env
    good: sed -i s/192.0.2.2/192.0.2.9/ hosts/*/{env,config.json} ranktable.json
  launch-variables:
    finds: A variable that MindIE needs and lacks, or one that overrides the config
    why: Releases read the rank table's path under two names, and without OMP_NUM_THREADS a large model can load for hours.
    source: Ascend/MindIE-LLM, docs/zh/faq/faq.md
    base: mixed
    bad: "env: {OMP_NUM_THREADS: null}"
    good: "env: {OMP_NUM_THREADS: 8}"

  # Containers and the objects of a cluster.
  container-value:
    finds: A container's or a pod's setting that its tool refuses, or with which the servers cannot start
    why: A schema checks only the shape of a file, so many such values fail only at the launch.
    source: The manuals of Docker, Compose and Kubernetes; kubernetes-sigs/lws, leaderworkerset_webhook.go
    base: container
    bad: "patch: {run.sh: {/servers/options/restart: sometimes}}"
    good: "patch: {run.sh: {/servers/options/restart: always}}"
  container-devices:
    finds: A device that a server uses and its container does not get
    why: A container without privilege sees only its own devices, and numbers them from 0.
    source: gpustack/gpustack, issue 3352; vllm-project/vllm-ascend, docs/source/installation.md
    base: cluster
    bad: 'env: {ASCEND_RT_VISIBLE_DEVICES: "4,5,6,7"}'
    good: 'env: {ASCEND_RT_VISIBLE_DEVICES: "0,1,2,3"}'
  container-health:
    finds: A health check on a port where no server of the container answers
    why: The container never counts as ready, and a cluster restarts it for ever.
    source: moeconf
    base: container
    bad: "patch: {start.sh: {/processes/0/flags/port: 9000}}"
    good: "ports: {http: 9000}"
  container-variable:
    finds: A variable that a start script needs and its container is not given
    why: The script stops at once, unless the image sets the variable. A pod inherits nothing from your shell.
    source: moeconf
    base: cluster
    bad: "env: {HF_TOKEN: {fromEnv: HF_TOKEN}}"
    good: "env: {HF_TOKEN: {fromSecret: {name: hub, key: token}}}"
  shared-memory:
    finds: A container with too little shared memory
    why: MindIE refuses to start without 656 MiB for each dp rank. For vLLM, less than 1 GiB is a warning.
    source: Ascend/MindIE-LLM, shared_memory.h; vllm-project/vllm-ascend, docs/source/installation.md
    base: mixed
    bad: "{launcher: docker, image: 'mindie:3.0.0-800I-A2', container: {shmSize: 512m}}"
    good: "{launcher: docker, image: 'mindie:3.0.0-800I-A2', container: {shmSize: 2g}}"
  object-name:
    finds: A name or a label that Kubernetes or Docker does not allow
    why: The cluster refuses the object, or accepts it and then cannot create its pods.
    source: kubernetes-sigs/lws, leaderworkerset_webhook.go and its troubleshooting page
    base: cluster
    bad: "name: qwen3.5"
    good: "name: qwen3-5"
  object-size:
    finds: A ConfigMap of more than 1 MiB
    why: The API server refuses it. One ConfigMap holds the scripts of all pods of an instance.
    source: Kubernetes 1.34, as run
    base: shell
    bad: |
      printf 'env: {NOTE: %0120000d}' 0 > note.yaml
      moeconf resolve --overlay note.yaml --launcher kubernetes --engine vllm --name a --hardware A2 \
        --model deepseek-r1 --max-seq-len 8k --set version=2 --set 'mixed={dp: 16, tp: 8}'
    good: |
      printf 'env: {NOTE: %01200d}' 0 > note.yaml
      moeconf resolve --overlay note.yaml --launcher kubernetes --engine vllm --name a --hardware A2 \
        --model deepseek-r1 --max-seq-len 8k --set version=2 --set 'mixed={dp: 16, tp: 8}'
  npu-resource:
    finds: A request for devices, or a schedule policy, that the cluster cannot meet
    why: The API server accepts any name, and the pods then wait for ever.
    source: Ascend/mind-cluster, docs/en/scheduling/api/volcano.md and ascend910a3/superpod/frame.go
    base: cluster
    bad: "kubernetes: {resourceName: huawei.com/Asend910}"
    good: "kubernetes: {resourceName: huawei.com/ascend-1980}"

  # vLLM-Ascend and PyMotor.
  shell-syntax:
    finds: A script that bash would not run as it looks
    why: An open quote stops the script, and a space after a backslash ends the command, so the flags below it are lost.
    source: the Bash manual, Quoting
    base: script
    bad: vllm serve /data/qwen --served-model-name 'qwen
    good: vllm serve /data/qwen --served-model-name 'qwen'
  ray-cluster:
    finds: A Ray node that does not reach its head, or a Ray cluster with too few devices
    why: vLLM then waits for its devices until it times out.
    source: vllm-project/vllm, vllm/v1/executor/ray_utils.py; ray-project/ray, python/ray/scripts/scripts.py
    base: script
    bad: |
      ssh n1 ray start --head --port 6380
      ssh n2 ray start --address n1:6379
      ssh n1 vllm serve /data/qwen --distributed-executor-backend ray
    good: |
      ssh n1 ray start --head --port 6380
      ssh n2 ray start --address n1:6380
      ssh n1 vllm serve /data/qwen --distributed-executor-backend ray
  flag-value:
    finds: A vLLM flag, or a key in its JSON, with a value that the release refuses
    why: vLLM exits while it reads its arguments. In a config file it drops a false instead, and the default applies.
    source: vllm-project/vllm, vllm/utils/argparse_utils.py
    base: flags
    bad: --gpu-memory-utilization 90
    good: --gpu-memory-utilization 0.9
  prefill-cp:
    finds: Prefill context parallelism that this release does not allow
    why: Early releases may need a variable for it, those from 0.22 need dp 1, and from 0.25 only the second model runner takes it.
    source: vllm-project/vllm-ascend, vllm_ascend/platform.py
    base: vllm
    bad: "{engineVersion: 0.25, prefill: {dp: 1, cp: 2}}"
    good: "{engineVersion: 0.23, prefill: {dp: 1, cp: 2}}"
  decode-cp:
    finds: A decode context parallel size (sp) that does not suit tp, the KV heads or the block size
    why: It reuses the devices of a tp group that hold the same KV head, so vLLM refuses any other size.
    source: vllm-project/vllm, vllm/config/parallel.py
    base: vllm
    bad: "prefill: {sp: 3}"
    good: "prefill: {sp: 4}"
  decode-cp-advice:
    finds: Decode context parallelism where the manual advises against it
    why: With GQA it should divide tp / KV heads. The manual excludes it with speculation in a mixed instance, and with sparse attention on one role only it lowers accuracy.
    source: vllm-project/vllm-ascend, docs/source/user_guide/feature_guide/context_parallel.md
    base: deepseek
    bad: -tp 8 -dcp 8 -sc '{"method":"mtp","num_speculative_tokens":1}'
    good: -tp 8 -dcp 8
  dp-rank:
    finds: Data parallel ranks that are out of range, repeated or missing
    why: vLLM refuses a rank out of range, and an instance that lacks one waits for ever.
    source: vllm-project/vllm, vllm/config/parallel.py
    base: flags
    bad: --data-parallel-size 2 --data-parallel-rank 2
    good: --data-parallel-size 2 --data-parallel-rank 1
  headless:
    finds: A later node that serves HTTP, or a proxy that lists a node that does not
    why: Everything starts, and the proxy answers with server errors.
    source: https://github.com/vllm-project/vllm-ascend/issues/15116
    base: flags
    bad: --tensor-parallel-size 16 --nnodes 2 --node-rank 1
    good: --tensor-parallel-size 16 --nnodes 2 --node-rank 1 --headless
  visible-devices:
    finds: A process that sees too few devices, the wrong ones, or lists them out of order
    why: ASCEND_RT_VISIBLE_DEVICES takes positions, not the slots that npu-smi shows, and the error names the wrong device.
    source: https://github.com/vllm-project/vllm-ascend/pull/10227
    base: script
    bad: ASCEND_RT_VISIBLE_DEVICES=0,1 vllm serve /data/qwen --tensor-parallel-size 4
    good: ASCEND_RT_VISIBLE_DEVICES=0,1,2,3 vllm serve /data/qwen --tensor-parallel-size 4
  instance-mismatch:
    finds: Processes of one instance with different degrees, or of one service with different models or lengths
    why: Each counts another number of ranks, so their group cannot form.
    source: vllm-project/vllm, vllm/config/parallel.py
    base: script
    bad: |
      vllm serve /data/qwen -dp 2 -dpa 192.0.2.1 --data-parallel-rank 0 --port 7100 -tp 4 &
      vllm serve /data/qwen -dp 2 -dpa 192.0.2.1 --data-parallel-rank 1 --port 7101 -tp 2
    good: |
      vllm serve /data/qwen -dp 2 -dpa 192.0.2.1 --data-parallel-rank 0 --port 7100 -tp 4 &
      vllm serve /data/qwen -dp 2 -dpa 192.0.2.1 --data-parallel-rank 1 --port 7101 -tp 4
  batched-tokens:
    finds: Too few batched tokens for the sequences and their drafts, or for whole prompts
    why: vLLM refuses to start.
    source: https://github.com/vllm-project/vllm-ascend/pull/4365
    base: vllm
    bad: "decode: {maxBatchedTokens: 16, maxBatchSize: 28}"
    good: "decode: {maxBatchedTokens: 256, maxBatchSize: 28}"
  kv-config:
    finds: A KV transfer config that lacks a role, a size or the right interleave size
    why: The connector needs the dp and tp of both sides, and stops at start without them.
    source: vllm-project/vllm-ascend, vllm_ascend/distributed/kv_transfer/kv_p2p/mooncake_connector.py
    base: script
    bad: |
      vllm serve /data/qwen --kv-transfer-config '{"kv_connector": "MooncakeConnectorV1", "kv_role": "kv_producer"}'
    good: &producer |
      vllm serve /data/qwen --kv-transfer-config '{"kv_connector": "MooncakeConnectorV1", "kv_role": "kv_producer",
        "kv_connector_extra_config": {"prefill": {"dp_size": 1, "tp_size": 1}, "decode": {"dp_size": 4, "tp_size": 1}}}'
  kv-sizes:
    finds: Sizes in the KV transfer config that differ from a role's flags
    why: The same number is typed in several places, and each side checks only its own half.
    source: https://github.com/vllm-project/vllm-ascend/issues/8442
    base: script
    bad: |
      vllm serve /data/qwen --kv-transfer-config '{"kv_connector": "MooncakeConnectorV1", "kv_role": "kv_producer",
        "kv_connector_extra_config": {"prefill": {"dp_size": 1, "tp_size": 8}, "decode": {"dp_size": 4, "tp_size": 1}}}'
    good: *producer
  kv-layout:
    finds: Prefill and decode degrees or blocks between which the connector cannot move a cache
    why: Most are refused at start. A mismatch in context parallelism starts, and fails at the first transfer.
    source: vllm-project/vllm-ascend, vllm_ascend/distributed/kv_transfer/kv_p2p/mooncake_connector.py
    base: vllm
    bad: "decode: {dp: 2, tp: 16}"
    good: "decode: {dp: 4, tp: 8}"
  kv-connector:
    finds: A connector that the release, the model or the other role does not have
    why: No cache can pass from prefill to decode.
    source: vllm-project/vllm-ascend, vllm_ascend/ascend_config.py
    base: vllm
    bad: "{engineVersion: 0.18, kvConnector: MooncakeHybridConnector}"
    good: "{engineVersion: 0.18, kvConnector: MooncakeConnectorV1}"
  sequence-parallel:
    finds: Sequence parallelism (FlashComm1) with tp 1, or without expert parallelism
    why: vLLM-Ascend refuses to start.
    source: https://github.com/vllm-project/vllm-ascend/pull/4014
    base: vllm
    bad: "decode: {env: {VLLM_ASCEND_ENABLE_FLASHCOMM1: 1}}"
    good: "prefill: {env: {VLLM_ASCEND_ENABLE_FLASHCOMM1: 1}}"
  scheduler-role:
    finds: The balance or recompute scheduler in a role that it is not for
    why: Most such uses are refused. The recompute scheduler on prefill has lowered accuracy instead.
    source: https://github.com/vllm-project/vllm-ascend/pull/11265
    base: vllm
    bad: "decode: {env: {VLLM_ASCEND_BALANCE_SCHEDULING: 1}}"
    good: "decode: {env: {VLLM_ASCEND_BALANCE_SCHEDULING: 0}}"
  finegrained-tp:
    finds: A size in finegrained_tp_config that the layout does not allow
    why: Each size groups dp ranks, so vLLM-Ascend refuses one that does not divide dp.
    source: vllm-project/vllm-ascend, vllm_ascend/ascend_config.py
    base: vllm
    bad: "decode: {options: {additional-config: {finegrained_tp_config: {lmhead_tensor_parallel_size: 12}}}}"
    good: "decode: {options: {additional-config: {finegrained_tp_config: {lmhead_tensor_parallel_size: 16}}}}"
  additional-config:
    finds: Keys of --additional-config that have a wrong value, exclude each other or do not suit the role
    why: vLLM-Ascend refuses them, or switches one of them off.
    source: vllm-project/vllm-ascend, vllm_ascend/ascend_config.py
    base: vllm
    bad: "prefill: {options: {additional-config: {enable_kv_nz: true}}}"
    good: "decode: {options: {additional-config: {enable_kv_nz: true}}}"
  eplb-config:
    finds: Expert balancing with an unknown key or a wrong value, or without what it needs
    why: vLLM-Ascend refuses to start.
    source: vllm-project/vllm-ascend, vllm_ascend/ascend_config.py
    base: vllm
    bad: "prefill: {options: {additional-config: {eplb_config: {dynamic_eplb: true}}}}"
    good: 'prefill: {options: {additional-config: {eplb_config: {dynamic_eplb: true}}}, env: {DYNAMIC_EPLB: "true"}}'
  speculative-limit:
    finds: More than 15 draft tokens
    why: The attention operator takes 16 tokens a request in a decode step, and an assertion stops the launch.
    source: vllm-project/vllm-ascend, vllm_ascend/attention/mla_v1.py
    base: vllm
    bad: "decode: {speculativeTokens: 16}"
    good: "decode: {speculativeTokens: 3}"
  speculative-advice:
    finds: Draft tokens on prefill that do not suit those on decode
    why: The manual advises 1 on prefill and 1 or more on decode, but the same number on both for Mamba hybrids and for DSpark. Some of the vendor's own tests use 3 on prefill.
    source: vllm-project/vllm-ascend, docs/source/user_guide/feature_guide/speculative_decoding.md
    base: vllm
    bad: "prefill: {speculativeTokens: 3}"
    good: "decode: {speculativeTokens: 3}"
  graph-mode:
    finds: Graph mode with blocking launches, or with sizes or a head count that it does not take
    why: The launch fails. Device errors advise ASCEND_LAUNCH_BLOCKING=1, so it lingers in scripts after debugging.
    source: https://github.com/vllm-project/vllm-ascend/pull/3574
    base: script
    bad: ASCEND_LAUNCH_BLOCKING=1 vllm serve /data/qwen
    good: ASCEND_LAUNCH_BLOCKING=1 vllm serve /data/qwen --enforce-eager
  hccl-buffer:
    finds: An HCCL_BUFFSIZE too small to dispatch a full batch to the experts
    why: The dispatch operator fails, at times with an address error that never names the buffer.
    source: https://github.com/vllm-project/vllm-ascend/pull/5287
    base: vllm
    bad: "decode: {maxBatchSize: 28, env: {HCCL_BUFFSIZE: 50}}"
    good: "decode: {maxBatchSize: 28, env: {HCCL_BUFFSIZE: 1024}}"
  reserved-port:
    finds: A port in the range from which Mooncake picks its own
    why: Now and then the port is already taken, so the same launch works one day and fails the next. It is said once for a deployment.
    source: https://github.com/vllm-project/vllm-ascend/pull/6455
    base: vllm
    bad: "ports: {kv: 30000}"
    good: "ports: {kv: 36000}"
  unknown-option:
    finds: A flag, or a key in a flag's JSON, that the release refuses
    why: vLLM exits while it reads its arguments. Each release adds some names and removes others.
    source: vllm-project/vllm, vllm/engine/arg_utils.py
    base: vllm
    bad: "{engineVersion: 0.23, decode: {options: {swap-space: 4}}}"
    good: "{engineVersion: 0.13, decode: {options: {swap-space: 4}}}"
  ignored-option:
    finds: A key of --additional-config or a variable that the release does not read
    why: The server starts without the feature that you asked for, and says nothing.
    source: vllm-project/vllm-ascend, vllm_ascend/ascend_config.py
    base: vllm
    bad: "decode: {options: {additional-config: {enable_npugraph_ex: true}}}"
    good: "decode: {options: {additional-config: {ascend_compilation_config: {enable_npugraph_ex: true}}}}"
  flag-conflict:
    finds: A flag that needs or excludes another, or that this platform or model does not take
    why: vLLM refuses to start, or switches the feature off.
    source: vllm-project/vllm, vllm/engine/arg_utils.py and vllm/config/
    base: vllm
    bad: "decode: {options: {enable-auto-tool-choice: true, tool-call-parser: null}}"
    good: "decode: {options: {enable-auto-tool-choice: true, tool-call-parser: deepseek_v3}}"
  speculative-config:
    finds: A speculative method without what it needs, or in a layout that it does not take
    why: vLLM refuses to start.
    source: vllm-project/vllm, vllm/config/speculative.py
    base: vllm
    bad: "decode: {speculativeMethod: eagle3}"
    good: "decode: {speculativeMethod: eagle3, options: {speculative-config: {model: /data/eagle3}}}"
  model-options:
    finds: A parser, tokenizer mode, block size or connector that does not suit the model
    why: The server starts, but its tool calls or thoughts come out wrong, or the cache does not reach decode.
    source: vllm-project/vllm-ascend, docs/source/tutorials/models/; vllm-project/recipes
    base: vllm
    bad: "decode: {options: {tool-call-parser: hermes}}"
    good: "decode: {options: {tool-call-parser: deepseek_v3}}"
  model-advice:
    finds: A script without the parsers of its model, or without the keys that turn its INT8 cache on
    why: Tool calls and thoughts then reach the client as plain text, or the cache takes twice the memory.
    source: vllm-project/vllm-ascend, docs/source/tutorials/models/; vllm-project/recipes
    base: shell
    bad: echo 'vllm serve /w -tp 4' > s.sh; moeconf check s.sh --model qwen3-30b-a3b
    good: echo 'vllm serve /w -tp 4 --enable-auto-tool-choice --tool-call-parser hermes' > s.sh; moeconf check s.sh --model qwen3-30b-a3b
  host-driver:
    finds: A host without the NPU driver
    why: No server can open a device.
    source: vllm-project/vllm-ascend, csrc/scripts/package/common/sh/common_func.inc
    base: host
    bad: rm -r usr/local/Ascend/driver
    good: echo Version=25.5.1 > usr/local/Ascend/driver/version.info
  device-file:
    finds: A device file that the servers need, and that the host lacks
    why: The container does not start, or a rank finds no device.
    source: The `docker run` commands in the vendor's manuals; vllm-project/vllm-ascend, issue 16309
    base: host
    bad: rm dev/davinci3
    good: touch dev/davinci8
  host-interface:
    finds: An address that the host does not have, or an interface that is missing, down or without that address
    why: The server cannot listen, or its ranks wait for each other until they time out.
    source: vllm-project/vllm-ascend, docs/source/tutorials/
    base: host
    bad: more=(--set nic=eth99)
    good: more=(--set nic=lo)
  busy-port:
    finds: A port of the deployment that another process holds
    why: The server fails when it comes to listen, or shares the port with an old one that then gets some of its requests.
    source: Ascend/MindIE-LLM, src/server/endpoint/http_wrapper/http_server.cpp; vllm-project/vllm, vllm/entrypoints/openai/api_server.py
    base: host
    bad: "echo '0: 00000000:0401 00000000:0000 0A 0:0 0:0 0 0 0 7' > proc/net/tcp  # port 1025"
    good: "echo '0: 00000000:0016 00000000:0000 0A 0:0 0:0 0 0 0 7' > proc/net/tcp  # port 22"
  host-mount:
    finds: A mount whose source the host lacks, or a log folder that cannot be made
    why: The container or the start script stops at once.
    source: The files that moeconf writes
    base: host
    bad: touch logs; more=(--set logPath=/logs)
    good: mkdir logs; more=(--set logPath=/logs)
  weight-files:
    finds: A weight folder, config, index or shard that is missing, or a shard that is not as long as its header says
    why: The server fails after it has loaded the other shards. With quantized weights it may start and answer wrongly.
    source: huggingface/safetensors, safetensors/src/tensor.rs; vllm-project/vllm, vllm/model_executor/model_loader/
    base: host
    bad: truncate -s 9 data/weights/qwen/model.safetensors
    good: truncate -s 10 data/weights/qwen/model.safetensors
  weight-config:
    finds: Weights of another model than the one that is named
    why: The layout and the parsers were chosen for the named model, and clients get another under its name.
    source: The models' own config.json files
    base: host
    bad: sed -i s/2048/4096/ data/weights/qwen/config.json
    good: sed -i s/151936/152064/ data/weights/qwen/config.json
  device-address:
    finds: A device address in the rank table that differs from the one in the host's /etc/hccn.conf
    why: HCCL waits for a device that does not answer, until it times out.
    source: vllm-project/vllm-ascend, docs/source/installation.md
    base: paired-host
    bad: address_0=198.51.100.7
    good: address_0=198.51.100.1
  missing-file:
    finds: A certificate, key or rank table that the engine will not find on the host
    why: MindIE refuses to start.
    source: Ascend/MindIE-LLM, src/config_manager/param_checker.cpp
    base: host
    bad: export MIES_INSTALL_PATH=/data; more=(--set tls=true)
    good: export MIES_INSTALL_PATH=/data; more=(--set tls=false)
  file-access:
    finds: A certificate, key or weight file whose owner or mode the engine refuses
    why: MindIE refuses to start.
    source: Ascend/MindIE-LLM, src/utils/log/file_utils.cpp and src/utils/safe_path.cpp
    base: host
    bad: chmod 666 data/weights/qwen/model.safetensors
    good: chmod 644 data/weights/qwen/model.safetensors
  unknown-failure:
    finds: The first real error in logs that show no known cause
    why: The errors after it usually only follow from it.
    source: The logs themselves
    base: log
    bad: "TypeError: forward() takes 2 arguments"
    good: Daemon start success!
  unfinished-log:
    finds: Logs that show neither an error nor a server that is ready
    why: The server may still load, may wait for another node, or may have been killed from outside.
    source: The logs themselves
    base: log
    bad: "Loading safetensors checkpoint shards:  44% Completed"
    good: Daemon start success!
  started:
    finds: The line in which a server says that it is ready
    why: The errors before it did not stop the launch.
    source: Ascend/MindIE-LLM, src/server/daemon/llm_daemon.cpp; the uvicorn server
    base: shell
    bad: echo 'Daemon start success!' | moeconf triage -
    good: echo 'Daemon start success!' | moeconf triage - --ignore started
  calibration:
    finds: The memory figures of a good start, which calibrate the estimate
    why: The estimate of the overhead can be wrong by several GiB.
    source: vllm-project/vllm-ascend, vllm_ascend/worker/worker.py; Ascend/MindIE-LLM, mindie_llm/text_generator/generator.py
    base: log
    bad: |
      Allocated 30.5 (GiB) NPU memory for KVcache.
      Daemon start success!
    good: Daemon start success!
  other-launch:
    finds: The failure of an earlier start in the same log, or memory figures that do not suit the spec
    why: What such lines show does not hold for the present launch.
    source: The logs themselves
    base: log
    bad: |
      Model loading took 55.20 GiB memory.
      Allocated 2.5 (GiB) NPU memory for KVcache.
      Daemon start success!
    good: |
      Model loading took 7.50 GiB memory.
      Allocated 30.5 (GiB) NPU memory for KVcache.
      Daemon start success!
