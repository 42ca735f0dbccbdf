# Qwen3-235B on one A3 host with vLLM-Ascend, in a layout of one's own.
version: 2
name: qwen3
engine: vllm
hardware: A910_93
maxSeqLen: 32k
model:
  id: qwen3-235b-a22b
  quantization: w8a8
  path: /data/weights/qwen3-235b-a22b-w8a8
mixed:
  tp: 8
  maxBatchSize: 32
  options:
    reasoning-parser: qwen3
hosts: [192.0.2.21]
