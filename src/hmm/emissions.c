#include "amtrain/hmm/emissions.h"

static const amt_cursor no_window = {.window = -1};

void amt_emissions_init(amt_emissions *emissions, amt_scorer scorer, const amt_kernel *kernel) {
    *emissions =
        (amt_emissions){.scorer = scorer,
                        .kernel = kernel,
                        .cursors = amt_alloc((size_t)scorer.n_senones, sizeof(amt_cursor))};
    for (int senone = 0; senone < scorer.n_senones; senone++)
        emissions->cursors[senone] = no_window;
}

void amt_emissions_free(amt_emissions *emissions) {
    free(emissions->cursors);
    free(emissions->windows.at);
    free(emissions->scores.at);
    free(emissions->shares.at);
}

void amt_emissions_start(amt_emissions *emissions, const amt_features *features) {
    for (size_t i = 0; i < emissions->windows.n; i++)
        emissions->cursors[emissions->windows.at[i].senone] = no_window;
    emissions->windows.n = emissions->scores.n = emissions->shares.n = 0;
    emissions->features = features;
}

void amt_emissions_score(amt_emissions *emissions, uint32_t senone, int start) {
    const amt_scorer *scorer = &emissions->scorer;
    const int first = (int)scorer->starts[senone],
              n_densities = (int)scorer->starts[senone + 1] - first;
    const size_t window = emissions->windows.n, shares = emissions->shares.n;
    amt_cursor *cursor = &emissions->cursors[senone];
    AMT_PUSH(emissions->windows, (amt_window){senone, start, cursor->window, shares});
    AMT_RESIZE(emissions->scores, window + 1);
    AMT_RESIZE(emissions->shares, shares + (size_t)n_densities * AMT_LANES);
    *cursor = (amt_cursor){(int32_t)window, start + AMT_LANES};
    emissions->kernel->score(scorer->packed + amt_packed_size(first, scorer->n_dims), n_densities,
                             scorer->n_dims, emissions->features->columns.at + start,
                             emissions->features->stride, &emissions->scores.at[window],
                             emissions->shares.at + shares);
}

int amt_emissions_backward(amt_emissions *emissions, uint32_t senone, int frame) {
    amt_cursor *cursor = &emissions->cursors[senone];
    const amt_window *windows = emissions->windows.at;
    while (cursor->window >= 0 && windows[cursor->window].start > frame)
        cursor->window = windows[cursor->window].earlier;
    if (cursor->window < 0 || windows[cursor->window].start + AMT_LANES <= frame)
        amt_emissions_score(emissions, senone, AMT_MAX(frame - (AMT_LANES - 1), 0));
    return cursor->window;
}
