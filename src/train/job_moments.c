#include "aligner.h"
#include "amtrain/estimate/accumulator.h"
#include "amtrain/estimate/update.h"

typedef struct {
    amt_moments_terms terms;
    amt_space space;
    amt_features features;
    amt_accumulator accumulator;
} moments;

static void *open_moments(amt_reader shared, const void *kernel) {
    moments *self = amt_alloc(1, sizeof *self);
    AMT_GET(&shared, self->terms);
    amt_space_get(&self->space, &shared);
    amt_accumulator_init(&self->accumulator, &self->terms.layout, AMT_N_START_ROWS, kernel, NULL);
    return self;
}

static void close_moments(void *state) {
    moments *self = state;
    amt_space_free(&self->space);
    amt_features_free(&self->features);
    amt_accumulator_free(&self->accumulator);
    free(self);
}

/* The value that `share` of the values lie under, found by halving the range. */
static float quantile(const float *values, int n, double share) {
    enum { HALVINGS = 16 };
    float low = values[0], high = values[0];
    for (int i = 1; i < n; i++) {
        low = AMT_MIN(low, values[i]);
        high = AMT_MAX(high, values[i]);
    }
    for (int step = 0; step < HALVINGS; step++) {
        const float middle = (low + high) / 2;
        int n_under = 0;
        for (int i = 0; i < n; i++)
            n_under += values[i] < middle;
        *(n_under > share * n ? &high : &low) = middle;
    }
    return low;
}

static void add_moments(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    moments *self = state;
    const amt_spoken spoken = amt_spoken_of(item, self->space.n_cepstra, false);
    amt_features_compute(&self->features, &self->space, self->accumulator.kernel, spoken.cepstra,
                         spoken.lengths, 1);
    const float *energies = spoken.cepstra;
    const float quiet = quantile(energies, self->features.n_frames, self->terms.quiet_share);
    for (uint32_t frame = 0; frame < (uint32_t)self->features.n_frames; frame++) {
        amt_accumulator_note(&self->accumulator, AMT_ROW_ALL, frame, 1);
        if (energies[frame] < quiet)
            amt_accumulator_note(&self->accumulator, AMT_ROW_QUIET, frame, 1);
        if (frame + 1 == (uint32_t)self->features.n_frames || amt_starts_slice(frame + 1, frame))
            amt_accumulator_flush(&self->accumulator, &self->features, 0, tally);
    }
    const amt_pass_result outcome = {.outcome = AMT_ALIGNED};
    AMT_PUT(result, outcome);
}

const amt_job_type amt_moments_job = {open_moments, add_moments, close_moments};
