"""`trend` over 1,000 runs of 600 timers, against counting the files' words."""

from benchmarks.gptl_stats import HISTORY_TIMERS, PLANTED, first_slow_run, history, timer_name
from benchmarks.harness import Bench


def run(bench: Bench) -> None:
    runs = bench.scaled(1000)
    files = history(bench, runs)
    found = [(shift["run"], shift["timer"]) for shift in bench.table("shifts", "trend", files, "--timer", "*")]
    count = ["sh", "-c", 'cat "$0"/* | wc -w', str(files)]
    bench.race(f"trend over {runs:,} runs of {HISTORY_TIMERS} timers", ["trend", files], "cat | wc -w", count, 0.6, 100)
    print(f"  planted {(f'run{first_slow_run(runs)}', timer_name(PLANTED))}, found {found}")
