version: 2
name: qwen
engine: vllm
image: vllm-ascend:v0.23.0
hardware: A910B
maxSeqLen: 32k
model: {id: qwen3-30b-a3b, quantization: bf16, path: /data/weights/qwen}
mixed:
  dp: 1
  tp: 4
  options: {api-key: {fromEnv: API_KEY}}
env:
  LD_PRELOAD: {prepend: /usr/lib/libjemalloc.so.2}
nic: lo
hosts: [{name: here, address: 127.0.0.1}]
