"""What a report says of its run, and what the commands make of it."""

import datetime
import json
import socket

from support import PROGRAMS, STRICT, Case, static


class Facts(Case):
    def setUp(self) -> None:
        super().setUp()
        self.start("cc", *STRICT, PROGRAMS / "nightly.c", *static())

    def test_shares_are_of_the_true_elapsed_time_and_unknown_without_it(self) -> None:
        self.start("../a.out", "abc", "40", within="run")
        for files in [["run"], ["run/timing.0.json"]]:
            [run] = self.table("runs", "export", *files)
            timers = self.timers(*files)
            self.assertGreaterEqual(run["elapsed"], timers["solve"]["mean"] + timers["output"]["mean"] + 0.03)
            self.assertAlmostEqual(timers["solve"]["share"], timers["solve"]["mean"] / run["elapsed"])
        for text in ["run/timing.0", "run/timing.summary"]:
            self.assertIsNone(self.table("runs", "export", text)[0]["elapsed"])
            self.assertIsNone(self.timers(text)["solve"]["share"])

    def test_the_json_has_host_date_job_memory_and_factors(self) -> None:
        self.start("./a.out", "abc", "1", PBS_JOBID="71.head", TZ="XYZ+3:30", LAGGARD_FACTORS="build=fast, grid = 8")
        summary = json.loads((self.directory / "timing.summary.json").read_text())["summary"]
        self.assertEqual((summary["host"], summary["job"]), (socket.gethostname(), "71.head"))
        self.assertEqual(summary["factors"], {"build": "fast", "commit": "abc", "grid": "8"})
        self.assertTrue(50e6 < summary["peak_memory_bytes"] < 100e6)
        age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(summary["date"])
        self.assertTrue(0 <= age.total_seconds() < 120 and summary["date"].endswith("-03:30"))
        self.assertEqual(self.table("runs", "export", "timing.summary.json")[0]["date"], summary["date"][:19])

    def test_survey_tells_runs_apart_by_a_factor(self) -> None:
        for run, build in enumerate(["fast", "debug", "debug", "fast"]):
            self.start("../../a.out", "abc", "1", within=f"runs/{run}", LAGGARD_FACTORS=f"build={build}")
        self.assertEqual([row["runs"] for row in self.table("experiments", "survey", "runs")], [2, 2])
        self.assertRegex(self.page("survey", "runs"), r"build (debug and fast|fast and debug) .*peak memory 5\d")
