#!/usr/bin/env bash
# Prints the folder of all-MiniLM-L6-v2, after downloading it (91 MB) unless it is in the user's cache.
# As for Hugging Face's own tools, HF_ENDPOINT names a mirror.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
# shellcheck source=examples/common/download.sh
source "$root/examples/common/download.sh"

model=sentence-transformers/all-MiniLM-L6-v2
download $model vocab.txt 07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3
download $model model.safetensors 53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db
dirname "$path"
