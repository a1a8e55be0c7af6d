from collections.abc import Iterator
from typing import Any

from laggard import _native

_ROWS_SHOWN = 10


class Table:
    """Named, typed columns. `table["max"]` is a list, iterating gives a dict for each row, and unknown is None.

    It is an Arrow stream, so polars, DuckDB and pyarrow take it as it is.
    """

    def __init__(self, native: _native.Table) -> None:
        self._native = native
        self.name = native.name()
        self.units = dict(native.units())

    @property
    def columns(self) -> list[str]:
        return list(self.units)

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, column: str) -> list[Any]:
        return self._native.column(column)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        columns = self.columns
        return (dict(zip(columns, row, strict=True)) for row in zip(*map(self.__getitem__, columns), strict=True))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream()

    def to_pandas(self) -> Any:
        """Through Arrow if pyarrow is installed, which is quicker."""
        import pandas

        try:
            import pyarrow
        except ImportError:
            return pandas.DataFrame({column: self[column] for column in self.columns})
        return pyarrow.table(self).to_pandas()

    def __repr__(self) -> str:
        return f"{self.name}: {len(self)} rows, {len(self.units)} columns\n{self._native.text(_ROWS_SHOWN)}".rstrip()
