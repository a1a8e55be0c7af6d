"""What the builds of CESM, E3SM and MPAS need of an installation."""

import os
import shutil

from support import BUILD, CRATE, EXAMPLES, PROGRAMS, STRICT, Case, as_gptl, installed


class Models(Case):
    def test_the_model_chooses_the_width_of_memory_figures(self) -> None:
        for model, width in [("cesm", 4), ("e3sm", 8)]:
            self.start("gfortran", f"-DWIDTH={width}", PROGRAMS / "memory.F90", *as_gptl(installed(model)))
            self.start("./a.out")

    def test_without_a_model_only_a_caller_of_memory_figures_fails_to_link(self) -> None:
        failed = self.start("gfortran", "-DWIDTH=8", PROGRAMS / "memory.F90", *as_gptl(installed()), status=1)
        self.assertIn("installed_with_LAGGARD_MODEL_cesm_or_e3sm", failed.stderr)

    def test_an_unknown_model_is_refused(self) -> None:
        failed = self.start(CRATE / "install", "prefix", f"-DLAGGARD_CORE_DIR={BUILD}", "-DLAGGARD_MODEL=cam", status=1)
        self.assertIn("must be one of cesm", " ".join(failed.stderr.split()))

    def test_libgptl_is_one_archive(self) -> None:
        shutil.copy(installed("e3sm") / "lib/libgptl.a", self.directory)
        self.start("ar", "x", "../libgptl.a", within="members")
        members = sorted(map(str, (self.directory / "members").iterdir()))
        self.start("ar", "rcs", "librepacked.a", *members)
        for flags in [["-lgptl"], ["-lgptl", "-fuse-ld=mold"], ["-lrepacked"]]:
            self.start("mpifort", "-fopenmp", f"-I{installed('e3sm')}/include", EXAMPLES / "model.f90", "-L.", *flags)
            self.start("../a.out", EXAMPLES / "model.nml", within=flags[-1][1:])
            self.assertEqual(self.timers(flags[-1][1:])["total"]["calls"], 1)

    def test_libgptl_replaces_none_of_the_compiler_s_routines(self) -> None:
        listing = self.start("nm", "--defined-only", "--extern-only", installed("e3sm") / "lib/libgptl.a").stdout
        symbols = [line.split()[2] for line in listing.splitlines() if len(line.split()) == 3]
        own = ("GPTL", "gptl", "laggard_", "__laggard_", "__perf_mod_")
        self.assertIn("GPTLstart", symbols)
        self.assertEqual([symbol for symbol in symbols if not symbol.startswith(own)], [])

    def test_the_header_has_functions_for_c_and_inside_extern_c(self) -> None:
        for model, size, compiler in [
            ("cesm", "int", ["mpicc", "-DHAVE_MPI"]),
            ("e3sm", "long long", ["mpicxx", "-DHAVE_MPI", "-xc++"]),
            ("e3sm", "long long", ["cc", "-std=gnu89"]),
            ("", "long long", ["c++", "-xc++"]),
        ]:
            self.start(*compiler, *STRICT, f"-DSIZE={size}", PROGRAMS / "functions.c", *as_gptl(installed(model)))
            self.start("./a.out")
            self.assertEqual(set(self.timers("named")), {"work", "sync"})

    def test_upstream_s_c_interface(self) -> None:
        prefix = installed("mpas")
        self.start("mpicc", *STRICT, "-fopenmp", PROGRAMS / "upstream.c", *as_gptl(prefix))
        self.assertRegex(self.start("../a.out", within="run").stdout, r"\Anow peak rss=\d")
        self.assertIn("timing.000000", os.listdir(self.directory / "run"))
        self.assertEqual(self.timers("run")["given"]["max"], 3)

    def test_upstream_s_module(self) -> None:
        self.start("gfortran", "-fopenmp", PROGRAMS / "upstream.f90", "-lgptlf", *as_gptl(installed("mpas")))
        (self.directory / "gptlnl").write_text("&gptlnl depthlimit = 2, print_method = 'full_tree', wall = T /\n")
        self.assertEqual(self.messages("./a.out"), [])
        loop = {f"loop_{ending}" for ending in ["OUT", "INN", "FNL", "imbal", "thdovr"]}
        self.assertEqual(set(self.timers("timing.000000.json")), {"total time", "step"} | loop)
        self.assertIn("Print method was full_tree", (self.directory / "timing.000000").read_text())
        self.assertIn("mesh x1.2562", self.page("show", "timing.000000.json"))
