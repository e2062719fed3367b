#!/usr/bin/env bash
# usage: example.sh PROGRAM COMPILER [FLAG...]
# The review of ResNet-50 must print its figures, and give one error for a board that is too small.
# shellcheck source=tests/examples/expect.sh
source "$(dirname "$0")/../examples/expect.sh"

# torchvision gives 4.089 billion MACs at 224x224, which is 25.03 billion for this many pixels.
run 0 "$1"
says '^25025 million MACs' 'peaks at layer' 'maxpool.*CaffeUp with pads of 1 and 1 gives 121'

run 1 "${@:2}" -std=c++20 -Iinclude -fsyntax-only -DSMALLER_BOARD examples/review/main.cpp
says 'constshape: the network needs' 25165824
(($(grep -c 'error: ' <<<"$output") == 1)) || fail "there is more than one error"
