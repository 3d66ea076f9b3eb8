/* Exact sums that threads share. Integer addition is associative, so no schedule changes them. */
#ifndef AMTRAIN_BASE_TALLY_H
#define AMTRAIN_BASE_TALLY_H

#include <pthread.h>
#include <stdint.h>

enum { AMT_TALLY_STRIPES = 1024 };

typedef struct {
    _Alignas(64) pthread_mutex_t mutex;
} amt_stripe;

typedef struct {
    int64_t *sums;
    amt_stripe *stripes; /* NULL if one thread has the sums to itself */
} amt_tally;

/* Callers divide the sums into regions as they like, and number them. */
static inline void amt_tally_lock(const amt_tally *tally, size_t region) {
    if (tally->stripes)
        pthread_mutex_lock(&tally->stripes[region % AMT_TALLY_STRIPES].mutex);
}

static inline void amt_tally_unlock(const amt_tally *tally, size_t region) {
    if (tally->stripes)
        pthread_mutex_unlock(&tally->stripes[region % AMT_TALLY_STRIPES].mutex);
}

static inline void amt_tally_add(int64_t *restrict to, const int64_t *restrict from, size_t n) {
    for (size_t i = 0; i < n; i++)
        to[i] = (int64_t)((uint64_t)to[i] + (uint64_t)from[i]);
}

#endif
