/* Writes status.json, and renews it while the control thread is busy, so that a master in a long
 * step is not taken for one that hangs. */
#ifndef AMTRAIN_REPORT_HEARTBEAT_H
#define AMTRAIN_REPORT_HEARTBEAT_H

#include <jansson.h>

#include "amtrain/base/error.h"

typedef struct amt_heartbeat amt_heartbeat;

amt_heartbeat *amt_heartbeat_start(const char *out);
void amt_heartbeat_stop(amt_heartbeat *self);

/* Takes the reference, and sets "updated". */
amt_status amt_heartbeat_write(amt_heartbeat *self, json_t *status, amt_error *error);

#endif
