version: 2
name: ds
engine: vllm
launcher: docker
image: vllm-ascend:v0.23.0-a3
hardware: A910_93
maxSeqLen: 16k
model: {id: deepseek-v3.1, quantization: w8a8, path: /data/weights/ds}
nic: eth0
hosts:
  - {name: n1, address: 192.0.2.1}
  - {name: n2, address: 192.0.2.2}
  - {name: n3, address: 192.0.2.3}
  - {name: n4, address: 192.0.2.4}
