"""How `check` and `diff` grow with the number of baseline runs."""

import random
from pathlib import Path

from benchmarks.gptl_stats import Timer, noisy_means, timer_name, write
from benchmarks.harness import Bench

TIMERS = 20


def repeats(bench: Bench, count: int) -> Path:
    def make(directory: Path) -> None:
        rng = random.Random(count)
        for number in range(count):
            timers = [Timer(timer_name(at), mean) for at, mean in enumerate(noisy_means(TIMERS - 1, rng))]
            write(directory, f"run{number}", timers, rng)

    return bench.inputs(f"repeats-{count}", make)


def run(bench: Bench) -> None:
    new = repeats(bench, 1)
    verdicts = bench.table("verdicts", "check", new, "--baseline", repeats(bench, bench.scaled(1000)))
    assert len(verdicts) == TIMERS and verdicts[0]["noise"] > 0
    bench.growth("check against {} runs", 10_000, lambda count: ["check", new, "--baseline", repeats(bench, count)])
    bench.growth("diff against {} runs", 10_000, lambda count: ["diff", repeats(bench, count), new])
