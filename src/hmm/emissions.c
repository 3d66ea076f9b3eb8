#include "amtrain/hmm/emissions.h"

#include <string.h>

void amt_emissions_init(amt_emissions *emissions, amt_senones senones, const amt_kernel *kernel) {
    *emissions =
        (amt_emissions){.senones = senones,
                        .kernel = kernel,
                        .next_origin = AMT_LANES,
                        .windows = amt_alloc((size_t)senones.n_senones, sizeof(amt_window)),
                        .shares = amt_alloc((size_t)AMT_MAX_DENSITIES * AMT_LANES, sizeof(float))};
}

void amt_emissions_free(amt_emissions *emissions) {
    free(emissions->windows);
    free(emissions->shares);
    free(emissions->places.at);
    free(emissions->choices.at);
}

/* About 50 MB. Past this many, choices are made again when they are needed. */
enum { MAX_CHOICES = 1 << 17 };

void amt_emissions_load(amt_emissions *emissions, const amt_features *features) {
    emissions->features = features;
    emissions->choices.n = 0;
    if (emissions->senones.width) {
        AMT_RESIZE(emissions->places, ((size_t)features->n_frames / AMT_LANES + 1) *
                                          (size_t)emissions->senones.streams[0].n_senones);
        memset(emissions->places.at, 0, emissions->places.n * sizeof *emissions->places.at);
    }
}

void amt_emissions_start(amt_emissions *emissions, float power) {
    emissions->power = power;
    emissions->floor.levels = NULL;
    emissions->origin = emissions->next_origin;
    emissions->next_origin += emissions->features->n_frames + AMT_LANES;
}

const amt_lane_best *amt_emissions_choose(amt_emissions *emissions, uint32_t codebook, int frame) {
    const amt_senones *senones = &emissions->senones;
    const amt_features *features = emissions->features;
    const size_t block = (size_t)frame / AMT_LANES;
    uint32_t *place =
        &emissions->places.at[block * (size_t)senones->streams[0].n_senones + codebook];
    if (!*place) {
        if (emissions->choices.n > MAX_CHOICES)
            amt_emissions_load(emissions, features);
        AMT_RESERVE(emissions->choices, emissions->choices.n + AMT_MAX_STREAMS);
        for (int s = 0; s < senones->n_streams; s++) {
            const amt_scorer *stream = &senones->streams[s];
            emissions->kernel->choose(
                amt_scorer_mixture(stream, codebook), amt_scorer_size(stream, codebook),
                stream->n_dims,
                features->columns.at + senones->first_dims[s] * features->stride +
                    block * AMT_LANES,
                features->stride, &emissions->choices.at[emissions->choices.n++]);
        }
        *place = (uint32_t)emissions->choices.n;
    }
    return emissions->choices.at + *place - senones->n_streams;
}

static void score_tied(amt_emissions *emissions, uint32_t senone, int frame,
                       amt_lane_scores *restrict scores) {
    const amt_senones *senones = &emissions->senones;
    const amt_lane_best *best =
        amt_emissions_choose(emissions, senones->codebook_of[senone], frame);
    const float *weights = senones->weights + (size_t)senone * senones->n_streams * senones->width;
    for (int s = 0; s < senones->n_streams; s++, best++, weights += senones->width) {
        for (int lane = 0; lane < AMT_LANES; lane++) {
            float sum = 0;
            for (int n = 0; n < AMT_TOP_N; n++)
                sum += weights[best->densities[n][lane]] * best->shares[n][lane];
            scores->sum[lane] = s ? scores->sum[lane] * sum : sum;
            scores->exponent[lane] = (s ? scores->exponent[lane] : 0) + best->exponent[lane];
        }
    }
}

static void add_floor(const amt_floor *floor, int frame, amt_lane_scores *restrict scores) {
    const float *levels = floor->levels + frame, depth = floor->depth;
    for (uint32_t lane = 0; lane < AMT_LANES; lane++)
        amt_scores_add_one(scores, lane, 1, levels[lane] - depth - 0.5F);
}

void amt_emissions_score(amt_emissions *emissions, uint32_t senone, uint32_t next, int frame) {
    const amt_scorer *scorer = &emissions->senones.streams[0];
    amt_window *window = &emissions->windows[senone];
    if (emissions->senones.width) {
        frame -= frame % AMT_LANES;
        score_tied(emissions, senone, frame, &window->scores);
    } else {
        emissions->kernel->score(
            amt_scorer_mixture(scorer, senone), amt_scorer_size(scorer, senone), scorer->n_dims,
            emissions->features->columns.at + frame, emissions->features->stride,
            &(amt_lookahead){amt_scorer_mixture(scorer, next), NULL}, &window->scores,
            emissions->shares);
    }
    window->start = emissions->origin + frame;
    const amt_senones *senones = &emissions->senones;
    if (emissions->floor.levels && senone < (uint32_t)senones->n_ci_senones &&
        senones->is_filler[senone])
        add_floor(&emissions->floor, frame, &window->scores);
    if (emissions->power < 1)
        emissions->kernel->soften(&window->scores, emissions->power);
}
