/* Senone likelihoods for a walk forward through an utterance, scored on demand 16 frames at a time.
 */
#ifndef AMTRAIN_HMM_EMISSIONS_H
#define AMTRAIN_HMM_EMISSIONS_H

#include "amtrain/frontend/features.h"
#include "amtrain/model/scorer.h"

/* Frames are numbered on from one walk to the next, so old windows need no clearing. */
typedef struct {
    int64_t start;
    amt_lane_scores scores;
} amt_window;

/* A likelihood that is added to every filler's. */
typedef struct {
    const float *levels; /* [frame], in bits; NULL for no floor */
    float depth;         /* under those */
} amt_floor;

typedef struct {
    amt_senones senones;
    const amt_kernel *kernel;
    const amt_features *features;
    float power;                 /* that the likelihoods are raised to */
    amt_floor floor;             /* may be set after the start of a walk */
    int64_t origin, next_origin; /* the numbers of this walk's first frame and the next's */
    amt_window *windows;         /* [senone]: its latest */
    float *shares;

    /* A tied model's choices are kept, as the sums need them again. */
    amt_indexes places; /* [block of 16 frames][codebook]: past its streams' in `choices`, or 0 */
    AMT_ARRAY(amt_lane_best) choices;
} amt_emissions;

void amt_emissions_init(amt_emissions *emissions, amt_senones senones, const amt_kernel *kernel);
void amt_emissions_free(amt_emissions *emissions);

/* `features` must outlive the walks over them. */
void amt_emissions_load(amt_emissions *emissions, const amt_features *features);

/* 2^exponent, for one of at most zero. It stops at 2^-60, as the kernels do. */
static inline float amt_power_of_two(int exponent) {
    const union {
        int32_t bits;
        float value;
    } power = {(AMT_MAX(exponent, -60) + 127) << 23};
    return power.value;
}

/* Adds sum * 2^exponent to one lane. */
static inline void amt_scores_add_one(amt_lane_scores *to, uint32_t lane, float sum,
                                      float exponent) {
    const int own = (int)to->exponent[lane], other = (int)exponent, top = AMT_MAX(own, other);
    to->sum[lane] =
        to->sum[lane] * amt_power_of_two(own - top) + sum * amt_power_of_two(other - top);
    to->exponent[lane] = (float)top;
}

/* One lane's base-2 logarithm: good to a hundredth, and the same on every CPU. */
static inline float amt_scores_bits(const amt_lane_scores *scores, int64_t lane) {
    union {
        float value;
        int32_t bits;
    } number = {scores->sum[lane]};
    const float whole = (float)((number.bits >> 23) - 127),
                part = (float)(number.bits & 0x7FFFFF) * 0x1p-23F;
    return scores->exponent[lane] + whole + part + 0.3466F * part * (1 - part);
}

/* Starts a walk, which may begin at any frame. */
void amt_emissions_start(amt_emissions *emissions, float power);

/* Renews the senone's window, to hold the frame. `next` is the senone likely to be scored next. */
void amt_emissions_score(amt_emissions *emissions, uint32_t senone, uint32_t next, int frame);

/* The senone's window that holds the frame. */
static inline const amt_window *amt_emissions_window(amt_emissions *emissions, uint32_t senone,
                                                     uint32_t next, int frame) {
    const amt_window *window = &emissions->windows[senone];
    if (emissions->origin + frame - window->start >= AMT_LANES)
        amt_emissions_score(emissions, senone, next, frame);
    return window;
}

/* In a tied model, each stream's best densities in the block that holds the frame. They last until
 * the next call of any function here. */
const amt_lane_best *amt_emissions_choose(amt_emissions *emissions, uint32_t codebook, int frame);

#endif
