/* Forward-backward over the loop, in floats that sum to one in each frame. Only states within the
 * beam have tokens. Between frames, `values` and `posteriors` are all zero. */
#include "amtrain/hmm/loop.h"

#include <math.h>
#include <string.h>

/* The way back starts afresh this often, which bounds the memory. */
enum { STRETCH_FRAMES = 2048 };

void amt_loop_open(amt_loop *loop, amt_reader *reader, int n_senones) {
    *loop = (amt_loop){.n_states = amt_get_u32(reader)};
    loop->states = amt_get_view(reader, loop->n_states + 1, sizeof *loop->states);
    loop->arcs = amt_get_view(reader, loop->states[loop->n_states].first_arc, sizeof *loop->arcs);
    loop->touched = amt_alloc(loop->n_states + 1, sizeof *loop->touched);
    loop->stale = amt_alloc(loop->n_states + 1, sizeof *loop->stale);
    loop->values = amt_alloc(loop->n_states, sizeof *loop->values);
    loop->posteriors = amt_alloc((size_t)n_senones, sizeof *loop->posteriors);
}

void amt_loop_close(amt_loop *loop) {
    free(loop->tokens.at);
    free(loop->frame_starts.at);
    free(loop->touched);
    free(loop->stale);
    free(loop->values);
    free(loop->posteriors);
}

/* Passes the last frame's tokens along their arcs into `values`; returns how many states they
 * reach. */
static size_t spread(amt_loop *loop) {
    float *restrict into = loop->values;
    uint32_t *restrict touched = loop->touched;
    size_t n = 0;
    const amt_loop_token *end = loop->tokens.at + loop->tokens.n;
    for (const amt_loop_token *token =
             loop->tokens.at + loop->frame_starts.at[loop->frame_starts.n - 2];
         token < end; token++) {
        const amt_loop_state *state = &loop->states[token->state];
        const amt_loop_arc *last = loop->arcs + state[1].first_arc;
        const amt_loop_arc *arc = loop->arcs + state->first_arc;
        const float alpha = token->alpha;
        do {
            for (int i = 0; i < AMT_ARC_GROUP; i++, arc++) {
                const uint32_t to = arc->to;
                const float before = into[to], after = before + alpha * arc->probability;
                touched[n] = to;
                n += (before <= 0) & (after > 0);
                into[to] = after;
            }
        } while (arc < last);
    }
    return n;
}

/* Lists the senones whose windows have run out before scoring any, so that each can fetch the next.
 */
static void renew(amt_loop *loop, amt_emissions *emissions, size_t n_touched, int frame) {
    const int64_t oldest = emissions->origin + frame - AMT_LANES;
    uint32_t *stale = loop->stale;
    size_t n = 0;
    for (size_t i = 0; i < n_touched; i++) {
        stale[n] = loop->states[loop->touched[i]].senone;
        n += emissions->windows[stale[n]].start <= oldest;
    }
    for (size_t i = 0; i < n; i++)
        amt_emissions_window(emissions, stale[i], stale[i + (i + 1 < n)], frame);
}

/* Makes the frame's tokens. */
static void step(amt_loop *loop, amt_emissions *emissions, const amt_loop_walk *walk, int frame) {
    float factors[AMT_MAX_PHONES], top = -INFINITY, best = 0, total = 0;
    walk->weigh(walk->context, frame, factors);
    const size_t n = spread(loop), first = loop->tokens.n;
    amt_loop_token *tokens = (amt_loop_token *)AMT_RESERVE(loop->tokens, first + n) + first;
    const int64_t now = emissions->origin + frame;
    renew(loop, emissions, n, frame);
    for (size_t i = 0; i < n; i++) {
        const amt_loop_state *state = &loop->states[loop->touched[i]];
        const amt_window *window = &emissions->windows[state->senone];
        const int64_t lane = now - window->start;
        /* For now, `alpha` holds the exponent. */
        tokens[i] = (amt_loop_token){loop->touched[i], window->scores.exponent[lane],
                                     window->scores.sum[lane] * factors[state->phone]};
        top = AMT_MAX(top, tokens[i].alpha);
    }
    for (size_t i = 0; i < n; i++) {
        tokens[i].gain *= amt_power_of_two((int)(tokens[i].alpha - top));
        tokens[i].alpha = tokens[i].gain * loop->values[tokens[i].state];
        loop->values[tokens[i].state] = 0;
        best = AMT_MAX(best, tokens[i].alpha);
        total += tokens[i].alpha;
    }
    const float least = best * walk->beam, scale = 1 / total;
    size_t n_kept = 0;
    for (size_t i = 0; i < n; i++) {
        const amt_loop_token token = tokens[i];
        tokens[n_kept] = (amt_loop_token){token.state, token.alpha * scale, token.gain * scale};
        n_kept += token.alpha >= least;
    }
    loop->tokens.n += n_kept;
    AMT_PUSH(loop->frame_starts, (uint32_t)loop->tokens.n);
}

/* Tells of each senone once, in the tokens' order. */
static void tell(amt_loop *loop, const amt_loop_token *tokens, size_t n, const amt_loop_walk *walk,
                 int frame) {
    for (size_t i = 0; i < n; i++) {
        const amt_loop_state *state = &loop->states[tokens[i].state];
        if (loop->posteriors[state->senone] > walk->least)
            walk->visit(walk->context, frame, state->senone, state->phone,
                        loop->posteriors[state->senone]);
        loop->posteriors[state->senone] = 0;
    }
}

/* `values` holds the later frame's backward probabilities times its gains. */
static void go_back(amt_loop *loop, const amt_loop_walk *walk, int last_frame) {
    const uint32_t *starts = loop->frame_starts.at, last = (uint32_t)loop->frame_starts.n - 2;
    for (uint32_t at = last; at > 0; at--) {
        amt_loop_token *tokens = loop->tokens.at + starts[at];
        const size_t n = starts[at + 1] - starts[at];
        for (size_t i = 0; i < n; i++) {
            const amt_loop_state *state = &loop->states[tokens[i].state];
            const amt_loop_arc *end = loop->arcs + state[1].first_arc;
            float beta = at == last;
            const amt_loop_arc *arc = loop->arcs + state->first_arc;
            do {
                for (int k = 0; k < AMT_ARC_GROUP; k++, arc++)
                    beta += arc->probability * loop->values[arc->to];
            } while (arc < end);
            beta = beta > 1e-12F ? beta : 0; /* subnormal numbers are slow */
            loop->posteriors[state->senone] += tokens[i].alpha * beta;
            tokens[i].gain *= beta;
        }
        for (size_t i = starts[at + 1]; at < last && i < starts[at + 2]; i++)
            loop->values[loop->tokens.at[i].state] = 0;
        for (size_t i = 0; at > 1 && i < n; i++)
            loop->values[tokens[i].state] = tokens[i].gain;
        tell(loop, tokens, n, walk, last_frame - (int)(last - at));
    }
}

/* Keeps only the tokens from `first` on, as the frame before the next. */
static void restart(amt_loop *loop, size_t first) {
    loop->tokens.n -= first;
    memmove(loop->tokens.at, loop->tokens.at + first, loop->tokens.n * sizeof *loop->tokens.at);
    loop->frame_starts.n = 0;
    AMT_PUSH(loop->frame_starts, 0);
    AMT_PUSH(loop->frame_starts, (uint32_t)loop->tokens.n);
}

void amt_loop_run(amt_loop *loop, amt_emissions *emissions, const amt_loop_walk *walk) {
    loop->tokens.n = 0;
    AMT_PUSH(loop->tokens, (amt_loop_token){.alpha = 1});
    restart(loop, 0);
    for (int t = 0; t < walk->n_frames; t++) {
        step(loop, emissions, walk, walk->first_frame + t);
        if (t + 1 == walk->n_frames || (t + 1) % STRETCH_FRAMES == 0) {
            go_back(loop, walk, walk->first_frame + t);
            restart(loop, loop->frame_starts.at[loop->frame_starts.n - 2]);
        }
    }
}
