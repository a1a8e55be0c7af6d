"""Paths as Python programs give them."""

import os
from collections.abc import Iterable

from laggard._native import Error

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


def paths(given: Paths) -> list[str]:
    """`-` stays a name, and is not standard input."""
    names = [os.fsdecode(path) for path in ([given] if isinstance(given, str | bytes | os.PathLike) else given)]
    if not names:
        raise Error("no paths or runs were given")
    return ["./-" if name == "-" else os.path.expanduser(name) for name in names]
