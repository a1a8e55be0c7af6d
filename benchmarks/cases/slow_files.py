"""A search on a file system whose every call takes 1 ms, and the calls that it makes. It needs cc and strace."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.cases import search
from benchmarks.harness import ROOT, Bench, Cost, measure, verdict

KINDS = {"openat": "opens", "statx": "stats", "newfstatat": "stats", "read": "reads", "close": "closes"}


def calls(bench: Bench, directory: Path) -> Counter[tuple[str, str]]:
    """How often each kind of call is made on each path under the directory."""
    log = bench.directory / "calls"
    trace = ["strace", "-f", "-y", "-s", "0", "-o", str(log), "-e", f"trace={','.join(KINDS)}"]
    subprocess.run([*trace, bench.laggard, "show", directory], check=True, stdout=subprocess.DEVNULL)
    found = re.findall(rf"^\d+ +(\w+)\(.*?({re.escape(str(directory))}[^\">]*)", log.read_text(), re.MULTILINE)
    return Counter((KINDS[call], path) for call, path in found)


def run(bench: Bench) -> None:
    files = bench.scaled(10_000)
    directory = bench.inputs("run", lambda directory: search.make(directory, files, 10**9))
    counts = calls(bench, directory)
    print(f"show on a directory with {files:,} other files")
    for kind in ("opens", "stats"):
        most = max(count for (own, path), count in counts.items() if own == kind and Path(path).is_file())
        print(f"  the most {kind} of one file: {most}{verdict(most, 1)}")
    library = bench.directory / "slow_files.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, ROOT / "benchmarks/slow_files.c"], check=True)
    slowly = ["env", f"LD_PRELOAD={library}", f"SLOW_FILES={directory}"]
    quick, slow = (
        Cost.median([measure([*before, bench.laggard, "show", directory]) for _ in range(bench.repeats)])
        for before in ([], slowly)
    )
    in_turn = counts.total() / 1000
    print(f"  {quick.seconds:.3g} s, and {slow.seconds:.3g} s with 1 ms a call; its calls in turn take {in_turn:.3g} s")
    print(f"  ratio {slow.seconds / in_turn:.3f}{verdict(slow.seconds / in_turn, 0.05)}", flush=True)
