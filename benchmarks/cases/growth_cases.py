"""How the commands that sort runs into cases grow with the number of cases."""

import random
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.harness import Bench, Command

SIZES = (2, 4, 8)
REPEATS = (1, 2)


def cases(bench: Bench, count: int) -> Path:
    """One table, so that the cost of opening files hides nothing. Each case is a series, and each size a history."""

    def make(directory: Path) -> None:
        rng = random.Random(1)
        rows = [
            f"case{case},{repeat},{ranks},{(1 + case % 7) * (5 + 100 / ranks) * rng.gauss(1, 0.01):.3f}\n"
            for case, ranks, repeat in product(range(count), SIZES, REPEATS)
        ]
        (directory / "times.csv").write_text("case,repeat,ranks,time\n" + "".join(rows))

    return bench.inputs(f"cases-{count}", make) / "times.csv"


def arguments(bench: Bench, command: Command, count: int) -> Command:
    return [*command, cases(bench, count)]


def run(bench: Bench) -> None:
    few = bench.scaled(1000)
    assert len(bench.table("scaling", "scale", cases(bench, few))) == few * len(SIZES)
    commands: dict[str, Command] = {
        "the bare command": [],
        "scale": ["scale"],
        "trend": ["trend"],
        "predict": ["predict", "--ranks=16"],
        "report": ["report", "-o", bench.directory / "report.html"],
    }
    for name, command in commands.items():
        bench.growth(f"{name} over {{}} cases", 10_000, partial(arguments, bench, command))
