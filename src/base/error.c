#include "amtrain/base/error.h"

#include <string.h>

void amt_error_set(amt_error *error, const char *format, ...) {
    amt_error fresh; /* the arguments may point into `error` */
    AMT_FORMAT_INTO(fresh.message, format);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void amt_error_locate(amt_error *error, const char *format, ...) {
    char place[sizeof error->message / 2];
    AMT_FORMAT_INTO(place, format);
    amt_error_set(error, "%s: %s", place, error->message);
}
