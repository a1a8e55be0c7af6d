"""`predict` and `report` on a series of 100,000 timers, against `scale`, by CPU time."""

import random
from pathlib import Path

from benchmarks import gptl_stats
from benchmarks.gptl_stats import Timer, noisy_means, timer_name
from benchmarks.harness import Bench, Command, verdict

SIZES = (64, 128, 256, 512, 1024)


def run(bench: Bench) -> None:
    count = bench.scaled(100_000)

    def make(directory: Path) -> None:
        rng = random.Random(1)
        for ranks in SIZES:
            means = [100 * mean * (100 / ranks + 0.01) for mean in noisy_means(count - 1, rng)]
            timers = [Timer(timer_name(at), mean, ranks=ranks) for at, mean in enumerate(means)]
            gptl_stats.write(directory, f"np{ranks}", timers, rng)

    series = bench.inputs("series", make)
    assert bench.table("predictions", "predict", series)[0]["dominant_timer"] == timer_name(0)
    commands: list[Command] = [["predict", series], ["report", series, "-o", bench.directory / "report.html"]]
    for command in commands:
        ours, of_scale = bench.in_turn(command, ["scale", series])
        ratio = ours.cpu_seconds / of_scale.cpu_seconds
        print(f"{command[0]} on {len(SIZES)} sizes of {count:,} timers")
        print(f"  CPU {ours.cpu_seconds:.3g} s, scale {of_scale.cpu_seconds:.3g} s")
        print(f"  ratio {ratio:.2f}{verdict(ratio, 2)}", flush=True)
