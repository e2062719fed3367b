#!/usr/bin/env bash
# usage: short_examples.sh NAME PROGRAM SOURCE COMPILER [FLAG...]
# The example must print the right result, and with -DMISTAKE give one error, of the right kind.
# shellcheck source=tests/examples/expect.sh
source "$(dirname "$0")/expect.sh"
name=$1
[[ -n $2 ]] || skip "$name needs nvcc"
compile=("${@:4}" -std=c++20 -Iinclude -DMISTAKE "$3")

# mistake WORDS NUMBER...: the words are in the fixed sentence, which every compiler prints.
mistake() {
  run 1 "${compile[@]}"
  says "constshape: [^"$'\n'"]*$1"
  for number in "${@:2}"; do says "[^0-9:]${number}[^0-9:]"; done
  (($(grep -c 'error: ' <<<"$output") == 1)) || fail "there is more than one error"
}

if [[ $3 == *.cu ]]; then # tests/cuda runs it.
  compile+=(-ptx -o "$scratch/unused")
else
  compile+=(-fsyntax-only)
  run 0 "$2"
fi

# The sizes are the frameworks' own, from tests/conformance/data. The fields and the costs are worked out on paper.
case $name in
  lesson_1_dimension)
    says 'TfValid +225 -> 112 -> 56 ' 'TfSame +225 -> 113 -> 57 -> 29 -> 15 -> 8'
    mistake 'a size does not divide evenly' 225
    ;;
  lesson_2_valid_and_same)
    says 'TfValid: 8 -> 3' $'TfSame: 8 -> 4\n +0 1 2 3 4 5 6 7 p\n' ' p 0 1 2 3 4 5 6 p' 'to NHWC 1x1x1x2048'
    mistake 'the window is larger' 8 7
    ;;
  lesson_3_down_and_up)
    says 'CaffeDown: 6 -> 3' ' p 0 1 2 3 4 5 p !' $'CaffeUp: 6 -> 4\n +0 1 2 3 4 5 !' 'TorchUp: 6 -> 3' 'by 3 in Caffe, but by 2'
    mistake 'the shape is not the one expected' 28 29
    ;;
  lesson_4_network)
    says 'conv4 +conv +NHWC 1x3x16x256' 'NC 1x12288'
    mistake 'reshape' 8192 12288
    ;;
  lesson_5_layouts)
    says 'NCHW 1x3x2x2 +R R R R G G G G B B B B' 'NHWC 1x2x2x3 +R G B R G B R G B R G B'
    mistake 'two layouts meet'
    ;;
  lesson_6_branches)
    says 'NCHW 1x352x35x35' '-> 44 +fits.*-> 44 +refused.*-> 48 +fits' 'are 4k, from 4' 'inner.join.*22.*23.*44.*48'
    mistake 'the inputs differ along an axis' 35 33
    ;;
  lesson_7_receptive_fields)
    says 'second +#{5} +5 rows' 'after +#{11} +11 rows; the next output starts 2 on' 'last +#{31} +31 rows'
    mistake 'finding'
    ;;
  lesson_8_budgets)
    says 'conv3 +[0-9]+ +73984 +2654208' '96x96 +[0-9]+ +98316 +4147392' 'fits is 104x104'
    mistake 'budget' 131072 110604
    ;;
  lesson_9_kernel)
    mistake 'a buffer has the wrong shape' 112 113
    ;;
  lesson_10_streams)
    says 'takes 785600 MACs' 'Causal +2 +20 ms +0 .* 15712' 'TfSame +2 +120 ms +5 ' 'TfValid +2 +220 ms +10 '
    mistake 'whole number of strides' 5 2
    ;;
  hand_wired)
    says '^NHWC 1x2x3x1: 0 4 4 0 4 4$' # A Sobel filter gives 4 on each side of a step of 1.
    mistake 'a buffer has the wrong shape'
    ;;
  custom_layer)
    for channel in 0 1000 2047; do says "channel $channel now runs from -9.50 to 9.50"; done
    ;;
  *) fail "$name has no checks" ;;
esac
