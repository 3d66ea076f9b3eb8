/* An alignment as labelled stretches of time. */
#ifndef AMTRAIN_REPORT_INTERVALS_H
#define AMTRAIN_REPORT_INTERVALS_H

#include "amtrain/train/alignment.h"

enum { AMT_TIER_WORDS, AMT_TIER_PHONES, AMT_TIER_STATES, AMT_N_TIERS };

typedef struct {
    int64_t start, end; /* in tenths of a millisecond */
    float score;        /* the mean fit of its frames */
    int32_t word;       /* the dictionary's; -1 in silence */
    amt_stay first;
} amt_interval;

typedef AMT_ARRAY(amt_interval) amt_intervals;

enum { AMT_TICKS_PER_SECOND = 10000 };

static inline int64_t amt_ticks(double seconds) {
    return (int64_t)(seconds * AMT_TICKS_PER_SECOND + 0.5);
}

/* Appends one tier's. */
void amt_intervals_add(amt_intervals *intervals, const amt_aligned *aligned, int tier);

/* Inert text; empty for a word that is silence. It lasts until `scratch` is used again. */
const char *amt_interval_label(const amt_interval *interval, int tier,
                               const amt_dictionary *dictionary, amt_buffer *scratch);

/* Appends a number of ticks in seconds, far faster than printf would. */
void amt_put_ticks(amt_buffer *text, int64_t ticks);

#endif
