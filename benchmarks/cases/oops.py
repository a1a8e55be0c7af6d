"""`scale` on four 200 MB OOPS logs, against grep."""

import random
from pathlib import Path

from benchmarks.harness import ROOT, Bench

# What a JEDI program prints between its statistics lines.
CHATTER = [
    "QC {name} brightnessTemperature_{n}: {m} passed out of {k} observations.",
    "  Norm reduction ({n}) = {x:.9e}",
    "{name}: save database to Data/hofx/obs_{name}_{m}.nc4",
    "  Quadratic cost function: J   ({n}) = {x:.6f}",
    "{name} nobs= {k} Min={x:.5f}, Max={m}.25, RMS={x:.4f}",
    "  Valid time: 2021-08-01T{n:02}:00:00Z",
    "Residual norm of the Lanczos vectors at iteration {n}: {x:.12f}",
    "",
]


def make(directory: Path, megabytes: int) -> None:
    rng = random.Random(1)
    names = ["amsua_n19", "Radiosonde", "sst_avhrr", "Aircraft"]
    block = "".join(
        rng.choice(CHATTER).format(
            name=rng.choice(names), n=rng.randrange(24), m=rng.randrange(9999), k=rng.randrange(10**6), x=rng.random()
        )
        + "\n"
        for _ in range(30_000)
    )[:999_999]
    for example in (ROOT / "examples/jedi").iterdir():
        before, finish, after = next(example.glob("*/stdout.*")).read_text().partition("Run: Finishing")
        with open(directory / f"{example.name}.log", "w") as log:
            log.writelines([before, *[block + "\n"] * megabytes, finish, after])


def run(bench: Bench) -> None:
    megabytes = bench.scaled(200)
    logs = bench.inputs("logs", lambda directory: make(directory, megabytes))
    assert bench.table("losses", "scale", logs)[0]["timer"] == "oops::ObsSpace::save"
    grep = ["grep", "-F", "OOPS_STATS", *map(str, logs.iterdir())]
    bench.race(f"scale on four {megabytes} MB OOPS logs", ["scale", logs], "grep -F", grep, 1, 64)
