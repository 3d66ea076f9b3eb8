#include "amtrain/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void amt_error_set(amt_error *error, const char *format, ...) {
    amt_error fresh; /* the arguments may point into `error` */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void amt_error_locate(amt_error *error, const char *format, ...) {
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    amt_error_set(error, "%s: %s", place, error->message);
}
