"""How `trend` grows with the number of unlike programs, which only their timers tell apart."""

import random
from itertools import product
from pathlib import Path

from benchmarks.gptl_stats import Timer, noisy_means, write
from benchmarks.harness import Bench

TIMERS = 10
REPEATS = (1, 2)


def programs(bench: Bench, count: int) -> Path:
    def make(directory: Path) -> None:
        rng = random.Random(1)
        for program, repeat in product(range(count), REPEATS):
            timers = [Timer(f"model{program}_part{at}", mean) for at, mean in enumerate(noisy_means(TIMERS, rng))]
            write(directory, f"run{len(REPEATS) * program + repeat}", timers, rng)

    return bench.inputs(f"programs-{count}", make)


def run(bench: Bench) -> None:
    few = bench.scaled(300)
    assert len(bench.table("history", "trend", programs(bench, few))) == few * len(REPEATS)
    bench.growth("trend over {} unlike programs", 3000, lambda count: ["trend", programs(bench, count)])
