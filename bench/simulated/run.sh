#!/usr/bin/env bash
# Runs the library on a simulated fat tree, under SimGrid, and prints a table as CSV.
#
#     bench/simulated/run.sh 256                  checks 256 ranks; fails if any sum is wrong
#     bench/simulated/run.sh 8 64 256 1024 4096   the whole study
#
# BUILD names the build folder. PATTERNS picks from "fine coarse planar".
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath -m "${BUILD:-$here/../../build-simulated}")
read -ra patterns <<< "${PATTERNS:-fine coarse planar}"

refuse() {
  echo "$0: $1" >&2
  exit 2
}
command -v smpirun > /dev/null || refuse "SimGrid is missing; Debian and Ubuntu call it libsimgrid-dev"
(($# > 0)) || refuse "give one or more rank counts"
for ranks in "$@"; do
  if [[ ! $ranks =~ ^[1-9][0-9]{0,3}$ ]] || ((ranks > 4096 || (ranks & (ranks - 1)) != 0)); then
    refuse "a rank count is a power of two up to 4096, not $ranks"
  fi
done
for pattern in "${patterns[@]}"; do
  [[ $pattern =~ ^(fine|coarse|planar)$ ]] || refuse "the patterns are fine, coarse and planar"
done

# The host's speed does not enter the results, so the build is made quick rather than fast.
cmake -S "$here" -B "$build" -DCMAKE_CXX_FLAGS="-O1 -w" -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 --log-level=WARNING >&2
cmake --build "$build" --target scaling --parallel "${JOBS:-2}" >&2
cd "$build"
printf 'node%d:8\n' {0..511} > hosts

model=(
  # Links are shared fairly, with none of the corrections that SimGrid fits to TCP.
  --cfg=network/model:CM02 --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0
  # Computation is free, except for what message_cost.cpp charges.
  --cfg=smpi/simulate-computation:no --cfg=smpi/wtime:0 --cfg=smpi/send-is-detached-thresh:0
  # A poll takes 50 ns.
  --cfg=smpi/test:5e-8 --cfg=smpi/iprobe:5e-8 --cfg=smpi/grow-injected-times:no
  # Only set-up, which is not timed, reduces. This way is the quickest to simulate.
  --cfg=smpi/allreduce:redbcast --cfg=smpi/reduce:binomial
  --cfg=contexts/stack-size:256 --log=root.threshold:warning
)

echo pattern,route,ranks,microseconds,max_sends,total_words,heap_bytes,peak_heap_bytes,verified
for ranks in "$@"; do
  # One launch a pattern: SimGrid slows down with every message that it has already simulated.
  for pattern in "${patterns[@]}"; do
    smpirun -np "$ranks" -no-privatize -platform "$here/fat_tree.xml" -hostfile hosts \
      "${model[@]}" ./libscaling.so "$pattern"
  done
done
