/* How often a file is rewritten, so that neither a slow disk nor many ranks hold up rank 0. */
#ifndef AMTRAIN_REPORT_PACE_H
#define AMTRAIN_REPORT_PACE_H

#include "amtrain/base/memory.h"
#include "amtrain/base/threads.h"

/* Within its bounds, the interval is such that writing takes `share` of the time. */
typedef struct {
    double least_seconds, most_seconds, share;
} amt_pace;

/* When the next write is due, by amt_now, given when the one that has just ended began. */
static inline double amt_pace_next(amt_pace pace, double began) {
    const double now = amt_now();
    return now +
           AMT_MIN(AMT_MAX((now - began) / pace.share, pace.least_seconds), pace.most_seconds);
}

#endif
