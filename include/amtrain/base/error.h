/* Statuses and the error record that every fallible function fills. */
#ifndef AMTRAIN_BASE_ERROR_H
#define AMTRAIN_BASE_ERROR_H

#include <stdarg.h>
#include <stdio.h>

#define AMT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* In a variadic function: prints its arguments into an array of char. */
#define AMT_FORMAT_INTO(array, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(array, sizeof(array), format, arguments);                                        \
        va_end(arguments);                                                                         \
    } while (0)

/* The values are the program's exit statuses. */
typedef enum { AMT_OK = 0, AMT_FAILED = 1, AMT_USAGE = 2, AMT_STOPPED = 75 } amt_status;

/* Plain data, so it can cross MPI. A message gives the place, the cause and the cure. */
typedef struct {
    char message[2048];
} amt_error;

void amt_error_set(amt_error *error, const char *format, ...) AMT_PRINTF(2);

/* Puts "PLACE: " before the message. */
void amt_error_locate(amt_error *error, const char *format, ...) AMT_PRINTF(2);

#define AMT_FAIL(error, ...) (amt_error_set(error, __VA_ARGS__), AMT_FAILED)
#define AMT_FAIL_AT(error, ...) (amt_error_locate(error, __VA_ARGS__), AMT_FAILED)

/* Returns from the caller unless the call succeeds. */
#define AMT_TRY(call)                                                                              \
    do {                                                                                           \
        const amt_status tried = (call);                                                           \
        if (tried != AMT_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
