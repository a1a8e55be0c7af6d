"""The whole process on small files, against a Python that does nothing."""

import dataclasses
import sys

from benchmarks.harness import ROOT, Bench

SAMPLES = [
    "oops/srun_label.log",
    "gptl/perfmod-np4/model_timing_stats",
    "mpip/weak/planted.4.22571.2.mpiP",
    "darshan/strong/halo-np4.darshan",
    "petsc/new.log",
    "timestamps/eventselection",
]


def run(bench: Bench) -> None:
    # Each run takes milliseconds.
    bench = dataclasses.replace(bench, repeats=10 * bench.repeats)
    for sample in SAMPLES:
        path = ROOT / "fixtures" / sample
        assert bench.table("timers", "show", path)
        bench.race(f"show {sample}", ["show", path], "python3 -S -c pass", [sys.executable, "-S", "-c", "pass"], 1)
