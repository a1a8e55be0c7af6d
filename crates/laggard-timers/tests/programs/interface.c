/* GPTL's C interface, used rightly. Nothing may appear on standard error. */
#include "check.h"

static void names(void) {
    char buffer[16], *long_name = calloc(100001, 1);
    for (int i = 0; i < 30; i++) {
        sprintf(buffer, "name %d", i % 3 == 0);
        pair(buffer);
    }
    CHECK(calls("name 1", 0) == 10 && calls("name 0", -1) == 20);
    CHECK(GPTLstartf("name 1 and more", 6) == 0 && GPTLstop("name 1") == 0 && calls("name 1", 0) == 11);
    CHECK(GPTLget_regionname(0, 1, buffer, sizeof buffer) == 0 && strcmp(buffer, "name 0") == 0);
    pair(memset(long_name, 'x', 100000));
    long_name[50000] = 'y';
    pair(long_name);
    CHECK(calls(long_name, 0) == 1);
    pair("two\nlines, \"quotes\" and \xff");
    pair("");
    CHECK(regions(0) == 6);
    free(long_name);
}

static void handles(void) {
    void *handle = NULL, *unset = &handle;
    for (int i = 0; i < 3; i++) {
        GPTLprefix_set(i == 1 ? "a:" : "");
        CHECK(GPTLstart_handle("held", &handle) == 0 && GPTLstop_handle("held", &handle) == 0);
    }
    CHECK(GPTLstartf_handle("held", 4, &unset) == 0 && GPTLstop("held") == 0 && unset == handle);
    CHECK(calls("held", 0) == 3 && calls("a:held", 0) == 1);
}

static void switches(void) {
    int before = regions(0);
    GPTLdisable();
    GPTLdisable();
    GPTLprefix_set("ignored:");
    pair("off");
    GPTLenable();
    laggard_adjust_detail(2);
    pair("off");
    CHECK(!laggard_is_on() && regions(0) == before);
    laggard_adjust_detail(-1);
    laggard_resume();
    laggard_pause();
    CHECK(!laggard_is_on());
    laggard_resume();
    pair("on");
    CHECK(calls("on", 0) == 1);
}

static void values(void) {
    double seconds = 0, wall = 0, user = -1, system = -1;
    long long size = 0, rest = 0;
    int narrow[2] = {0, -7}, ignored;
    CHECK(GPTLstartstop_vals("given", 1.5, 3) == 0 && GPTLstartstop_valsf("given", 5, 0.25, 0) == 0);
    CHECK(GPTLget_wallclock("given", 0, &seconds) == 0 && seconds == 1.75 && calls("given", 0) == 3);
    CHECK(GPTLstamp(&wall, &user, &system) == 0 && wall > 0 && user >= 0 && system >= 0);
    CHECK(GPTLget_memusage(&size, &rest, &rest, &rest, &rest) == 0 && size > 1000);
    CHECK(laggard_memusage_int(narrow, &ignored, &ignored, &ignored, &ignored) == 0);
    CHECK(narrow[0] > 1000 && narrow[1] == -7);
}

static void stop_at_exit(void) {
    if (GPTLstop("until exit") != 0 || GPTLpr_file("at_exit") != 0) _Exit(1);
}

int main(void) {
    pair("before");
    CHECK(!laggard_is_on() && !GPTLis_initialized() && GPTLsetutr(GPTLnanotime) == 0);
    CHECK(GPTLsetoption(GPTLcpu, 0) == 0 && GPTLsetoption(GPTLmaxthreads, 1) == 0 && GPTLinitialize() == 0);
    names();
    handles();
    switches();
    values();
    laggard_mark("pre_write, first", 18446744073709551615u);
    CHECK(GPTLpr(0) == 0 && GPTLpr_summary(0) == 0);
    CHECK(GPTLprint_mode_set(GPTLprint_append) == 0 && GPTLprint_mode_query() == GPTLprint_append && GPTLpr(0) == 0);
    CHECK(GPTLreset() == 0 && calls("given", 0) == 0 && calls("held", 0) == 0);
    CHECK(GPTLfinalize() == 0);
    pair("after");

    CHECK(GPTLsetoption(GPTLcpu, 1) == 0 && GPTLinitialize() == 0 && regions(0) == 0);
    handles();
    laggard_mark("post_write", 0);
    GPTLstart("until exit");
    return atexit(stop_at_exit);
}
