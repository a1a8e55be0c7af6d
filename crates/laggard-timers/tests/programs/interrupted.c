/* A signal handler times itself and writes a report, hundreds of times, wherever the signal finds the program. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "check.h"

static volatile sig_atomic_t reports, in_handler;

/* A signal inside malloc is too rare to wait for, so any call of it from the handler is the failure. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);
static void forbid(void) {
    if (in_handler) _exit(3);
}
void *malloc(size_t size) { return forbid(), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return forbid(), __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return forbid(), __libc_realloc(block, size); }
void free(void *block) { forbid(), __libc_free(block); }

static void soon(void) { setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100 + reports % 97}, NULL); }

static void report(int number) {
    in_handler = number;
    GPTLstart("handler"), GPTLstop("handler");
    if (GPTLpr_file("link") != 0 || laggard_write_marks(".") != 0) _exit(2);
    in_handler = 0;
    if (++reports < 300) soon();
}

int main(void) {
    char name[32];
    double seconds;
    CHECK(symlink("report", "link") == 0 && GPTLinitialize() == 0);
    signal(SIGALRM, report);
    soon();
    for (int turn = 0; reports < 300; turn++) {
        sprintf(name, "timer %d", turn % 100);
        pair(name);
        if (turn % 20 == 0) laggard_mark(name, 0);
        GPTLstartstop_vals(name, 1e-9, 1);
        GPTLprefix_set("a:"), GPTLprefix_unset();
        CHECK(GPTLget_wallclock(name, 0, &seconds) == 0);
    }
    return 0;
}
