from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Seam(CMakePackage, CudaPackage, ROCmPackage):
    """Spectral-element gather-scatter and lattice halos on MPI and GPUs."""

    # The checkout that holds this recipe.
    git = (Path(__file__).resolve().parent / "../../../../..").resolve().as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("fortran", default=False, description="Build the Fortran module")
    variant("kokkos", default=False, description="Build the interface for Kokkos Views")
    variant("nccl", default=False, description="Send through NCCL, or with ROCm through RCCL")
    variant("nvshmem", default=False, description="Send through NVSHMEM")
    variant("openmp", default=True, description="Use threads in the host kernels")
    variant("shared", default=True, description="Build shared libraries")
    variant("tools", default=True, description="Build seam, seam-bench and the examples")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("mpi@3:")
    depends_on("cuda@12:", when="+cuda")
    depends_on("hip@5.2:", when="+rocm")
    depends_on("nccl", when="+nccl+cuda")
    depends_on("rccl", when="+nccl+rocm")
    depends_on("nvshmem@3.4:", when="+nvshmem")
    depends_on("googletest", type="test")
    depends_on("zlib-api", type="test")

    # Spack's solver never chooses a GPU architecture for a dependency.
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"nccl cuda_arch={arch}", when=f"+nccl+cuda cuda_arch={arch}")
        depends_on(f"nvshmem cuda_arch={arch}", when=f"+nvshmem+cuda cuda_arch={arch}")
        depends_on(f"nccl cuda_arch={arch}", when=f"+nvshmem+cuda cuda_arch={arch} ^nvshmem+nccl")

    with when("+tools"):
        depends_on("cli11@2:")
        depends_on("nlohmann-json@3:")
        depends_on("metis")
        depends_on("zlib-api")

    with when("+kokkos"):
        depends_on("kokkos@3.4:")
        depends_on("kokkos~cuda", when="~cuda")
        depends_on("kokkos~rocm", when="~rocm")
        depends_on("kokkos+wrapper", when="+cuda %gcc")
        for arch in CudaPackage.cuda_arch_values:
            depends_on(f"kokkos@4: +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        for arch in ROCmPackage.amdgpu_targets:
            depends_on(f"kokkos@4: +rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    conflicts("+cuda+rocm", msg="A build has one GPU back end")
    conflicts("+nccl~cuda~rocm", msg="NCCL and RCCL need a GPU back end")
    conflicts("+nvshmem~cuda", msg="NVSHMEM needs CUDA")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPUs, as in cuda_arch=90")
    conflicts("%gcc@:11", msg="Seam needs C++20")
    conflicts("platform=darwin", msg="Seam runs on Linux")
    conflicts("platform=windows", msg="Seam runs on Linux")

    def cmake_args(self) -> "list[str]":
        spec = self.spec
        args = [
            self.define("BUILD_TESTING", self.run_tests),
            self.define("MPI_C_COMPILER", spec["mpi"].mpicc),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("SEAM_BUILD_TOOLS", "tools"),
            self.define_from_variant("SEAM_ENABLE_HIP", "rocm"),
        ]
        for feature in ("cuda", "fortran", "kokkos", "nccl", "nvshmem", "openmp"):
            args.append(self.define_from_variant(f"SEAM_ENABLE_{feature.upper()}", feature))

        if spec.satisfies("+cuda"):
            args.append(self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"))
        if spec.satisfies("+rocm"):
            args.append(self.define_from_variant("CMAKE_HIP_ARCHITECTURES", "amdgpu_target"))
        if spec.satisfies("+kokkos+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", spec["hip"].hipcc))
        return args
