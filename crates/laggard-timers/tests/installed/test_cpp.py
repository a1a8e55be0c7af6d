"""The scope guard and the Kokkos tool."""

import os
import signal

from support import PROGRAMS, STRICT, Case, as_gptl, installed, shared, static

KOKKOS = ["-I/usr/include/trilinos", "-ltrilinos_kokkoscore"]


def tool() -> dict[str, str]:
    """Debian's Kokkos may be older than 3.7, which gave the variable its present name."""
    return dict.fromkeys(["KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"], f"{installed()}/lib/liblaggard_kokkos.so")


class Cpp(Case):
    def test_the_scope_guard(self) -> None:
        self.start("c++", "-std=c++11", *STRICT, PROGRAMS / "guard.cpp", *as_gptl(installed()))
        self.assertEqual(self.messages("./a.out"), [])

    def paths(self, *files: str) -> dict[str, tuple[int, int]]:
        rows = [row for row in self.table("timers", "export", *files) if row["part"] == "paths"]
        return {row["path"]: (row["ranks"], row["calls"]) for row in rows}

    def test_kokkos_is_timed_with_no_change_to_the_code(self) -> None:
        self.start("c++", PROGRAMS / "kokkos.cpp", *KOKKOS)
        self.assertEqual(self.messages("mpiexec", "-n", "2", "../a.out", within="run", **tool()), [])
        paths = self.paths("run")
        for path in ["step", "step > advect", "step > norm", "step > offsets"]:
            self.assertEqual(paths[path], (2, 3))
        self.assertEqual(paths["output > Kokkos::deep_copy (Host to Host)"], (2, 1))
        self.assertGreaterEqual(self.timers("run")["advect"]["min"], 0.06)

    def test_kernels_join_the_program_s_timers_if_it_shares_the_library(self) -> None:
        self.start("c++", "-c", "-DOWN_TIMERS", f"-I{installed()}/include", KOKKOS[0], PROGRAMS / "kokkos.cpp")
        for name, flags in [("shared", shared()), ("exported", [*static(), "-rdynamic"]), ("static", static())]:
            self.start("c++", "kokkos.o", *KOKKOS, *flags)
            self.assertEqual(self.messages("../a.out", within=name, **tool()), [])
            self.assertEqual("total > step > advect" in self.paths(f"{name}/timing.0.json"), name != "static")
            self.assertEqual("kokkos_timing.0" in os.listdir(self.directory / name), name == "static")

    def test_of_two_sets_of_timers_the_first_is_rescued(self) -> None:
        self.start("c++", "-DOWN_TIMERS", "-DKILLED", PROGRAMS / "kokkos.cpp", *KOKKOS, *static())
        self.start("./a.out", within=".", status=-signal.SIGTERM, LAGGARD_RESCUE_DIR="rescue", **tool())
        self.assertEqual(set(self.timers("rescue", warnings=1)), {"total"})
