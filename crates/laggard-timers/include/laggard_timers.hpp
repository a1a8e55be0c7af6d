// A timer that stops when its scope ends, however that happens.
#ifndef LAGGARD_TIMERS_HPP
#define LAGGARD_TIMERS_HPP

#include <string>

#include "gptl.h"

namespace laggard {

// Give it a name, as in `laggard::Timer timer("solve");`. One without is gone at the end of its statement.
class Timer {
public:
    // The name is copied, since its buffer may hold another by the time that the timer stops.
    explicit Timer(const char *name) { start(name ? name : ""); }
    explicit Timer(const std::string &name) { start(name.c_str()); }
    Timer(const Timer &) = delete;
    Timer &operator=(const Timer &) = delete;
    ~Timer() { stop(); }

    // Stops it early. It must be on the thread that started it.
    void stop() {
        if (running_) GPTLstop(running_);
        running_ = nullptr;
    }

private:
    void start(const char *name) {
        if (!laggard_is_on()) return;
        std::size_t bytes = std::char_traits<char>::length(name) + 1;
        bool fits = bytes <= sizeof short_;
        running_ = fits ? std::char_traits<char>::copy(short_, name, bytes) : long_.assign(name).c_str();
        GPTLstart(name);
    }

    // Null if timing was off at the start.
    const char *running_ = nullptr;
    char short_[64];
    std::string long_;
};

}  // namespace laggard

#endif
