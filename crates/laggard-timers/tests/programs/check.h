#include <gptl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(claim) ((claim) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #claim), exit(1)))

static inline int calls(const char *name, int thread) {
    int count = -1;
    GPTLquery(name, thread, &count, NULL, NULL, NULL, NULL, NULL, 0);
    return count;
}

static inline int regions(int thread) {
    int count = -1;
    GPTLget_nregions(thread, &count);
    return count;
}

static inline void pair(const char *name) { CHECK(GPTLstart(name) == 0 && GPTLstop(name) == 0); }
