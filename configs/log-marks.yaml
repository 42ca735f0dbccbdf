# The lines of a log that name no cause, by what they mean. The phrases are written as in signatures.yaml.
# They are from vLLM at 425c4ea, vllm-project/vllm-ascend v0.23.0, Ascend/MindIE-LLM 8b4871a, and vllm-ascend's CI.

# Such a line is not read any further. CANN's advice names faults that have not happened.
harmless:
  - "Possible Cause:"
  - "Solution:"
  - Retrying with a new port
  - please ignore it
  - No available shared memory broadcast block

# A server starts. Whatever came before is an earlier launch.
begin:
  - vLLM API server version
  - vLLM server version
  - "non-default args: "
  - "usage: vllm"

# It serves no HTTP, and so never says that it is ready.
beginHeadless:
  - data parallel engine(s) in headless mode
  - headless multiproc executor

ready:
  - Application startup complete
  - Daemon start success

# The most that a headless server says.
engineReady:
  - init engine (profile, create kv cache, warmup model) took

prefill: ["kv_role='kv_producer'", "'kv_role': 'kv_producer'"]
decode: ["kv_role='kv_consumer'", "'kv_role': 'kv_consumer'"]

# The engines print GB where they mean GiB.
figure:
  - Loading model weights took {weightsGiB} GB
  - Model loading took {weightsGiB} GiB
  - "Available KV cache memory: {cacheGiB} GiB"
  - "Available memory: {cacheBytes}, total memory"
  - available KV cache memory ({cacheGiB} GiB
  - Allocated {cacheGiB} (GiB) NPU memory for KVcache
  - "GPU KV cache size: {cacheTokens} tokens"
  - "'gpu_memory_utilization': {fraction}"

# These only follow from a failure in another line or another log.
wrapper:
  - Engine core initialization failed
  - EngineCore failed to start
  - EngineCore encountered a
  - EngineDeadError
  - WorkerProc failed
  - WorkerProc hit an exception
  - WorkerProc initialization failed
  - Worker failed with error
  - " died unexpectedly"
  - " died with exit code"
  - "RuntimeError: cancelled"
  - CancelledError
  - KeyboardInterrupt
  - BrokenPipeError
  - Connection reset by peer
  - Connection closed by peer
  - ERR99999
  - ERR00100
  - ERR02200
  - ERR02005
  - "9999: Inner Error"
  - SUSPECT REMOTE ERROR
  - Failed to init endpoint
  - LLMInferEngine failed to init
  - Daemon is killing
  - Received exit signal

# An error whose reason usually follows it.
vague:
  - " validation error for "
  - " validation errors for "
  - HCCL function error
  - NPU function error
  - ACL stream synchronize failed
  - Inner error is reported as above

# A real error that has neither the form of a Python exception nor a log level.
crash:
  - "Value error, "
  - "Assertion failed, "
  - ": error: argument "
  - Segmentation fault
  - Bus error
  - core dumped
  - terminate called after throwing
  - "Fatal Python error: "
  - ": command not found"
  - " Killed  "

# Only a line with one of these, or with a phrase, is looked at.
errorWord: [Error, Exception, ERROR, CRITICAL, FATAL]
