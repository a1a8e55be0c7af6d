"""A run directory with 100 GB of model output and 50,000 other files, against `find` and a glance at each file."""

import random
import shutil
import struct
from pathlib import Path

from benchmarks.harness import ROOT, Bench

OUTPUTS = 100
GLANCE = 'find "$0" -type f -exec head -qc 4096 {} + | wc -c'


def netcdf_header(variables: int) -> bytes:
    names = (f"variable_{number:03}".encode() for number in range(variables))
    return b"CDF\x02" + b"".join(struct.pack(">I", len(name)) + name + struct.pack(">3I", 1, 5, 64) for name in names)


def other_file(number: int, rng: random.Random) -> tuple[str, bytes]:
    """Of the kinds that lie in a model's run and build directories. Text is up to 8 kB long."""
    lines = range(rng.randrange(10, 200))
    match number % 5:
        case 0:
            return f"restart.{number}.nc", netcdf_header(20) + rng.randbytes(6000)
        case 1:
            return f"module_{number}.o", b"\x7fELF\x02\x01\x01" + bytes(9) + rng.randbytes(6000)
        case 2:
            text = "".join(f"  option_{line} = {rng.random():.6f}, .true.\n" for line in lines)
            return f"namelist_{number}", f"&settings\n{text}/\n".encode()
        case 3:
            text = "".join(f"    call advance(state, flux_{line}, dt)\n" for line in lines)
            return f"module_{number}.F90", text.encode()
        case _:
            return f"log.{number}", "".join(f"step {line}: residual {rng.random():.6e}\n" for line in lines).encode()


def make(directory: Path, files: int, output_bytes: int) -> None:
    rng = random.Random(1)
    shutil.copytree(ROOT / "fixtures/gptl/perfmod-np4", directory / "timing")
    for number in range(OUTPUTS):
        with open(directory / f"history.{number:04}.nc", "wb") as sparse:
            sparse.write(netcdf_header(50))
            sparse.truncate(output_bytes)
    for number in range(files):
        name, content = other_file(number, rng)
        folder = directory / f"part{number // 500:03}"
        folder.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def run(bench: Bench) -> None:
    files, output_bytes = bench.scaled(50_000), bench.scaled(10**9)
    directory = bench.inputs("run", lambda directory: make(directory, files, output_bytes))
    assert [row["ranks"] for row in bench.table("runs", "show", directory)] == [4]
    title = f"show on a directory with {OUTPUTS * output_bytes / 1e9:.0f} GB of output and {files:,} other files"
    bench.race(title, ["show", directory], "find and head", ["sh", "-c", GLANCE, directory], 1.25)
