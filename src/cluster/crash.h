/* When a rank crashes it says who it is, what it was working on and where. */
#ifndef AMTRAIN_CLUSTER_CRASH_H
#define AMTRAIN_CLUSTER_CRASH_H

#include <stdint.h>

/* Call after MPI has started, whose own handlers this replaces. */
void amt_crash_install(int rank, const char *host);

/* The calling thread is now on this item; or, with a NULL name, on none. */
void amt_crash_working_on(uint32_t item, const char *name);

/* The item that a compute thread has just crashed on, or AMT_NO_ITEM. The process lives on for a
 * moment, so that the main thread can tell rank 0. */
uint32_t amt_crash_take_culprit(void);

#endif
