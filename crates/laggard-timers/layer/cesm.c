/* CESM's copy of GPTL gives memory use in int. */
#define LAGGARD_FOR_CESM
#include "gptl.h"

int GPTLget_memusage(int *size, int *resident, int *shared, int *text, int *data) {
    return laggard_memusage_int(size, resident, shared, text, data);
}

int gptlget_memusage_(int *size, int *resident, int *shared, int *text, int *data) {
    return GPTLget_memusage(size, resident, shared, text, data);
}
