/* The functions that every version of GPTL has in the same form. Include gptl.h, and not this file. */
#ifndef LAGGARD_GPTL_H
#define LAGGARD_GPTL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Options come before GPTLinitialize. The thread that calls it is thread 0. */
int GPTLsetoption(int option, int value);
int GPTLsetutr(int clock);
int GPTLinitialize(void);
int GPTLreset(void);
int GPTLfinalize(void);

int GPTLstart(const char *name);
int GPTLstop(const char *name);

/* For all threads if thread 0 calls outside a parallel region, and else for the caller. */
int GPTLenable(void);
int GPTLdisable(void);

int GPTLpr(int id);
int GPTLpr_file(const char *file);

/* `counts` gets one value for each event that is counted, or `most` if that is fewer. */
int GPTLquery(const char *name, int thread, int *calls, int *running, double *wall, double *user, double *system,
              long long *counts, int most);
int GPTLget_wallclock(const char *name, int thread, double *seconds);
int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);
int GPTLget_nregions(int thread, int *count);
int GPTLget_regionname(int thread, int region, char *name, int room);
int GPTLstamp(double *wall, double *user, double *system);
int GPTLprint_memusage(const char *label);

/* `name` needs room for 128 bytes. */
int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
int GPTLevent_code_to_name(int code, char *name);

#ifdef __cplusplus
}
#endif

#endif
