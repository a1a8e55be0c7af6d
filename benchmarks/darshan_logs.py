"""Writes large Darshan logs of format 3.41, with one zlib stream a rank as the runtime does."""

import random
import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

HEADER_BYTES = 1328
POSIX, APMPI = 1, 14
APMPI_HEADER_ID, APMPI_ID = 7713204788897956166, 2250748219237254214
RUN_SECONDS = 900
# The calls of a climate model that writes with MPI-IO: position, first counter, whether it has sizes, seconds.
CALLS = [
    (7, 56, True, 0.4),
    (8, 64, True, 0.2),
    (11, 88, True, 0.1),
    (18, 102, False, 3.0),
    (20, 104, False, 90.0),
    (22, 106, False, 8.0),
    (24, 108, True, 40.0),
    (25, 116, True, 0.3),
    (31, 164, True, 5.0),
    (33, 180, True, 2.0),
    (34, 188, True, 380.0),
    (36, 204, True, 150.0),
]


def write(path: Path, ranks: int, names: Iterable[bytes], slot: int, version: int, records: Iterable[bytes]) -> None:
    """`names` and `records` give what each rank contributes to its region."""
    job = struct.pack("<7q1024s", 0, 1_800_000_000, 0, 1_800_000_000 + RUN_SECONDS, 0, ranks, 1, b"lib_ver=3.5.0\n")
    header = bytearray(HEADER_BYTES)
    struct.pack_into("<8sq", header, 0, b"3.41", 6567223)
    struct.pack_into("<I", header, 1072 + 4 * slot, version)
    with open(path, "wb") as file:
        file.write(header + zlib.compress(job + b"./synthetic\nlustre\t/scratch\0"))
        for entry, pieces in [(32, names), (48 + 16 * slot, records)]:
            start = file.tell()
            file.writelines(map(zlib.compress, pieces))
            struct.pack_into("<2Q", header, entry, start, file.tell() - start)
        file.seek(0)
        file.write(header)


def name(record: int, text: str) -> bytes:
    return struct.pack("<Q", record) + text.encode() + b"\0"


def mpi_log(path: Path, ranks: int, straggler: int) -> None:
    rng = random.Random(1)

    def records() -> Iterator[bytes]:
        for rank in range(ranks):
            counters, times = [0] * 396, [0.0] * 240
            factor = 0.3 if rank == straggler else rng.uniform(0.9, 1.1)
            for call, first, has_sizes, seconds in CALLS:
                count = counters[first] = rng.randrange(100, 3000)
                if has_sizes:
                    counters[first + 1 : first + 4] = rng.randrange(256 * count), count - count // 3, count // 3
                total = seconds * factor
                times[3 * call : 3 * call + 3] = total, total / count / 9, total * rng.uniform(0.1, 0.5)
                times[238] += total
            header = struct.pack("<Qqq24x", APMPI_HEADER_ID, 0, 0x41504D5049) if rank == 0 else b""
            yield header + struct.pack("<Qq396Q240d128s", APMPI_ID, rank, *counters, *times, b"nid%05d" % (rank // 64))

    names = name(APMPI_HEADER_ID, "darshan-apmpi-header") + name(APMPI_ID, "APMPI")
    write(path, ranks, [names], APMPI, 1, records())


def posix_log(path: Path, ranks: int, files_each: int) -> None:
    """Every rank writes 64 KiB to each of its own files."""
    rng = random.Random(1)
    ids = [[rng.getrandbits(64) for _ in range(files_each)] for _ in range(ranks)]
    counters = [0] * 69
    counters[0], counters[4], counters[7], counters[13], counters[15], counters[17] = 1, 4, -1, 0o644, 65536, 65535
    counters[24], counters[26], counters[28], counters[42], counters[57], counters[61] = 8, 4096, 16384, 4, 16384, 4
    packed = struct.pack("<69q", *counters)

    def record(file: int, rank: int) -> bytes:
        start, writing = rng.uniform(0, RUN_SECONDS - 1), rng.uniform(0, 0.1)
        stamps = [start, 0, start, start + writing, start, 0, start + writing, start + writing]
        times = struct.pack("<17d", *stamps, 0, writing, writing / 8, 0, writing / 2, 0, 0, 0, 0)
        return struct.pack("<Qq", file, rank) + packed + times

    names = (
        b"".join(
            name(file, f"/scratch/project/model/output/rank{rank:05}/part{n:03}.dat") for n, file in enumerate(own)
        )
        for rank, own in enumerate(ids)
    )
    write(path, ranks, names, POSIX, 4, (b"".join(record(file, rank) for file in own) for rank, own in enumerate(ids)))
