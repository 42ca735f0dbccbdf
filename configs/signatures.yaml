# What a failed launch prints, for `moeconf triage` and `moeconf rules`. docs/architecture.md describes the keys.
# A line belongs to the first signature that it fits. Ids are public: never rename one.
#
# In a phrase, {name} is a number, <name> is any text up to what follows it, and * passes over any text.
# VA is vllm-project/vllm-ascend v0.23.0, V is vLLM at 425c4ea (July 2026), and M is Ascend/MindIE-LLM 8b4871a.
# The examples are made up, in the form of the source's message.

# Buffers, batches and graphs.

fused-buffer-too-small:
  kind: cause
  runtime: vllm
  phrases: ["HCCL_BUFFSIZE is too SMALL, m = {tokens}, * 3MB)= {needed}MB, HCCL_BUFFSIZE={present}MB"]
  says:
    - the fused MoE operator needs an HCCL buffer of {needed} MB for {tokens} tokens, and it has {present} MB
    - the HCCL buffer is too small for the fused MoE operator
  help: ["set HCCL_BUFFSIZE to {needed+1} or more, or make the batch smaller", raise HCCL_BUFFSIZE]
  changes: [{raise: ROLE.env.HCCL_BUFFSIZE, to: ["{needed+1}"]}]
  rules: [hccl-buffer]
  source: VA csrc/mc2/dispatch_ffn_combine/op_host/dispatch_ffn_combine_tiling.cpp
  example: "HCCL_BUFFSIZE is too SMALL, m = 16384, k = 7168, topK = 8 expected HCCL_BUFFSIZE is ((m * k * topK * sizeof(int8_t)) * 3 + 3MB)= 2698MB, HCCL_BUFFSIZE=1024MB."

# On a 950DT the window is twice the variable. One code path takes 1 MB off the window.
buffer-too-small:
  kind: cause
  codes: [EZ1008, EZ9999, "561002"]
  phrases:
    - "HCCL_BUFFSIZE is too SMALL"
    - "HCCL_BUFFSIZE_EP is too SMALL"
  details:
    - "too SMALL, * = {needed}MB, HCCL_BUFFSIZE="
    - "MB, HCCL_BUFFSIZE={present}MB"
    - "actual CCL_BUFFSIZE={window}MB"
  says:
    - a full batch needs an HCCL window of {needed} MB, and it has {window} MB
    - a full batch needs an HCCL buffer of {needed} MB, and it has {present} MB
    - the HCCL buffer is too small for a full batch
  help:
    - set HCCL_BUFFSIZE to {needed*present/window+1} or more, or make the batch smaller
    - set HCCL_BUFFSIZE to {needed+1} or more, or make the batch smaller
    - raise HCCL_BUFFSIZE, or make the batch smaller
  changes:
    - {raise: ROLE.env.HCCL_BUFFSIZE, to: ["{needed*present/window+1}", "{needed+1}"]}
    - {raise: ROLE.env.HCCL_BUFFSIZE, to: ["{now*2}"], without: needed}
  rules: [hccl-buffer, ep-buffer]
  source: CANN's tiling of the dispatch operators; vllm-ascend issue 4051
  example: "EZ9999[PID: 940] (EZ9999):  HCCL_BUFFSIZE is too SMALL, maxBs = 256, h = 7168, epWorldSize = 32, localMoeExpertNum = 8, k = 8, NEEDED_HCCL_BUFFSIZE(((maxBs * tokenNeedSizeDispatch) + maxBs) * 2) = 1628MB, HCCL_BUFFSIZE=1200MB."

address-out-of-range:
  kind: symptom
  phrases: [DDR address of the MTE instruction is out of range]
  says: [a kernel reached outside its memory]
  help: ["an HCCL buffer that is too small does this on some releases, so raise HCCL_BUFFSIZE first; otherwise it is a fault of the kernel"]
  changes: [{raise: ROLE.env.HCCL_BUFFSIZE, to: ["{now*2}"]}]
  rules: [hccl-buffer]
  source: CANN, as seen in vllm-ascend issue 2674 and in its CI
  example: "The extend info: errcode:(0x800000, 0, 0) errorStr: The DDR address of the MTE instruction is out of range."

no-token-slots:
  kind: cause
  runtime: vllm
  phrases: ["max_num_scheduled_tokens is set to {left} * does not allow any tokens"]
  says: ["the draft tokens leave {left} tokens of a step for the requests", the draft tokens take up the whole step]
  help:
    - raise --max-num-batched-tokens by more than {0-left}, or use fewer sequences or draft tokens
    - raise --max-num-batched-tokens, or use fewer sequences or draft tokens
  changes: [{raise: ROLE.maxBatchedTokens, to: ["{now*2-left}"]}]
  rules: [batched-tokens]
  source: V config/vllm.py
  example: "Value error, max_num_scheduled_tokens is set to -240 based on the speculative decoding settings, which does not allow any tokens to be scheduled."

graph-shapes:
  kind: cause
  runtime: vllm
  phrases: ["Can't determine cudagraph shapes that are both a multiple of {step} * spec-decode and {tp} "]
  says:
    - with sequence parallelism, one of tp {tp} and the draft tokens plus one ({step}) must divide the other
    - tp and the number of draft tokens do not suit each other
  help: ["change the number of draft tokens or tp, or turn FlashComm1 off"]
  changes:
    - {lower: ROLE.speculativeTokens, to: ["7", "3", "1"]}
  rules: [graph-mode, sequence-parallel]
  source: V config/compilation.py
  example: "ValueError: Can't determine cudagraph shapes that are both a multiple of 3 (num_speculative_tokens + 1) required by spec-decode and 8 (tensor_parallel_size) required by sequence parallelism"

array-shapes:
  kind: symptom
  phrases: ["could not broadcast input array from shape ({one},) into shape ({other},)"]
  says: ["a batch of {one} does not fit a buffer of {other}", a batch does not fit its buffer]
  help: ["older releases do this where tp and the draft tokens plus one do not divide each other; change one of them, or turn FlashComm1 off"]
  rules: [graph-mode, sequence-parallel]
  source: NumPy, as seen in vllm-ascend issue 11231
  example: "ValueError: could not broadcast input array from shape (29,) into shape (31,)"

no-graph-size:
  kind: cause
  runtime: vllm
  phrases:
    - "No valid cudagraph sizes after rounding to multiple of {multiple} "
    - "cudagraph_capture_sizes [*values that are multiples of tp_size {multiple}"
  says: ["no size for graph capture is a multiple of {multiple}", no size for graph capture is left]
  help:
    - give cudagraph_capture_sizes a multiple of {multiple}, or allow more sequences
    - raise the capture sizes
  rules: [graph-mode, sequence-parallel]
  source: V config/compilation.py; VA platform.py
  example: "Assertion failed, cudagraph_capture_sizes [3, 6, 9, 12] does not containvalues that are multiples of tp_size 8 [type=assertion_error]"

out-of-streams:
  kind: cause
  runtime: vllm
  codes: ["207005", "207008", EL0006, EL0009]
  phrases:
    - Alloc sq cq fail
    - tream resources are insufficient
    - ACLgraph has insufficient available streams
    - known stream-resource exhaustion signature
    - "AclmdlRICaptureBegin(* error code is 20700"
  says: [graph capture has run out of streams]
  help: ["capture fewer sizes, or set cudagraph_mode to FULL_DECODE_ONLY; with a driver before 25.5.1, upgrade it"]
  changes: [{set: {ROLE.options.compilation-config.cudagraph_mode: FULL_DECODE_ONLY}}]
  source: VA compilation/acl_graph.py; vllm-ascend issues 2629 and 8393
  example: "EE9999[PID: 1802] (EE9999):  [SqCqManage]Alloc sq cq fail, stream_id=1984, retCode=0x7020023."

super-kernel:
  kind: cause
  codes: ["500001"]
  phrases: ["AclskOptimize* error code is"]
  says: [this build cannot make static or super kernels]
  help: [turn enable_static_kernel and enable_super_kernel off]
  changes: [{off: ROLE.options.additional-config.ascend_compilation_config.enable_static_kernel}]
  source: torch_npu has the call; no whole line of a log was seen
  example: "RuntimeError: NPU function error: c10_npu::skapi::AclskOptimize(model_ri_, options), error code is 500001"

# Parallelism and features.

heads-not-divisible:
  kind: cause
  runtime: vllm
  phrases: ["attention heads ({heads}) must be divisible by tensor parallel size ({tp})"]
  says: ["tp {tp} does not divide the model's {heads} attention heads", tp does not divide the attention heads]
  help: ["set tp to a divisor of {heads}", set tp to a divisor of the heads]
  rules: [attention-heads]
  source: V config/model.py
  example: "Value error, Total number of attention heads (64) must be divisible by tensor parallel size (12)."

hybrid-cache-disabled:
  kind: cause
  runtime: vllm
  phrases: [Hybrid KV cache manager is disabled but failed to convert]
  says: ["the model needs the hybrid cache manager, which a connector has turned off"]
  help: ["pass --no-disable-hybrid-kv-cache-manager, with a connector that supports it"]
  changes: [{set: {ROLE.options.disable-hybrid-kv-cache-manager: "false"}}]
  rules: [kv-connector, flag-conflict, model-options]
  source: V v1/core/kv_cache_utils.py
  example: "ValueError: Hybrid KV cache manager is disabled but failed to convert the KV cache specs to one unified type."

block-size-replaced:
  kind: advice
  runtime: vllm
  phrases: ["block size should be 32, 64 or 128"]
  says: ["this model does not take the given block size, so the server uses 32"]
  help: ["give prefill and decode the same --block-size: 32, 64 or 128"]
  changes: [{set: {ROLE.options.block-size: "128"}}]
  rules: [model-options]
  source: VA utils.py
  example: "WARNING 08-01 10:00:00 [utils.py:1391] For deepseek_v4 model, block size should be 32, 64 or 128."

dsa-cp-without-sp:
  kind: cause
  runtime: vllm
  phrases: [DSA CP requires SP to be enabled]
  says: ["enable_dsa_cp is on, and FlashComm1 is off"]
  help: [turn on both or neither]
  changes:
    - {set: {ROLE.options.additional-config.enable_flashcomm1: "true"}}
    - {off: ROLE.options.additional-config.enable_dsa_cp}
  rules: [sequence-parallel, additional-config]
  source: VA utils.py
  example: "ValueError: DSA CP requires SP to be enabled."

pp-with-mtp:
  kind: cause
  runtime: vllm
  phrases: [PP+MTP is only supported on PD-disaggregated P nodes]
  says: [this release has MTP with pipeline stages only on prefill nodes]
  help: ["turn MTP off, set pp to 1, or use release 0.24"]
  changes: [{set: {ROLE.MTP: "false", ROLE.speculativeTokens: "0"}}]
  rules: [speculative-config]
  source: VA platform.py
  example: "Value error, PP+MTP is only supported on PD-disaggregated P nodes (kv_role='kv_producer')."

pp-not-supported:
  kind: cause
  runtime: vllm
  phrases: [Pipeline parallelism is not supported for this model]
  says: ["the model, or its draft model, cannot be split into pipeline stages"]
  help: ["turn the draft tokens off, or set pp to 1"]
  changes: [{set: {ROLE.MTP: "false", ROLE.speculativeTokens: "0"}}]
  rules: [speculative-config]
  source: V config/model.py
  example: "NotImplementedError: Pipeline parallelism is not supported for this model."

connector-sizes:
  kind: cause
  runtime: vllm
  phrases: ["KV transfer '<side>' config has a conflicting <degree> parallel size. Expected {flag}, but got {config}"]
  says:
    - the connector gives {side} a {degree} parallel size of {config}, but the server has {flag}
    - the connector's sizes differ from the server's
  help:
    - write {flag} in kv_connector_extra_config, on both sides
    - make the sizes in kv_connector_extra_config equal to the flags
  rules: [kv-sizes]
  source: VA utils.py
  example: "Value error, KV transfer 'decode' config has a conflicting data parallel size. Expected 32, but got 16."

too-few-devices:
  kind: cause
  phrases:
    - "local range: [{first}, {end}) base value"
    - "local_world_size ({end}) must be less than or equal to the number of visible devices"
    - "ASCEND_RT_VISIBLE_DEVICES:[* error, input data rang"
    - Set visible device failed, invalid device=
  says: ["the ranks of this node need {end} devices, and it sees fewer", a rank needs a device that its node does not see]
  help: ["lower --data-parallel-size-local, or give the node more devices; in a container, they count from 0"]
  rules: [dp-rank, visible-devices, container-devices]
  source: V v1/engine/utils.py; VA worker/worker.py; CANN, as seen in gpustack issues 3225 and 3352
  example: 'Exception: Error setting ASCEND_RT_VISIBLE_DEVICES: local range: [8, 16) base value: "0,1,2,3,4,5,6,7"'

devices-not-ascending:
  kind: cause
  codes: ["207004", EE1001]
  phrases: ["set ASCEND_RT_VISIBLE_DEVICES:<ids> error* ascending order"]
  says: ["the device ids {ids} are not in rising order", the device ids are not in rising order]
  help: [sort the list in ASCEND_RT_VISIBLE_DEVICES]
  rules: [visible-devices]
  source: CANN, as seen in gpustack issue 2527
  example: "EE1001: [PID: 1120] The argument is invalid.Reason: set ASCEND_RT_VISIBLE_DEVICES:0,2,1,3 error, it must be configured in ascending order"

headless-mismatch:
  kind: cause
  runtime: vllm
  phrases: ["Remote engine {rank} must use --headless", "Remote engine {rank} must not use --headless"]
  says: ["the node of dp rank {rank} and the leader disagree about --headless", a node and its leader disagree about --headless]
  help: ["give --headless to every follower, unless each rank has a server of its own"]
  rules: [headless]
  source: V v1/engine/utils.py
  example: "RuntimeError: Remote engine 2 must use --headless unless in external or hybrid dp lb mode"

flashcomm-layout:
  kind: cause
  runtime: vllm
  phrases: ["Flash Comm v1 *is only supported when tp_size > 1", "Flash Comm v1 *requires enable_expert_parallel"]
  says: ["FlashComm1 needs a tp above 1, and expert parallelism"]
  help: ["add them, or turn FlashComm1 off"]
  changes:
    - {off: ROLE.env.VLLM_ASCEND_ENABLE_FLASHCOMM1}
    - {off: ROLE.options.additional-config.enable_flashcomm1}
  rules: [sequence-parallel]
  source: VA platform.py
  example: "Assertion failed, Flash Comm v1 is only supported when tp_size > 1."

recompute-scheduler:
  kind: cause
  runtime: vllm
  phrases: [recompute_scheduler_enable can only be enabled]
  says: [the recompute scheduler is on for a server that does both prefill and decode]
  help: ["remove recompute_scheduler_enable, which is for decode nodes"]
  changes: [{off: ROLE.options.additional-config.recompute_scheduler_enable}]
  rules: [scheduler-role]
  source: VA platform.py
  example: "Value error, recompute_scheduler_enable can only be enabled on PD-disaggregated D nodes"

# Memory.

request-too-long:
  kind: cause
  runtime: vllm
  phrases: [To serve at least one request]
  details:
    - "max seq len ({length}), ({needed} GiB"
    - "available KV cache memory ({free} GiB"
    - "estimated maximum model length is {longest}"
  says:
    - one request of {length} tokens needs {needed} GiB of cache, and there are {free} GiB
    - one request of the longest length does not fit into the cache
  help:
    - set --max-model-len to {longest} or less, or raise --gpu-memory-utilization
    - lower --max-model-len, or raise --gpu-memory-utilization
  changes:
    - {lower: ROLE.maxSeqLen, to: ["{longest}", "{length*free/needed}"]}
  rules: [memory-fit]
  source: V v1/core/kv_cache_utils.py
  example: "ValueError: To serve at least one request with the model's max seq len (16384), (3.14 GiB KV cache is needed, which is larger than the available KV cache memory (2.33 GiB). Based on the available memory, the estimated maximum model length is 12032."

no-cache-memory:
  kind: cause
  runtime: vllm
  phrases: ["Available KV cache memory: -{lacking} GiB", No available memory for the cache blocks]
  mayBeInfo: true
  says:
    - the weights and the overhead take {lacking} GiB more than the memory fraction allows
    - the weights and the overhead leave no memory for the cache
  help: ["use more devices, a higher --gpu-memory-utilization, or fewer batched tokens"]
  changes: [{raise: ROLE.memoryFraction, to: ["0.92", "0.95"]}]
  rules: [memory-fit]
  source: VA worker/worker.py; V v1/core/kv_cache_utils.py
  example: "INFO 08-01 10:00:00 [worker.py:594] Available KV cache memory: -0.42 GiB"

device-in-use:
  kind: cause
  runtime: vllm
  phrases: ["Free memory on device *({free}/{total} GiB) on startup is less than desired"]
  says: ["only {free} of the device's {total} GiB are free at the start", another process holds the device's memory]
  help: ["npu-smi info lists the processes on each device; end them, or lower the memory fraction"]
  source: VA worker/worker.py
  example: "ValueError: Free memory on device (12.4/61.27 GiB) on startup is less than desired GPU memory utilization (0.9, 55.14 GiB)."

warm-up-out-of-memory:
  kind: cause
  runtime: mindie
  phrases: ["Try to increase the environment value `NPU_MEMORY_FRACTION`"]
  says: [the warm-up needs more memory than the fraction allows]
  help: ["raise NPU_MEMORY_FRACTION, or lower maxPrefillTokens"]
  changes: [{raise: ROLE.memoryFraction, to: ["0.92", "0.95"]}]
  rules: [memory-fit]
  source: M mindie_llm/text_generator/generator.py
  example: "Warmup failed due to NPU out of memory. Try to increase the environment value `NPU_MEMORY_FRACTION`"

out-of-memory:
  kind: cause
  codes: [EL0004, EI0007, "207001"]
  phrases:
    - NPU out of memory
    - "EL0004* Failed to allocate memory"
    - "driver error:out of memory"
    - model inference out of memory
    - Memory resources are exhausted
  details: ["Tried to allocate <asked> (NPU *; <total> total capacity; <used> already allocated"]
  says: ["a device ran out of memory: this process has {used} of its {total}, and asked for {asked} more", a device ran out of memory]
  help: ["see with npu-smi info that no other process holds it; then use more devices if the weights were still loading, and otherwise a smaller batch or memory fraction"]
  changes:
    - {lower: ROLE.memoryFraction, to: ["0.9", "0.85", "0.8"], after: cacheGiB}
    - {lower: ROLE.maxBatchedTokens, to: ["{now/2}"], after: weightsGiB}
  rules: [memory-fit]
  source: torch_npu and CANN, as seen in vllm-ascend issues 1987, 2643 and 3141; MindIE, in gpustack issue 3541
  example: "RuntimeError: NPU out of memory. Tried to allocate 18.00 MiB (NPU 0; 61.27 GiB total capacity; 57.30 GiB already allocated; 57.30 GiB current active; 9.87 MiB free)"

warm-up-too-long:
  kind: cause
  runtime: mindie
  phrases: ["Warmup failed. * Required block number: {needed}. Left block number: {left}"]
  says: ["the warm-up needs {needed} cache blocks, and {left} are left", the warm-up does not fit into the cache]
  help: ["lower maxPrefillTokens and maxInputTokenLen, or raise NPU_MEMORY_FRACTION"]
  changes: [{lower: ROLE.maxSeqLen, to: ["{now*left/needed}"]}]
  rules: [memory-fit]
  source: M mindie_llm/text_generator/generator.py
  example: "RuntimeError: Warmup failed. This could be caused by large values. Required block number: 512. Left block number: 384."

no-shared-memory:
  kind: cause
  runtime: mindie
  phrases:
    - "Shared memory available is not enough * available size {free} and pending allocation size {needed}"
    - Available shared memory size is not enough for all executors
  says: ["/dev/shm has {free/1048576} MiB free, and the server needs {needed/1048576} MiB", /dev/shm is too small]
  help: ["give the container a larger --shm-size, or remove what earlier servers left there"]
  changes: [{set: {container.shmSize: "{needed/1073741824+1}g"}}]
  rules: [shared-memory]
  source: M src/utils/shared_memory.cpp
  example: "Shared memory available is not enough on the filesystem with  available size 1073741824 and pending allocation size 2751467520"

context-too-long:
  kind: cause
  runtime: vllm
  phrases: ["User-specified max_model_len ({length}) is greater than the derived max_model_len (<key>={longest}"]
  says: ["{length} tokens are more than the model's longest context, {longest}", the length is above the model's longest context]
  help: ["set --max-model-len to {longest} or less", lower --max-model-len]
  changes: [{lower: ROLE.maxSeqLen, to: ["{longest}"]}]
  rules: [model-context]
  source: V config/model.py
  example: "Value error, User-specified max_model_len (16384) is greater than the derived max_model_len (max_position_embeddings=8192 or model_max_length=None in model's config.json)."

# The weights and the image.

no-quantization-description:
  kind: cause
  runtime: vllm
  phrases: [Cannot find the config file for ascend, ModelSlim Quantization Config Not Found]
  says: ["--quantization ascend is set, but the weights have no quant_model_description.json"]
  help: ["use converted weights, or load these without that flag"]
  keys: [model.quantization, model.path]
  rules: [quantization-mismatch]
  source: V model_executor/model_loader/weight_utils.py; VA quantization/modelslim_config.py
  example: "ValueError: Cannot find the config file for ascend"

other-quantization:
  kind: cause
  runtime: vllm
  phrases: ["Quantization method specified in the model config (<declared>) does not match"]
  says: ["the weights' config.json declares {declared}, which is not the given quantization", the weights declare another quantization]
  help: ["use converted weights, and remove quantization_config from their config.json"]
  keys: [model.quantization, model.path]
  rules: [fp8-weights, quantization-mismatch]
  source: V config/model.py
  example: "Value error, Quantization method specified in the model config (fp8) does not match the quantization method specified in the `quantization` argument (ascend)."

fp8-config:
  kind: cause
  runtime: vllm
  phrases: ["object has no attribute 'o_groups'"]
  says: ["the weights' config.json declares FP8, which this release takes only for DeepSeek-V4"]
  help: ["use weights that are converted to BF16, W8A8 or W4A8"]
  keys: [model.path]
  rules: [fp8-weights]
  source: VA quantization/methods/fp8.py has the read; the line is Python's own
  example: "AttributeError: 'MiniMaxM2Config' object has no attribute 'o_groups'"

indexer-not-described:
  kind: cause
  runtime: vllm
  phrases: ["KeyError: '<layer>.indexer.wq_b.weight'"]
  says: ["the release looks for an indexer in {layer}, which these weights do not have", the release is too old for these weights]
  help: [use release 0.23 or later]
  keys: [image, engineVersion]
  rules: [model-release]
  source: vllm-ascend v0.22.1rc1 quantization/modelslim_config.py has the look-up; the line is Python's own
  example: "KeyError: 'model.layers.3.self_attn.indexer.wq_b.weight'"

unknown-parser:
  kind: cause
  runtime: vllm
  phrases:
    - "-parser: invalid choice: '<name>'"
    - "invalid reasoning parser: <name> "
    - "invalid tool call parser: <name> "
    - "Reasoning parser '<name>' not found"
  says: ["this release has no parser {name}", this release lacks the parser]
  help: ["use a later image, or one of the parsers that the line lists"]
  keys: [image, engineVersion]
  rules: [flag-value, model-release]
  source: V entrypoints/openai/api_server.py and reasoning/abs_reasoning_parsers.py
  example: "vllm serve: error: argument --reasoning-parser: invalid choice: 'glm45' (choose from 'deepseek_r1', 'qwen3')"

unknown-flag:
  kind: cause
  runtime: vllm
  phrases: ["vllm*: error: unrecognized arguments: <flag>"]
  says: ["this release does not take {flag}", this release does not take one of the arguments]
  help: ["moeconf check with the image's --engine-version names the flag that this release wants"]
  keys: [engineVersion, image]
  rules: [unknown-option]
  source: Python's argparse
  example: "vllm: error: unrecognized arguments: --disable-log-requests"

unknown-architecture:
  kind: cause
  phrases:
    - "Model architectures ['<model>'*are not supported for now"
    - "has model type `<model>` but Transformers does not recognize this architecture"
    - "unsupported model type: <model>;"
    - "unsupported model type: <model>；"
  says: ["the image is older than the model {model}", the image is older than the model]
  help: ["use a later image; moeconf models lists each model's first release"]
  keys: [image, engineVersion]
  rules: [model-release]
  source: V model_executor/models/registry.py; M atb_llm/models/__init__.py; the transformers library, as seen in a public log
  example: "Value error, Model architectures ['GlmMoeDsaForCausalLM'] are not supported for now."

weights-not-found:
  kind: cause
  runtime: vllm
  phrases: ["Repo id must be in the form *': '<path>'", "Invalid repository ID or local directory specified: '<path>'"]
  says: ["the server does not find the weights at {path}", the server does not find the weights]
  help: ["correct the path or the mount; moeconf preflight checks both on the host"]
  keys: [model.path, model.mount]
  rules: [weight-mount]
  source: V transformers_utils/config.py; huggingface_hub, as seen in a public log
  example: "OSError: Repo id must be in the form 'repo_name' or 'namespace/repo_name': '/data/weights/r1'."

weights-incomplete:
  kind: cause
  phrases:
    - Weight files referenced in index but missing
    - Following weights were not initialized from
    - Error while deserializing header
  says: [a shard of the weights is missing or damaged]
  help: ["moeconf preflight names it; copy it again"]
  keys: [model.path]
  source: V model_executor/model_loader/; huggingface/safetensors bindings/python/src/lib.rs
  example: "FileNotFoundError: Weight files referenced in index but missing: {'/w/model-00003-of-00163.safetensors'}"

missing-library:
  kind: cause
  phrases: ["error while loading shared libraries: <library>:", "ImportError: <library>: cannot open shared object file"]
  says: ["the library {library} is not found", a library is not found]
  help: ["mount the driver's folder, load the vendor's set_env.sh, and extend LD_LIBRARY_PATH in place of replacing it"]
  source: The C library's loader
  example: "ImportError: libascend_hal.so: cannot open shared object file: No such file or directory"

program-not-found:
  kind: cause
  phrases: ["exec: <program>: not found", "a server ended with status 127;"]
  says: ["the program {program} is not installed here", the server's program is not installed here]
  help: [start the script inside the engine's container]
  keys: [image, launcher]
  source: bash, and moeconf's own start script
  example: "start.sh: line 60: exec: vllm: not found"

killed:
  kind: symptom
  phrases: ["a server ended with status 137;", "ut of memory: Killed process"]
  says: [a server was killed from outside]
  help: ["dmesg shows whether the host or the container ran out of memory; loading the weights takes much of it"]
  source: moeconf's own start script, and the Linux kernel
  example: "start.sh: a server ended with status 137; stopping the others"

# The network. A dead link also gives the lines of a busy device port, so it comes first.

device-link-down:
  kind: cause
  codes: [EJ0002]
  phrases: [The network port is down]
  says: [the link of a device is down]
  help: ["hccn_tool -i N -link -g shows each device's link; repair it"]
  source: HCCL's table of messages; vllm-ascend issue 1815
  example: "RuntimeError: EJ0002: [PID: 380] The network port is down."

device-still-held:
  kind: cause
  codes: [EJ0001]
  phrases: [Failed to initialize the HCCP process]
  says: [an earlier process still holds a device]
  help: ["end it, wait some seconds, and start again; npu-smi info lists it"]
  source: HCCL's table of messages
  example: "EJ0001: [PID: 355] Failed to initialize the HCCP process. Reason: Maybe the last training process is running."

device-port-taken:
  kind: cause
  codes: [EI0020]
  phrases:
    - "socket type[0], listen on ip[<address>] and specific port[{port}] fail"
    - "for the NPU network adapter socket* IP address <address> and port {port} "
  says: ["two processes want port {port} of the device at {address}", two processes use one device]
  help: ["give each process its own devices, or set HCCL_NPU_SOCKET_PORT_RANGE to auto"]
  changes: [{set: {ROLE.env.HCCL_NPU_SOCKET_PORT_RANGE: auto}}]
  rules: [visible-devices]
  source: HCCL, as seen in vllm-ascend issues 1815 and 4725
  example: "[ERROR] HCCL(605,):2026-08-01-10:00:00.911.312 [hccl_socket.cc:106] socket type[0], listen on ip[198.51.100.1] and specific port[16666] fail."

hccl-port-taken:
  kind: cause
  codes: [EJ0003, EI0019]
  phrases:
    - Failed to bind the IP port
    - "host nic listen start failed, port[{port}]"
    - "socket type[2], listen on ip[*specific port[{port}] fail"
    - "for the host network adapter socket* and port {port} "
  says: ["two HCCL jobs on one host want port {port}", two HCCL jobs on one host want the same port]
  help: ["end the other job, or give each its own HCCL_IF_BASE_PORT"]
  changes: [{raise: ROLE.env.HCCL_IF_BASE_PORT, to: ["{port+100}", "60100"]}]
  source: HCCL, as seen in vllm-ascend issue 405
  example: "Communication_Error_Bind_IP_Port(EI0019): Failed to enable listening for the host network adapter socket.Reason: The IP address 192.0.2.1 and port 60000 have already been bound."

port-taken:
  kind: cause
  phrases:
    - "ZMQError: Address already in use"
    - "[Errno 98]"
    - Socket bind failed
    - Http server listen port is occupied
  details: ["addr='tcp://<endpoint>'"]
  says: ["another process holds {endpoint}", another process holds a port of the server]
  help: ["moeconf preflight names the process that holds a planned port; a port that the server chose itself may be free next time"]
  keys: [ports]
  rules: [port-clash]
  source: M src/server/endpoint/http_wrapper/http_server.cpp; ZeroMQ, as seen in vllm-ascend's CI; Python
  example: "zmq.error.ZMQError: Address already in use (addr='tcp://192.0.2.1:12321')"

cannot-listen:
  kind: cause
  runtime: mindie
  phrases: ["Failed to listen <endpoint>, please check"]
  says: ["the server cannot listen on {endpoint}", the server cannot listen]
  help: ["the host lacks that address, or the port is taken; moeconf preflight checks both"]
  keys: [hosts, ports]
  source: M src/server/endpoint/http_wrapper/http_server.cpp
  example: "[endpoint] Failed to listen 192.0.2.1:1025, please check if business ip and port are legal."

gloo-cannot-connect:
  kind: symptom
  phrases: [Gloo connectFullMesh failed]
  says: [the ranks cannot reach each other over the host's network]
  help: ["set GLOO_SOCKET_IFNAME to the interface that has the host's address; moeconf preflight checks it"]
  keys: [nic]
  rules: [network-interface]
  source: PyTorch, as seen in public logs
  example: "RuntimeError: Gloo connectFullMesh failed with [pair.cc:144] no error"

peer-not-connected:
  kind: symptom
  codes: [EI0006, EI0015]
  phrases: [Getting socket times out, wait socket establish timeout, Failed to collect cluster information of the communicator]
  details: ["timeout[{seconds} s]"]
  says: ["a peer did not connect within {seconds} seconds", a peer did not connect in time]
  help: ["give triage the logs of all hosts; if no rank died, ping the devices and compare their TLS settings with hccn_tool, or raise HCCL_CONNECT_TIMEOUT"]
  changes: [{raise: ROLE.env.HCCL_CONNECT_TIMEOUT, to: ["1200", "7200"]}]
  source: HCCL's table of messages; vllm-ascend issues 5461 and 9447
  example: "[ERROR] HCCL(106,):2026-08-01-10:00:00.705.534 [Wait][LinkEstablish]wait socket establish timeout, role[0] rank[0] timeout[120 s]"

peer-stalled:
  kind: symptom
  codes: [EI0002]
  phrases: [notify wait timeout, wait execution of the Notify register times out]
  details: [", timeout={seconds}s"]
  says: ["a rank waited {seconds} seconds for another, which died or stalled", a rank waited in vain for another]
  help: ["give triage the logs of all hosts; if no rank died, raise HCCL_EXEC_TIMEOUT"]
  changes: [{raise: ROLE.env.HCCL_EXEC_TIMEOUT, to: ["{seconds*3}", "1800"]}]
  source: HCCL, as seen in vllm-ascend issues 1443 and 12487
  example: "The error from device(chipId:4, dieId:0), notify wait timeout occurred during task execution, notify_id=155, timeout=204s."

leader-not-reached:
  kind: symptom
  runtime: vllm
  phrases: ["Did not receive response from front-end process within {minutes} minutes"]
  says: ["this node did not reach its leader within {minutes} minutes", this node did not reach its leader]
  help: ["look at the leader's log; start all nodes of an instance at once, with the same dp address and port"]
  keys: [hosts, ports.rpc]
  source: V v1/engine/core.py
  example: "RuntimeError: Did not receive response from front-end process within 5 minutes"

slow-start:
  kind: symptom
  runtime: vllm
  phrases: [Timed out waiting for engine core processes to start, "Timed out waiting for engines to send"]
  details: ["Waited {seconds}s"]
  says: ["the engines were not ready after {seconds} seconds", the engines were not ready in time]
  help: ["if the weights were still loading, raise VLLM_ENGINE_READY_TIMEOUT_S, which exists from release 0.14; otherwise give triage the logs of all hosts"]
  changes: [{raise: ROLE.env.VLLM_ENGINE_READY_TIMEOUT_S, to: ["{seconds*3}", "1800", "3600"]}]
  source: V v1/engine/core_client.py
  example: "TimeoutError: Timed out waiting for engine core processes to start. Waited 600s (configured by VLLM_ENGINE_READY_TIMEOUT_S)."

ray-lacks-devices:
  kind: cause
  runtime: vllm
  phrases: [Cannot provide a placement group, Current node has no NPU available, "Required number of devices: {needed}. Total number of devices: {present}"]
  says: ["Ray has {present} devices, and the server needs {needed}", Ray has fewer devices than the server needs]
  help: ["ray status counts them; see that all nodes have joined, and that RAY_ADDRESS names the right cluster"]
  rules: [ray-cluster]
  source: V v1/executor/ray_utils.py
  example: "ValueError: Cannot provide a placement group of placement_group_specs=[{'NPU': 1.0}] within 1800 seconds."

ray-not-reached:
  kind: symptom
  runtime: vllm
  phrases: ["Failed to connect to GCS at address <head> "]
  says: ["Ray's head at {head} does not answer", Ray's head does not answer]
  help: ["start the head first, and see that its port is open to this node"]
  rules: [ray-cluster]
  source: Ray, as seen in gpustack issue 4171
  example: "Failed to connect to GCS at address 192.0.2.1:6379 within 5 seconds."

waiting-for-ray:
  kind: clue
  runtime: vllm
  phrases: [Waiting for creating a placement group]
  says: [the server waits for Ray to give it devices]
  help: ["ray status counts them; see that all nodes have joined, and that RAY_ADDRESS names the right cluster"]
  rules: [ray-cluster]
  source: V v1/executor/ray_utils.py
  example: "INFO 08-01 10:00:00 [ray_utils.py:468] Waiting for creating a placement group of specs for 70 seconds."

cache-transfer-failed:
  kind: symptom
  runtime: vllm
  codes: ["103900", "103902"]
  phrases: [Mooncake transfer failed, "Connect timeout to: <peer>,", "Failed to connect to target: <peer>,"]
  says: ["the cache cannot be moved, because {peer} does not answer", the cache cannot be moved from prefill to decode]
  help: ["ping the other role's devices with hccn_tool, or raise ASCEND_CONNECT_TIMEOUT; restart decode if prefill alone has restarted"]
  changes: [{raise: ROLE.env.ASCEND_CONNECT_TIMEOUT, to: ["{now*3}", "30000"]}]
  source: VA distributed/kv_transfer/kv_p2p/mooncake_connector.py; vllm-ascend issue 7401
  example: "E20260801 10:00:00.404089 3424 ascend_direct_transport.cpp:1107] Connect timeout to: 192.0.2.2:20033, you can increase the timeout"

no-pool-config:
  kind: cause
  runtime: vllm
  phrases: ["'MOONCAKE_CONFIG_PATH' is not set"]
  says: [the cache pool has no config file]
  help: [export MOONCAKE_CONFIG_PATH with the path of that file]
  keys: [env.MOONCAKE_CONFIG_PATH]
  rules: [kv-config, kv-connector]
  source: VA distributed/kv_transfer/kv_pool/ascend_store/backend/mooncake_backend.py
  example: "ValueError: The environment variable 'MOONCAKE_CONFIG_PATH' is not set."

proxy-on-wildcard:
  kind: cause
  runtime: vllm
  phrases: ["Wildcard Address <address> is not allowed for proxy"]
  says: ["decode calls the layerwise proxy back, so that cannot listen on {address}", the layerwise proxy listens on a wildcard address]
  help: [give its --host the address of its host]
  source: VA examples/disaggregated_prefill_v1/load_balance_proxy_layerwise_server_example.py
  example: "ValueError: to avoid configuration errors, the Wildcard Address 0.0.0.0 is not allowed for proxy"

# MindIE's config and the rank table.

prefill-tokens-too-few:
  kind: cause
  runtime: mindie
  phrases: [maxPrefillTokens should not be less than maxInputTokenLen]
  says: [maxPrefillTokens is less than maxInputTokenLen]
  help: [raise maxPrefillTokens]
  rules: [prefill-tokens]
  source: M src/config_manager/config_manager_impl.cpp
  example: The value of maxPrefillTokens should not be less than maxInputTokenLen.

world-size-differs:
  kind: cause
  runtime: mindie
  phrases: ["size of npuDeviceIds *does not equal to worldSize"]
  says: [npuDeviceIds does not list worldSize devices]
  help: [make them agree]
  rules: [device-ids]
  source: M src/config_manager/backend_config.cpp
  example: The size of npuDeviceIds (subset) does not equal to worldSize

server-count-differs:
  kind: cause
  runtime: mindie
  phrases: ["server_count is {count}, which is not equal to server_list length * which is {length}"]
  says: ["the rank table has a server_count of {count}, and lists {length} servers", the rank table's server_count is wrong]
  help: ["set server_count to {length}", correct server_count]
  rules: [rank-table]
  source: M src/config_manager/ranktable_config.cpp
  example: Parameter server_count is 4, which is not equal to server_list length in ranktable file, which is 2

bad-rank-table:
  kind: cause
  codes: [EI0004, EI0014, EI0017]
  phrases: [The ranktable or rank is invalid, The ranktable information check failed, is missing in the ranktable file]
  details: ["Reason:[<reason>]"]
  says: ["HCCL refuses the rank table: {reason}", HCCL refuses the rank table]
  help: ["moeconf check finds the mistakes in a table, and moeconf preflight an outdated device address"]
  keys: [hosts]
  rules: [rank-table, rank-order]
  source: HCCL's table of messages
  example: "EI0004: The ranktable or rank is invalid,Reason:[device_ip is repeated]. Please check the configured ranktable."

no-container-address:
  kind: clue
  runtime: mindie
  phrases: ["MIES_CONTAINER_IP isn't exist"]
  says: ["MIES_CONTAINER_IP is not set, so the server takes the address of its host name"]
  help: [export the node's address under that name]
  rules: [launch-variables]
  source: M src/config_manager/ranktable_config.cpp
  example: The env variable MIES_CONTAINER_IP isn't exist.

file-refused:
  kind: cause
  runtime: mindie
  phrases: ["Check path: <file> failed", "Check_path: <file> failed"]
  details: ["current process user id is {user}", "Required permisssion is <mode>,"]
  says: ["MindIE refuses the owner or the mode of {file}", MindIE refuses the owner or the mode of a file]
  help:
    - chown it to {user}
    - chmod it to {mode}
    - chmod it to 640, and give it to the server's user; moeconf preflight finds the other files
  rules: [file-mode]
  source: M src/utils/log/file_utils.cpp and docs/zh/faq/faq.md
  example: "Check path: config.json failed, by:owner id diff: current process user id is 0, file owner id is 1000"

# These say that an operator failed, and not why. `triage` shows them as it shows an error that it does not know.

operator-failed:
  kind: vague
  codes: ["561000", "561002", EZ1008]
  phrases: ["call <operator> failed, error code is {code}", Failed to execute tiling function]
  says: ["the operator {operator} failed with code {code}", an operator failed]
  help: ["the reason is in the lines that follow, or in CANN's plog: give triage ~/ascend/log too"]
  source: torch_npu, as seen in vllm-ascend issue 12461
  example: "RuntimeError: NPU function error: call aclnnMoeDistributeDispatchV4 failed, error code is 561000"

aicpu-failed:
  kind: vague
  codes: ["507018"]
  phrases: [error code is 507018, aicpu execution is abnormal]
  says: [a task on the device's CPU failed]
  help: ["the reason is in CANN's plog: give triage ~/ascend/log too"]
  source: CANN, as seen in vllm-ascend issue 2105
  example: "RuntimeError: AclrtSynchronizeStreamWithTimeout(stream), error code is 507018"
