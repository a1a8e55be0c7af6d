"""`survey` of 10,000 runs in 500 experiments, against counting the files' words."""

import itertools
import random
import statistics
import subprocess
from pathlib import Path

from benchmarks import gptl_stats
from benchmarks.gptl_stats import Timer, noisy_means, timer_name
from benchmarks.harness import Bench, measure, verdict

TIMERS = 100
SIZES = (64, 128, 256, 512, 1024)
REPEATS = 4
MACHINES = ("alder", "birch", "cedar", "elm", "fir")
COMPILERS = ("gnu", "intel", "cray", "nvhpc")


def run(bench: Bench) -> None:
    meshes = bench.scaled(25)

    def make(directory: Path) -> None:
        rng = random.Random(1)
        jobs = itertools.count(4_100_001, 2)
        for machine, compiler, mesh, ranks in itertools.product(MACHINES, COMPILERS, range(meshes), SIZES):
            own = directory / machine / compiler / f"mesh{30 * (mesh + 1)}km" / f"np{ranks}"
            own.mkdir(parents=True)
            for _ in range(REPEATS):
                means = [mean * (100 / ranks + 0.01) for mean in noisy_means(TIMERS - 1, rng)]
                timers = [Timer(timer_name(at), mean, ranks=ranks) for at, mean in enumerate(means)]
                gptl_stats.write(own, f"job.{next(jobs)}", timers, rng)

    folder = bench.inputs("folder", make)
    planted = len(MACHINES) * len(COMPILERS) * meshes
    found = [row for row in bench.table("experiments", "survey", folder) if row["runs"] == len(SIZES) * REPEATS]
    count = ["sh", "-c", 'find "$0" -type f -exec cat {} + | wc -w', str(folder)]
    title = f"survey of {planted * len(SIZES) * REPEATS:,} runs of {TIMERS} timers"
    bench.race(title, ["survey", folder], "cat | wc -w", count, 1.5)
    print(f"  planted {planted} experiments, found {len(found)}")
    sort = [bench.laggard.parent / "examples/time_sorting", folder]
    sorting = statistics.median(float(subprocess.check_output(sort)) for _ in range(bench.repeats))
    share = sorting / statistics.median(
        measure([bench.laggard, "survey", folder]).seconds for _ in range(bench.repeats)
    )
    print(f"  sorting {sorting:.3g} s, {share:.2f} of the survey{verdict(share, 0.2)}")
