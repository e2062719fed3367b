#!/usr/bin/env bash
# Installs what is missing, builds the MiniLM example, downloads its model and runs it.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
# shellcheck source=examples/common/build.sh
source "$root/examples/common/build.sh"

usage() {
  cat >&2 <<EOF
usage: $0 [--model FOLDER] [QUERY FILE | QUERY SENTENCE SENTENCE...]

Ranks the lines of a UTF-8 file, or the sentences, by how near their meaning is to the query's. With neither, it
searches a sample. The model knows English. FOLDER holds its model.safetensors and vocab.txt; without it, they come
from Hugging Face.
EOF
  exit "$1"
}

model=""
if [[ ${1-} == --model ]]; then
  [[ ${2-} ]] || usage 2
  model=$2
  shift 2
fi
[[ ${1-} != --help && ${1-} != -h ]] || usage 0
(($# != 1)) || usage 2
for argument; do [[ $argument != --[a-z]* ]] || usage 2; done
if (($# == 0)); then
  set -- "My gadget will not turn on" "$root/examples/minilm/data/help_pages.txt"
  echo "Searching $2 for: $1" >&2
fi

build_example minilm libutf8proc-dev
[[ $model ]] || model=$("$root/examples/minilm/download.sh")
exec "$program" "$model" "$@"
