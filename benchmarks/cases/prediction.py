"""The error of `predict` on real series, each without its largest size. SERIES lists their directories."""

import os
import statistics

from benchmarks.harness import Bench


def run(bench: Bench) -> None:
    errors, inside = [], 0
    for series in os.environ.get("SERIES", "").split():
        largest = bench.table("scaling", "scale", series)[-1]
        runs = bench.table("runs", "export", series)
        smaller = [run["source"] for run in runs if run["ranks"] and run["ranks"] < largest["ranks"]]
        guess = bench.table("predictions", "predict", *smaller, "--ranks", str(largest["ranks"]))[0]
        error, width = guess["time"] / largest["time"] - 1, guess["high"] / guess["low"]
        is_inside = guess["low"] <= largest["time"] <= guess["high"]
        print(f"  {series}: {error:+.0%}, {'inside' if is_inside else 'outside'} an interval of factor {width:.2f}")
        errors.append(abs(error))
        inside += is_inside and width <= 4
    if errors:
        print(f"prediction: median error {statistics.median(errors):.1%}")
        print(f"  {inside} of {len(errors)} inside an interval of factor 4 or less")
    else:
        print("prediction: skipped, as SERIES names no directory")
