/* train_on_noise
 * Takes seeded noise through all of training's arithmetic (front end, flat start, passes, trees,
 * splitting) and writes the model's bytes. It needs no library, so it can be built for any CPU. */
#include <stdio.h>

#include "amtrain/base/numeric.h"
#include "amtrain/estimate/trees.h"
#include "amtrain/estimate/update.h"
#include "amtrain/frontend/cepstra.h"
#include "train/jobs.h"

enum { N_PHONES = 4, N_STATES = 3, N_SAMPLES = 64000, N_WORDS = 20 };

static const amt_phones phones = {
    .names = {"SIL", "a", "b", "c"}, .is_filler = {true}, .n = N_PHONES};
static const amt_train_settings train = {.variance_floor = 1e-4,
                                         .weight_floor = 1e-5,
                                         .transition_floor = 1e-4,
                                         .variance_smoothing = 5,
                                         .frames_per_density = 2};
static amt_pass_terms terms = {.frontend = {.wlen = 0.025625,
                                            .alpha = 0.97,
                                            .lowerf = 20,
                                            .nfilt = 25,
                                            .frate = 100,
                                            .ncep = 13,
                                            .lifter = 22,
                                            .remove_noise = true,
                                            .round_filters = true,
                                            .unit_area = true},
                               .search = {1e-90, 1e-250, 1e-10, 1e-5, 0.2, true, true},
                               .quiet_share = 0.1};
static const amt_kernel *kernel;
static amt_buffer item, shared, result;
static amt_floats samples, cepstra;
static amt_model model;
static amt_sums sums;

static amt_status make_utterance(amt_error *error) {
    uint64_t seed = 1;
    for (int i = 0; i < N_SAMPLES; i++)
        AMT_PUSH(samples, (float)(amt_random(&seed) % 200) +
                              (float)(3000 * amt_sinpi(i / 4000.0) *
                                      amt_sinpi(i * (0.05 + 0.1 * (i / 1500 % 3)))));
    AMT_TRY(amt_frontend_resolve(&terms.frontend, error));
    amt_frontend *frontend = amt_frontend_new(&terms.frontend, kernel);
    amt_frontend_cepstra(frontend, samples.at, samples.n, &cepstra);
    amt_frontend_free(frontend);
    amt_cepstra_summary summary;
    if (amt_cepstra_normalise(&terms.frontend, &cepstra, &summary, error))
        return AMT_FAILED;
    float bounds[AMT_MAX_DIMS];
    amt_features_bound(&terms.frontend, summary.largest, bounds);
    terms.layout = sums.layout =
        amt_layout_of(amt_features_dims(&terms.frontend), bounds, summary.n_frames,
                      N_PHONES * amt_transitions_per_phone(N_STATES));
    amt_put_u64(&item, summary.n_frames);
    amt_put(&item, cepstra.at, cepstra.n * sizeof(float));
    for (int i = 0; i < N_WORDS; i++) /* words of two phones, in the form of a script */
        amt_put(
            &item,
            (uint8_t[]){1, false, 0, 2, (uint8_t)(1 + amt_random(&seed) % 3), (uint8_t)(1 + i % 3)},
            6);
    AMT_PUSH(item, 0);
    return AMT_OK;
}

static void run_job(const amt_job_type *type, size_t n_rows) {
    free(sums.values);
    sums.values = amt_alloc(amt_layout_row(&sums.layout, n_rows), sizeof(int64_t));
    void *state = type->open(amt_reader_of(shared.at, shared.n), kernel);
    type->run(state, amt_reader_of(item.at, item.n), &(amt_tally){sums.values, NULL}, &result);
    type->close(state);
    shared.n = 0;
}

static void reestimate(void) {
    amt_pass_job_put(&terms, &model, NULL, 1, &shared);
    run_job(&amt_pass_job, model.mixtures.weights.n);
    amt_update(&model, &sums, &train, 1);
}

static void tie(void) {
    static amt_indexes triphones;
    static amt_tying untied;
    static amt_tree_rules rules;
    static amt_tree_splits trees[N_PHONES * N_STATES];
    for (int i = 32; i < 128; i++)
        AMT_PUSH(triphones, amt_triphone_of(i / 32, i / 8 % 4, i / 2 % 4, i % 2));
    amt_tying_untied(&untied, N_PHONES, N_STATES, &triphones);
    amt_pass_job_put(&terms, &model, &untied, 1, &shared);
    run_job(&amt_pass_job, (size_t)untied.n_senones);
    const amt_tree_statistics statistics = {&phones, &untied, &sums,
                                            &(amt_tree_settings){5, true, true}};
    amt_tree_rules_make(&rules, &statistics);
    for (int root = 0; root < N_PHONES * N_STATES; root++, shared.n = 0) {
        amt_tree_put_seed(&statistics, root, 4, &shared);
        amt_tree_grow(&rules, amt_reader_of(shared.at, shared.n), &trees[root]);
    }
    amt_trees_apply(&model, &statistics, trees, 18, &train, 1);
}

int main(void) {
    amt_error error;
    kernel = amt_kernel_find(AMT_KERNEL_AUTO);
    if (make_utterance(&error) != AMT_OK)
        return EXIT_FAILURE;
    AMT_PUT(&shared, terms);
    run_job(&amt_moments_job, AMT_N_START_ROWS);
    amt_model_init(&model, &phones, &(amt_model_settings){.states = N_STATES}, sums.layout.n_dims);
    amt_flat_start(&model, &sums, &train);
    reestimate();
    reestimate();
    tie();
    for (int width = 1; width < 32; width *= 2) {
        amt_split(&model.mixtures, width, &train);
        reestimate();
    }
    fprintf(stderr, "%s kernel, %d senones, %d densities\n", kernel->name, model.tying.n_senones,
            amt_mixtures_width(&model.mixtures));
    amt_model_put(&model, &result);
    return fwrite(result.at, 1, result.n, stdout) == result.n ? EXIT_SUCCESS : EXIT_FAILURE;
}
