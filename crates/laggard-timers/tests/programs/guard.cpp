// laggard::Timer stops on every way out of its scope.
#include <laggard_timers.hpp>
#include <stdexcept>

#include "check.h"

static int leave(int how) {
    laggard::Timer timer("leave");
    if (how == 0) return 0;
    throw std::runtime_error("thrown");
}

int main() {
    laggard::Timer before("before timing");
    GPTLinitialize();
    before.stop();
    try {
        leave(leave(0) + 1);
    } catch (const std::runtime_error &) {
        char buffer[] = "first";
        laggard::Timer reused(buffer), temporary(std::string(100, 'x')), early("early");
        strcpy(buffer, "other");
        early.stop();
        CHECK(calls("early", 0) == 1 && calls("first", 0) == 0);
    }
    CHECK(calls("leave", 0) == 2 && calls("first", 0) == 1 && calls("early", 0) == 1);
    CHECK(calls(std::string(100, 'x').c_str(), 0) == 1 && regions(0) == 4);
    return GPTLfinalize();
}
