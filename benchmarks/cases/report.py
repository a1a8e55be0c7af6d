"""The report of 2,000 runs of 600 timers: its size, the time to write it, and the time to use it in a browser."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from benchmarks import gptl_stats
from benchmarks.gptl_stats import HISTORY_TIMERS, Timer, noisy_means, timer_name
from benchmarks.harness import ROOT, Bench, run_to_end, verdict

SIZES = (64, 128, 256, 512)
REPEATS = 5
MACHINES = ("alder", "birch", "cedar", "elm")


def series(directory: Path, repeats: int, slowness: float, rng: random.Random) -> None:
    for ranks, repeat in itertools.product(SIZES, range(repeats)):
        own = directory / f"np{ranks}"
        own.mkdir(parents=True, exist_ok=True)
        means = [slowness * mean * (100 / ranks + 0.02) for mean in noisy_means(HISTORY_TIMERS - 1, rng)]
        timers = [Timer(timer_name(at), mean, ranks=ranks) for at, mean in enumerate(means)]
        gptl_stats.write(own, f"job.{rng.randrange(10**7)}{repeat}", timers, rng)


def in_browser(pages: list[Path], repeats: int) -> list[dict[str, float]]:
    command = ["node", str(ROOT / "benchmarks/report_page.js"), str(repeats), *map(str, pages)]
    times: list[dict[str, float]] = json.loads(run_to_end(command, subprocess.PIPE))
    return times


def run(bench: Bench) -> None:
    meshes = bench.scaled(25)

    def make(directory: Path) -> None:
        rng = random.Random(1)
        for (at, machine), mesh in itertools.product(enumerate(MACHINES), range(meshes)):
            series(directory / machine / f"mesh{30 * (mesh + 1)}km", REPEATS, (1 + at / 10) * 1.5**mesh / 40, rng)

    runs = len(MACHINES) * meshes * len(SIZES) * REPEATS
    four = bench.inputs("four", lambda directory: series(directory, 1, 1, random.Random(1)))
    small = bench.directory / "four.html"
    run_to_end([bench.laggard, "report", four, "-o", small], subprocess.DEVNULL)
    folders = {"experiments": bench.inputs("folder", make), "history": gptl_stats.history(bench, runs)}
    for kind, folder in folders.items():
        page = bench.directory / f"{kind}.html"
        title = f"report of {runs:,} runs of {HISTORY_TIMERS} timers, as {kind}"
        bench.race(title, ["report", folder, "-o", page], "survey", [bench.laggard, "survey", folder], 3)
        megabytes = page.stat().st_size / 1e6
        print(f"  size {megabytes:.2f} MB{verdict(megabytes, 8)}")
        of_four, of_all = in_browser([small, page], bench.repeats)
        print(f"  {of_all['runs']:.0f} runs have a view")
        for step in ("open", "change view"):
            ratio = of_all[step] / of_four[step]
            print(f"  {step}: {of_all[step]:.0f} ms, four runs {of_four[step]:.0f} ms")
            print(f"  ratio {ratio:.2f}{verdict(ratio, 5)}", flush=True)
