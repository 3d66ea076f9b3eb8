/* Predicts the time of a run's passes on 1 to 64 nodes, by running the real scheduler under the
 * simulator.
 *
 *     predict HOURS CORES LINK_MB_PER_SECOND <PASSES
 *
 * Each line is a pass: the frames that one core does in a second, the bytes of the model and of the
 * sums, and the seconds that rank 0 works alone before it. The run is made twice: the first time,
 * the cepstra must be carried to the workers, and the second time they hold them. */
#include <stdio.h>

#include "amtrain/base/numeric.h"
#include "amtrain/frontend/cepstra.h"
#include "support/simulator.h"

enum { HOURS = 1, CORES, LINK, N_ARGUMENTS };
enum { SPEED, MODEL_BYTES, SUMS_BYTES, SERIAL_SECONDS, N_FIELDS };
enum { FRAMES_PER_HOUR = 360000, BATCH_FRAMES = 100000, MAX_NODES = 64 };
#define BYTES_PER_FRAME ((1.0 + AMT_N_COPIES) * AMT_USUAL_CEPSTRA * sizeof(float))

typedef AMT_ARRAY(double) numbers;

/* Utterances of 2 to 22 seconds. */
static amt_indexes draw_utterances(double hours) {
    amt_indexes frames = {0};
    uint64_t seed = 1;
    for (int64_t left = (int64_t)(hours * FRAMES_PER_HOUR); left > 0;
         left -= frames.at[frames.n - 1])
        AMT_PUSH(frames, 200 + (uint32_t)(amt_random(&seed) % 2000));
    return frames;
}

static double time_pass(simulator *sim, const double *pass, const amt_indexes *frames) {
    const sim_outcome outcome = sim_run(
        sim, &(sim_job){.work = {frames->at, frames->n, BATCH_FRAMES, true, pass[SUMS_BYTES] > 0},
                        .effort = 1 / pass[SPEED],
                        .shared_bytes = pass[MODEL_BYTES],
                        .sums_bytes = pass[SUMS_BYTES],
                        .bytes_per_cost = BYTES_PER_FRAME});
    if (outcome.end != AMT_ACTION_FINISH || outcome.violation) {
        fprintf(stderr, "a simulated pass went wrong\n");
        exit(EXIT_FAILURE);
    }
    return outcome.seconds + pass[SERIAL_SECONDS];
}

static double time_run(const double *given, const numbers *passes, const amt_indexes *frames,
                       int n_nodes, double *carrying) {
    simulator *sim = sim_new(&(sim_cluster){.n_ranks = n_nodes,
                                            .threads = (int)given[CORES],
                                            .speed = 1,
                                            .spread = 1,
                                            .latency = 1e-3, /* an idle rank polls this often */
                                            .bytes_per_second = given[LINK] * 1e6,
                                            .service_seconds = 5e-5,
                                            .timeout = 60});
    double totals[2] = {0};
    for (int round = 0; round < 2; round++)
        for (size_t at = 0; at + N_FIELDS <= passes->n; at += N_FIELDS)
            totals[round] += time_pass(sim, passes->at + at, frames);
    sim_free(sim);
    *carrying = AMT_MAX(totals[0] - totals[1], 0);
    return totals[1];
}

int main(int argc, char **argv) {
    double given[N_ARGUMENTS];
    numbers passes = {0};
    for (char field[64]; scanf("%63s", field) == 1;)
        AMT_PUSH(passes, strtod(field, NULL));
    for (int i = 1; i < N_ARGUMENTS; i++) {
        given[i] = argc == N_ARGUMENTS ? strtod(argv[i], NULL) : 0;
        if (given[i] < 1 || passes.n < N_FIELDS) {
            fprintf(stderr, "predict takes three numbers, and passes; see test/tools/predict.c\n");
            free(passes.at);
            return 2;
        }
    }
    amt_indexes frames = draw_utterances(given[HOURS]);
    printf("| Nodes | Passes, s | Efficiency | Carrying the cepstra, s | Efficiency with that "
           "|\n|--:|--:|--:|--:|--:|\n");
    double alone = 0, carrying = 0;
    for (int n = 1; n <= MAX_NODES; n *= 2) {
        const double seconds = time_run(given, &passes, &frames, n, &carrying);
        alone = n == 1 ? seconds : alone;
        printf("| %d | %.1f | %.0f%% | %.1f | %.0f%% |\n", n, seconds, 100 * alone / seconds / n,
               carrying, 100 * alone / (seconds + carrying) / n);
    }
    free(frames.at);
    free(passes.at);
    return EXIT_SUCCESS;
}
