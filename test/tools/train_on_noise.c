/* train_on_noise
 * Takes seeded noise through all of training's arithmetic (front end, flat start, passes, trees,
 * transforms, splitting, MMI, codebooks) and writes the model's bytes. It needs no library, so it
 * can be built for any CPU. */
#include <stdio.h>

#include "amtrain/base/numeric.h"
#include "amtrain/estimate/tied.h"
#include "amtrain/estimate/transform.h"
#include "amtrain/estimate/trees.h"
#include "amtrain/estimate/update.h"
#include "amtrain/hmm/loop.h"
#include "train/aligner.h"

enum { N_PHONES = 4, N_STATES = 3, N_SAMPLES = 64000, N_WORDS = 20 };

static const amt_phones phones = {
    .names = {"SIL", "a", "b", "c"}, .is_filler = {true}, .n = N_PHONES};
static amt_settings settings = {
    .frontend = {.wlen = 0.025625,
                 .alpha = 0.97,
                 .lowerf = 20,
                 .nfilt = 25,
                 .frate = 100,
                 .ncep = 13,
                 .lifter = 22,
                 .remove_noise = true,
                 .round_filters = true,
                 .unit_area = true},
    .model = {.type = AMT_MODEL_PTM, .states = N_STATES},
    .train = {.variance_floor = 1e-4,
              .weight_floor = 1e-5,
              .transition_floor = 1e-4,
              .variance_smoothing = 5,
              .frames_per_density = 2},
    .mmi = {.acoustic_scale = 0.1, .boost = 0.1, .damping = 2, .smoothing = 5, .beam = 1e-6}};
static amt_pass_terms terms = {.search = {1e-90, 1e-250, 1e-10, 1e-5, 0.2, 200, true, true, false},
                               .power = 1,
                               .copies = true};
static const amt_kernel *kernel;
static amt_buffer item, shared, result;
static amt_floats samples, cepstra;
static amt_cepstra_summary summary;
static amt_model model;
static amt_sums sums[AMT_MAX_STREAMS];

static amt_audio_fault hear(double speed, amt_cepstra_summary *own, amt_error *error) {
    amt_frontend *frontend = amt_frontend_new(&settings.frontend, speed, kernel);
    amt_frontend_cepstra(frontend, samples.at, samples.n, &cepstra);
    amt_frontend_free(frontend);
    const amt_audio_fault fault = amt_cepstra_normalise(&settings.frontend, &cepstra, own, error);
    amt_put(&shared, cepstra.at, cepstra.n * sizeof(float));
    return fault;
}

static amt_status make_utterance(amt_error *error) {
    uint64_t seed = 1;
    for (int i = 0; i < N_SAMPLES; i++)
        AMT_PUSH(samples, (float)(amt_random(&seed) % 200) +
                              (float)(3000 * amt_sinpi(i / 4000.0) *
                                      amt_sinpi(i * (0.05 + 0.1 * (i / 1500 % 3)))));
    AMT_TRY(amt_frontend_resolve(&settings.frontend, error));
    amt_cepstra_summary copy;
    if (hear(1, &summary, error) || hear(0.9, &copy, error))
        return AMT_FAILED;
    summary.n_copy_frames[0] = copy.n_frames;
    AMT_PUT(&item, summary);
    amt_put(&item, shared.at, shared.n);
    shared.n = 0;
    for (int i = 0; i < N_WORDS; i++) /* words of two phones, in the form of a script */
        amt_put(
            &item,
            (uint8_t[]){1, false, 0, 2, (uint8_t)(1 + amt_random(&seed) % 3), (uint8_t)(1 + i % 3)},
            6);
    AMT_PUSH(item, 0);
    return AMT_OK;
}

/* Starts the shared bytes, and returns the length of the model's sums. */
static size_t share_model(const amt_tying *untied) {
    const size_t n_sums = amt_layouts_for(&model, summary.largest, summary.n_frames, terms.layouts);
    amt_aligner_put(&terms, &model, untied, 1, &shared);
    return n_sums;
}

static void run_job(const amt_job_type *type, size_t n_sums) {
    free(sums->values);
    int64_t *values = amt_alloc(n_sums, sizeof *values);
    for (int s = 0; s < AMT_MAX_STREAMS; s++)
        sums[s] = (amt_sums){terms.layouts[s], values};
    void *state = type->open(amt_reader_of(shared.at, shared.n), kernel);
    type->run(state, amt_reader_of(item.at, item.n), &(amt_tally){values, NULL}, &result);
    type->close(state);
    shared.n = 0;
}

static void reestimate(void) {
    run_job(&amt_pass_job, share_model(NULL));
    amt_update(&model, sums, &settings.train, 1);
}

static void start(void) {
    const amt_space space = amt_space_raw(AMT_FEAT_DELTAS, settings.frontend.ncep);
    amt_model_init(&model, &phones, &settings.model, space);
    amt_layouts_for(&model, summary.largest, summary.n_frames, terms.layouts);
    amt_put(&shared, &(amt_moments_terms){terms.layouts[0], 0.1}, sizeof(amt_moments_terms));
    amt_space_put(&space, &shared);
    run_job(&amt_moments_job, amt_layout_row(terms.layouts, AMT_N_START_ROWS));
    amt_flat_start(&model, sums, &settings.train);
}

static amt_scatter scatter(const amt_space *space, bool is_pooled) {
    const amt_scatter_layout layout = amt_scatter_layout_of(
        space, summary.largest, summary.n_frames, model.tying.n_senones, is_pooled);
    share_model(NULL);
    AMT_PUT(&shared, layout);
    amt_space_put(space, &shared);
    run_job(&amt_scatter_job, amt_scatter_size(&layout));
    return (amt_scatter){layout, sums->values};
}

static void transform(void) {
    const amt_space raw = amt_space_raw(AMT_FEAT_SPLICE_3, settings.frontend.ncep);
    amt_scatter found = scatter(&raw, true);
    amt_lda(&model, &found, raw, 20);
    found = scatter(&model.space, false);
    amt_mllt(&model, &found, &settings.train, 1);
}

static void discriminate(void) {
    static amt_network network;
    amt_loop_counts counts = {0};
    amt_spoken spoken =
        amt_spoken_of(amt_reader_of(item.at, item.n), settings.frontend.ncep, false);
    const amt_network_rules rules = amt_network_rules_for(&phones, &terms.search, &model.tying);
    amt_network_build(&network, &spoken.script, &rules);
    amt_loop_count(&counts, &network, &model.tying);
    const amt_mmi_terms mmi = {settings.mmi, share_model(NULL)};
    AMT_PUT(&shared, mmi);
    amt_loop_put(&counts, &model, &shared);
    run_job(&amt_mmi_job, 2 * mmi.n_sums);
    amt_update_discriminative(&model.mixtures, sums,
                              &(amt_sums){sums->layout, sums->values + mmi.n_sums}, &settings, 1);
}

static void tie(void) {
    static amt_indexes triphones;
    static amt_tying untied;
    static amt_tree_rules rules;
    static amt_tree_splits trees[N_PHONES * N_STATES];
    for (int i = 32; i < 128; i++)
        AMT_PUSH(triphones, amt_triphone_of(i / 32, i / 8 % 4, i / 2 % 4, i % 2));
    amt_tying_untied(&untied, N_PHONES, N_STATES, &triphones);
    share_model(&untied);
    run_job(&amt_pass_job, amt_layout_row(terms.layouts, (size_t)untied.n_senones));
    static const amt_tree_settings shape = {
        .min_frames = 5, .word_position = true, .one_phone_words = true};
    const amt_tree_statistics statistics = {&phones, &untied, sums, &shape, NULL};
    amt_tree_rules_make(&rules, &statistics);
    for (int root = 0; root < N_PHONES * N_STATES; root++, shared.n = 0) {
        amt_tree_put_seed(&statistics, root, 4, &shared);
        amt_tree_grow(&rules, amt_reader_of(shared.at, shared.n), &trees[root]);
    }
    amt_trees_apply(&model, &statistics, trees, 18, &settings.train, 1);
}

int main(void) {
    amt_error error;
    kernel = amt_kernel_find(AMT_KERNEL_AUTO);
    if (make_utterance(&error) != AMT_OK)
        return EXIT_FAILURE;
    start();
    reestimate();
    reestimate();
    tie();
    transform();
    for (int width = 1; width < 32; width *= 2) {
        amt_split(&model.mixtures, 1, width, &settings.train, NULL);
        reestimate();
    }
    fprintf(stderr, "%s kernel, %d senones, %d densities\n", kernel->name, model.tying.n_senones,
            amt_mixtures_width(&model.mixtures));
    discriminate();
    amt_model_put(&model, &result);
    if (amt_tied_start(&model, 8, &settings, 1, &error) != AMT_OK)
        return EXIT_FAILURE;
    amt_tied_split(&model, 16, &settings.train);
    terms.search.viterbi = true;
    reestimate();
    amt_model_put(&model, &result);
    return fwrite(result.at, 1, result.n, stdout) == result.n ? EXIT_SUCCESS : EXIT_FAILURE;
}
