"""Timings of runs that write no report, and calls from signal handlers and forked children."""

import json
import os
import signal
import subprocess
import time

from support import PROGRAMS, STRICT, Case, as_gptl, installed, static

RESCUE = {"LAGGARD_RESCUE_DIR": "rescue"}


class Killed(Case):
    def hung_job(self, ranks: int, *arguments: str, **variables: str) -> tuple[subprocess.Popen[str], list[int]]:
        """The launcher, and the ids of the ranks."""
        self.start("mpicc", *STRICT, "-fopenmp", PROGRAMS / "killed.c", *as_gptl(installed()))
        launcher = ["mpiexec", "-n", str(ranks)] if ranks > 1 else []
        job = self.launch(*launcher, "./a.out", *arguments, within=".", **variables)
        assert job.stdout
        return job, [int(job.stdout.readline()) for _ in range(ranks)]

    def test_a_killed_job_says_where_its_ranks_were(self) -> None:
        job, ranks = self.hung_job(4, SLURM_JOB_ID="71", **RESCUE)
        for rank in ranks:
            os.kill(rank, signal.SIGTERM)
        self.assertNotEqual(job.wait(60), 0)
        files = {file for rank in range(4) for file in [f"rescue.{rank}.json", f"timing_{rank}_4_1.dat"]}
        self.assertEqual(set(os.listdir(self.directory / "rescue/job-71")), files)
        [run] = self.table("runs", "export", "rescue", warnings=1)
        self.assertEqual((run["ranks"], run["complete"]), (4, False))
        timers = self.timers("rescue", warnings=1)
        self.assertEqual([timers["step"]["calls"], timers["sync_output"]["ranks"]], [3, 3])
        self.assertTrue(0.3 <= timers["sync_output"]["min"] <= timers["total"]["max"] <= run["elapsed"] < 30)
        stops = {
            (row["rank"], row["thread"]): row["path"] for row in self.table("stops", "export", "rescue", warnings=1)
        }
        waiting = {(rank, 0): "total > sync_output" for rank in [0, 1, 3]}
        self.assertEqual(stops, waiting | {(2, 0): "total > output > write", (2, 1): "compress"})
        page = self.page("show", "rescue")
        self.assertRegex(page, r"got SIGTERM after .* stopped ranks 0–1, 3 in total > sync_output for ")
        self.assertRegex(page, r"elsewhere rank 2 in total > output > write for \S+ s, its thread 1 in compress")
        self.assertEqual(len(self.table("step", "phases", "rescue", warnings=1)), 12)

    def test_the_program_s_handler_runs_and_it_ends_by_the_signal(self) -> None:
        for when in ["never", "before", "after"]:
            job, _ = self.hung_job(1, when, LAGGARD_RESCUE_DIR=when)
            job.terminate()
            output, errors = job.communicate(timeout=60)
            self.assertEqual((job.returncode, errors), (-signal.SIGTERM, ""))
            self.assertEqual(output, "" if when == "never" else "own handler\n")
            self.assertIn("in total > sync_output", self.page("show", when))

    def test_a_fortran_program_is_rescued(self) -> None:
        self.start("mpifort", PROGRAMS / "killed.f90", *as_gptl(installed()))
        self.start("./a.out", within=".", status=-signal.SIGTERM, **RESCUE)
        self.assertRegex(self.page("show", "rescue"), "commit 9f2 .* stopped rank 0 in run loop > a:radiation for")

    def test_without_the_variable_nothing_is_written(self) -> None:
        job, _ = self.hung_job(1)
        job.terminate()
        self.assertEqual((job.wait(60), os.listdir(self.directory)), (-signal.SIGTERM, ["a.out"]))

    def test_files_written_at_an_interval_are_always_whole_and_outlast_sigkill(self) -> None:
        job, _ = self.hung_job(1, LAGGARD_RESCUE_INTERVAL="0.002", **RESCUE)
        seen: set[float] = set()
        deadline = time.monotonic() + 60
        while len(seen) < 20 and time.monotonic() < deadline:
            for file in (self.directory / "rescue").glob("rescue*.json"):
                seen.add(json.loads(file.read_text())["processes"][0]["elapsed"])
        job.kill()
        self.assertEqual((job.wait(60), len(seen)), (-signal.SIGKILL, 20))
        self.assertIn("last seen rank 0 in total > sync_output", self.page("show", "rescue"))


class Endings(Case):
    def test_an_exit_is_rescued_unless_a_report_stands_for_the_run(self) -> None:
        self.start("cc", *STRICT, PROGRAMS / "endings.c", *static())
        # The letters are work, report, stop the outer timer, finalise, and report from an exit handler.
        works = {"w": 1, "wsf": 1, "wrw": 2, "wsr": 0, "wr": 0, "wrsf": 0, "wsrf": 0, "xws": 0}
        for actions, rescued in works.items():
            self.start("../a.out", actions, within=actions, status=0, LAGGARD_RESCUE_INTERVAL="0.03", **RESCUE)
            self.assertEqual(len(os.listdir(self.directory / actions / "rescue")), min(rescued, 1), actions)
            if rescued:
                timers = self.timers(f"{actions}/rescue", warnings=1)
                self.assertEqual(timers["work"]["calls"], rescued)
                self.assertGreaterEqual(timers["total"]["mean"], 0.1 * rescued)
                self.assertIn("without a final report", self.page("show", f"{actions}/rescue"))

    def test_a_directory_that_cannot_be_made_is_reported_at_the_start(self) -> None:
        self.start("cc", *STRICT, PROGRAMS / "endings.c", *static())
        messages = self.messages("./a.out", "sr", LAGGARD_RESCUE_DIR="a.out/rescue", LAGGARD_RESCUE_INTERVAL="5m")
        self.assertRegex("\n".join(messages), r"\Acannot make .*\n.*\"5m\", which is not a number of seconds\Z")

    def test_a_signal_handler_can_write_a_report(self) -> None:
        self.start("cc", *STRICT, PROGRAMS / "interrupted.c", *static())
        self.assertEqual(self.messages("./a.out"), [])
        self.assertIn("timer 0", self.timers("report"))

    def test_forked_children_never_hang_and_leave_the_parent_s_files_alone(self) -> None:
        self.start("cc", *STRICT, PROGRAMS / "forks.c", *static())
        self.assertEqual(self.messages("./a.out", within=".", **RESCUE), [])
        self.assertEqual(os.listdir(self.directory / "rescue"), [])
        self.assertIn("child 1901", self.timers("child"))
