# shellcheck shell=bash
# Sourced by the examples' download.sh, which set `root` to the project's folder.

# shellcheck source=tools/packages.sh
source "${root:?}/tools/packages.sh"

has_checksum() { [[ -f $1 && $({ sha256sum || shasum -a 256; } <"$1" 2>/dev/null) == "$2"* ]]; }

fail() {
  echo "error: $1" >&2
  exit 1
}

# download MODEL FILE SHA256: fetches a file of a model on Hugging Face unless it is in the user's cache, and sets `path`
# to its place there. As for Hugging Face's own tools, HF_ENDPOINT names a mirror.
download() {
  local url=${HF_ENDPOINT:-https://huggingface.co}/$1/resolve/main/$2 checksum=$3
  path=${XDG_CACHE_HOME:-$HOME/.cache}/constshape/$1/$2
  has_checksum "$path" "$checksum" && return
  command -v curl >/dev/null || require_packages curl ca-certificates
  mkdir -p "$(dirname "$path")"
  # The file gets its name only once it is whole.
  partial=$(mktemp "$path.XXXXXX")
  trap 'rm -f "$partial"' EXIT
  echo "Downloading $url" >&2
  curl --fail --location --progress-bar --retry 2 --connect-timeout 30 --speed-time 300 --output "$partial" "$url" ||
    fail "the download failed. Run this again, or save that file as $path"
  has_checksum "$partial" "$checksum" || fail "the download is not the published file, whose SHA-256 is $checksum"
  chmod a+r "$partial"
  mv "$partial" "$path"
}
