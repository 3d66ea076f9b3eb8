/* A run's state, as text for people. */
#ifndef AMTRAIN_REPORT_DESCRIBE_H
#define AMTRAIN_REPORT_DESCRIBE_H

#include "amtrain/base/buffer.h"

/* Appends a description of the run in OUT. Its state is that of status.json; or, in place of
 * "running", "dead" if the master is gone and "silent" if its heartbeat has stopped. */
amt_status amt_status_describe(const char *out, amt_buffer *text, amt_error *error);

/* As 1:02:03 or 2:03. */
void amt_put_duration(amt_buffer *text, double seconds);

#endif
