#!/usr/bin/env bash
# Makes the reference from the headers. usage: build.sh [OUTPUT_FOLDER [INCLUDE_FOLDER]]
set -euo pipefail
REFERENCE=$(realpath -m "${1:-$(dirname "$0")/../../build/reference}")
HEADERS=$(realpath "${2:-$(dirname "$0")/../../include}")
export REFERENCE
cd "$(dirname "$0")"
# shellcheck source=tools/packages.sh
source ../packages.sh
command -v doxygen >/dev/null || require_packages doxygen python3

rm -rf "$REFERENCE"/{public,html,xml}
python3 public_part.py "$HEADERS" "$REFERENCE/public"
doxygen Doxyfile
echo "The reference is at $REFERENCE/html/index.html"
