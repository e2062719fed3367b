#!/usr/bin/env bash
# Installs what is missing, then builds and runs the example that listens: on this machine, or on QEMU's Cortex-M4.
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
# shellcheck source=examples/common/build.sh
source "$root/examples/common/build.sh"
# shellcheck source=examples/firmware/board/build.sh
source "$root/examples/firmware/board/build.sh"

if (($# > 2)) || [[ ${1-} == --help || ${1-} == -h ]]; then
  echo "usage: $0 [--scores | --firmware] [FILE]    listens to a sound file, or else the sample, for yes and no" >&2
  exit $(($# > 2 ? 2 : 0))
fi
if [[ ${1-} != --firmware ]]; then
  build_example listen libsndfile1-dev libsamplerate0-dev
  exec "$program" "$@"
fi

configure_example listen libsndfile1-dev libsamplerate0-dev
cmake --build "$root/build-examples" --target listen_microphone >&2
build=$root/build-examples/listen-cortex-m4
build_firmware "$root/examples/listen/firmware" "$build"
arm-none-eabi-size "$build/firmware"
"$root/build-examples/examples/listen/listen_microphone" "${2-$root/examples/listen/data/yes_maybe_no.wav}" >"$build/microphone.pcm"
NINJA_STATUS="" cmake --build "$build" --target run </dev/null
