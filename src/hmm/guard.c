#include "amtrain/hmm/guard.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"

#define WIDE_BEAM 1e-280

/* In bits: how far under the background a floor lies, how far the best path falls behind before it
 * counts as lost, and how far it must then gain to count as found. */
#define FLOOR_BITS 3
#define LOST_BITS 250
#define FOUND_BITS 400

/* A cough fits very badly, but briefly, and is no fault of the transcript. */
#define WORST_FIT (-5.0F)

enum { STEP_FRAMES = 32, REWIND_FRAMES = 200, MAX_WIDE_FRAMES = 6000, MAX_WIDE_ALPHAS = 1 << 25 };

void amt_guard_put(const amt_model *model, amt_buffer *buffer) {
    amt_mixtures states, background;
    amt_model_collapse(model, &states);
    amt_mixtures_init(&background, states.n_dims);
    for (size_t k = 0; k < states.weights.n; k++) {
        if (k % AMT_MAX_DENSITIES == 0)
            amt_mixtures_add(&background, (int)AMT_MIN(states.weights.n - k, AMT_MAX_DENSITIES), 0);
        amt_mixtures_copy_density(&background, k, &states, k);
        background.weights.at[k] = 1 / (float)states.weights.n;
    }
    amt_scorer_put(&background, true, 1, buffer);
    amt_mixtures_free(&states);
    amt_mixtures_free(&background);
}

void amt_guard_open(amt_guard *guard, amt_reader *reader) {
    *guard = (amt_guard){.background = amt_scorer_get(reader)};
}

void amt_guard_close(amt_guard *guard) {
    free(guard->levels.at);
    free(guard->fits.at);
    free(guard->misfits.at);
}

/* Good to a hundredth of a bit, and the same on every CPU. */
static float bits_of(const amt_lane_scores *scores, int64_t lane) {
    union {
        float value;
        int32_t bits;
    } number = {scores->sum[lane]};
    const float whole = (float)((number.bits >> 23) - 127),
                part = (float)(number.bits & 0x7FFFFF) * 0x1p-23F;
    return scores->exponent[lane] + whole + part + 0.3466F * part * (1 - part);
}

static void measure_background(amt_guard *guard, const amt_emissions *emissions, size_t n_frames) {
    const amt_scorer *scorer = &guard->background;
    const amt_features *features = emissions->features;
    float *levels = AMT_RESIZE(guard->levels, amt_round_up(n_frames, AMT_LANES) + AMT_LANES);
    for (size_t t = 0; t < guard->levels.n; t += AMT_LANES) {
        for (uint32_t part = 0; part < (uint32_t)scorer->n_senones; part++) {
            amt_lane_scores scores;
            emissions->kernel->score(
                amt_scorer_mixture(scorer, part), amt_scorer_size(scorer, part), scorer->n_dims,
                features->columns.at + t, features->stride, &(amt_lookahead){scorer->packed, NULL},
                &scores, emissions->shares);
            for (int lane = 0; lane < AMT_LANES; lane++)
                levels[t + lane] =
                    fmaxf(bits_of(&scores, lane), part ? levels[t + lane] : -INFINITY);
        }
    }
}

/* How the search stands against the background. */
typedef struct {
    bool is_wide;
    int frame, mark; /* the frames done; and where the lead was highest, or the loss was noticed */
    int earliest;    /* that it may go back to */
    double level;    /* the background's sum so far */
    double extreme;  /* the highest lead; or, while wide, the lowest */
} pursuit;

static void set_width(pursuit *p, const amt_guard *guard, amt_emissions *emissions, bool is_wide) {
    p->is_wide = is_wide;
    amt_emissions_start(emissions, 1);
    emissions->floor = (amt_floor){guard->levels.at, FLOOR_BITS, is_wide};
}

static void steer(pursuit *p, const amt_guard *guard, amt_trellis *trellis,
                  amt_emissions *emissions) {
    const double lead = (double)trellis->bands.at[p->frame - 1].power - p->level;
    const bool has_room = trellis->alphas.n < MAX_WIDE_ALPHAS;
    if (p->is_wide) {
        p->extreme = p->frame < p->mark ? lead : fmin(p->extreme, lead);
        if (lead < p->extreme + FOUND_BITS && p->frame < p->mark + MAX_WIDE_FRAMES && has_room)
            return;
        set_width(p, guard, emissions, false);
        p->earliest = p->frame;
        p->extreme = -INFINITY;
    }
    if (lead > p->extreme) {
        p->extreme = lead;
        p->mark = p->frame;
    } else if (lead < p->extreme - LOST_BITS && has_room) {
        const int back = AMT_MAX(p->mark - REWIND_FRAMES, p->earliest);
        for (p->mark = p->frame; p->frame > back;)
            p->level -= guard->levels.at[--p->frame];
        amt_trellis_rewind(trellis, back);
        set_width(p, guard, emissions, true);
    }
}

amt_outcome amt_guard_forward(amt_guard *guard, amt_trellis *trellis, const amt_graph *graph,
                              amt_emissions *emissions, int n_frames, double beam, bool is_wide) {
    if (n_frames < graph->min_frames)
        return AMT_TOO_SHORT;
    measure_background(guard, emissions, (size_t)n_frames);
    pursuit p = {0};
    set_width(&p, guard, emissions, is_wide);
    amt_trellis_begin(trellis, graph);
    while (p.frame < n_frames) {
        const int end = AMT_MIN(p.frame + STEP_FRAMES, n_frames);
        const amt_outcome outcome =
            amt_trellis_advance(trellis, graph, emissions, end, p.is_wide ? WIDE_BEAM : beam);
        if (outcome != AMT_ALIGNED)
            return outcome;
        while (p.frame < end)
            p.level += guard->levels.at[p.frame++];
        if (!is_wide)
            steer(&p, guard, trellis, emissions);
    }
    return amt_trellis_end(trellis, graph);
}

/* A misfit runs from where the shortfall starts to grow to where it peaks, and is over once it has
 * fallen by `least` or to nothing. */
static void find_misfits(amt_guard *guard, float least) {
    amt_misfit open = {0};
    float running = 0;
    guard->misfits.n = 0;
    for (uint32_t t = 0; t <= guard->fits.n; t++) {
        running = t < guard->fits.n ? running - fmaxf(guard->fits.at[t], WORST_FIT) : 0;
        if (running > open.shortfall)
            open = (amt_misfit){open.first, t + 1, running};
        if (running > fmaxf(open.shortfall - least, 0))
            continue;
        if (open.shortfall >= least)
            AMT_PUSH(guard->misfits, open);
        open = (amt_misfit){.first = t + 1};
        running = 0;
    }
}

void amt_guard_judge(amt_guard *guard, const amt_trellis *trellis, const amt_graph *graph,
                     amt_emissions *emissions, float least) {
    AMT_RESIZE(guard->fits, trellis->bands.n);
    memset(guard->fits.at, 0, guard->fits.n * sizeof *guard->fits.at);
    amt_emissions_start(emissions, 1);
    for (size_t i = trellis->visits.n; i-- > 0;) {
        const amt_visit visit = trellis->visits.at[i];
        const amt_state *state = &graph->states.at[visit.state];
        const amt_window *window = &emissions->windows[state->senone];
        const int64_t now = emissions->origin + visit.frame;
        if (now - window->start >= AMT_LANES)
            amt_emissions_score(emissions, state->senone, state[1].senone, (int)visit.frame);
        guard->fits.at[visit.frame] +=
            visit.posterior * (float)AMT_LN2 *
            (bits_of(&window->scores, now - window->start) - guard->levels.at[visit.frame]);
    }
    find_misfits(guard, least);
    float shortfall = 0;
    for (size_t t = 0; t < guard->fits.n; t++)
        shortfall -= fmaxf(guard->fits.at[t], WORST_FIT);
    if (!guard->misfits.n && shortfall > 0)
        AMT_PUSH(guard->misfits, (amt_misfit){0, (uint32_t)guard->fits.n, shortfall});
}
