#include "amtrain/hmm/emissions.h"

void amt_emissions_init(amt_emissions *emissions, amt_scorer scorer, const amt_kernel *kernel) {
    *emissions =
        (amt_emissions){.scorer = scorer,
                        .kernel = kernel,
                        .next_origin = AMT_LANES,
                        .windows = amt_alloc((size_t)scorer.n_senones, sizeof(amt_window)),
                        .shares = amt_alloc((size_t)AMT_MAX_DENSITIES * AMT_LANES, sizeof(float))};
}

void amt_emissions_free(amt_emissions *emissions) {
    free(emissions->windows);
    free(emissions->shares);
}

void amt_emissions_start(amt_emissions *emissions, const amt_features *features) {
    emissions->features = features;
    emissions->origin = emissions->next_origin;
    emissions->next_origin += features->n_frames + AMT_LANES;
}

void amt_emissions_score(amt_emissions *emissions, uint32_t senone, uint32_t next, int frame) {
    const amt_scorer *scorer = &emissions->scorer;
    amt_window *window = &emissions->windows[senone];
    window->start = emissions->origin + frame;
    emissions->kernel->score(amt_scorer_mixture(scorer, senone), amt_scorer_size(scorer, senone),
                             scorer->n_dims, emissions->features->columns.at + frame,
                             emissions->features->stride,
                             &(amt_lookahead){amt_scorer_mixture(scorer, next), NULL},
                             &window->scores, emissions->shares);
}
