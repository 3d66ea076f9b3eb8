/* Ends the process when a call into MPI does not return. It counts only time that the process ran,
 * so a suspended job is safe. */
#ifndef AMTRAIN_CLUSTER_WATCHDOG_H
#define AMTRAIN_CLUSTER_WATCHDOG_H

#include "message.h"

typedef struct {
    double seconds;
    amt_status status;
    const char *complaint; /* or NULL */
} amt_deadline;

typedef struct {
    pthread_t thread;
    amt_mailbox dismissal;
    pthread_mutex_t lock;
    bool armed;
    amt_deadline deadline;
} amt_watchdog;

void amt_watchdog_start(amt_watchdog *dog);
void amt_watchdog_stop(amt_watchdog *dog);

/* NULL disarms it. */
void amt_watchdog_arm(amt_watchdog *dog, const amt_deadline *deadline);

#endif
