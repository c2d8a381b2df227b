#!/usr/bin/env bash
# Installs missing packages, builds Seam and runs every test.
#
#   scripts/test.sh [CMAKE_OPTION...]
#
# SEAM_BUILD_DIR is where it builds (default: build). SEAM_TEST_DATA is a folder of real meshes and
# lattices; without it the tests that need them are skipped, as GPU tests are without a GPU.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then usage "$0"; fi

set_up "$@"
build --target all
# Most tests are several ranks, which need cores of their own.
ctest --test-dir "$build_dir" --output-on-failure --no-tests=error \
  --parallel "${CTEST_PARALLEL_LEVEL:-$(((cores + 3) / 4))}"
