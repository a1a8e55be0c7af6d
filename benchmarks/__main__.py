"""Usage: python3 -m benchmarks [CASE...]"""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from benchmarks import cases
from benchmarks.harness import ROOT, Bench


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description="Build with --release first.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--laggard", type=Path, default=ROOT / "target/release/laggard")
    parser.add_argument("--size", type=float, default=1.0, help="multiplies the size of every input")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs here, and reuse them")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(known):
        parser.error(f"no such case: {', '.join(unknown)}")
    for name in arguments.cases or known:
        with tempfile.TemporaryDirectory() as scratch:
            directory = (arguments.keep or Path(scratch)).resolve() / f"{name}-{arguments.size:g}"
            bench = Bench(arguments.laggard.resolve(), directory, arguments.size, arguments.repeats)
            importlib.import_module(f"{cases.__name__}.{name}").run(bench)


main()
