#include "amtrain/report/label.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "amtrain/base/memory.h"

amt_label amt_label_format(const char *format, ...) {
    amt_label label;
    AMT_FORMAT_INTO(label.text, format);
    return label;
}

amt_label amt_label_count(size_t count) {
    const amt_label digits = amt_label_format("%zu", count);
    amt_label label = {""};
    char *to = label.text;
    for (const char *digit = digits.text; *digit; *to++ = *digit++)
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *to++ = ',';
    return label;
}

amt_label amt_label_seconds(double seconds) {
    if (seconds < 0.9995)
        return amt_label_format(seconds > 0 ? "%.0f ms" : "0", 1e3 * seconds);
    if (seconds < 59.95)
        return amt_label_format("%.3g s", seconds);
    const bool has_hours = seconds >= 3599.5;
    const double small = round(has_hours ? seconds / 60 : seconds);
    const amt_label large = amt_label_format("%.0f %s", floor(small / 60), has_hours ? "h" : "min");
    return fmod(small, 60) == 0 ? large
                                : amt_label_format("%s %.0f %s", large.text, fmod(small, 60),
                                                   has_hours ? "min" : "s");
}

amt_label amt_label_date(double seconds_since_1970) {
    const time_t whole = (time_t)AMT_MIN(AMT_MAX(seconds_since_1970, 0), 1e11);
    struct tm parts = {0};
    amt_label label = {""};
    strftime(label.text, sizeof label.text, "%F %T %Z", localtime_r(&whole, &parts));
    return label;
}
