import json
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from types import FrameType
from typing import Any, Literal

from laggard import _native
from laggard._table import Table

_MOST_WARNINGS = 25


class InputWarning(UserWarning):
    """A guess, a limit of the input, or something lost or doubtful."""


@dataclass(frozen=True)
class Diagnostic:
    level: Literal["note", "warning"]
    file: str | None
    line: int | None
    text: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.text}" if place else self.text


def warn(diagnostics: Iterable[Diagnostic]) -> None:
    """Warns at the line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    texts = [str(diagnostic) for diagnostic in diagnostics]
    if len(texts) > _MOST_WARNINGS:
        texts[_MOST_WARNINGS:] = [f"{len(texts) - _MOST_WARNINGS} more; `.diagnostics` has all"]
    for text in texts:
        warnings.warn(text, InputWarning, stacklevel=level)


class Answer:
    """What a command has to say. It prints as the command's page, and `answer["scaling"]` is one of its tables."""

    def __init__(self, native: _native.Answer) -> None:
        self._native = native
        said = json.loads(native.json())
        self.tables: dict[str, Table] = {table.name(): Table(table) for table in native.tables}
        self.findings: list[dict[str, Any]] = said["findings"]
        self.diagnostics = [Diagnostic(**each) for each in said["diagnostics"]]
        self.slower: bool = native.slower
        """Whether `check` found a slowdown."""

    def __getitem__(self, table: str) -> Table:
        if table not in self.tables:
            raise KeyError(f"there is no table {table} here; there are: {', '.join(self.tables)}")
        return self.tables[table]

    def __repr__(self) -> str:
        return self._native.page(False).rstrip() or f"<Answer with tables {list(self.tables)}>"

    def _repr_markdown_(self) -> str | None:
        return self._native.page(True) or None
