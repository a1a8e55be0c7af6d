/* E3SM's copy of GPTL gives memory use in long long, as the core does. */
#include "gptl.h"

int gptlget_memusage_(long long *size, long long *resident, long long *shared, long long *text, long long *data) {
    return GPTLget_memusage(size, resident, shared, text, data);
}
