version: 2
name: glm
engine: vllm
launcher: kubernetes
image: vllm-ascend:v0.23.0-a3
hardware: A910_93
maxSeqLen: 32k
preset: a3-two-nodes
nodes: 2
mixed: {}
model: {id: glm-5, quantization: w8a8, path: /data/weights/glm}
container: {shmSize: 32g}
kubernetes: {scheduler: volcano}
env:
  HF_TOKEN: {fromSecret: {name: hub, key: token}}
