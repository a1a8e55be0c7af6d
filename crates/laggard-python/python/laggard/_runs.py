from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, overload

from laggard import _native
from laggard._answer import Answer, Diagnostic, warn
from laggard._options import Reading
from laggard._paths import Paths, paths
from laggard._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Run:
    """One execution of a program: its row of the table `runs`. Analyses take it as they take `Runs`."""

    label: str
    source: str
    format: str
    ranks: int | None
    threads: int | None
    nodes: int | None
    elapsed: float | None
    complete: bool
    case: str | None
    arguments: str | None
    date: str | None
    steps: float | None
    simulated_days: float | None
    throughput: float | None
    cost: float | None
    experiment: str
    gpus: int | None
    energy: float | None
    _among: _native.Runs = field(repr=False)
    _position: int = field(repr=False)

    @property
    def tables(self) -> Mapping[str, Table]:
        return _Tables(self._among.pick([self._position]))


class _Tables(Mapping[str, Table]):
    """Each is made when it is asked for, since those with a row per rank are large."""

    def __init__(self, runs: _native.Runs) -> None:
        self._runs, self._names = runs, runs.table_names()

    def __getitem__(self, name: str) -> Table:
        if name not in self._names:
            raise KeyError(f"there is no table {name}; these runs have {', '.join(self._names)}")
        return Table(self._runs.table(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self._names)}>"


class Runs(Sequence[Run]):
    """Runs in memory, in the natural order of their files. `runs.tables["timers"]` is a table of them all."""

    def __init__(self, native: _native.Runs, diagnostics: Sequence[Diagnostic] = ()) -> None:
        self._native = native
        self.tables: Mapping[str, Table] = _Tables(native)
        self.diagnostics = list(diagnostics)

    @cached_property
    def _runs(self) -> list[Run]:
        known = {each.name for each in fields(Run)}
        return [
            Run(label=row["run"], _among=self._native, _position=at, **{key: row[key] for key in known & row.keys()})
            for at, row in enumerate(self.tables["runs"])
        ]

    def __len__(self) -> int:
        return len(self._runs)

    @overload
    def __getitem__(self, at: int) -> Run: ...
    @overload
    def __getitem__(self, at: slice) -> Runs: ...
    def __getitem__(self, at: int | slice) -> Run | Runs:
        return Runs(self._native.pick(list(range(len(self))[at]))) if isinstance(at, slice) else self._runs[at]

    def where(self, condition: Callable[[Run], object]) -> Runs:
        """The runs for which `condition` is true."""
        return Runs(self._native.pick([at for at, run in enumerate(self) if condition(run)]))

    @cached_property
    def experiments(self) -> Mapping[str, Runs]:
        """The runs of each experiment, by its name."""
        positions: dict[str, list[int]] = {}
        for at, run in enumerate(self):
            positions.setdefault(run.experiment, []).append(at)
        return {name: Runs(self._native.pick(own)) for name, own in positions.items()}

    def __repr__(self) -> str:
        return str(Answer(_native.survey(self._native, {}))) if self else "no runs"


def read(path: Paths, /, **options: Unpack[Reading]) -> Runs:
    """Reads files, directories, tar archives and datasets, with all their tables."""
    native, said = _native.read(paths(path), {**options})
    runs = Runs(native, Answer(said).diagnostics)
    warn(runs.diagnostics)
    return runs
