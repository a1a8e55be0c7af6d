"""`trend` over 1,000 runs of 600 timers, against counting the files' words."""

import random
from pathlib import Path

from benchmarks.harness import Bench

TIMERS = 600
RANKS = 1024
PLANTED = 40
HEADER = f"""
***** GLOBAL STATISTICS ({RANKS:6} MPI TASKS) *****

{"name":48} on  processes  threads        count      walltotal   wallmax (proc   thrd  )   wallmin (proc   thrd  )
"""


def timer_name(timer: int) -> str:
    return f"{'aloi'[timer % 4]}:{['dyn', 'physics_tendency', 'halo_update_of_tracers'][timer % 3]}_{timer}"


def row(name: str, calls: int, mean: float, rng: random.Random) -> str:
    extremes = (f"{mean * factor:9.3f} ({rng.randrange(RANKS):6} {0:6})" for factor in (1.05, 0.95))
    quoted = f'"{name}"'
    return f"{quoted:48}  - {RANKS:10} {RANKS:8} {calls * RANKS:12e}   {mean * RANKS:12e} {' '.join(extremes)}\n"


def run(bench: Bench) -> None:
    runs = bench.scaled(1000)
    step = runs * 7 // 10

    def make(directory: Path) -> None:
        rng = random.Random(1)
        for number in range(runs):
            common = rng.gauss(1, 0.01)
            means = [1000 * common * rng.gauss(1, 0.03) / (timer + 3) for timer in range(TIMERS - 1)]
            means[PLANTED] *= 1.3 if number >= step else 1
            rows = [row(timer_name(timer), 480, mean, rng) for timer, mean in enumerate(means)]
            text = HEADER + row("total", 1, sum(means), rng) + "".join(rows) + "\n"
            (directory / f"run{number}.model_timing_stats").write_text(text)

    history = bench.inputs("history", make)
    found = [(shift["run"], shift["timer"]) for shift in bench.table("shifts", "trend", history)]
    count = ["sh", "-c", 'cat "$0"/* | wc -w', str(history)]
    bench.race(f"trend over {runs:,} runs of {TIMERS} timers", ["trend", history], "cat | wc -w", count, 2, 300)
    print(f"  planted {(f'run{step}', timer_name(PLANTED))}, found {found}")
