# Spack supports Python 3.6, in which `list` takes no subscript.
from typing import List

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class A2av(CMakePackage):
    """Capture and replay MPI_Alltoallv.

    There is nothing to download: run `spack dev-build a2av@0.2.0` in a checkout.
    """

    version("0.2.0")

    variant("mpi", default=True, description="Build capture and replay")
    variant("scotch", default=True, description="Start the optimised placement from Scotch's partition")
    variant("dw", default=True, description="Name the function, file and line of call sites")
    variant("simgrid", default=False, description="Read SimGrid's platform files")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("boost@1.74: +program_options")
    depends_on("fmt@8:")
    depends_on("libcsv")
    depends_on("nlohmann-json@3.10:")
    depends_on("xxhash")
    depends_on("yaml-cpp")
    depends_on("zlib-api")
    depends_on("zstd")

    depends_on("mpi@3.1:", when="+mpi")
    depends_on("scotch", when="+scotch")
    depends_on("elfutils", when="+dw")
    depends_on("simgrid@3.32:", when="+simgrid")

    conflicts("%gcc@:11", msg="a2av needs GCC 12 or later, for C++20")
    conflicts("%clang@:13", msg="a2av needs Clang 14 or later, for C++20")

    def cmake_args(self) -> List[str]:
        args = [
            self.define_from_variant(f"A2AV_WITH_{name.upper()}", name) for name in ("mpi", "scotch", "dw", "simgrid")
        ]
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
            args.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        return args
