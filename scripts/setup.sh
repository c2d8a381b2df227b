# shellcheck shell=bash
# The set-up that demo.sh and test.sh share. Source it; it runs nothing by itself.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${SEAM_BUILD_DIR:-$source_dir/build}
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# Open MPI refuses root, and more ranks than cores, unless told. Other libraries ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1

# Prints the comment at the top of a script, and exits.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$1"
  exit
}

has_program() { command -v "$1" >/dev/null; }

# Asks the compiler, so that a cluster's modules and a conda environment count too.
has_header() {
  local prefixes prefix flags=()
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do flags+=("-I$prefix/include"); done
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" "${flags[@]}" -E -x c++ - >/dev/null 2>&1
}

# By their Debian and Ubuntu names.
missing_packages() {
  has_program "${CXX:-c++}" || echo g++
  has_program cmake || echo cmake
  has_program ninja || has_program make || echo ninja-build
  has_program mpicc && has_program mpiexec || printf '%s\n' libopenmpi-dev openmpi-bin
  has_header CLI/CLI.hpp || echo libcli11-dev
  has_header nlohmann/json.hpp || echo nlohmann-json3-dev
  has_header zlib.h || echo zlib1g-dev
  has_header gtest/gtest.h || echo libgtest-dev
}

# Installs the named packages, as root or through sudo, or says why it cannot.
install_packages() {
  (($# > 0)) || return 0
  if ! has_program apt-get; then
    echo "Seam needs these packages (Debian's names). Install them and try again: $*" >&2
    return 1
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    if ! has_program sudo; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install $*" >&2
      return 1
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing the missing packages with apt-get: $*"
  # One broken third-party source fails the update, but need not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@"
}

# Installs what is missing and configures $build_dir. The arguments go to CMake.
set_up() {
  local packages generator=()
  mapfile -t packages < <(missing_packages)
  install_packages "${packages[@]}"
  if [[ ! -f $build_dir/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && has_program ninja; then
    generator=(-G Ninja)
  fi
  cmake -S "$source_dir" -B "$build_dir" "${generator[@]}" \
    -DSEAM_BUILD_TOOLS=ON -DBUILD_TESTING=ON "$@"
}

build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" "$@"
}
