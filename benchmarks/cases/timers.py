"""A start/stop pair of laggard-timers, against two bare clock reads. Needs CMake, gcc and gfortran."""

import os
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import ROOT, Bench, Command, verdict

PROGRAMS = Path(__file__).parent / "timers_programs"
FLOOR = "two clock reads"


def build(directory: Path, core: Path) -> Path:
    """Against an installed copy of the library that was built beside `laggard`."""
    prefix, program = directory / "prefix", directory / "pairs"
    directory.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-fopenmp", f"-I{prefix}/include"]
    commands: list[Command] = [
        [ROOT / "crates/laggard-timers/install", prefix, f"-DLAGGARD_CORE_DIR={core}", "-DLAGGARD_MPI=OFF"],
        ["gcc", *flags, "-c", PROGRAMS / "pairs.c"],
        ["gfortran", *flags, PROGRAMS / "pairs.f90", "pairs.o", f"-L{prefix}/lib", "-lgptl", "-o", program],
    ]
    for command in commands:
        subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    return program


def target(case: str) -> float | None:
    if case == "two empty calls":
        return None
    return 0.15 if "disabled" in case else 1.3 if "handle" in case else 1.75


def run(bench: Bench) -> None:
    program = build(bench.directory, bench.laggard.parent)
    # Idle threads that spin would slow the cases that have one thread.
    environment = {**os.environ, "OMP_WAIT_POLICY": "passive"}
    output = subprocess.check_output([program, str(bench.scaled(8 * bench.repeats + 1))], env=environment, text=True)
    batches = defaultdict(list)
    for line in output.splitlines():
        case, nanoseconds = line.split("\t")
        batches[case].append(float(nanoseconds))
    costs = {case: statistics.median(times) for case, times in batches.items()}
    print(f"A start/stop pair with 500 similar names defined, against {FLOOR} ({costs[FLOOR]:.1f} ns)")
    for case, cost in costs.items():
        if not case.startswith(FLOOR):
            # Threads that share a core slow the bare reads too.
            ratio = cost / costs.get(f"{FLOOR}, {case.rpartition(', ')[2]}", costs[FLOOR])
            print(f"  {case:44} {cost:5.1f} ns, ratio {ratio:.2f}{verdict(ratio, target(case))}", flush=True)
