#!/usr/bin/env bash
# Weak and strong scaling of the sum, on 1, 2, 4, ... and MAX_RANKS ranks and on every route.
#
#   scaling.sh BACKEND MAX_RANKS FOLDER
#
# Each run verifies its result and leaves FOLDER/STUDY-ROUTE-RANKS.json. From the environment:
#
#   SEAM          the tool (default: seam, from the PATH)
#   LAUNCH        starts the number of ranks that follows it (default: mpirun -n)
#   ORDER         polynomial order (default: 7)
#   WEAK_EDGE     weak scaling gives each rank this many elements, cubed (default: 20)
#   STRONG_MESH   a file, box:AxBxC or pipe:SIZE (default: box:64x64x64)
#   ROUTES        default: auto pairwise crystal node
set -euo pipefail

if (($# != 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
  exit 2
fi
backend=$1 max_ranks=$2 folder=$3
read -ra launch <<<"${LAUNCH:-mpirun -n}"
read -ra routes <<<"${ROUTES:-auto pairwise crystal node}"

# A box with one cube for each rank, as close to a cube itself as the rank count's factors allow.
weak_mesh() {
  local ranks=$1 edge=${WEAK_EDGE:-20} x y best=
  for ((x = 1; x * x * x <= ranks; ++x)); do
    for ((y = x; x * y * y <= ranks; ++y)); do
      ((ranks % (x * y))) || best=$((ranks * edge / x / y))x$((y * edge))x$((x * edge))
    done
  done
  echo "box:$best"
}

# One failure, such as a strong-scaling mesh too large for one GPU, does not waste the allocation.
failures=0
measure() {
  local study=$1 mesh=$2 route=$3 ranks=$4
  local file=$folder/$study-$route-$ranks.json
  echo "$study scaling: $mesh on $ranks ranks, route $route"
  if ! "${launch[@]}" "$ranks" "${SEAM:-seam}" run "$mesh" --order "${ORDER:-7}" \
    --backend "$backend" --route "$route" --json >"$file"; then
    mv "$file" "$file.failed"
    ((++failures))
  fi
}

mkdir -p "$folder"
for ((ranks = 1; ; ranks = 2 * ranks < max_ranks ? 2 * ranks : max_ranks)); do
  for route in "${routes[@]}"; do
    measure weak "$(weak_mesh "$ranks")" "$route" "$ranks"
    measure strong "${STRONG_MESH:-box:64x64x64}" "$route" "$ranks"
  done
  ((ranks < max_ranks)) || break
done

if ((failures > 0)); then
  echo "$failures runs failed; see $folder/*.failed" >&2
  exit 1
fi
