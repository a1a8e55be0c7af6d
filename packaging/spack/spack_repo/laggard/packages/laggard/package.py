"""Builds the source tree that holds this file, with `spack dev-build`. docs/install.md has the commands."""

from pathlib import Path

from spack.package import Executable, Prefix, Spec, conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.generic import Package

MANIFEST = Path(__file__).resolve().parents[6] / "Cargo.toml"


def stated(key: str) -> str:
    """A value of the workspace's manifest. Spack also runs on Pythons too old for tomllib."""
    lines = MANIFEST.read_text(encoding="utf-8").splitlines()
    return next(line.split('"')[1] for line in lines if line.startswith(f"{key} = "))


class Laggard(Package):  # type: ignore[misc]
    """Says where an HPC run's time goes, why it does not scale and what got slower."""

    license(stated("license"))
    version(stated("version"))

    variant("command", default=True, description="The laggard command")
    variant("timers", default=False, description="The timer library, a stand-in for GPTL")
    variant("mpi", default=True, when="+timers", description="Timers' statistics over MPI ranks")
    variant("fortran", default=True, when="+timers", description="The timers' Fortran modules")
    variant(
        "model",
        default="none",
        values=("none", "cesm", "e3sm", "mpas", "upstream"),
        multi=False,
        when="+timers",
        description="Whose GPTL the timers stand in for",
    )
    conflicts("~command~timers", msg="that leaves nothing to install")

    depends_on("c", type="build")
    depends_on(f"rust@{stated('rust-version')}:", type="build")
    depends_on("binutils+ld", type="build", when="+timers")
    depends_on("cmake@3.18:", type="build", when="+timers")
    depends_on("gmake", type="build", when="+timers")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("mpi", when="+mpi")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        if spec.satisfies("+command"):
            Executable("cargo")("install", "--locked", "--no-track", "--path", "crates/laggard", "--root", prefix)
            Executable("packaging/install-manuals")(prefix)
        if spec.satisfies("+timers"):
            Executable("crates/laggard-timers/install")(prefix, *timer_options(spec))


def timer_options(spec: Spec) -> "list[str]":
    options = [
        f"-DLAGGARD_{part.upper()}={'ON' if spec.satisfies('+' + part) else 'OFF'}" for part in ("mpi", "fortran")
    ]
    if spec.satisfies("+mpi"):
        options.append(f"-DMPI_C_COMPILER={spec['mpi'].mpicc}")
    if not spec.satisfies("model=none"):
        options.append(f"-DLAGGARD_MODEL={spec.variants['model'].value}")
    return options
