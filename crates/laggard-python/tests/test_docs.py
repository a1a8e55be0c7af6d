"""Runs the examples in the docs."""

import json
import re
import subprocess
from pathlib import Path

import duckdb
import laggard
import polars
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::laggard.InputWarning")


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (Path(__file__).parents[3] / "docs" / page).read_text(), re.MULTILINE | re.DOTALL
    )


def test_sql_and_python_give_the_same_five_answers():
    start, *programs = blocks("guide/database.md", "python")
    assert len(programs) == 5
    for block, program in zip(blocks("guide/database.md", "console"), programs, strict=True):
        command = block.replace("\\\n", "").splitlines()[0].removeprefix("$ ")
        expected = json.loads(subprocess.check_output(f"{command} --format json", shell=True))["tables"]["result"]
        names = {}
        exec(start + program, names)  # noqa: S102
        rows = polars.DataFrame(names["result"], orient="row").rows()
        assert rows and rows == [pytest.approx(tuple(row.values())) for row in expected], command


def test_the_python_page():
    names = {}
    exec("".join(blocks("python.md", "python")), names)  # noqa: S102
    assert names["efficiency"][0] == 1 and names["predicted"]["ranks"] == [32, 64]


def test_the_query_over_a_dataset(tmp_path, monkeypatch):
    laggard.export("fixtures/darshan/strong", dataset=tmp_path / "store")
    written = sum(laggard.read("fixtures/darshan/strong").tables["posix"]["POSIX_BYTES_WRITTEN"])
    monkeypatch.chdir(tmp_path)
    (query,) = blocks("guide/archives.md", "sql")
    assert [row[1:] for row in duckdb.sql(query).fetchall()] == [(3, written)]
