"""Python values as the command's arguments."""

import os
from collections.abc import Iterable, Iterator, Mapping

from laggard._native import Error

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


def paths(given: Paths) -> list[str]:
    """A name that starts with `-` stays a name, and is neither a flag nor standard input."""
    names = [os.fsdecode(path) for path in ([given] if isinstance(given, str | bytes | os.PathLike) else given)]
    if not names:
        raise Error("no paths or runs were given")
    return [f"./{name}" if name.startswith("-") else os.path.expanduser(name) for name in names]


def flags(options: Mapping[str, object]) -> Iterator[str]:
    """Each value is joined to its flag, so that one which starts with `-` stays a value."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if value is True:
            yield flag
        elif isinstance(value, os.PathLike) or (isinstance(value, str) and name in _FILES):
            yield f"{flag}={os.path.expanduser(value)}"
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={each}" for key, each in value.items())
        elif isinstance(value, Iterable) and not isinstance(value, str):
            yield from (f"{flag}={each}" for each in value)
        else:
            yield f"{flag}={value}"


_FILES = {"dataset", "junit", "out_dir", "output", "plot", "recipe", "study"}
