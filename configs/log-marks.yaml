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
  - "g_mainPid = "

# It serves no HTTP, and so never says that it is ready.
beginHeadless:
  - data parallel engine(s) in headless mode
  - headless multiproc executor

ready:
  - Application startup complete
  - Daemon start success
  - Start endpoint success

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

# The next three lists are the wrappers, which only follow from a failure in another line or another log.

# A start has failed, even if another server of this log is ready.
startFailed:
  - Engine core initialization failed
  - EngineCore failed to start
  - Engine process failed to start
  - WorkerProc failed to start
  - WorkerProc initialization failed
  - Application startup failed
  - Failed to init endpoint
  - Failed to init engine
  - Failed to init backendManager
  - Failed to start http wrapper
  - LLMInferEngine failed to init
  - LLMInferEngine initialize
  - ModelInstance init failed
  - llmManager_ init fail
  - "[Start mindie server] [fail]"

# A process has died. The last line is that of moeconf's own start script.
death:
  - EngineCore encountered a
  - EngineDeadError
  - WorkerProc failed.
  - WorkerProc hit an exception
  - Worker failed with error
  - " died unexpectedly"
  - " died with exit code"
  - ActorDiedError
  - A worker died or was killed
  - main process disappeared
  - terminate called after throwing
  - core dumped
  - Killed
  - ERR99999
  - Daemon is killing
  - a server ended with status

# A clean stop, or a client that leaves, prints these too.
aftermath:
  - "RuntimeError: cancelled"
  - CancelledError
  - KeyboardInterrupt
  - BrokenPipeError
  - Connection reset by peer
  - Connection closed by peer
  - Received exit signal
  - ERR00100
  - ERR02200
  - ERR02005
  - "9999: Inner Error"
  - SUSPECT REMOTE ERROR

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
  - "  what():  "
  - "Fatal Python error: "
  - torch._dynamo.exc.
  - ": command not found"
  - ": cd: "
  - ": expected NAME=value"
  - Error response from daemon

# Only a line with one of these, or with a phrase, is looked at.
errorWord: [Error, Exception, ERROR, "[error]", CRITICAL, FATAL]
