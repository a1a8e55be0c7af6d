import json
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import laggard
import pytest
from laggard import _options

pytestmark = pytest.mark.filterwarnings("ignore::laggard.InputWarning")
SERIES = "examples/mpip-strong"
BEFORE, AFTER = "fixtures/gptl/perfmod-np2", "fixtures/gptl/perfmod-np2-radiation-1.5x"


def printed(*arguments):
    return subprocess.check_output(["laggard", *arguments], text=True, env={**os.environ, "COLUMNS": "120"})


def rows(answer):
    return {name: list(table) for name, table in answer.tables.items()}


@pytest.mark.parametrize(
    ("command", "path", "options", "flags"),
    [
        ("show", BEFORE, {"timer": ["*rad*", "*dyn*"], "unit": "ms"}, "--timer *rad* --timer *dyn* --unit ms"),
        ("scale", "examples/jedi", {"param": {"n": r"t(\d+)n_"}, "by": "n"}, r"--param n=t(\d+)n_ --by n"),
        ("pop", SERIES, {"scaling": "strong", "one_series": True, "by": None}, "-s strong --one-series"),
        ("predict", SERIES, {"ranks": [32, 64], "jobs": 1}, "--ranks 32,64"),
        ("layout", "examples/coupled", {"nodes": 20, "tasks": {"OCN": [96, 192]}}, "--nodes 20 --tasks OCN=96,192"),
        ("trend", SERIES, {"one_series": True}, "--one-series"),
        ("ranks", "fixtures/darshan/halo-np4-slow-rank2.darshan", {"rank": 0}, "--rank 0"),
        ("io", "fixtures/darshan/strong", {}, ""),
        ("phases", "fixtures/timestamps/solver", {}, ""),
    ],
)
def test_an_analysis_of_paths_or_of_runs_is_the_command_s(command, path, options, flags):
    expected = json.loads(printed(command, path, *flags.split(), "--format", "json"))
    for source in (Path(path), laggard.read(path)):
        answer = getattr(laggard, command)(source, **options)
        assert rows(answer) == expected["tables"]
        assert answer.findings == expected["findings"]
        assert str(answer) == printed(command, path, *flags.split()).rstrip()


@pytest.mark.parametrize(
    "name",
    [
        "Survey",
        "Compare",
        "Show",
        "Scale",
        "Pop",
        "Diff",
        "Check",
        "Trend",
        "Predict",
        "Layout",
        "Ranks",
        "Io",
        "Phases",
        "Export",
        "Report",
    ],
)
def test_the_typed_options_are_the_command_s(name):
    flags = re.findall(r"^ {2,6}(?:-\w, )?--([a-z-]+)", printed(name.lower(), "-h"), re.MULTILINE)
    own_parameters = {"help", "baseline"} | ({"output"} if name == "Report" else set())
    assert set(getattr(_options, name).__annotations__) == {flag.replace("-", "_") for flag in flags} - own_parameters


def test_runs_print_as_their_survey_and_split_by_experiment(tmp_path):
    for compiler, factor in (("gnu", 2), ("intel", 1)):
        (tmp_path / compiler).mkdir()
        for ranks in (1, 2, 4):
            (tmp_path / compiler / f"np{ranks}.csv").write_text(
                f"timer,ranks,max\ntotal,{ranks},{factor * 8 / ranks}\n"
            )
    runs = laggard.read(tmp_path)
    assert repr(runs).startswith("6 runs in 2 experiments")
    assert {name: len(own) for name, own in runs.experiments.items()} == {"gnu": 3, "intel": 3}
    assert laggard.scale(runs.experiments["gnu"])["scaling"]["time"] == [16, 8, 4]
    assert laggard.scale(runs, where={"path1": "intel"})["scaling"]["time"] == [8, 4, 2]
    assert laggard.compare(runs)["comparison"]["ratio"] == [1, 1, 1, 2, 2, 2]
    assert laggard.compare([tmp_path / "gnu", tmp_path / "intel"])["comparison"]["ratio"][-1] == 0.5


def test_runs_can_be_picked_and_outlive_their_files(tmp_path):
    runs = laggard.read(shutil.copytree(SERIES, tmp_path / "series"))
    shutil.rmtree(tmp_path / "series")
    assert [run.ranks for run in runs] == [2, 4, 8, 16]
    assert runs[-1].tables["ranks"]["rank"] == list(range(16))
    for some in (runs[1:], runs.where(lambda run: run.ranks > 2), [run for run in runs if run.ranks > 2]):
        assert laggard.scale(some)["scaling"]["ranks"] == [4, 8, 16]
    assert laggard.sql("SELECT sum(ranks) AS n FROM runs", runs)["n"] == [30]
    assert list(laggard.export(runs, table="ranks")["ranks"]) == list(runs.tables["ranks"])


def test_comparisons_take_paths_and_runs_on_either_side():
    expected = rows(laggard.diff(BEFORE, AFTER))
    assert "radiation" in expected["changes"][0]["timer"]
    assert rows(laggard.diff(laggard.read(BEFORE)[0], AFTER)) == expected
    assert rows(laggard.diff(Path(BEFORE).iterdir(), laggard.read(AFTER))) == expected
    assert laggard.check(AFTER, laggard.read(BEFORE), tolerance=0.01).slower
    assert not laggard.check(BEFORE, baseline=[BEFORE]).slower


def test_files_are_written(tmp_path):
    runs = laggard.read(SERIES)
    laggard.scale(runs, plot=tmp_path / "plot.svg")
    laggard.export(runs, output=tmp_path / "all.json")
    laggard.report(runs[1], tmp_path / "report.html", baseline=runs[0])
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert "Allreduce" in (tmp_path / "report.html").read_text()
    assert list(laggard.read(tmp_path / "all.json").tables["timers"]) == list(runs.tables["timers"])


def test_values_that_start_with_a_dash_stay_values(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("-", "--help"):
        Path(name).write_text("timer,mean,max\n-x,1,2\nsolve,3,4\n")
        assert laggard.show(name, timer="-x")["timers"]["max"] == [2]
        assert laggard.check(name, baseline=name, total="-x")["verdicts"]["verdict"][0] == "same"
        assert laggard.sql("-- a comment\nSELECT count(*) AS n FROM timers", name)["n"] == [2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: laggard.read([SERIES, "absent.log"]), "absent.log: cannot be read"),
        (lambda: laggard.read([]), "no paths"),
        (lambda: laggard.show(laggard.read(SERIES)[:0]), "no paths or runs"),
        (lambda: laggard.scale(SERIES, scaling="fast"), "invalid value 'fast'"),
        (lambda: laggard.scale(SERIES, speed=1), "no option speed"),
        (lambda: laggard.export(SERIES, format="thicket"), "give output"),
        (lambda: laggard.phases(laggard.read(SERIES), recipe="infer"), "recipe needs paths"),
        (lambda: laggard.scale([laggard.read(SERIES)[0], SERIES]), "cannot be mixed"),
        (lambda: laggard.sql("SELECT * FROM absent", SERIES), "no such table"),
    ],
)
def test_errors_are_exceptions(call, message):
    with pytest.raises(laggard.Error, match=message):
        call()


def test_diagnostics_are_warnings_at_the_caller_s_line():
    with pytest.warns(laggard.InputWarning, match="incomplete") as caught:
        runs = laggard.read("fixtures/oops/cut_in_table.log")
    assert caught[0].filename == __file__
    assert not runs[0].complete and runs.diagnostics[0].file == runs[0].source


def count_runs(path):
    return len(laggard.read(path))


def read_what_a_thread_writes(pipe):
    threading.Thread(target=pipe.write_bytes, args=[Path("fixtures/oops/ompi_tag.log").read_bytes() * 20]).start()
    return count_runs(pipe)


def test_reading_works_after_a_fork_and_releases_the_gil(tmp_path):
    assert count_runs(SERIES) == 4
    os.mkfifo(tmp_path / "pipe")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_runs, [SERIES]).get(60) == 4
        assert pool.apply_async(read_what_a_thread_writes, [tmp_path / "pipe"]).get(60) == 20


def test_the_command_has_its_exit_status_and_stops_at_ctrl_c(tmp_path):
    assert (
        subprocess.run(["laggard", "check", AFTER, "--baseline", BEFORE, "--tolerance=1%"], check=False).returncode == 1
    )
    os.mkfifo(tmp_path / "pipe")
    # A background job, such as CI, starts with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = subprocess.Popen(["laggard", "show", tmp_path / "pipe"])
    signal.signal(signal.SIGINT, earlier)
    with open(tmp_path / "pipe", "w"):
        command.send_signal(signal.SIGINT)
        assert command.wait(60) == -signal.SIGINT
