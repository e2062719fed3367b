#!/usr/bin/env bash
# usage: minilm.sh CASE PROGRAM [MODEL_FOLDER]
# shellcheck source=tests/examples/expect.sh
source "$(dirname "$0")/expect.sh"
program=${2-}
model=${3-}
[[ $program ]] || skip "the example needs utf8proc"
[[ $model ]] || skip "set CONSTSHAPE_MINILM_MODEL to what examples/minilm/download.sh prints"

query="My gadget will not turn on"
pages=examples/minilm/data/help_pages.txt

# best LINE: the number of the line that is ranked first.
best() { says $'^(note[^\n]*\n)? *[-0-9.]+ +'"$1: "; }

ranks() {
  run 0 "$program" "$model" "$query" "$pages"
  best 2
  local plain=$output
  printf '\xef\xbb\xbf' | cat - "$pages" | sed 's/$/\r/' >"$scratch/windows.txt"
  tr '\n' '\r' <"$pages" >"$scratch/returns.txt"
  printf '%s' "$(<"$pages")" >"$scratch/unended.txt"
  for name in windows returns unended; do
    run 0 "$program" "$model" "$query" "$scratch/$name.txt"
    [[ $output == "$plain" ]] || fail "$name.txt gives another result"
  done

  run 0 "$program" "$model" "A cat sleeps" "Shares fell sharply" "" " " "The kitten is napping"
  best 4
  (($(wc -l <<<"$output") == 2)) || fail "blank lines were ranked"
}

# What matches lies beyond the network's 128 tokens.
long_line() {
  run 0 "$program" "$model" "A cat sleeps" "A dog barks" "$(printf 'tax %.0s' {1..126}) The kitten is napping"
  best 2
  says 'line 2 has more than 128 tokens.*best of 2 passages'
  run 1 "$program" "$model" "$(printf 'tax %.0s' {1..127})" "$pages"
  says '^error: the query has more than 128 tokens'
}

bad_input() {
  run 2 "$program" "$model" "$query"
  says '^usage: '
  run 1 "$program" "$model" "$query" "$scratch/missing.txt"
  says '^error: .*missing.txt: No such file'
  run 1 "$program" "$model" "$query" "$scratch"
  says '^error: .*Is a directory'
  run 1 "$program" "$model" "$query" /dev/null
  says '^error: there is no text'
  run 1 "$program" "$model" " " "$pages"
  says '^error: the query has no words'
  for encoding in LATIN1:8 UTF-16:1 UTF-16BE:1; do
    iconv -f UTF-8 -t "${encoding%:*}" "$pages" >"$scratch/encoded.txt"
    run 1 "$program" "$model" "$query" "$scratch/encoded.txt"
    says "^error: .*encoded.txt: line ${encoding#*:} is not UTF-8"
  done
  run 1 "$program" "$model" "$query" "tea" $'caf\xe9'
  says '^error: sentence 2 is not UTF-8'

  run 1 "$program" "$scratch" "$query" "$pages"
  says '^error: .*vocab.txt: No such file'
  head -n 1000 "$model/vocab.txt" >"$scratch/vocab.txt"
  run 1 "$program" "$scratch" "$query" "$pages"
  says '^error: .*vocab.txt: it has 1000 lines'
  cp "$model/vocab.txt" "$scratch"
  cp examples/fashion_mnist/data/weights.safetensors "$scratch/model.safetensors"
  run 1 "$program" "$scratch" "$query" "$pages"
  says '^error: .*no tensor.*embeddings'
}

"$1"
