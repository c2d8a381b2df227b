#!/usr/bin/env bash
# Installs missing packages, builds Seam, and sums and verifies a field on the built-in pipe mesh,
# on the GPU if there is one.
#
#   scripts/demo.sh [CMAKE_OPTION...]
#
# SEAM_BUILD_DIR is where it builds (default: build). SEAM_RANKS is the number of ranks (default: 4).
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then usage "$0"; fi

set_up "$@"
build --target seam_tool

seam=$build_dir/bin/seam
# The launcher of the MPI that the build found, which need not be the first on the PATH.
mpiexec=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build_dir/CMakeCache.txt")

backend=host
capabilities=$("$mpiexec" -n 1 "$seam" info)
if [[ $capabilities =~ backend=(cuda|hip)\ +yes ]]; then backend=${BASH_REMATCH[1]}; fi

command=("$mpiexec" -n "${SEAM_RANKS:-4}" "$seam" run --order 7 --backend "$backend")
printf '\n$ %s\n' "${command[*]}"
"${command[@]}"

if [[ $backend != host && ${SEAM_RANKS:-4} != 1 ]]; then
  printf '\nRanks that share a GPU take turns on it. For its speed, run: %s\n' \
    "$seam run box:40 --backend $backend"
fi
