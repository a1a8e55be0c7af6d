"""Builds programs against an installed laggard-timers, runs them, and checks what `laggard` makes of their files.

`LAGGARD_BUILD` names the directory that holds `laggard` and the core. Needs MPICH, gfortran, CMake, pkg-config, mold,
PAPI and Debian's Kokkos.
"""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

CRATE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["LAGGARD_BUILD"]).resolve()
LAGGARD = BUILD / "laggard"
PROGRAMS = CRATE / "tests/programs"
EXAMPLES = CRATE.parents[1] / "examples/timers"
STRICT = ["-O2", "-Wall", "-Wextra", "-Werror"]
Row = dict[str, Any]


@functools.cache
def installed(model: str = "") -> Path:
    """The prefix of an installation from the prebuilt core."""
    prefix = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, prefix)
    choices = {"CORE_DIR": BUILD, "MODEL": model, "MPI": "ON", "FORTRAN": "ON"}
    options = [f"-DLAGGARD_{name}={value}" for name, value in choices.items()]
    subprocess.run([CRATE / "install", prefix, *options], check=True, stdout=subprocess.DEVNULL)
    return prefix


def as_gptl(prefix: Path) -> list[str]:
    """The flags of a build that is made for GPTL."""
    return [f"-I{prefix}/include", f"-L{prefix}/lib", "-lgptl"]


def static() -> list[str]:
    return [f"-I{installed()}/include", f"{installed()}/lib/liblaggard_timers.a", "-lm", "-lpthread", "-ldl"]


def shared() -> list[str]:
    return [f"-I{installed()}/include", f"-L{installed()}/lib", f"-Wl,-rpath,{installed()}/lib", "-llaggard_timers"]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def launch(self, *command: str | Path, within: str = ".", **variables: str) -> subprocess.Popen[str]:
        (self.directory / within).mkdir(parents=True, exist_ok=True)
        # The tests may themselves run in a batch job.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM_", "PBS_"))}
        env |= {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"} | variables
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, cwd=self.directory / within, env=env, stdout=pipe, stderr=pipe, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start(
        self, *command: str | Path, within: str = ".", status: int = 0, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        process = self.launch(*command, within=within, **variables)
        output, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, f"{command}\n{output}{errors}")
        return subprocess.CompletedProcess(command, status, output, errors)

    def messages(self, *command: str | Path, within: str = ".", **variables: str) -> list[str]:
        errors = self.start(*command, within=within, status=0, **variables).stderr
        return [line.partition(": ")[2] for line in errors.splitlines()]

    def table(self, name: str, command: str, *paths: str, warnings: int = 0) -> list[Row]:
        answer = json.loads(self.start(LAGGARD, command, *paths, "--format", "json", "--table", name).stdout)
        self.assertEqual(len(answer["diagnostics"]), warnings, answer["diagnostics"])
        rows: list[Row] = answer["tables"][name]
        return rows

    def timers(self, *paths: str, warnings: int = 0) -> dict[str, Row]:
        rows = self.table("timers", "export", *paths, warnings=warnings)
        return {row["timer"]: row for row in rows if row["part"] == "run"}

    def page(self, *arguments: str) -> str:
        """With its lines joined."""
        return " ".join(self.start(LAGGARD, *arguments).stdout.split())
