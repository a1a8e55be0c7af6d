"""The peak memory of `trend` over 1,000 runs of 600 timers, from the originals and from their exports."""

import subprocess
from pathlib import Path
from typing import Any

from benchmarks.gptl_stats import HISTORY_TIMERS, history
from benchmarks.harness import Bench, measure, verdict

EXPORTS = ["export.json", "export.csv", "sorted.csv"]


def shifts_in(bench: Bench, path: Path) -> list[dict[str, Any]]:
    """Without their source, which names the file that was read."""
    return [{**shift, "source": None} for shift in bench.table("shifts", "trend", path)]


def run(bench: Bench) -> None:
    runs = bench.scaled(1000)
    originals = history(bench, runs)

    def make(directory: Path) -> None:
        for name in ("export.json", "export.csv"):
            subprocess.run([bench.laggard, "export", originals, "-o", directory / name], check=True)
        # Sorted by timer, no run is whole until the last rows are read.
        header, *rows = (directory / "export.csv").read_text().splitlines(keepends=True)
        column = header.split(",").index("timer")
        rows.sort(key=lambda row: row.split(",", column + 1)[column])
        with open(directory / "sorted.csv", "w") as file:
            file.writelines([header, *rows])

    exports = bench.inputs("exports", make)
    shifts = shifts_in(bench, originals)
    least = measure([bench.laggard, "trend", originals]).mebibytes
    print(f"trend over {runs:,} runs of {HISTORY_TIMERS} timers")
    print(f"  peak memory {least:.0f} MiB{verdict(least, 100)}", flush=True)
    for name in EXPORTS:
        assert shifts_in(bench, exports / name) == shifts
        cost = measure([bench.laggard, "trend", exports / name])
        ratio = cost.mebibytes / least
        print(f"the same from {name}, {(exports / name).stat().st_size / 1e6:.0f} MB")
        print(f"  {cost.seconds:.3g} s, peak memory {cost.mebibytes:.0f} MiB")
        print(f"  ratio {ratio:.2f}{verdict(ratio, 2)}", flush=True)
