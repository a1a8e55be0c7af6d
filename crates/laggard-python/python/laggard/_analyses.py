"""One function for each command."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from laggard import _native, _options
from laggard._answer import Answer, warn
from laggard._arguments import Path, Paths, flags, paths
from laggard._runs import Run, Runs
from laggard._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Source = Paths | Run | Iterable[Run]


class Call:
    """A command line in the making. Runs that are in memory appear in it under made-up paths."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        self.command, self.options = command, {name: value for name, value in options.items() if value is not None}
        self.held: dict[str, _native.Runs] = {}
        if "output" not in self.options:
            if self.options.keys() & {"format", "print_recipe"}:
                raise _native.Error("format and print_recipe write a file; give output too")
            # The format that has every table and nothing else. Nothing is printed.
            self.options["format"] = "sqlite"

    def paths(self, source: Source) -> list[str]:
        if isinstance(source, Runs):
            return self._hold(source._native, len(source))
        given: list[Any] = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
        if not any(isinstance(each, Run) for each in given):
            return paths(given)
        if not all(isinstance(each, Run) and each._among is given[0]._among for each in given):
            raise _native.Error("runs cannot be mixed with paths or with the runs of another read(); read all at once")
        positions = list(dict.fromkeys(run._position for run in given))
        return self._hold(given[0]._among.pick(positions), len(positions))

    def _hold(self, runs: _native.Runs, count: int) -> list[str]:
        if not count:
            raise _native.Error("no paths or runs were given")
        if unusable := self.options.keys() & {"recipe", "column", "dataset"}:
            raise _native.Error(f"{unusable.pop()} needs paths, and these runs have been read already")
        name = f"<runs {len(self.held) + 1}>"
        self.held[name] = runs
        return [name]

    def side(self, source: Source) -> str:
        """`diff` takes one path a side, so several are read first."""
        names = self.paths(source)
        if len(names) == 1:
            return names[0]
        reading = {name: value for name, value in self.options.items() if name in _options.Reading.__annotations__}
        runs, said = _native.read([*flags(reading), "--", *names], reading.get("jobs"))
        warn(Answer(said).diagnostics)
        self.held[names[0] + "<and others>"] = runs
        return names[0] + "<and others>"

    def quietly(self, *positional: str) -> Answer:
        arguments = [self.command, *flags(self.options), "--", *positional]
        return Answer(_native.run(arguments, self.held, self.options.get("jobs")), self.options.get("unit", "s"))

    def answer(self, *positional: str) -> Answer:
        answer = self.quietly(*positional)
        warn(answer.diagnostics)
        return answer

    def over(self, source: Source, baseline: Source | None = None) -> Answer:
        if baseline is not None:
            self.options["baseline"] = self.paths(baseline)
        return self.answer(*self.paths(source))


def show(runs: Source, /, **options: Unpack[_options.Show]) -> Answer:
    """Where one run's time goes."""
    return Call("show", options).over(runs)


def scale(runs: Source, /, **options: Unpack[_options.Scale]) -> Answer:
    """Speed-up and efficiency along a series of runs, and the timers that lose the time."""
    return Call("scale", options).over(runs)


def pop(runs: Source, /, **options: Unpack[_options.Pop]) -> Answer:
    """POP efficiency metrics: load balance, communication and computation."""
    return Call("pop", options).over(runs)


def diff(old: Source, new: Source, /, **options: Unpack[_options.Diff]) -> Answer:
    """What changed between two runs, or two sets of repeats, and why."""
    call = Call("diff", options)
    return call.answer(call.side(old), call.side(new))


def check(new: Source, /, baseline: Source, **options: Unpack[_options.Check]) -> Answer:
    """A gate for CI. The answer's `slower` says whether it failed."""
    return Call("check", options).over(new, baseline)


def trend(runs: Source, /, **options: Unpack[_options.Trend]) -> Answer:
    """Steps and drift in a history of runs."""
    return Call("trend", options).over(runs)


def predict(runs: Source, /, **options: Unpack[_options.Predict]) -> Answer:
    """Time and cost at sizes that have not been run, and which size to ask for."""
    return Call("predict", options).over(runs)


def ranks(runs: Source, /, **options: Unpack[_options.Ranks]) -> Answer:
    """The ranks with most, least and typical MPI time, and which hold the others up."""
    return Call("ranks", options).over(runs)


def io(runs: Source, /, **options: Unpack[_options.Io]) -> Answer:
    """The time lost to I/O, by layer, file and file system."""
    return Call("io", options).over(runs)


def phases(runs: Source, /, **options: Unpack[_options.Phases]) -> Answer:
    """Phase statistics, records and a timeline from per-rank timestamp logs."""
    return Call("phases", options).over(runs)


def export(runs: Source, /, **options: Unpack[_options.Export]) -> Answer:
    """The data itself: as tables, in the file `output`, or added to a `dataset`."""
    return Call("export", options).over(runs)


def report(runs: Source, /, output: Path, baseline: Source | None = None, **options: Unpack[_options.Report]) -> None:
    """Writes all that applies as one HTML page."""
    Call("report", {**options, "output": output}).over(runs, baseline)


def sql(query: str, runs: Source, /, **options: Unpack[_options.Reading]) -> Table:
    """The rows that a query in SQLite's dialect selects from the tables of `export`."""
    call = Call("sql", options)
    return call.answer(query, *call.paths(runs))["result"]
