/* Forward probabilities are doubles, scaled each frame by a power of two, so no frame needs a
 * logarithm. The way back needs no emissions either: with `into` the forward probability that
 * arrives at state j before it emits, an arc from i takes alpha(i) a(i, j) / into of j's posterior.
 */
#include "amtrain/hmm/trellis.h"

#include <string.h>

#include "amtrain/base/numeric.h"

/* A wide number is a double's bits with 12 of the fraction given to the exponent, so that a
 * product with any emission fits and integer comparison orders them. */
enum { WIDE_FRACTION = 40, WIDE_SHIFT = 52 - WIDE_FRACTION, EXPONENT_BIAS = 1023 };
#define WIDE_ZERO (INT64_MIN / 2)
#define WIDE_UNIT (INT64_C(1) << WIDE_FRACTION)

/* A gigabyte per thread. */
#define MAX_ALPHAS ((size_t)1 << 27)

typedef union {
    double value;
    int64_t bits;
} double_bits;

static int64_t widen(double value) {
    return (double_bits){.value = value}.bits >> WIDE_SHIFT;
}

void amt_trellis_free(amt_trellis *trellis) {
    free(trellis->visits.at);
    free(trellis->bands.at);
    free(trellis->leaps.at);
    free(trellis->alphas.at);
    free(trellis->current.at);
    free(trellis->earlier.at);
    free(trellis->wide.at);
}

/* One zero per state, and one before the first. */
static double *clear_states(amt_doubles *values, int n_states) {
    AMT_RESIZE(*values, (size_t)n_states + 1);
    memset(values->at, 0, values->n * sizeof *values->at);
    return values->at + 1;
}

static inline double join(double a, double b, bool viterbi) {
    return viterbi ? AMT_MAX(a, b) : a + b;
}

/* Fills wide[first..last] with the frame's forward probabilities, and returns the best. At the
 * first frame `alpha` already holds what arrives. */
static inline __attribute__((always_inline)) int64_t
emit(const amt_graph *graph, amt_emissions *emissions, int frame, const double *restrict alpha,
     uint32_t first, uint32_t last, int64_t *restrict wide, bool viterbi) {
    /* In locals, as the compiler must assume that scoring changes what they come from. */
    const amt_state *state = graph->states.at + first;
    const amt_arc *const arcs = graph->arcs.at, *arc = arcs + state->first_arc;
    const amt_window *const windows = emissions->windows;
    const int64_t now = emissions->origin + frame;
    int64_t best = WIDE_ZERO;
    for (ptrdiff_t j = first; j <= (ptrdiff_t)last; j++, state++) {
        double into =
            join(alpha[j] * arc[0].probability, alpha[j - 1] * arc[1].probability, viterbi);
        for (arc += 2; __builtin_expect(arc < arcs + state[1].first_arc, 0); arc++)
            into = join(into, alpha[arc->state] * arc->probability, viterbi);
        into = frame ? into : alpha[j];
        int64_t emitted = WIDE_ZERO;
        if (__builtin_expect(into > 0, 1)) {
            const amt_window *window = &windows[state->senone];
            if (__builtin_expect(now - window->start >= AMT_LANES, 0))
                amt_emissions_score(emissions, state->senone, state[1].senone, frame);
            const int64_t lane = now - window->start;
            emitted = widen(into * window->scores.sum[lane]) +
                      (int64_t)window->scores.exponent[lane] * WIDE_UNIT;
        }
        wide[j] = emitted;
        best = AMT_MAX(best, emitted);
    }
    return best;
}

/* Scales the best state to between 1 and 2, prunes, and keeps the band that is left. */
static void settle(amt_trellis *trellis, double *alpha, uint32_t first, uint32_t last, int64_t best,
                   double beam) {
    const int64_t *wide = trellis->wide.at, power = (best >> WIDE_FRACTION) - EXPONENT_BIAS;
    const int64_t scale = power * WIDE_UNIT;
    const int64_t least =
        widen((double_bits){.bits = (best - scale) << WIDE_SHIFT}.value * beam) + scale;
    /* The band is written before its ends are known, and then trimmed. */
    const size_t offset = trellis->alphas.n;
    double *kept = (double *)AMT_RESERVE(trellis->alphas, offset + last - first + 1) + offset;
    uint32_t lowest = last, highest = first;
    for (uint32_t j = first; j <= last; j++) {
        const int64_t alive = -(int64_t)(wide[j] > least);
        kept[j - first] = alpha[j] =
            (double_bits){.bits = ((wide[j] - scale) & alive) << WIDE_SHIFT}.value;
        lowest = AMT_MIN(lowest, j | ~(uint32_t)alive);
        highest = AMT_MAX(highest, j & (uint32_t)alive);
    }
    const int64_t before = trellis->bands.n ? trellis->bands.at[trellis->bands.n - 1].power : 0;
    AMT_PUSH(trellis->bands,
             (amt_band){lowest, highest - lowest + 1, offset + lowest - first, before + power});
    trellis->alphas.n = offset + highest - first + 1;
}

void amt_trellis_begin(amt_trellis *trellis, const amt_graph *graph) {
    trellis->bands.n = trellis->alphas.n = trellis->leaps.n = 0;
    AMT_RESIZE(trellis->wide, (size_t)graph->n_states);
    clear_states(&trellis->current, graph->n_states);
}

void amt_trellis_rewind(amt_trellis *trellis, int frame) {
    double *alpha = trellis->current.at + 1;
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
    double *alpha = trellis->current.at + 1;
    amt_band *band = &trellis->bands.at[trellis->bands.n - 1];
    amt_leap leap = {(uint32_t)trellis->bands.n - 1, band->first, band->first + band->n, false};
    for (uint32_t j = band->first; j < leap.first; j++)
        leap.source = alpha[j] > alpha[leap.source] ? j : leap.source;
    for (uint32_t j = leap.first; j < AMT_MIN(leap.first + n, (uint32_t)graph->n_states);
         j++, band->n++)
        AMT_PUSH(trellis->alphas, alpha[j] = probability);
    AMT_PUSH(trellis->leaps, leap);
}

amt_outcome amt_trellis_advance(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int end, double beam) {
    double *alpha = trellis->current.at + 1;
    int64_t *wide = trellis->wide.at;
    uint32_t first = 0, last = 0;
    for (size_t i = 0; !trellis->bands.n && i < graph->entries.n; i++) {
        last = graph->entries.at[i].state;
        alpha[last] += graph->entries.at[i].probability;
    }
    for (int frame = (int)trellis->bands.n; frame < end; frame++) {
        if (frame) {
            const amt_band *band = &trellis->bands.at[frame - 1];
            first = band->first;
            last = graph->states.at[first + band->n - 1].reach;
        }
        const int64_t best = trellis->viterbi
                                 ? emit(graph, emissions, frame, alpha, first, last, wide, true)
                                 : emit(graph, emissions, frame, alpha, first, last, wide, false);
        if (best == WIDE_ZERO)
            return AMT_NO_PATH;
        if (trellis->alphas.n > MAX_ALPHAS)
            return AMT_TOO_LARGE;
        settle(trellis, alpha, first, last, best, beam);
    }
    return AMT_ALIGNED;
}

amt_outcome amt_trellis_end(amt_trellis *trellis, const amt_graph *graph) {
    const double *alpha = trellis->current.at + 1;
    double ending = 0;
    for (size_t i = 0; i < graph->exits.n; i++)
        ending = join(ending, alpha[graph->exits.at[i].state] * graph->exits.at[i].probability,
                      trellis->viterbi);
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
