#!/usr/bin/env bash
# Uses Seam as other projects do.
#
#   tests/package/check.sh installed BUILD_DIR   install, move, then find_package and pkg-config
#   tests/package/check.sh packed BUILD_DIR      unpack CPack's archive and run the tool
#   tests/package/check.sh fetched [OPTION...]   FetchContent of the checkout's HEAD
#   tests/package/check.sh compatible BUILD_DIR  install, then version 1.0's programs and cache
#   tests/package/check.sh wrapped               the MPI wrappers as compilers, beside nvcc
#   tests/package/check.sh left_out              parts that are found but do not compile
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

here=$source_dir/tests/package
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && fail "$*"; }; }

run() { quietly timeout 120 mpiexec -n 2 "$@"; }

through_cmake() {
  local project=$1
  shift
  quietly cmake -S "$here/$project" -B "$scratch/$project" "$@"
  quietly cmake --build "$scratch/$project" --target user --parallel "$cores"
  run "$scratch/$project/user"
  echo "ok: the $project project, through CMake"
}

through_pkg_config() {
  local names=$1 flags
  shift
  read -ra flags <<<"$(pkg-config --cflags --libs "$names")"
  quietly "$@" -o "$scratch/user" "${flags[@]}"
  LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} run "$scratch/user"
  echo "ok: $1, through pkg-config"
}

check_shared_library() {
  local name=$1 public=$2 others
  [[ $(readelf -d "$libdir/$name.so") == *"soname: [$name.so.2]"* ]] || fail "$name's SONAME"
  others=$(nm -DC --defined-only "$libdir/$name.so" | cut -d' ' -f3- | grep -Ev "$public" || true)
  [[ -z $others ]] || fail "$name exports private names: $others"
  echo "ok: $name has a SONAME and exports only public names"
}

check_installed() {
  local prefix=$scratch/moved
  quietly cmake --install "$1" --prefix "$scratch/first"
  mv "$scratch/first" "$prefix"
  libdir=$(dirname "$(find "$prefix" -type d -name pkgconfig)")
  export PKG_CONFIG_PATH=$libdir/pkgconfig CMAKE_PREFIX_PATH=$prefix
  if grep -rIF -e "$source_dir/" -e "$scratch/first" "$libdir"; then
    fail "the installed files name the checkout or the prefix"
  fi

  if [[ -e $libdir/libseam.so ]]; then
    check_shared_library libseam '^(seam_|seam::([^d]|d[^e])|(typeinfo|vtable).* for seam::Error$)'
    check_shared_library libseam_gslib '^f?gslib_'
  fi
  through_cmake cpp
  through_cmake c
  through_pkg_config seam c++ -std=c++20 "$here/cpp/main.cpp"
  through_pkg_config seam cc -std=c99 "$source_dir/examples/minimal.c"
  if pkg-config --exists seam-fortran; then
    through_cmake fortran
    through_pkg_config "seam-fortran seam-gslib" gfortran "$here/fortran/main.f90"
  fi
  if [[ -e $libdir/libseam_fortran.so ]]; then
    quietly cmake -S "$prefix/share/seam/fortran" -B "$scratch/module" --install-prefix "$scratch/own"
    quietly cmake --build "$scratch/module" --target install --parallel "$cores"
    PKG_CONFIG_PATH=$scratch/own/lib/pkgconfig:$PKG_CONFIG_PATH \
      through_pkg_config "seam-fortran seam-gslib" mpifort "$here/fortran/main.f90"
  fi
  cp -r "$source_dir/tests/adapters/neko/tree" "$scratch/neko"
  quietly "$prefix/bin/seam-neko" hook "$scratch/neko"
  if [[ -e $libdir/libseam.so ]] && pkg-config --exists seam-kokkos; then through_cmake kokkos; fi
}

check_packed() {
  quietly cpack --config "$(realpath "$1")/CPackConfig.cmake" -B "$scratch/archive"
  cd "$scratch"
  tar -xzf archive/seam-*.tar.gz
  run seam-*/bin/seam run box:3x3x3 --order 3 --json
  grep -q '"verified": *true' log || fail "the packed tool did not verify its sum"
  echo "ok: CPack's archive runs away from the checkout"
}

check_fetched() {
  through_cmake fetch -DURL="file://$source_dir" -DCOMMIT="$(git -C "$source_dir" rev-parse HEAD)" "$@"
  local command
  command=$(grep '"command".*/user.dir/' "$scratch/fetch/compile_commands.json")
  if [[ $command =~ \ (-W|-f|-O|-DSEAM|-I[^ ]*/src)[^\ ]* ]]; then
    fail "Seam leaks${BASH_REMATCH[0]} into its user's flags"
  fi
}

# Programs and files made for version 1.0 must keep working.
check_compatible() {
  local first_release=a660e7b old=$scratch/old
  mkdir "$old"
  git -C "$source_dir" archive "$first_release" examples tests/package | tar -x -C "$old" ||
    fail "the checkout lacks commit $first_release; fetch the whole history"
  quietly cmake --install "$1" --prefix "$scratch/prefix"
  export CMAKE_PREFIX_PATH=$scratch/prefix PATH=$scratch/prefix/bin:$PATH

  quietly cmake -S "$here/release" -B "$old/build" -DOLD="$old"
  quietly cmake --build "$old/build" --parallel "$cores"
  for program in "$old"/build/bin/*; do
    run "$program"
    echo "ok: ${program##*/} of $first_release"
  done

  # That version wrote the cache with these commands. Only the processor's name is filled in.
  local device cache=$scratch/cache
  run seam run box:2x2x2 --order 2 --samples 0 --json
  device=$(sed -n 's/.*"device":"\([^"]*\)".*/\1/p' "$scratch/log" | LC_ALL=C tr -c '!-~\n' _)
  awk -F@DEVICE@ -v OFS="$device" '{ $1 = $1; print }' "$here/release/tune-cache" >"$cache"
  cp "$cache" "$scratch/before"
  run seam run box:2x2x2 --order 2 --samples 0 --partitioner bisection --tune-cache "$cache" --json
  grep -q '"cached":true' "$scratch/log" || fail "the sum did not find its choice in the cache"
  run seam-bench exchange --words 8 --tune-cache "$cache"
  run seam-bench lattice --extents 2x2x2x4 --type float32 --tuned-only --tune-cache "$cache"
  # The benchmark now also times the default boundary with all faces forced, which is a new choice.
  local added='wilson:2x2x2x2:mask15:.*candidates=6412633940750135822 '
  grep -v "$added" "$cache" | diff "$scratch/before" - ||
    fail "choices that the cache holds were tuned again"
  echo "ok: the tuning cache of $first_release"
}

# As on a Cray, FindMPI then reports no flags.
check_wrapped() {
  local build=$scratch/build object=examples/CMakeFiles/example_poisson_gpu.dir/poisson.cu.o
  CC=mpicc CXX=mpicxx quietly cmake -S "$source_dir" -B "$build" -G Ninja -DBUILD_TESTING=OFF \
    -DCMAKE_BUILD_TYPE=None -DSEAM_ENABLE_FORTRAN=OFF -DSEAM_ENABLE_KOKKOS=OFF
  grep -q 'GPU: *CUDA' "$scratch/log" || fail "CUDA was left out: $(cat "$scratch/log")"
  quietly ninja -C "$build" "$object"
  grep -q -- '-ccbin=[^ ]*mpicxx' "$build/compile_commands.json" || fail "nvcc's host compiler"
  printf '#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }' \
    >"$scratch/user.c"
  local flags
  read -ra flags <<<"$(pkg-config --cflags --libs "$build/package/seam.pc" | sed 's/-lseam//')"
  quietly cc "$scratch/user.c" -o "$scratch/user" "${flags[@]}"
  echo "ok: with MPI's wrappers as the compilers, nvcc and pkg-config still get MPI"
}

check_left_out() {
  mkdir "$scratch"/{nccl,kokkos}
  echo '#error broken' | tee "$scratch/nccl/nccl.h" >"$scratch/kokkos/Kokkos_Core.hpp"
  local options=(-S "$source_dir" -DBUILD_TESTING=OFF -DSEAM_BUILD_TOOLS=OFF)
  CXXFLAGS=-I$scratch/kokkos FFLAGS=-std=f2008 expect_left_out 'FORTRAN KOKKOS NCCL' \
    "${options[@]}" -B "$scratch/first" -DSEAM_NCCL_INCLUDE_DIR="$scratch/nccl"
  expect_left_out 'HIP CUDA' "${options[@]}" -B "$scratch/second" -DSEAM_ENABLE_FORTRAN=OFF \
    -DSEAM_ENABLE_KOKKOS=OFF -DCMAKE_HIP_ARCHITECTURES=gfx1 -DCMAKE_CUDA_ARCHITECTURES=1
}

expect_left_out() {
  local part
  quietly cmake "${@:2}"
  for part in $1; do
    grep -q "Seam leaves out $part: it does not compile" "$scratch/log" ||
      fail "$part was not left out: $(cat "$scratch/log")"
    echo "ok: a $part that does not compile is left out"
  done
}

case ${1:-} in
  installed | packed | fetched | compatible | wrapped | left_out) "check_$1" "${@:2}" ;;
  *) usage "$0" ;;
esac
