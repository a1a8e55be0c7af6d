"""Timers for Python programs, with or without mpi4py. Timing begins when this module is imported."""

import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from laggard import _native
from laggard._native import Timer as timer
from laggard._native import mark

__all__ = ["mark", "set_factor", "timer", "write"]


def _world() -> Any:
    """None unless the program uses MPI. Importing mpi4py here would start it."""
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not mpi.Is_initialized() or mpi.Is_finalized():
        return None
    _native.set_rank(mpi.COMM_WORLD.rank, mpi.COMM_WORLD.size)
    return mpi.COMM_WORLD


_world()
_timers = _native.Timers()


def _decorate(block: timer, function: Callable[..., Any]) -> Callable[..., Any]:
    suspends = [inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction]
    if any(test(function) for test in suspends):
        raise TypeError(
            "a call of a generator or a coroutine returns before its work is done; time the code that runs it"
        )

    @functools.wraps(function)
    def timed(*arguments: Any, **keywords: Any) -> Any:
        with block:
            return function(*arguments, **keywords)

    return timed


def set_factor(name: str, value: object) -> None:
    """Records a fact that tells this run from others, such as its commit, in every later report."""
    _native.set_factor(name, str(value))


def write(base: str | os.PathLike[str] = "timing", comm: Any = None, *, all_trees: bool = False) -> None:
    """Writes the statistics over all ranks to BASE_stats, and rank 0's call trees, or every rank's, to BASE.RANK.

    Under mpi4py all ranks of `comm`, by default the world, must call this. Ranks that have no MPI, or no longer have
    it, each write their own trees.
    """
    base, world, place = os.fspath(base), _world(), _timers.place()
    comm = world if comm is None else comm
    if comm is not None:
        # A copy, so that no message of the program's is taken for one of ours.
        copy = comm.Dup()
        try:
            _timers.write_all(base, copy, all_trees or copy.rank == 0)
        finally:
            copy.Free()
    elif place is not None and place[1] != 1:
        _timers.write_own(f"{base}.{place[0]}")
    else:
        _timers.write_all(base, None, True)
