"""How `diff` grows with the number of timers, when every one of them has changed."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.gptl_stats import Timer, write
from benchmarks.harness import Bench, Command


def unevenly_slower(timer: Timer) -> Timer:
    """Its fastest rank gains nothing, so it could be waiting for any other timer."""
    return replace(timer, mean=1.2 * timer.mean, extremes=(1.1, timer.extremes[1] / 1.2))


def respelt(timer: Timer) -> Timer:
    """Only letter case and punctuation differ, so it is matched."""
    return replace(timer, name=timer.name.upper().replace("_", "-"))


def renamed(timer: Timer) -> Timer:
    """Its old name is long, and the start of its new one, so it is matched as one that was cut short."""
    return replace(timer, name=timer.name + "_implicit")


def replaced(timer: Timer) -> Timer:
    """Nothing matches it."""
    return replace(timer, name=timer.name.replace("physics", "chemistry"))


CHANGES: dict[str, Callable[[Timer], Timer]] = {
    "unevenly slower": unevenly_slower,
    "respelt": respelt,
    "renamed": renamed,
    "replaced": replaced,
}


def diff(bench: Bench, change: Callable[[Timer], Timer], count: int) -> Command:
    def make(directory: Path) -> None:
        rng = random.Random(1)
        timers = [Timer(f"physics_tendency_of_column_{number:07}", rng.uniform(1, 10)) for number in range(count)]
        write(directory, "old", timers, rng)
        write(directory, "new", [change(timer) for timer in timers], rng)

    pair = bench.inputs(f"{change.__name__}-{count}", make)
    return ["diff", pair / "old.model_timing_stats", pair / "new.model_timing_stats"]


def run(bench: Bench) -> None:
    for name, change in CHANGES.items():
        bench.growth(f"diff of {{}} {name} timers", 100_000, partial(diff, bench, change))
