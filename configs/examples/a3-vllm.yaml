# DeepSeek-V3.1 on four A3 hosts with vLLM-Ascend: two prefill instances and one decode instance.
version: 2
name: v31-vllm
engine: vllm
hardware: A910_93
maxSeqLen: 64k
model:
  id: deepseek-v3.1
  quantization: w8a8
  path: /data/weights/deepseek-v3.1-w8a8
hosts: inventory.ini
nic: eth0
workload:
  inputTokens: 3500
  outputTokens: 1500
