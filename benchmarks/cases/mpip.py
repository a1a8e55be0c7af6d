"""`show` on a verbose mpiP report of 100,000 ranks, against a Python loop that splits its lines."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench

CALLS = ["Allreduce", "Barrier", "Bcast", "Gather", "Isend", "Reduce", "Scatter", "Send", "Sendrecv", "Ssend"]
SPLIT_LINES = "import sys\nfor line in open(sys.argv[1]): line.split()"


def section(title: str, header: str = "") -> str:
    return f"{'-' * 75}\n{f'@--- {title} ':-<75}\n{'-' * 75}\n{header}"


def report(ranks: int) -> Iterator[str]:
    rng = random.Random(1)
    means = [[rng.uniform(5, 15) for _ in range(ranks)] for _ in CALLS]
    yield "@ mpiP\n@ Command : ./model\n@ Version                  : 3.5.0\n"
    yield "@ Start time               : 2026 01 01 00:00:00\n@ Stop time                : 2026 01 01 00:01:40\n"
    yield from (f"@ MPI Task Assignment      : {rank} nid{rank // 128:06}\n" for rank in range(ranks))
    yield section("MPI Time (seconds)", "Task    AppTime    MPITime     MPI%\n")
    in_mpi = [sum(of_rank) / 10 for of_rank in zip(*means, strict=True)]
    yield from (f"{rank:4} {100:10.3g} {mpi:10.3g} {mpi:8.2f}\n" for rank, mpi in enumerate(in_mpi))
    yield f"   * {100 * ranks:10.3g} {sum(in_mpi):10.3g} {sum(in_mpi) / ranks:8.2f}\n"
    yield section("Callsites: 10", " ID Lev File/Address        Line Parent_Funct             MPI_Call\n")
    yield from (f"{site:3}   0 model.c {10 * site:16} step {call:>26}\n" for site, call in enumerate(CALLS, 1))
    header = "Name              Site Rank  Count      Max     Mean      Min   App%   MPI%\n"
    yield section(f"Callsite Time statistics (all, milliseconds): {10 * ranks}", header)
    for site, (call, of_site) in enumerate(zip(CALLS, means, strict=True), 1):
        rows = [*((rank, 100, mean) for rank, mean in enumerate(of_site)), ("*", 100 * ranks, sum(of_site) / ranks)]
        for rank, count, mean in rows:
            times = f"{2 * mean:8.3g} {mean:8.3g} {mean / 9:8.3g} {mean / 10:6.2f} {mean:6.2f}"
            yield f"{call:17} {site:4} {rank:>4} {count:6} {times}\n"
        yield "\n"
    header = "Name              Site Rank   Count       Max      Mean       Min       Sum\n"
    yield section("Callsite Message Sent statistics (all, sent bytes)", header)
    for site, call in enumerate(CALLS, 1):
        for rank, count in [*((rank, 100) for rank in range(ranks)), ("*", 100 * ranks)]:
            yield f"{call:17} {site:4} {rank:>4} {count:7} {4096:9} {4096:9} {4096:9} {4096 * count:9.4g}\n"
        yield "\n"
    yield section("End of Report")


def run(bench: Bench) -> None:
    ranks = bench.scaled(100_000)

    def make(directory: Path) -> None:
        with open(directory / "model.mpiP", "w") as file:
            file.writelines(report(ranks))

    file = bench.inputs("report", make) / "model.mpiP"
    assert {row["ranks"] for row in bench.table("timers", "show", file)} == {ranks}
    title = f"show on an mpiP report of {ranks:,} ranks ({file.stat().st_size / 1e6:.0f} MB)"
    bench.race(title, ["show", file], "Python", [sys.executable, "-c", SPLIT_LINES, file], 0.2, 150)
