/* Fixed inputs for the kernels: the self-test and the measure of speed. */
#include "amtrain/base/numeric.h"
#include "amtrain/base/threads.h"
#include "amtrain/kernel/kernel.h"

enum {
    N_DIMS = 39,
    N_DENSITIES = 16,
    ROW_SIZE = 96,
    N_POINTS = 64,
    N_FILTERS = 4,
    N_INPUTS = 2048
};

const uint64_t amt_kernel_expected_digest = 0xCDDDF4ACDF9DFFA0U;

typedef struct {
    float inputs[N_INPUTS];
    float shares[N_DENSITIES * AMT_LANES];
    amt_lane_scores scores;
    int64_t sums[N_DENSITIES * ROW_SIZE];
    float work[N_POINTS * AMT_LANES], energies[N_FILTERS * AMT_LANES];
} test_bench;

static test_bench *make_bench(void) {
    test_bench *bench = amt_alloc(1, sizeof *bench);
    uint64_t seed = 1;
    for (int i = 0; i < N_INPUTS; i++)
        bench->inputs[i] = (float)(amt_random(&seed) >> 40) * 0x1p-23F - 1;
    return bench;
}

static uint64_t digest_mixtures(const amt_kernel *kernel, test_bench *bench) {
    amt_batch batch;
    for (int i = 0; i < AMT_LANES; i++) {
        batch.offsets[i] = (uint32_t)i * ROW_SIZE;
        batch.weights[i] = (float)i * 0x1p30F;
    }
    uint64_t digest = 0;
    for (int n = 1; n <= AMT_DENSITY_GROUP + 1; n++) {
        kernel->score(bench->inputs, n, N_DIMS, bench->inputs + 1000 + n, AMT_LANES + 1,
                      &(amt_lookahead){bench->inputs, NULL}, &bench->scores, bench->shares);
        kernel->accumulate(&batch, bench->shares, n, 1e6F, bench->inputs, bench->inputs + 1600,
                           ROW_SIZE, bench->sums);
        digest = amt_digest(digest, &bench->scores, sizeof bench->scores);
        kernel->soften(&bench->scores, 0.1F);
        digest = amt_digest(digest, &bench->scores, sizeof bench->scores);
        amt_lane_best best;
        kernel->choose(bench->inputs, n, N_DIMS, bench->inputs + 1000, AMT_LANES, &best);
        digest = amt_digest(digest, &best, sizeof best);
    }
    return amt_digest(digest, bench->sums, sizeof bench->sums);
}

static uint64_t digest_frontend(const amt_kernel *kernel, test_bench *bench, uint64_t digest) {
    static const int32_t bins[2 * N_FILTERS] = {0, 8, 5, 12, 14, 10, 20, 12};
    int32_t order[N_POINTS / 2];
    float weights[N_POINTS];
    for (int i = 0; i < N_POINTS; i++) {
        order[i / 2] = i / 2 * 5 % (N_POINTS / 2);
        weights[i] = bench->inputs[i] * bench->inputs[i];
    }
    const amt_filterbank bank = {
        N_POINTS, 51,   20,     N_FILTERS, true, bench->inputs, bench->inputs + 100,
        order,    bins, weights};
    kernel->filter_energies(&bank, bench->inputs + 200, bench->work, bench->energies);
    kernel->cepstra(bench->inputs, N_DENSITIES, N_FILTERS, bench->energies, bench->shares);
    digest = amt_digest(digest, bench->shares, sizeof bench->shares);
    const float *inputs[] = {bench->inputs + 300, bench->inputs + 401, bench->inputs + 502};
    kernel->project(bench->inputs, AMT_DENSITY_GROUP + 1, 3, inputs, AMT_LANES, bench->shares,
                    AMT_LANES);
    return amt_digest(digest, bench->shares, sizeof bench->shares);
}

/* A few frames of both kinds of walk, over states whose likelihoods never expire. */
static uint64_t digest_walks(const amt_kernel *kernel, const test_bench *bench, uint64_t digest) {
    enum { N_STATES = 21, SIZE = N_STATES + AMT_STATE_PADDING, N_FRAMES = 6 };
    static const amt_jump jumps[] = {{0.25, 0, 9}, {0.125, 9, 19}};
    double arcs[2 * SIZE] = {0}, alpha[SIZE] = {1}, kept[SIZE], scratch[SIZE];
    int64_t cells[SIZE] = {0}, expiries[SIZE] = {0};
    for (int j = 0; j < N_STATES; j++) {
        arcs[j] = 0.5 + bench->inputs[j] / 4;
        arcs[SIZE + j] = j ? 1 - arcs[j - 1] : 0;
        cells[j] = amt_cell_of(2 + bench->inputs[100 + j], (float)(j % 5 - 40));
        expiries[j] = 1;
    }
    amt_frame_step step = {.beam = 1e-3,
                           .alpha = alpha,
                           .kept = kept,
                           .scratch = scratch,
                           .stays = arcs,
                           .steps = arcs + SIZE,
                           .jumps = jumps,
                           .n_jumps = AMT_COUNT(jumps),
                           .cells = cells,
                           .expiries = expiries};
    for (int frame = 0; frame < N_FRAMES; frame++) {
        step.first = 0;
        step.last = N_STATES - 1;
        step.viterbi = frame % 2;
        kernel->forward(&step);
        const int64_t band[] = {step.first, step.last, step.power};
        digest = amt_digest(amt_digest(digest, alpha, sizeof alpha), band, sizeof band);
    }
    return digest;
}

uint64_t amt_kernel_digest(const amt_kernel *kernel) {
    test_bench *bench = make_bench();
    uint64_t digest = digest_frontend(kernel, bench, digest_mixtures(kernel, bench));
    digest = digest_walks(kernel, bench, digest);
    free(bench);
    return digest;
}

double amt_kernel_speed(const amt_kernel *kernel, double seconds) {
    enum { CALLS_PER_LOOK = 64 };
    test_bench *bench = make_bench();
    const double began = amt_now();
    double calls = 0, elapsed = 0;
    while ((elapsed = amt_now() - began) < seconds) {
        for (int i = 0; i < CALLS_PER_LOOK; i++)
            kernel->score(bench->inputs, N_DENSITIES, N_DIMS, bench->inputs + 1280, AMT_LANES,
                          &(amt_lookahead){bench->inputs, NULL}, &bench->scores, bench->shares);
        calls += CALLS_PER_LOOK;
    }
    free(bench);
    return calls * 2 * N_DENSITIES * N_DIMS * AMT_LANES / elapsed / 1e9;
}
