#!/usr/bin/env bash
# usage: listen.sh CASE PROGRAM
# shellcheck source=tests/examples/expect.sh
source "$(dirname "$0")/expect.sh"
program=${2-}
[[ $program ]] || skip "the example needs libsndfile and libsamplerate"
example=examples/listen
sample=$example/data/yes_maybe_no.wav

# The scores on the standard input must start with those that PyTorch gave for the whole clip.
matches_pytorch() {
  # shellcheck disable=SC2016
  run 0 awk 'NR == FNR { for (i = 1; i <= 3; ++i) wanted[FNR, i] = $i; frames = FNR; next }
    FNR <= frames && /^[-+.e0-9 ]+$/ && NF == 3 {
      for (i = 1; i <= 3; ++i) { gap = $i - wanted[FNR, i]; gap = gap < 0 ? -gap : gap; if (gap > most) most = gap }
      ++compared
    }
    END { print "frames: " compared + 0 "\ndifference: " most + 0 }' $example/data/pytorch_scores.txt -
  figure frames 'x == 149'
  figure difference 'x <= 1e-4'
}

# hears WORDS: the decisions of the last run, in order.
hears() {
  local heard
  heard=$(sed -n 's/^[0-9]* ms: //p' <<<"$output" | xargs)
  [[ $heard == "$1" ]] || fail "it heard \"$heard\", not \"$1\""
}

# The first frame whose score in PyTorch reaches 0.8 is decided on once its last sample has arrived.
decides_with_pytorch() {
  hears "yes no"
  says "$(awk '$2 >= 0.8 { print 20 * (NR + 1) " ms: yes"; exit }' $example/data/pytorch_scores.txt)"
  says "$(awk '$3 >= 0.8 { print 20 * (NR + 1) " ms: no"; exit }' $example/data/pytorch_scores.txt)"
}

recordings() {
  python3 -B tests/examples/make_recordings.py $sample "$scratch"
  run 0 "$program"
  decides_with_pytorch
  run 0 "$program" - < <(cat "$scratch/piped.wav")
  decides_with_pytorch

  local name pattern
  for name in $sample "$scratch"/{stereo,24_bits,float,tagged,piped}.wav; do
    matches_pytorch < <("$program" --scores "$name")
  done
  while read -r name pattern; do
    run 0 "$program" "$scratch/$name.wav"
    hears "$pattern"
  done <<END
8_bits yes no
right_only yes no
44100 yes no
ends_early yes
long $(printf 'yes no %.0s' {1..10})
silence
END
  while read -r name pattern; do
    run 1 "$program" "$scratch/$name.wav"
    says "error: .*$name.wav: .*$pattern"
  done <<'END'
truncated cut short, after 1000 of 3000 ms
only_a_header no samples
half_a_header cannot be read as a sound file
missing No such file
nan outside -1 to 1
1000 its rate is 1000 Hz
END
  run 2 "$program" --loud
  says usage
}

# PROGRAM writes the firmware's header.
weights() {
  run 0 "$program" $example/data/weights.safetensors "$scratch/weights.hpp"
  run 0 cmp "$scratch/weights.hpp" $example/firmware/weights.hpp
}

# PROGRAM is the example's run.sh.
firmware() {
  run 0 "$program" --firmware
  decides_with_pytorch
  matches_pytorch < <(od -An -v -f -w12 build-examples/listen-cortex-m4/scores.bin)
}

"$1"
