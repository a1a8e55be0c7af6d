/* Fortran does not say how wide its arguments are, and a wrong guess gives nonsense in silence. So a program that asks
 * for its memory use fails to link, with the name of this function, which does not exist. Others never load this. */
int GPTLget_memusage_needs_laggard_timers_installed_with_LAGGARD_MODEL_cesm_or_e3sm(void);

int gptlget_memusage_(void) {
    return GPTLget_memusage_needs_laggard_timers_installed_with_LAGGARD_MODEL_cesm_or_e3sm();
}
