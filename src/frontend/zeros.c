/* Stretches of exact zeros. */
#include <string.h>

#include "amtrain/frontend/audio.h"

#define SHORTEST_SECONDS 0.02
#define CLOSURE_SECONDS 0.1

/* Moves to the next stretch, which runs from *first to *end; false if there is none. */
static bool find_stretch(const float *samples, size_t n, int rate, size_t *first, size_t *end) {
    const size_t shortest = (size_t)(SHORTEST_SECONDS * rate);
    for (size_t at = *end; at < n; at += shortest) { /* any stretch holds one of these places */
        for (*first = at; samples[at] == 0 && *first > 0 && samples[*first - 1] == 0;)
            --*first;
        while (at < n && samples[at] == 0)
            at++;
        *end = at;
        if (at - *first >= shortest)
            return true;
    }
    return false;
}

bool amt_audio_is_gated(const float *samples, size_t n, int rate) {
    for (size_t first = 0, end = 0; find_stretch(samples, n, rate, &first, &end);)
        if (first > 0 && end < n && (double)(end - first) < CLOSURE_SECONDS * rate)
            return true;
    return false;
}

static void keep(const float *samples, size_t first, size_t end, amt_floats *kept) {
    AMT_RESIZE(*kept, kept->n + end - first);
    memcpy(kept->at + kept->n - (end - first), samples + first, (end - first) * sizeof *samples);
}

bool amt_audio_cut_zeros(const float *samples, size_t n, int rate, amt_floats *kept,
                         amt_cuts *cuts) {
    size_t n_passed = 0;
    kept->n = cuts->n = 0;
    for (size_t first = 0, end = 0; find_stretch(samples, n, rate, &first, &end); n_passed = end) {
        keep(samples, n_passed, first, kept);
        AMT_PUSH(*cuts, (amt_cut){(uint32_t)kept->n, (uint32_t)(end - first)});
    }
    if (n_passed)
        keep(samples, n_passed, n, kept);
    return n_passed;
}
