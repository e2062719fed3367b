# shellcheck shell=bash
# Sourced by the scripts in this folder.

set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034
root=$(cd "$here/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# make_repository FOLDER: commits all that it holds, on the branch main.
make_repository() {
  git -C "$1" init -q -b main
  git -C "$1" add .
  git -C "$1" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Snapshot
}

# install_library SOURCE PREFIX [CMAKE_OPTION...]: without the tool. It is moved afterwards, which must do no harm.
install_library() {
  local build
  build=$(mktemp -d -p "$scratch")
  "${cmake:-cmake}" -S "$1" -B "$build" -DCONSTSHAPE_BUILD_TESTS=OFF -DCONSTSHAPE_BUILD_EXAMPLES=OFF "${@:3}" >/dev/null
  "${cmake:-cmake}" --install "$build" --prefix "$build/installed" >/dev/null
  mv "$build/installed" "$2"
}
