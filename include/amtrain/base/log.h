/* All that goes to the terminal. Control and invisible characters are escaped here, so users' text
 * cannot drive it. */
#ifndef AMTRAIN_BASE_LOG_H
#define AMTRAIN_BASE_LOG_H

#include <stdbool.h>

#include "amtrain/base/error.h"

/* A whole line on standard error, above the status line. Thread-safe. */
void amt_log(const char *format, ...) AMT_PRINTF(1);

/* Shows `line` under the log and redraws it after each log line; "" removes it. For terminals. */
void amt_log_status(const char *line);

/* Lines on standard output. False, with errno set, if they cannot be written. */
bool amt_print(const char *text);

#endif
