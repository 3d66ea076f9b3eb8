/* Predicts a pass's time on 1 to 64 nodes, by running the real scheduler under the simulator.
 *
 *     predict HOURS CORES FRAMES_PER_CORE_SECOND SHARED_MB SUMS_MB SERIAL_SECONDS
 * LINK_MB_PER_SECOND
 *
 * SERIAL_SECONDS is rank 0's own work between two passes. The first pass also carries the
 * cepstra to the workers; by the tenth they hold their own. */
#include <stdio.h>

#include "amtrain/base/numeric.h"
#include "support/simulator.h"

enum { HOURS = 1, CORES, SPEED, SHARED_MB, SUMS_MB, SERIAL_SECONDS, LINK, N_ARGUMENTS };
enum { FRAMES_PER_HOUR = 360000, BYTES_PER_FRAME = 13 * sizeof(float), BATCH_FRAMES = 100000 };
enum { MAX_NODES = 64, N_PASSES = 10 };

/* Utterances of 2 to 18 seconds. */
static amt_indexes draw_utterances(double hours) {
    amt_indexes frames = {0};
    uint64_t seed = 1;
    for (int64_t left = (int64_t)(hours * FRAMES_PER_HOUR); left > 0;
         left -= frames.at[frames.n - 1])
        AMT_PUSH(frames, 200 + (uint32_t)(amt_random(&seed) % 1600));
    return frames;
}

/* False if a pass went wrong. */
static bool time_passes(const double *given, const amt_indexes *frames, int n_nodes,
                        double *seconds) {
    simulator *sim = sim_new(&(sim_cluster){.n_ranks = n_nodes,
                                            .threads = (int)given[CORES],
                                            .speed = given[SPEED],
                                            .spread = 1,
                                            .latency = 1e-3, /* an idle rank polls this often */
                                            .bytes_per_second = given[LINK] * 1e6,
                                            .service_seconds = 5e-5,
                                            .timeout = 60});
    const sim_job job = {.work = {frames->at, frames->n, BATCH_FRAMES, true, true},
                         .shared_bytes = given[SHARED_MB] * 1e6,
                         .sums_bytes = given[SUMS_MB] * 1e6,
                         .bytes_per_cost = BYTES_PER_FRAME};
    bool sound = true;
    for (int pass = 0; sound && pass < N_PASSES; pass++) {
        const sim_outcome outcome = sim_run(sim, &job);
        sound = outcome.end == AMT_ACTION_FINISH && !outcome.violation;
        seconds[pass] = outcome.seconds + given[SERIAL_SECONDS];
    }
    sim_free(sim);
    return sound;
}

int main(int argc, char **argv) {
    double given[N_ARGUMENTS];
    for (int i = 1; i < N_ARGUMENTS; i++) {
        given[i] = argc == N_ARGUMENTS ? strtod(argv[i], NULL) : 0;
        if (given[i] <= 0 || (i == CORES && given[i] < 1)) {
            fprintf(stderr, "predict takes seven positive numbers; see test/tools/predict.c\n");
            return 2;
        }
    }
    amt_indexes frames = draw_utterances(given[HOURS]);
    printf("| Nodes | First pass, s | Tenth pass, s | Speed-up | Efficiency "
           "|\n|--:|--:|--:|--:|--:|\n");
    double alone = 0, seconds[N_PASSES];
    int n = 1;
    for (; n <= MAX_NODES && time_passes(given, &frames, n, seconds); n *= 2) {
        const double last = seconds[N_PASSES - 1];
        alone = n == 1 ? last : alone;
        printf("| %d | %.1f | %.1f | %.1f | %.0f%% |\n", n, seconds[0], last, alone / last,
               100 * alone / last / n);
    }
    free(frames.at);
    return n > MAX_NODES ? EXIT_SUCCESS : EXIT_FAILURE;
}
