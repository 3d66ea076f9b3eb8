#include "amtrain/hmm/background.h"

#include <string.h>

/* The frames that wait for one senone. */
typedef struct {
    uint32_t n, frames[AMT_LANES];
} queue;

typedef struct {
    amt_emissions *emissions;
    const amt_features *features;
    amt_features gathered; /* one queue's frames */
    queue *queues;         /* [CI senone] */
    amt_lane_scores *totals;
} survey;

static void serve(survey *self, uint32_t senone) {
    queue *waiting = &self->queues[senone];
    const amt_features *features = self->features;
    for (size_t d = 0; d < (size_t)features->n_dims; d++) {
        const float *from = features->columns.at + d * features->stride;
        float *to = self->gathered.columns.at + d * AMT_LANES;
        for (uint32_t i = 0; i < AMT_LANES; i++)
            to[i] = from[waiting->frames[i]];
    }
    amt_emissions_load(self->emissions, &self->gathered);
    amt_emissions_score(self->emissions, senone, senone, 0);
    const amt_lane_scores *scores = &self->emissions->windows[senone].scores;
    for (uint32_t i = 0; i < waiting->n; i++)
        amt_scores_add_one(&self->totals[waiting->frames[i] / AMT_LANES],
                           waiting->frames[i] % AMT_LANES, scores->sum[i], scores->exponent[i]);
    waiting->n = 0;
}

static void queue_block(survey *self, uint32_t first, uint32_t end) {
    const amt_scorer *sketches = &self->emissions->senones.sketches;
    for (uint32_t lane = 0; lane < AMT_LANES; lane++)
        self->totals[first / AMT_LANES].exponent[lane] = -0x1p24F;
    for (uint32_t group = 0; group < (uint32_t)sketches->n_senones; group++) {
        amt_lane_best best;
        const int size = amt_scorer_size(sketches, group);
        self->emissions->kernel->choose(amt_scorer_mixture(sketches, group), size, sketches->n_dims,
                                        self->features->columns.at + first, self->features->stride,
                                        &best);
        for (int n = 0; n < AMT_MIN(AMT_TOP_N, size); n++) {
            for (uint32_t frame = first; frame < end; frame++) {
                const uint32_t senone = sketches->starts[group] + best.densities[n][frame - first];
                queue *waiting = &self->queues[senone];
                waiting->frames[waiting->n++] = frame;
                if (waiting->n == AMT_LANES)
                    serve(self, senone);
            }
        }
    }
}

void amt_background_score(amt_emissions *emissions, int n_frames, amt_floats *levels) {
    const uint32_t n_senones = (uint32_t)emissions->senones.n_ci_senones, end = (uint32_t)n_frames;
    _Alignas(64) float columns[AMT_MAX_DIMS * AMT_LANES];
    survey self = {emissions,
                   emissions->features,
                   {AMT_LANES, emissions->features->n_dims, AMT_LANES, .columns.at = columns},
                   amt_alloc(n_senones, sizeof(queue)),
                   amt_alloc(end / AMT_LANES + 1, sizeof(amt_lane_scores))};
    amt_emissions_start(emissions, 1);
    for (uint32_t first = 0; first < end; first += AMT_LANES)
        queue_block(&self, first, AMT_MIN(first + AMT_LANES, end));
    for (uint32_t senone = 0; senone < n_senones; senone++)
        if (self.queues[senone].n)
            serve(&self, senone);
    amt_emissions_load(emissions, self.features);

    AMT_RESIZE(*levels, amt_round_up(end, AMT_LANES) + AMT_LANES);
    memset(levels->at, 0, levels->n * sizeof *levels->at);
    for (uint32_t frame = 0; frame < end; frame++) {
        amt_lane_scores *total = &self.totals[frame / AMT_LANES];
        total->sum[frame % AMT_LANES] /= (float)n_senones;
        levels->at[frame] = amt_scores_bits(total, frame % AMT_LANES);
    }
    free(self.queues);
    free(self.totals);
}
