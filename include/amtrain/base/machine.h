/* What this process may use of its machine. */
#ifndef AMTRAIN_BASE_MACHINE_H
#define AMTRAIN_BASE_MACHINE_H

#include <stdint.h>

enum { AMT_MAX_CORES = 1024 };

/* Plain data, so it can cross MPI. */
typedef struct {
    char host[64];
    char boot[40]; /* equal for processes that share cores and memory */
    char cpu[64];
    uint64_t cores[AMT_MAX_CORES / 64]; /* those that this process is bound to */
    int32_t n_bound, n_online;
    double quota_cores;           /* the control group's CPU limit; 0 for none */
    uint64_t available_bytes;     /* free memory, within the control group's limit */
    uint64_t address_space_bytes; /* what `ulimit -v` leaves; UINT64_MAX for no limit */
} amt_machine;

amt_machine amt_machine_inspect(void);

#endif
