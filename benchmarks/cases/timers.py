"""A start/stop pair of laggard-timers, against two bare clock reads. Needs CMake, gcc and gfortran.

TIMERS_BEFORE may name the prefix of another installation, such as an earlier release, to set this one against.
"""

import os
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import ROOT, Bench, Command, peer_python, verdict

PROGRAMS = Path(__file__).parent / "timers_programs"
FLOOR = "two clock reads"
Batches = defaultdict[str, list[float]]


def build(directory: Path, prefix: Path) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-fopenmp", f"-I{prefix}/include"]
    commands: list[Command] = [
        ["gcc", *flags, "-c", PROGRAMS / "pairs.c"],
        ["gfortran", *flags, PROGRAMS / "pairs.f90", "pairs.o", f"-L{prefix}/lib", "-lgptl", "-o", "pairs"],
    ]
    for command in commands:
        subprocess.run(command, cwd=directory, check=True)
    return directory / "pairs"


def target(case: str) -> float | None:
    if case == "two empty calls":
        return None
    return 0.15 if "disabled" in case else 1.3 if "handle" in case else 1.75


def add_batches(command: Command, variables: dict[str, str], batches: Batches) -> None:
    # Idle threads that spin would slow the cases that have one thread.
    environment = {**os.environ, "OMP_WAIT_POLICY": "passive", **variables}
    for line in subprocess.check_output(command, env=environment, text=True).splitlines():
        case, nanoseconds = line.split("\t")
        batches[case].append(float(nanoseconds))


def ratios(batches: Batches) -> dict[str, float]:
    costs = {case: statistics.median(times) for case, times in batches.items()}
    # Threads that share a core slow the bare reads too.
    floors = {case: costs.get(f"{FLOOR}, {case.rpartition(', ')[2]}", costs[FLOOR]) for case in costs}
    return {case: cost / floors[case] for case, cost in costs.items() if not case.startswith(FLOOR)}


def compiled(bench: Bench) -> None:
    """Against an installed copy of the library that was built beside `laggard`."""
    prefix, core = bench.directory / "prefix", f"-DLAGGARD_CORE_DIR={bench.laggard.parent}"
    install: Command = [ROOT / "crates/laggard-timers/install", prefix, core, "-DLAGGARD_MPI=OFF"]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    program = build(bench.directory, prefix)
    rescue = {"LAGGARD_RESCUE_DIR": str(bench.directory / "rescue"), "LAGGARD_RESCUE_INTERVAL": "0.25"}
    sides = {"plain": (program, {}), "with rescue": (program, rescue)}
    if before := os.environ.get("TIMERS_BEFORE"):
        sides["before"] = (build(bench.directory / "before", Path(before).resolve()), {})
    batches: dict[str, Batches] = {side: defaultdict(list) for side in sides}
    for _ in range(bench.repeats):
        for side, (pairs, variables) in sides.items():
            add_batches([pairs, str(bench.scaled(9))], variables, batches[side])
    found = {side: ratios(batches[side]) for side in sides}
    floor = statistics.median(batches["plain"][FLOOR])
    print(f"A start/stop pair with 500 similar names defined, against {FLOOR} ({floor:.1f} ns)")
    for case in found["plain"]:
        figures = ", ".join(f"{side} {found[side][case]:.2f}" for side in sides)
        print(f"  {case:44} {figures}{verdict(max(found['plain'][case], found['with rescue'][case]), target(case))}")


def in_python(bench: Bench) -> None:
    title = "A Python pair, against an empty `with` block"
    if python := peer_python("LAGGARD_PYTHON", "laggard.timers", title):
        batches: Batches = defaultdict(list)
        add_batches([python, PROGRAMS / "pairs.py", str(bench.scaled(8 * bench.repeats + 1))], {}, batches)
        costs = {case: statistics.median(times) for case, times in batches.items()}
        empty = costs.pop("empty")
        print(f"{title} ({empty:.0f} ns)")
        for case, cost in costs.items():
            print(f"  {case:44} {cost:.0f} ns, ratio {cost / empty:.2f}{verdict(cost / empty, 3)}", flush=True)


def run(bench: Bench) -> None:
    compiled(bench)
    in_python(bench)
