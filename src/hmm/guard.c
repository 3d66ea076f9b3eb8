#include "amtrain/hmm/guard.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "amtrain/hmm/background.h"

/* In bits: how far under the background the fillers' floor lies, how far the best path falls behind
 * before it counts as lost, and how much better a leap must do over its trial. That is long,
 * because a few seconds of speech can match later words by chance, and there is no way back from a
 * leap. */
enum { FLOOR_BITS = 3, LOST_BITS = 250, LEAP_BITS = 2400 };
enum { STEP_FRAMES = 16, RUN_UP_FRAMES = 100, TRIAL_FRAMES = 1000, LEAP_STATES = 16000 };
enum { WAIT_FRAMES = 100, LONGEST_WAIT = 12000 };
#define LEAP_PROBABILITY 1e-10

/* A path is on course if it gains this share of what it usually does on the background. The usual
 * gain starts as if from some frames of a weak model. */
#define COURSE_SHARE 0.5
enum { PRIOR_FRAMES = 500, PRIOR_BITS = 4 };

/* In a narrower beam than the first, paths that wait in a filler would crowd out the right one. */
#define NARROWEST_BEAM 1e-60
#define WIDE_BEAM 1e-250

/* A cough fits very badly, but briefly, and is no fault of the transcript. */
#define GREATEST_LACK 5.0F

void amt_guard_free(amt_guard *guard) {
    free(guard->levels.at);
    free(guard->fits.at);
    free(guard->misfits.at);
}

void amt_guard_prepare(amt_guard *guard, amt_emissions *emissions, int n_frames) {
    guard->n_frames = n_frames;
    amt_background_score(emissions, n_frames, &guard->levels);
}

amt_floor amt_guard_floor(const amt_guard *guard) {
    return (amt_floor){guard->levels.at, FLOOR_BITS};
}

typedef struct {
    const amt_guard *guard;
    amt_trellis *trellis;
    const amt_graph *graph;
    amt_emissions *emissions;
    double beam;
    int waited_until;          /* where the last wait was given up */
    double gained, n_followed; /* bits and frames, while the path was not lost */
} pursuit;

static int64_t power_now(const pursuit *p) {
    return p->trellis->bands.at[p->trellis->bands.n - 1].power;
}

/* Walks from `first`, which may be behind, to `end`. A leap brings so many states that it needs the
 * usual beam. */
static amt_outcome walk_again(const pursuit *p, int first, int end, bool leaps) {
    if (p->trellis->bands.n)
        amt_trellis_rewind(p->trellis, first);
    if (leaps)
        amt_trellis_leap(p->trellis, p->graph, LEAP_STATES, LEAP_PROBABILITY);
    amt_emissions_start(p->emissions, 1);
    p->emissions->floor = amt_guard_floor(p->guard);
    return amt_trellis_advance(p->trellis, p->graph, p->emissions, end,
                               leaps ? p->beam : AMT_MIN(p->beam, WIDE_BEAM));
}

/* In bits: what the best path gains on the background over those frames. */
static double gain(const pursuit *p, int first, int end) {
    const amt_band *bands = p->trellis->bands.at;
    double sum = (double)(bands[end - 1].power - bands[first - 1].power);
    for (int t = first; t < end; t++)
        sum -= p->guard->levels.at[t];
    return sum;
}

static bool is_on_course(const pursuit *p, int first, int end) {
    return gain(p, first, end) * p->n_followed >= COURSE_SHARE * p->gained * (end - first);
}

/* Left alone in speech that the transcript lacks, the path picks later words that happen to fit.
 * This holds it back for longer and longer, until it is on course when let go. */
static bool wait_out(pursuit *p, int first) {
    const amt_band band = p->trellis->bands.at[first - 1];
    const int last = AMT_MIN(first + LONGEST_WAIT, p->guard->n_frames - 4 * WAIT_FRAMES);
    for (int at = first; at < last; at += WAIT_FRAMES) {
        const int start = at + 2 * WAIT_FRAMES, look = start + 2 * WAIT_FRAMES,
                  end = AMT_MIN(start + TRIAL_FRAMES, p->guard->n_frames);
        p->trellis->barrier = band.first + band.n;
        const amt_outcome held = walk_again(p, at, at + WAIT_FRAMES, false);
        p->trellis->barrier = 0;
        if (held != AMT_ALIGNED)
            break;
        if (walk_again(p, at + WAIT_FRAMES, look, false) == AMT_ALIGNED &&
            is_on_course(p, start, look) && walk_again(p, look, end, false) == AMT_ALIGNED &&
            is_on_course(p, start, end))
            return true;
    }
    p->waited_until = last;
    return false;
}

/* Goes over the place where the path was lost: with a wide beam, with a wait, and with a leap. */
static amt_outcome recover(pursuit *p, int earliest, int first) {
    const int end = AMT_MIN(first + TRIAL_FRAMES, p->guard->n_frames);
    const amt_outcome outcome = walk_again(p, AMT_MAX(first - RUN_UP_FRAMES, earliest), end, false);
    if (outcome != AMT_ALIGNED || is_on_course(p, (first + end) / 2, end))
        return outcome;
    const int64_t without = power_now(p);
    if (first >= p->waited_until && wait_out(p, first))
        return AMT_ALIGNED;
    if (walk_again(p, first, end, true) != AMT_ALIGNED || power_now(p) <= without + LEAP_BITS ||
        !is_on_course(p, first, end))
        return walk_again(p, first, end, false);
    p->waited_until = 0;
    return AMT_ALIGNED;
}

amt_outcome amt_guard_forward(const amt_guard *guard, amt_trellis *trellis, const amt_graph *graph,
                              amt_emissions *emissions, double beam, bool may_stop_short) {
    if (guard->n_frames < graph->min_frames)
        return AMT_TOO_SHORT;
    pursuit p = {guard,
                 trellis,
                 graph,
                 emissions,
                 AMT_MIN(beam, NARROWEST_BEAM),
                 0,
                 PRIOR_FRAMES * PRIOR_BITS,
                 PRIOR_FRAMES};
    amt_trellis_begin(trellis, graph);
    amt_outcome outcome = walk_again(&p, 0, 1, false);
    int earliest = 1;  /* that it may go back to */
    int peak = 1;      /* the frame up to which the path has gained most on the background */
    double behind = 0; /* what it has lost since */
    while (outcome == AMT_ALIGNED && (int)trellis->bands.n < guard->n_frames) {
        const int first = (int)trellis->bands.n,
                  end = AMT_MIN(first + STEP_FRAMES, guard->n_frames);
        outcome = amt_trellis_advance(trellis, graph, emissions, end, p.beam);
        if (outcome != AMT_ALIGNED)
            return outcome;
        behind -= gain(&p, first, end);
        if (behind <= 0) {
            p.gained -= behind;
            p.n_followed += end - peak;
        }
        if (behind > LOST_BITS) {
            outcome = recover(&p, earliest, AMT_MAX(peak, end - TRIAL_FRAMES));
            earliest = (int)trellis->bands.n;
        }
        if (behind <= 0 || behind > LOST_BITS) {
            peak = (int)trellis->bands.n;
            behind = 0;
        }
    }
    if (outcome == AMT_ALIGNED && may_stop_short && amt_trellis_end(trellis, graph) != AMT_ALIGNED)
        amt_trellis_leap(trellis, graph, (uint32_t)graph->n_states, LEAP_PROBABILITY);
    return outcome == AMT_ALIGNED ? amt_trellis_end(trellis, graph) : outcome;
}

static float lack_of(const amt_guard *guard, size_t frame) {
    return fminf(-guard->fits.at[frame], GREATEST_LACK);
}

/* A misfit runs from where the shortfall starts to grow to where it peaks, and is over once it has
 * fallen by `least` or to nothing. */
static void find_misfits(amt_guard *guard, const amt_trellis *trellis, float least) {
    size_t n_leaps = 0;
    amt_misfit open = {0};
    float running = 0;
    guard->misfits.n = 0;
    for (uint32_t t = 0; t <= guard->fits.n; t++) {
        running = t < guard->fits.n ? running + lack_of(guard, t) : 0;
        if (n_leaps < trellis->leaps.n && trellis->leaps.at[n_leaps].frame == t &&
            trellis->leaps.at[n_leaps++].is_taken)
            running = fmaxf(running, 0) + least;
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
        const amt_window *window =
            amt_emissions_window(emissions, state->senone, state[1].senone, (int)visit.frame);
        const int64_t now = emissions->origin + visit.frame;
        guard->fits.at[visit.frame] +=
            visit.posterior * (float)AMT_LN2 *
            (amt_scores_bits(&window->scores, now - window->start) - guard->levels.at[visit.frame]);
    }
    find_misfits(guard, trellis, least);
    float shortfall = 0;
    for (size_t t = 0; t < guard->fits.n; t++)
        shortfall += lack_of(guard, t);
    if (!guard->misfits.n && shortfall > 0)
        AMT_PUSH(guard->misfits, (amt_misfit){0, (uint32_t)guard->fits.n, shortfall});
}
