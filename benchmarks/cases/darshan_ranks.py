"""`ranks` on a Darshan log of 100,000 APMPI ranks, against Python's zlib merely decompressing it."""

import sys

from benchmarks.darshan_logs import HEADER_BYTES, mpi_log
from benchmarks.harness import Bench

# Small slices, since zlib copies whatever input follows the end of a stream.
DECOMPRESS = f"""
import sys, zlib
data, at = memoryview(open(sys.argv[1], "rb").read()), {HEADER_BYTES}
while at < len(data):
    stream = zlib.decompressobj()
    while not stream.eof:
        piece = data[at : at + 1024]
        stream.decompress(piece)
        at += len(piece) - len(stream.unused_data)
"""


def run(bench: Bench) -> None:
    ranks = bench.scaled(100_000)
    straggler = ranks * 2 // 3
    file = bench.inputs("log", lambda directory: mpi_log(directory / "mpi.darshan", ranks, straggler)) / "mpi.darshan"
    assert {row["role"]: row["rank"] for row in bench.table("picked", "ranks", file)}["min"] == straggler
    title = f"ranks on a Darshan log of {ranks:,} ranks ({file.stat().st_size / 1e6:.0f} MB)"
    bench.race(title, ["ranks", file], "Python's zlib", [sys.executable, "-c", DECOMPRESS, file], 0.7, 150)
