#!/usr/bin/env bash
# Counts the instructions of the four MLPerf Tiny networks in int8 on QEMU's Cortex-M4, with random weights. They are
# counts, not timings on hardware. It fails if an output is wrong, or if a figure is over its limit.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/micro/device/generator.sh
source "$root/tests/micro/device/generator.sh"
folder=$root/build/cortex-m/tiny

for name in keywords resnet8 wake_words anomaly; do generate "$folder" "$name" "$name"; done
"$root/tests/micro/device/run.sh" "$folder" >/dev/null || { cat "$folder/log" && exit 1; }

failed=0
limit() { (($2 <= $3)) || { echo "$name: $1 is $2, over its limit of $3" >&2 && failed=1; }; }

format='%-11s %10s %13s %8s %7s %9s %6s %7s %8s\n'
# shellcheck disable=SC2059
printf "$format" network MACs instructions "per MAC" arena "with DSP" stack code weights
while read -r name most_arena most_code most_per_100_macs; do
  read -r _ _ _ _ _ macs _ instructions _ arena _ engine _ stack < <(grep "^$name passed" "$folder/log")
  symbols=$(arm-none-eabi-nm --print-size --radix=d --demangle "$folder/build/$name")
  weights=$(awk '/embedded::/ { sum += $2 } END { print sum }' <<<"$symbols")
  code=$(arm-none-eabi-size "$folder/build/$name" | awk -v weights="$weights" 'NR == 2 { print $1 + $2 - weights }')
  per_mac=$(awk "BEGIN { printf \"%.2f\", $instructions / $macs }")
  # shellcheck disable=SC2059
  printf "$format" "$name" "$macs" "$instructions" "$per_mac" "$arena" "$engine" "$stack" "$code" "$weights"

  limit "the arena" "$arena" "$most_arena"
  limit "the code" "$code" "$most_code"
  limit "the count of instructions" "$instructions" $((macs * most_per_100_macs / 100))
  limit "the count of heap symbols" "$(grep -cE 'malloc|sbrk|operator new|__cxa_|_Unwind' <<<"$symbols")" 0
  # No instruction does more than two MACs, so a smaller count would mean that the timer is wrong.
  limit "half of the MACs" $((macs / 2)) "$instructions"
done <<'LIMITS'
keywords 8448 25000 200
resnet8 32768 25000 200
wake_words 36880 50000 200
anomaly 768 25000 200
LIMITS
exit "$failed"
