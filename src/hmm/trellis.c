/* Forward probabilities are doubles, scaled each frame by a power of two, so no frame needs a
 * logarithm. The way back needs no emissions either: with `into` the forward probability that
 * arrives at state j before it emits, an arc from i takes alpha(i) a(i, j) / into of j's posterior.
 */
#include "amtrain/hmm/trellis.h"

#include <string.h>

#include "amtrain/base/numeric.h"

/* A gigabyte per thread. */
#define MAX_ALPHAS ((size_t)1 << 27)

void amt_trellis_free(amt_trellis *trellis) {
    free(trellis->visits.at);
    free(trellis->bands.at);
    free(trellis->leaps.at);
    free(trellis->alphas.at);
    free(trellis->current.at);
    free(trellis->earlier.at);
    free(trellis->stays.at);
    free(trellis->steps.at);
    free(trellis->jumps.at);
    free(trellis->expiries.at);
    free(trellis->cells.at);
}

static double *clear_states(amt_doubles *values, int n_states) {
    AMT_RESIZE(*values, (size_t)n_states + AMT_STATE_PADDING);
    memset(values->at, 0, values->n * sizeof *values->at);
    return values->at;
}

/* An odd number of cache lines spreads a state's 16 cells over the cache's sets. */
static size_t cell_stride(const amt_graph *graph) {
    return amt_round_up((size_t)graph->n_states + AMT_STATE_PADDING, 16) + 8;
}

/* A state's jumps start here, as it has two other arcs. */
static size_t first_jump(const amt_graph *graph, uint32_t state) {
    return graph->states.at[state].first_arc - 2 * (size_t)state;
}

void amt_trellis_begin(amt_trellis *trellis, const amt_graph *graph) {
    const uint32_t n = (uint32_t)graph->n_states;
    trellis->bands.n = trellis->alphas.n = trellis->leaps.n = trellis->jumps.n = 0;
    clear_states(&trellis->current, graph->n_states);
    clear_states(&trellis->earlier, graph->n_states);
    double *stays = clear_states(&trellis->stays, graph->n_states),
           *steps = clear_states(&trellis->steps, graph->n_states);
    AMT_RESERVE(trellis->jumps, first_jump(graph, n));
    for (uint32_t j = 0; j < n; j++) {
        const amt_arc *arc = graph->arcs.at + graph->states.at[j].first_arc;
        stays[j] = arc[0].probability;
        steps[j] = arc[1].probability;
        for (arc += 2; arc < graph->arcs.at + graph->states.at[j + 1].first_arc; arc++)
            AMT_PUSH(trellis->jumps, (amt_jump){arc->probability, arc->state, j});
    }
    AMT_RESIZE(trellis->expiries, n + AMT_STATE_PADDING);
    memset(trellis->expiries.at, 0, trellis->expiries.n * sizeof *trellis->expiries.at);
    /* Cells of dead states are multiplied too, which would be slow if they were subnormal. */
    for (AMT_RESERVE(trellis->cells, AMT_LANES * cell_stride(graph));
         trellis->cells.n < AMT_LANES * cell_stride(graph);)
        trellis->cells.at[trellis->cells.n++] = 0;
}

void amt_trellis_rewind(amt_trellis *trellis, int frame) {
    double *alpha = trellis->current.at;
    const amt_band latest = trellis->bands.at[trellis->bands.n - 1];
    amt_band *kept = &trellis->bands.at[frame - 1];
    memset(alpha + latest.first, 0, latest.n * sizeof *alpha);
    while (trellis->leaps.n &&
           trellis->leaps.at[trellis->leaps.n - 1].frame + 1 >= (uint32_t)frame) {
        const amt_leap leap = trellis->leaps.at[--trellis->leaps.n];
        trellis->bands.at[leap.frame].n = leap.first - trellis->bands.at[leap.frame].first;
    }
    memcpy(alpha + kept->first, trellis->alphas.at + kept->offset, kept->n * sizeof *alpha);
    trellis->bands.n = (size_t)frame;
    trellis->alphas.n = kept->offset + kept->n;
}

void amt_trellis_leap(amt_trellis *trellis, const amt_graph *graph, uint32_t n,
                      double probability) {
    double *alpha = trellis->current.at;
    amt_band *band = &trellis->bands.at[trellis->bands.n - 1];
    amt_leap leap = {(uint32_t)trellis->bands.n - 1, band->first, band->first + band->n, false};
    for (uint32_t j = band->first; j < leap.first; j++)
        leap.source = alpha[j] > alpha[leap.source] ? j : leap.source;
    for (uint32_t j = leap.first; j < AMT_MIN(leap.first + n, (uint32_t)graph->n_states);
         j++, band->n++)
        AMT_PUSH(trellis->alphas, alpha[j] = probability);
    AMT_PUSH(trellis->leaps, leap);
}

typedef struct {
    amt_trellis *trellis;
    const amt_graph *graph;
    amt_emissions *emissions;
    int frame;
} walker;

static void renew(void *context, uint32_t j) {
    const walker *self = context;
    const amt_state *state = &self->graph->states.at[j];
    const amt_window *window =
        amt_emissions_window(self->emissions, state->senone, state[1].senone, self->frame);
    const size_t start = (size_t)(window->start - self->emissions->origin),
                 stride = cell_stride(self->graph);
    int64_t fresh[AMT_LANES], *cells = self->trellis->cells.at + j;
    for (size_t lane = 0; lane < AMT_LANES; lane++)
        fresh[lane] = amt_cell_of(window->scores.sum[lane], window->scores.exponent[lane]);
    for (size_t row = 0; row < AMT_LANES; row++)
        cells[row * stride] = fresh[(row - start) % AMT_LANES];
    self->trellis->expiries.at[j] = window->start + AMT_LANES;
}

amt_outcome amt_trellis_advance(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int end, double beam) {
    walker self = {trellis, graph, emissions, (int)trellis->bands.n};
    amt_frame_step step = {.viterbi = trellis->viterbi,
                           .beam = beam,
                           .alpha = trellis->current.at,
                           .scratch = trellis->earlier.at,
                           .stays = trellis->stays.at,
                           .steps = trellis->steps.at,
                           .expiries = trellis->expiries.at,
                           .renew = renew,
                           .context = &self};
    amt_band band = self.frame ? trellis->bands.at[self.frame - 1] : (amt_band){0};
    for (size_t i = 0; !self.frame && i < graph->entries.n; i++) {
        step.last = graph->entries.at[i].state;
        step.alpha[step.last] += graph->entries.at[i].probability;
    }
    for (; self.frame < end; self.frame++) {
        const size_t offset = trellis->alphas.n;
        const uint32_t first = step.first = band.first / AMT_STATE_GROUP * AMT_STATE_GROUP;
        if (offset > MAX_ALPHAS)
            return AMT_TOO_LARGE;
        step.is_first = !self.frame;
        step.last = self.frame ? graph->states.at[band.first + band.n - 1].reach : step.last;
        if (trellis->barrier) /* whole groups, as the kernels' tiles differ */
            step.last = AMT_MIN(step.last, trellis->barrier | (AMT_STATE_GROUP - 1));
        step.jumps = trellis->jumps.at + first_jump(graph, first);
        step.n_jumps = first_jump(graph, step.last + 1) - first_jump(graph, first);
        step.now = emissions->origin + self.frame;
        step.cells = trellis->cells.at + (size_t)self.frame % AMT_LANES * cell_stride(graph);
        /* The band is written before its ends are known, and then trimmed. */
        AMT_RESERVE(trellis->alphas, offset + step.last - first + AMT_STATE_PADDING);
        step.kept = trellis->alphas.at + offset;
        if (!emissions->kernel->forward(&step))
            return AMT_NO_PATH;
        band = (amt_band){step.first, step.last - step.first + 1, offset + step.first - first,
                          band.power + step.power};
        AMT_PUSH(trellis->bands, band);
        trellis->alphas.n = band.offset + band.n;
    }
    return AMT_ALIGNED;
}

amt_outcome amt_trellis_end(amt_trellis *trellis, const amt_graph *graph) {
    const double *alpha = trellis->current.at;
    double ending = 0;
    AMT_EACH (const amt_arc, exit, graph->exits) {
        const double brought = alpha[exit->state] * exit->probability;
        ending = trellis->viterbi ? AMT_MAX(ending, brought) : ending + brought;
    }
    if (!(ending > 0))
        return AMT_NO_PATH;
    trellis->log_likelihood =
        ((double)trellis->bands.at[trellis->bands.n - 1].power + amt_log2(ending)) * AMT_LN2;
    return AMT_ALIGNED;
}

amt_outcome amt_trellis_forward(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int n_frames, double beam) {
    if (n_frames < graph->min_frames)
        return AMT_TOO_SHORT;
    amt_trellis_begin(trellis, graph);
    const amt_outcome outcome = amt_trellis_advance(trellis, graph, emissions, n_frames, beam);
    return outcome == AMT_ALIGNED ? amt_trellis_end(trellis, graph) : outcome;
}

/* The posteriors of one frame, which are zero outside first..last. */
typedef struct {
    double *posteriors;
    uint32_t first, last;
} posterior_band;

/* Shares a posterior among arcs, by the forward probability that each brought from `frame`. */
static inline void share_back(const amt_trellis *trellis, uint32_t frame, const amt_arc *arcs,
                              const amt_arc *end, double posterior, posterior_band *before,
                              double *counts) {
    const amt_band band = trellis->bands.at[frame];
    const double *alpha = trellis->alphas.at + band.offset;
    double into = 0;
    for (const amt_arc *arc = arcs; arc < end; arc++)
        if (arc->state - band.first < band.n)
            into += alpha[arc->state - band.first] * arc->probability;
    const double scale = posterior / into;
    for (const amt_arc *arc = arcs; arc < end; arc++) {
        if (arc->state - band.first < band.n) {
            const double share = alpha[arc->state - band.first] * arc->probability * scale;
            before->posteriors[arc->state] += share;
            counts[arc->transition] += share;
            before->first = AMT_MIN(before->first, arc->state);
            before->last = AMT_MAX(before->last, arc->state);
        }
    }
}

/* On the way back: the leap at this frame, or NULL. `n_left` counts those not yet passed. */
static amt_leap *leap_at(const amt_trellis *trellis, uint32_t frame, size_t *n_left) {
    return *n_left && trellis->leaps.at[*n_left - 1].frame == frame ? &trellis->leaps.at[--*n_left]
                                                                    : NULL;
}

static void return_leap(amt_leap *leap, posterior_band *now) {
    double sum = 0;
    for (uint32_t j = AMT_MAX(leap->first, now->first); j <= now->last; j++) {
        sum += now->posteriors[j];
        now->posteriors[j] = 0;
    }
    now->posteriors[leap->source] += sum;
    now->first = AMT_MIN(now->first, leap->source);
    now->last = AMT_MAX(now->last, leap->source);
    leap->is_taken = sum > 0.5;
}

static void trace_back(amt_trellis *trellis, const amt_graph *graph, double *counts) {
    const amt_arc *arcs = graph->exits.at, *end = arcs + graph->exits.n;
    size_t n_leaps = trellis->leaps.n;
    for (uint32_t frame = (uint32_t)trellis->bands.n; frame-- > 0;) {
        const amt_band band = trellis->bands.at[frame];
        const amt_arc *best = arcs;
        double most = 0;
        for (const amt_arc *arc = arcs; arc < end; arc++) {
            const double brought =
                arc->state - band.first < band.n
                    ? trellis->alphas.at[band.offset + arc->state - band.first] * arc->probability
                    : 0;
            best = brought > most ? arc : best;
            most = AMT_MAX(most, brought);
        }
        counts[best->transition]++;
        amt_leap *leap = leap_at(trellis, frame, &n_leaps);
        const uint32_t state =
            leap && (leap->is_taken = best->state >= leap->first) ? leap->source : best->state;
        AMT_PUSH(trellis->visits, (amt_visit){frame, state, 1});
        arcs = graph->arcs.at + graph->states.at[state].first_arc;
        end = graph->arcs.at + graph->states.at[state + 1].first_arc;
    }
}

void amt_trellis_backward(amt_trellis *trellis, const amt_graph *graph,
                          const amt_search_settings *search, double *counts) {
    trellis->visits.n = 0;
    if (trellis->viterbi) {
        trace_back(trellis, graph, counts);
        return;
    }
    posterior_band now = {clear_states(&trellis->current, graph->n_states), UINT32_MAX, 0};
    size_t n_leaps = trellis->leaps.n;
    double *spare = clear_states(&trellis->earlier, graph->n_states);
    share_back(trellis, (uint32_t)trellis->bands.n - 1, graph->exits.at,
               graph->exits.at + graph->exits.n, 1, &now, counts);
    for (uint32_t frame = (uint32_t)trellis->bands.n; frame-- > 0;) {
        posterior_band before = {spare, UINT32_MAX, 0};
        amt_leap *leap = leap_at(trellis, frame, &n_leaps);
        if (leap)
            return_leap(leap, &now);
        for (uint32_t j = now.first; j <= now.last; j++) {
            const double posterior = now.posteriors[j];
            now.posteriors[j] = 0;
            if (posterior > search->min_posterior)
                AMT_PUSH(trellis->visits, (amt_visit){frame, j, (float)posterior});
            if (posterior > search->backward_beam && frame > 0)
                share_back(trellis, frame - 1, graph->arcs.at + graph->states.at[j].first_arc,
                           graph->arcs.at + graph->states.at[j + 1].first_arc, posterior, &before,
                           counts);
        }
        spare = now.posteriors;
        now = before;
    }
}
