// A Kokkos program that knows nothing of the timers, unless it is built with OWN_TIMERS. With KILLED it gets SIGTERM.
#include <signal.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#ifdef OWN_TIMERS
#include <gptl.h>
#endif

int main(int argc, char **argv) {
#ifdef OWN_TIMERS
    GPTLinitialize();
    GPTLstart("total");
#endif
    Kokkos::initialize(argc, argv);
    {
        Kokkos::View<double *> field("field", 4), copy("copy", 4);
        Kokkos::Profiling::ProfilingSection output("output");
        for (int step = 0; step < 3; step++) {
            double sum = 0;
            Kokkos::Profiling::pushRegion("step");
            Kokkos::parallel_for("advect", 4, [=](int i) { field(i) = usleep(5000); });
            Kokkos::parallel_reduce("norm", 4, [=](int i, double &part) { part += field(i); }, sum);
            Kokkos::parallel_scan("offsets", 4, [=](int i, double &part, bool) { part += field(i); });
            Kokkos::Profiling::popRegion();
        }
        output.start();
#ifdef KILLED
        raise(SIGTERM);
#endif
        Kokkos::deep_copy(copy, field);
        output.stop();
    }
    Kokkos::finalize();
#ifdef OWN_TIMERS
    GPTLstop("total");
    return GPTLpr(0);
#endif
}
