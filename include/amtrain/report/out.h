/* OUT as the meeting place of a master and the people who watch it. Host names and process ids mean
 * nothing across nodes, so a master holds a file lock, which dies with it. */
#ifndef AMTRAIN_REPORT_OUT_H
#define AMTRAIN_REPORT_OUT_H

#include "amtrain/base/file.h"

/* Makes OUT and locks it until `*lock` is closed. With a `maker`, refuses an OUT that holds a
 * `model` but no file of that name, which shows its origin. */
amt_status amt_out_claim(const char *out, const char *maker, int *lock, amt_error *error);

/* Whether a process holds the lock. Where there are no locks, whether status.json is fresh. */
bool amt_out_has_master(const char *out);

/* Whether a run has kept its journal there, so that the report is that run's. */
bool amt_out_has_journal(const char *out);

amt_status amt_out_request_stop(const char *out, amt_error *error);

/* Whether a stop has been requested since the last call. */
bool amt_out_take_stop(const char *out);

#endif
