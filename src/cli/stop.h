/* The ways to ask a command to stop cleanly. */
#ifndef AMTRAIN_CLI_STOP_H
#define AMTRAIN_CLI_STOP_H

#include "options.h"

/* Call before any thread starts. A launcher follows SIGINT and SIGTERM with SIGKILL within moments,
 * so under one they are caught only if the command `stops_at_once`. */
void amt_catch_signals(bool stops_at_once);

typedef struct {
    const amt_options *options;
    double began, looked_at;
} amt_stopper;

/* Who or what has asked, or NULL. */
const char *amt_reason_to_stop(amt_stopper *stopper);

#endif
