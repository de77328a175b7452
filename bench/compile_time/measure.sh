#!/usr/bin/env bash
# Compares the processor time to compile the README's example, and an LDA on Eigen alone. $CXX chooses the compiler.
set -euo pipefail
cd "$(dirname "$0")"
read -ra eigen < <(pkg-config --cflags eigen3)

# seconds SOURCE. The compiler's own messages go to the caller's standard error.
seconds() {
  local TIMEFORMAT='%U %S'
  { time "${CXX:-c++}" -std=c++17 -O2 -DNDEBUG -I../../include "${eigen[@]}" -c "$1" -o /dev/null 2>&3; } 3>&2 2>&1 |
    awk '{ print $1 + $2 }'
}

# The best of three turns each, since a busy machine slows a whole compilation.
our_times=() their_times=()
for _ in 1 2 3; do
  our_times+=("$(seconds ../../examples/quickstart.cpp)")
  their_times+=("$(seconds with_eigen.cpp)")
done
least() { printf '%s\n' "$@" | sort -g | sed -n 1p; }
ours=$(least "${our_times[@]}")
theirs=$(least "${their_times[@]}")
awk -v ours="$ours" -v theirs="$theirs" 'BEGIN {
  printf "Compiling the quick start: %.1f s, against %.1f s on Eigen alone. ", ours, theirs
  printf "That is %.2fx; the goal is at most 1.3x.\n", ours / theirs
}'
