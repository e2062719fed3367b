#!/usr/bin/env bash
# Prints the path of ResNet-18's weights, after downloading them (47 MB) unless they are in the user's cache.
# As for Hugging Face's own tools, HF_ENDPOINT names a mirror.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
# shellcheck source=examples/common/download.sh
source "$root/examples/common/download.sh"

download timm/resnet18.a1_in1k model.safetensors 80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
echo "$path"
