#!/usr/bin/env bash
# Installs what is missing, builds the ResNet-18 example, downloads its weights and runs it.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
# shellcheck source=examples/common/build.sh
source "$root/examples/common/build.sh"

if (($# > 1)) || [[ ${1-} == -* ]]; then
  echo "usage: $0 [PHOTO]    classifies a PNG or JPEG photo, or else the sample of a cat" >&2
  [[ $1 == --help || $1 == -h ]] && exit 0
  exit 2
fi
build_example resnet18 libstb-dev zlib1g-dev curl ca-certificates
weights=$("$root/examples/resnet18/download.sh")
exec "$program" "$weights" "$@"
