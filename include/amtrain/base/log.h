/* The log: whole lines on standard error, above an optional status line. Thread-safe. */
#ifndef AMTRAIN_BASE_LOG_H
#define AMTRAIN_BASE_LOG_H

#include "amtrain/base/error.h"

/* Control and invisible characters are escaped, so users' text cannot drive the terminal. */
void amt_log(const char *format, ...) AMT_PRINTF(1);

/* Shows `line` under the log and redraws it after each log line; "" removes it. For terminals. */
void amt_log_status(const char *line);

#endif
