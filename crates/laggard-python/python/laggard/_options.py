"""The commands' options, for type checkers and editors. `laggard COMMAND --help` says what each means."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

from laggard._paths import Path

Texts = str | Iterable[str]
Pairs = Mapping[str, str] | Texts
Share = float | str
Unit = Literal["s", "ms", "min", "h"]


class Reading(TypedDict, total=False):
    jobs: int
    recipe: Path
    days: float
    column: Pairs
    definition: Path | Iterable[Path]
    knowledge: Path | Iterable[Path]
    where: Pairs
    experiment: Texts
    param: Pairs
    pool: Texts
    one_series: bool


class Common(Reading, total=False):
    table: str
    unit: Unit
    output: Path
    format: str
    explain: bool


class Selection(TypedDict, total=False):
    timer: Texts
    component: str
    detail: int


class Measure(TypedDict, total=False):
    total: str
    stat: Literal["max", "mean", "min"]
    per: str


class Series(Measure, total=False):
    scaling: Literal["strong", "weak"]
    by: str
    repeats: Literal["median", "best"]


class Comparing(Common, Measure, Selection, total=False):
    rename: Pairs
    study: Path


class Show(Common, Selection, total=False):
    top: int
    depth: int
    part: str


class Pop(Common, Series, total=False):
    pass


class Survey(Common, Series, total=False):
    top: int
    study: Path


class Compare(Survey, total=False):
    over: str
    reference: str
    plot: Path


class Scale(Common, Series, Selection, total=False):
    group: Texts
    view: Literal["seconds", "percent"]
    top: int
    plot: Path
    linear: bool
    study: Path
    out_dir: Path


class Diff(Comparing, total=False):
    top: int
    plot: Path


class Check(Comparing, total=False):
    tolerance: Share
    junit: Path


class Trend(Diff, total=False):
    pass


class Predict(Common, Series, total=False):
    ranks: int | Iterable[int]
    nodes: int | Iterable[int]
    efficiency: Share
    deadline: float | str
    plot: Path


class Layout(Common, total=False):
    nodes: int | Iterable[int]
    ranks_per_node: int
    throughput: float
    own: str | Mapping[str, str]
    tasks: Mapping[str, list[int]]
    multiple: Mapping[str, int]
    elements: int
    paste: Literal["xmlchange", "config_pes", "petlist"]
    plot: Path


class Ranks(Common, total=False):
    rank: int | Iterable[int]
    timer: str
    plot: Path


class Io(Common, total=False):
    top: int


class Phases(Io, total=False):
    plot: Path
    print_recipe: bool


class Export(Common, Selection, total=False):
    dataset: Path
    shard: str


class Report(Reading, Series, total=False):
    study: Path
    unmask: bool
    unit: Unit
