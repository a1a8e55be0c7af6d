/* gptl.h's functions can be declared again and pointed to, in C and inside extern "C". SIZE is the model's type. */
#ifdef __cplusplus
extern "C" {
#endif
#include <gptl.h>

#ifdef HAVE_MPI
typedef MPI_Comm communicator;
#define WORLD MPI_COMM_WORLD
#else
typedef int communicator;
#define WORLD 0
#endif

extern int GPTLget_memusage(SIZE *, SIZE *, SIZE *, SIZE *, SIZE *);
extern int GPTLpr_summary(communicator);
#ifdef __cplusplus
}
#endif

int main(void) {
    int (*const timing[])(const char *) = {GPTLstart, GPTLstop};
    int (*const named[])(communicator, const char *) = {GPTLbarrier, GPTLpr_summary_file};
    SIZE size[2] = {-7, -7}, rest;
    if (GPTLinitialize() || timing[0]("work") || timing[1]("work") || named[0](WORLD, "sync")) return 1;
    if (named[1](WORLD, "named") || (GPTLpr_summary)(WORLD)) return 2;
    return (GPTLget_memusage)(size, &rest, &rest, &rest, &rest) || size[0] < 1000 || size[1] != -7 ? 3 : 0;
}
