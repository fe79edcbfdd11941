from spack.package import InstallError, Prefix, Spec, version
from spack_repo.builtin.build_systems.generic import Package


class Libcsv(Package):
    """A CSV parser in C. Spack's own repository lacks it, so this stands for an external installation."""

    has_code = False

    version("3.0.3")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        raise InstallError("Install libcsv (Debian: libcsv-dev), and name it as an external in packages.yaml")
