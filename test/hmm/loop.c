/* The loop of rivals, against a dense forward-backward in doubles. */
#include "amtrain/hmm/loop.h"

#include <math.h>

#include "support/models.h"
#include "support/suite.h"

enum { N_SENONES = 12, N_FRAMES = 40, MAX_STATES = 16 };
#define POWER 0.3

static amt_dictionary dictionary;
static amt_model model;
static amt_features features;
static amt_buffer loop_bytes, model_bytes;
static amt_loop loop;
static double found[N_FRAMES][N_SENONES];

/* From the sentence "AB AB AC", in which b follows a twice as often as c does. */
static void make_loop(void) {
    uint64_t seed = 1;
    write_text("words", "AB a b\nAC a c\n");
    read_dictionary(&dictionary, "words", "", "");
    amt_model_init(&model, &dictionary.phones, &(amt_model_settings){.states = 3},
                   amt_space_raw(AMT_FEAT_DELTAS, 1));
    fill_mixtures(&model.mixtures, N_SENONES, 3, &seed);
    make_features(&features, 1, N_FRAMES, &seed);
    const uint32_t ab = (uint32_t)amt_names_find(&dictionary.spellings, "AB"),
                   ac = (uint32_t)amt_names_find(&dictionary.spellings, "AC");
    amt_script_put(&dictionary, (uint32_t[]){ab, ab, ac}, 3, &model_bytes);
    amt_reader reader = amt_reader_of(model_bytes.at, model_bytes.n);
    static const amt_search_settings search = {.silence_probability = 0.2,
                                               .optional_silence = true};
    const amt_network_rules rules = amt_network_rules_for(&model.phones, &search, &model.tying);
    amt_network network = {0};
    amt_network_build(&network, &reader, &rules);
    amt_loop_counts counts = {0};
    amt_loop_count(&counts, &network, &model.tying);
    amt_network_free(&network);
    amt_loop_put(&counts, &model, &loop_bytes);
    reader = amt_reader_of(loop_bytes.at, loop_bytes.n);
    amt_loop_open(&loop, &reader, N_SENONES);
}

static double probability(size_t from, size_t to) {
    double sum = 0;
    for (size_t i = loop.states[from].first_arc; i < loop.states[from + 1].first_arc; i++)
        sum += loop.arcs[i].to == to ? loop.arcs[i].probability : 0;
    return sum;
}

static size_t state_with(uint32_t senone) {
    size_t state = 1;
    while (loop.states[state].senone != senone)
        state++;
    return state;
}

START_TEST(arcs_follow_the_transcripts) {
    make_loop();
    ck_assert_uint_eq(loop.n_states, N_SENONES + 1);
    for (size_t from = 0; from < loop.n_states; from++) {
        double sum = 0;
        for (size_t to = 0; to < loop.n_states; to++)
            sum += probability(from, to);
        ck_assert_double_eq_tol(sum, 1, 1e-6);
    }
    /* The phones are SIL, a, b and c, and each leaves its last state with probability 1/4. */
    ck_assert_double_eq_tol(probability(state_with(5), state_with(6)), 0.25 * 2 / 3, 1e-6);
    ck_assert_double_eq_tol(probability(state_with(8), state_with(0)), 0.25 * 0.2, 1e-6);
    ck_assert_double_eq(probability(state_with(8), state_with(9)), 0);
}
END_TEST

static float factor_of(int frame, uint32_t phone) {
    return (uint32_t)frame % 4 == phone ? 0.5F : 1;
}

static void weigh(void *context, int frame, float *factors) {
    (void)context;
    for (uint32_t phone = 0; phone < 4; phone++)
        factors[phone] = factor_of(frame, phone);
}

static void visit(void *context, int frame, uint32_t senone, uint32_t phone, float posterior) {
    (void)context;
    ck_assert_uint_eq(phone, senone / 3);
    found[frame][senone] += posterior;
}

static double step(int t, size_t from, size_t to) {
    return probability(from, to) * factor_of(t, loop.states[to].phone) *
           pow(senone_likelihood(&model.mixtures, loop.states[to].senone, &features, t), POWER);
}

START_TEST(posteriors_agree_with_double_precision) {
    make_loop();
    amt_emissions emissions;
    amt_emissions_init(&emissions, make_senones(&model, &model_bytes),
                       amt_kernel_find(AMT_KERNEL_AUTO));
    amt_emissions_load(&emissions, &features);
    amt_emissions_start(&emissions, (float)POWER);
    amt_loop_run(&loop, &emissions, &(amt_loop_walk){0, N_FRAMES, 1e-12F, 0, NULL, weigh, visit});
    amt_emissions_free(&emissions);

    static double alpha[N_FRAMES + 1][MAX_STATES] = {{1}}, beta[N_FRAMES + 1][MAX_STATES];
    const size_t n = loop.n_states;
    double total = 0;
    for (int t = 0; t < N_FRAMES; t++)
        for (size_t i = 0; i < n * n; i++)
            alpha[t + 1][i % n] += alpha[t][i / n] * step(t, i / n, i % n);
    for (size_t state = 0; state < n; state++)
        total += alpha[N_FRAMES][state] * (beta[N_FRAMES][state] = 1);
    for (int t = N_FRAMES; t-- > 0;) {
        for (size_t i = 0; i < n * n; i++)
            beta[t][i / n] += step(t, i / n, i % n) * beta[t + 1][i % n];
        for (size_t state = 1; state < n; state++)
            ck_assert_double_eq_tol(found[t][loop.states[state].senone],
                                    alpha[t + 1][state] * beta[t + 1][state] / total, 1e-4);
    }
}
END_TEST

TESTS(arcs_follow_the_transcripts, posteriors_agree_with_double_precision)
