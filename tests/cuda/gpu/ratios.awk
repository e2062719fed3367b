# usage: awk -f ratios.awk OUR_LOG PEER_LOG
# Prints the peer's time over ours for each network and precision that both have, and the geometric means.

# Our log times single layers before it times whole networks.
FILENAME == ARGV[1] {
  if ($1 == "network") whole = / launches /
  sub(/^Int8/, "", $1)
  if (whole && $4 ~ /^[0-9.]+$/ && $NF != "WRONG") ours[$1, $2] = $4
  next
}

NF == 3 && $3 ~ /^[0-9.]+$/ {
  time = ours[$1, $2 == "tf32" ? "float" : $2] # TF32 is what a peer makes of float by default.
  if (!time) next
  if (!($2 in count)) precisions[++kinds] = $2
  count[$2]++
  logarithms[$2] += log($3 / time)
  printf "%-16s %-6s %9.1f / %9.1f = %5.2f\n", $1, $2, $3, time, $3 / time
}

END {
  for (i = 1; i <= kinds; i++) {
    p = precisions[i]
    printf "%-16s %-6s %21s = %5.2f\n", "geometric mean", p, "of " count[p], exp(logarithms[p] / count[p])
  }
}
