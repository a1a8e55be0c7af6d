/* Forks 2,000 times while other threads use the library. Each child times something, and some write a report. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static int done;

static void *once(void *name) { return pair(name), NULL; }

static void *busy(void *unused) {
    char name[32];
    pthread_t brief;
    for (int turn = 0; !__atomic_load_n(&done, __ATOMIC_RELAXED); turn++) {
        sprintf(name, "timer %d", turn % 50);
        GPTLprefix_set("a:"), pair(name), GPTLstartstop_vals(name, 1e-9, 1);
        CHECK(calls(name, -1) > 0 && laggard_set_factor("turn", name) == 0);
        if (turn % 100 == 0) laggard_mark(name, 0);
        if (turn % 10 == 0) CHECK(pthread_create(&brief, NULL, once, name) == 0 && pthread_join(brief, NULL) == 0);
    }
    return unused;
}

static int child(int number) {
    char name[32];
    alarm(20);
    sprintf(name, "child %d", number);
    pair(name);
    laggard_mark(name, 0);
    if (number % 100 == 0) raise(SIGTERM);
    return calls(name, -1) != 1 || GPTLpr_file(number % 100 == 1 ? "child" : "/dev/null") != 0 || GPTLfinalize() != 0;
}

int main(void) {
    pthread_t threads[2];
    GPTLinitialize();
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, busy, NULL);
    for (int number = 0; number < 2000; number++) {
        int status;
        pid_t id = fork();
        if (id == 0) exit(child(number));
        CHECK(waitpid(id, &status, 0) == id);
        CHECK(number % 100 == 0 ? WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM : status == 0);
    }
    __atomic_store_n(&done, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    /* Without an exit of its own, so that any rescue file is a child's. */
    _exit(0);
}
