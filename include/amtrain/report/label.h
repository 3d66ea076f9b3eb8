/* Numbers and times as a page shows them. */
#ifndef AMTRAIN_REPORT_LABEL_H
#define AMTRAIN_REPORT_LABEL_H

#include "amtrain/base/error.h"

/* A short text by value. */
typedef struct {
    char text[96];
} amt_label;

amt_label amt_label_format(const char *format, ...) AMT_PRINTF(1);
amt_label amt_label_count(size_t count);     /* 12,345 */
amt_label amt_label_seconds(double seconds); /* 85 ms, 1.2 s, 3 min 20 s, 2 h 5 min */

/* In the local time zone. */
amt_label amt_label_date(double seconds_since_1970);

#endif
