/* PocketSphinx's noise removal: asymmetric noise tracking and temporal masking per filter. */
#ifndef AMTRAIN_FRONTEND_NOISE_H
#define AMTRAIN_FRONTEND_NOISE_H

#include "amtrain/kernel/kernel.h"

/* Zero it before each utterance. */
typedef struct {
    struct amt_noise_band {
        double power, noise, floor, peak;
    } bands[AMT_MAX_FILTERS];
    bool started;
} amt_noise;

/* Scales the next 16 frames' energies, a lane block per filter. */
void amt_noise_remove(amt_noise *tracker, int n_filters, float *energies);

#endif
