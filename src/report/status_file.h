/* Reading status.json. */
#ifndef AMTRAIN_REPORT_STATUS_FILE_H
#define AMTRAIN_REPORT_STATUS_FILE_H

#include <jansson.h>
#include <stdbool.h>

#include "amtrain/base/error.h"

/* A running master that has not written for this long is in trouble. */
#define AMT_HEARTBEAT_SECONDS 30.0

/* Seconds since 1970. */
double amt_wall_clock(void);

/* NULL on failure. */
json_t *amt_status_load(const char *out, amt_error *error);
bool amt_status_is_running(const json_t *status);
double amt_status_age(const json_t *status);

#endif
