"""`phases` on 10 million rows over 1,024 ranks, against polars.

It needs polars, in this Python or in the one that POLARS_PYTHON names.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Bench

EVENTS = 2439
BEFORE = "start post_dataset post_block_configurations post_broadcast pre_decompose post_decompose pre_execute_block"
AFTER = "post_execute_block pre_create_partners pre_reduction post_reduction finish"

# One scan of all files, steps as an enum, shifted columns, and the sequence checked.
POLARS = f"""
import sys
from pathlib import Path
import polars as pl

event = ["pre_create_records", "post_fill_records", "post_create_records", "post_process_slices"]
files = sorted(Path(sys.argv[1]).iterdir(), key=lambda path: int(path.name.split("_")[1]))
files = [str(path) for path in files]
schema = dict(ts=pl.Float64, data=pl.Int64, step=pl.Enum(event + "{BEFORE} {AFTER}".split()))
rows = pl.scan_csv(files, has_header=False, schema=schema, include_file_paths="file")
rows = rows.select("ts", "data", "step", rank=pl.col("file").cast(pl.Enum(files)).to_physical()).collect()
time = lambda n: pl.col("ts").shift(-n) - rows["ts"].min()
data = lambda n: pl.col("data").shift(-n)
in_order = pl.all_horizontal(pl.col("step").shift(-n) == step for n, step in enumerate(event))
events = (
    rows.lazy()
    .select(
        "rank", precr=time(0), postfr=time(1), postcr=time(2), postps=time(3),
        evt=data(0), nslices=data(2), nbytes=data(1), bid=data(3),
        whole=in_order & (pl.col("rank") == pl.col("rank").shift(-3)),
    )
    .filter("whole")
    .drop("whole")
    .with_columns(
        load=pl.col("postfr") - pl.col("precr"),
        rec=pl.col("postcr") - pl.col("postfr"),
        filt=pl.col("postps") - pl.col("postcr"),
    )
    .collect()
)
if sys.argv[2] == "csv":
    events.write_csv(sys.stdout.buffer)
else:
    print(len(events), events["load"].sum())
"""


def make(directory: Path, ranks: int) -> None:
    """Epoch times with 15 significant digits, as the event selection writes them."""
    rng = random.Random(1)
    events = [
        [
            (rng.expovariate(1 / 0.002), f"{rng.randrange(120_000)},pre_create_records"),
            (rng.lognormvariate(-4.7, 0.4), f"{rng.randrange(800, 16_000)},post_fill_records"),
            (rng.lognormvariate(-6.8, 0.5), f"{rng.randrange(13)},post_create_records"),
            (rng.lognormvariate(-4.6, 0.6), f"{rng.randrange(6)},post_process_slices"),
        ]
        for _ in range(5000)
    ]
    for rank in range(ranks):
        before, after = ([(rng.random() / 4, f"0,{step}") for step in steps.split()] for steps in (BEFORE, AFTER))
        time, lines = 1_600_000_000.0, []
        for pause, rest in before + [row for event in rng.choices(events, k=EVENTS) for row in event] + after:
            time += pause
            lines.append(f"{time:.15g},{rest}\n")
        (directory / f"timing_{rank}_{ranks}_{EVENTS}.dat").write_text("".join(lines))


def run(bench: Bench) -> None:
    ranks = bench.scaled(1024)
    logs = bench.inputs("logs", lambda directory: make(directory, ranks))
    polars = [os.environ.get("POLARS_PYTHON", sys.executable), "-c", POLARS, str(logs)]
    count, seconds = subprocess.check_output([*polars, "table"]).split()
    load = next(row for row in bench.table("summary", "phases", logs) if row["phase"] == "load")
    assert load["count"] == int(count) == ranks * EVENTS
    assert abs(load["total"] / float(seconds) - 1) < 1e-6
    title = f"phases on {ranks * (4 * EVENTS + 12):,} rows of {ranks} ranks"
    bench.race(f"{title}: summary", ["phases", logs], "polars' events table", [*polars, "table"], 0.25, 300)
    as_csv = ["phases", str(logs), "--table", "events", "--format", "csv"]
    bench.race(f"{title}: events as CSV", as_csv, "polars", [*polars, "csv"], 1 / 2, 300)
