# The proxy is an example in vllm-ascend's source, which the vendor's image has in this folder.
examples=${VLLM_ASCEND_SOURCE:-/vllm-workspace/vllm-ascend}/examples/@FOLDER@
