/* The fields of status.json, some of which events have too. */
#ifndef AMTRAIN_REPORT_STATUS_FILE_H
#define AMTRAIN_REPORT_STATUS_FILE_H

#include "amtrain/report/json.h"
#include "amtrain/train/observer.h"

#define AMT_STATUS_FILE "status.json"

/* A running master that has not written for this long is in trouble. */
#define AMT_HEARTBEAT_SECONDS 30.0

/* Seconds since 1970. */
double amt_wall_clock(void);

/* "finished", "stopped" or "failed". */
const char *amt_state_after(amt_status status);

void amt_status_set_figures(json_t *object, const amt_progress *progress);
void amt_status_set_times(json_t *object, double compute, double communication, double idle);
json_t *amt_status_ranks(amt_cluster *cluster);

/* NULL on failure. */
json_t *amt_status_load(const char *out, amt_error *error);
bool amt_status_is_running(const json_t *status);
double amt_status_age(const json_t *status);

#endif
