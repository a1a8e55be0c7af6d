"""Writes GPTL's statistics over ranks, as E3SM's `model_timing_stats` has them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench

RANKS = 1024
HEADER = f"""
***** GLOBAL STATISTICS ({{ranks:6}} MPI TASKS) *****

{"name":48} on  processes  threads        count      walltotal   wallmax (proc   thrd  )   wallmin (proc   thrd  )
"""
HISTORY_TIMERS = 600
PLANTED = 40


@dataclass(frozen=True)
class Timer:
    name: str
    mean: float
    # The slowest and the fastest rank's time, over the mean.
    extremes: tuple[float, float] = (1.05, 0.95)
    calls: int = 480
    ranks: int = RANKS

    def row(self, rng: random.Random) -> str:
        ranks = self.ranks
        extremes = " ".join(f"{self.mean * factor:9.3f} ({rng.randrange(ranks):6} {0:6})" for factor in self.extremes)
        quoted = f'"{self.name}"'
        return f"{quoted:48}  - {ranks:10} {ranks:8} {self.calls * ranks:12e}   {self.mean * ranks:12e} {extremes}\n"


def write(directory: Path, run: str, timers: Sequence[Timer], rng: random.Random) -> None:
    """One run, with a timer `total` that holds the others."""
    rows = "".join(timer.row(rng) for timer in timers)
    ranks = timers[0].ranks
    total = Timer("total", sum(timer.mean for timer in timers), calls=1, ranks=ranks).row(rng)
    (directory / f"{run}.model_timing_stats").write_text(HEADER.format(ranks=ranks) + total + rows + "\n")


def timer_name(timer: int) -> str:
    return f"{'aloi'[timer % 4]}:{['dyn', 'physics_tendency', 'halo_update_of_tracers'][timer % 3]}_{timer}"


def noisy_means(count: int, rng: random.Random) -> list[float]:
    """One run's times: a few large timers and many small, with noise of their own and of the whole run."""
    common = rng.gauss(1, 0.01)
    return [1000 * common * rng.gauss(1, 0.03) / (timer + 3) for timer in range(count)]


def first_slow_run(runs: int) -> int:
    return runs * 7 // 10


def history(bench: Bench, runs: int) -> Path:
    """Runs in which the timer PLANTED is 30% slower from `first_slow_run` on."""

    def make(directory: Path) -> None:
        rng = random.Random(1)
        for number in range(runs):
            means = noisy_means(HISTORY_TIMERS - 1, rng)
            means[PLANTED] *= 1.3 if number >= first_slow_run(runs) else 1
            write(directory, f"run{number}", [Timer(timer_name(at), mean) for at, mean in enumerate(means)], rng)

    return bench.inputs("history", make)
