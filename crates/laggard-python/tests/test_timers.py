"""Timing begins at import, so each test runs a program of its own."""

import signal
import subprocess
import sys

import laggard
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::laggard.InputWarning")


def run(directory, program, ranks=1, status=0):
    launcher = ["mpiexec", "-n", str(ranks)] if ranks > 1 else []
    command = [*launcher, sys.executable, "-c", f"from laggard import timers\n{program}"]
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (status, "")
    return laggard.read(directory)


def by_path(runs, column):
    table = runs.tables["timers"]
    rows = zip(table["part"], table["path"], table[column], strict=True)
    return {path: value for part, path, value in rows if part == "paths"}


def test_a_block_and_a_decorated_function(tmp_path):
    program = """
import threading, time

@timers.timer("solve")
def solve(size, *, fails=False):
    "Its own words."
    time.sleep(0.02)
    return 1 / (0 if fails else size)

timers.set_factor("size", 8)
with timers.timer("total"):
    assert solve(4) == 0.25 and solve.__doc__ == "Its own words."
    try:
        solve(4, fails=True)
        raise SystemExit("the error was swallowed")
    except ZeroDivisionError:
        pass
    worker = threading.Thread(target=solve, args=[1])
    worker.start()
    worker.join()
timers.write()
"""
    runs = run(tmp_path, program)
    assert by_path(runs, "calls") == {"total": 1, "total > solve": 2}
    assert 0.06 <= by_path(runs, "total")["total > solve"] <= by_path(runs, "max")["total"]
    factors = runs.tables["factors"]
    assert dict(zip(factors["factor"], factors["value"], strict=True))["size"] == "8"


@pytest.mark.parametrize("definition", ["def work(): yield", "async def work(): pass"])
def test_a_function_that_returns_before_its_work_is_refused(definition):
    program = f"from laggard import timers\n@timers.timer('work')\n{definition}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert "TypeError: a call of a generator" in done.stderr


def test_statistics_over_the_ranks_of_mpi4py(tmp_path):
    program = """
import time
from mpi4py import MPI
world = MPI.COMM_WORLD
pending = world.isend("the program's own", 0) if world.rank == 1 else None
with timers.timer("assemble"):
    time.sleep(0.5 if world.rank == 2 else 0.01)
timers.write("model")
assert world.rank != 0 or world.recv(source=1) == "the program's own"
pending and pending.wait()
"""
    runs = run(tmp_path, program, ranks=3)
    assert {file.name for file in tmp_path.glob("*.json")} == {"model_stats.json", "model.0.json"}
    assert (by_path(runs, "ranks"), by_path(runs, "max_rank")) == ({"assemble": 3}, {"assemble": 2})


def test_ranks_without_mpi4py_write_their_own_files(tmp_path):
    runs = run(tmp_path, "with timers.timer('work'): pass\ntimers.write()", ranks=2)
    assert by_path(runs, "ranks") == {"work": 2}


def test_a_killed_program_keeps_its_timers_and_its_handler_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("LAGGARD_RESCUE_DIR", "rescue")
    hang = "with timers.timer('total'), timers.timer('read'):\n    signal.raise_signal(signal.SIGTERM)"
    for name, handler, status in [("default", "signal.SIG_DFL", -signal.SIGTERM), ("own", "lambda *_: exit(7)", 7)]:
        (tmp_path / name).mkdir()
        runs = run(tmp_path / name, f"import signal\nsignal.signal(signal.SIGTERM, {handler})\n{hang}", status=status)
        stops = runs.tables["stops"]
        assert (stops["cause"], stops["path"]) == (["SIGTERM"], ["total > read"])
