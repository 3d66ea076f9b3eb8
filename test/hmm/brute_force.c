/* Forward-backward over the utterance graph, against a sum over every way to say the words and
 * every path through each, which shares no code with it. */
#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "amtrain/base/text.h"
#include "amtrain/hmm/trellis.h"
#include "support/models.h"
#include "support/suite.h"

enum { MAX_FRAMES = 20, N_SENONES = 45, MAX_PHONES = 16, MAX_WORDS = 8, MAX_TRANSITIONS = 256 };

#define EDGE_SILENCE 0.9

typedef struct {
    const char *words;
    int n_states, n_frames;
    bool skips, optional;
} scenario;

/* One way to say the words. */
typedef struct {
    int n, phones[MAX_PHONES], positions[MAX_PHONES];
    double prior;
} utterance;

static struct {
    scenario scenario;
    amt_dictionary dictionary;
    amt_model model;
    amt_features features;
    amt_search_settings search;
    uint32_t words[MAX_WORDS];
    int n_words;
    double emissions[MAX_FRAMES][N_SENONES];
    double total, visits[MAX_FRAMES][N_SENONES], counts[MAX_TRANSITIONS];
} world;

static int context_of(const utterance *said, int at) {
    const amt_phones *phones = &world.model.phones;
    return at < 0 || at >= said->n || phones->is_filler[said->phones[at]] ? phones->silence
                                                                          : said->phones[at];
}

static uint32_t senone_of(const utterance *said, int at, int state) {
    const amt_tying *tying = &world.model.tying;
    const amt_triphone wanted = amt_triphone_of(said->phones[at], context_of(said, at - 1),
                                                context_of(said, at + 1), said->positions[at]);
    uint32_t unit = (uint32_t)said->phones[at];
    for (size_t i = 0; i < tying->triphones.n; i++)
        unit = tying->triphones.at[i] == wanted ? tying->units.at[i] : unit;
    return amt_tying_senones(tying, unit)[state];
}

/* Returns the sum over all paths that reach this state at this frame with `probability`. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static double walk(const utterance *said, const uint32_t *senones, int frame, int at, int state,
                   double probability) {
    const int n_states = world.scenario.n_states;
    const uint32_t senone = senones[at * n_states + state];
    double sum = 0;
    for (int to = state; to <= n_states; to++) {
        const int transition = (said->phones[at] * n_states + state) * (n_states + 1) + to;
        const double onward =
            probability * world.emissions[frame][senone] * world.model.transitions.at[transition];
        const bool out_of_phones = to == n_states && at + 1 == said->n,
                   out_of_frames = frame + 1 == world.scenario.n_frames;
        double paths = out_of_phones && out_of_frames ? onward : 0;
        if (onward > 0 && !out_of_phones && !out_of_frames)
            paths = walk(said, senones, frame + 1, at + (to == n_states), to == n_states ? 0 : to,
                         onward);
        world.counts[transition] += paths;
        sum += paths;
    }
    world.visits[frame][senone] += sum;
    return sum;
}

static utterance with_phones(utterance said, const uint8_t *phones, int n, double probability) {
    for (int i = 0; i < n; i++, said.n++) {
        said.phones[said.n] = phones[i];
        said.positions[said.n] = n == 1       ? AMT_SINGLE
                                 : i == 0     ? AMT_BEGIN
                                 : i == n - 1 ? AMT_END
                                              : AMT_INTERNAL;
    }
    said.prior *= probability;
    return said;
}

static bool is_word(int at, const char *spelling) {
    return at >= 0 && at < world.n_words &&
           strcmp(amt_names_get(&world.dictionary.spellings, world.words[at]), spelling) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void say(utterance said, int at, bool may_pause) {
    const amt_dictionary *dictionary = &world.dictionary;
    if (may_pause && world.scenario.optional && !is_word(at, "<sil>") &&
        !is_word(at - 1, "<sil>")) {
        const double pause =
            at == 0 || at == world.n_words ? EDGE_SILENCE : world.search.silence_probability;
        say(with_phones(said, &(uint8_t){(uint8_t)world.model.phones.silence}, 1, pause), at,
            false);
        said.prior *= 1 - pause;
    }
    if (at == world.n_words) {
        uint32_t senones[MAX_PHONES * AMT_MAX_STATES] = {0};
        for (int i = 0; i < said.n * world.scenario.n_states; i++)
            senones[i] = senone_of(&said, i / world.scenario.n_states, i % world.scenario.n_states);
        world.total += walk(&said, senones, 0, 0, 0, said.prior);
        return;
    }
    const amt_pronunciation *all = dictionary->pronunciations.at;
    const amt_word *word = &dictionary->words.at[world.words[at]];
    const int32_t first = world.scenario.optional ? word->first : word->primary;
    int n = 1;
    for (int32_t p = all[first].next; p >= 0 && world.scenario.optional; p = all[p].next)
        n++;
    for (int32_t p = first, i = 0; i < n; p = all[p].next, i++)
        say(with_phones(said, dictionary->phone_ids.at + all[p].first_phone, (int)all[p].n_phones,
                        1.0 / n),
            at + 1, true);
}

/* Few units per phone, so that some contexts share one and others do not. */
static void tie_at_random(amt_model *model, uint64_t *seed) {
    const int n = model->phones.n, n_states = model->tying.n_states;
    amt_tying_free(&model->tying);
    amt_tying_init(&model->tying, n, n_states);
    for (int i = 0; i < n * n * n * AMT_N_POSITIONS; i++) {
        const int base = i / (n * n * AMT_N_POSITIONS), unit = (int)(amt_random(seed) % 3);
        uint32_t senones[AMT_MAX_STATES];
        for (int s = 0; s < n_states; s++)
            senones[s] = (uint32_t)(N_SENONES - 1 - (7 * base + 3 * unit + s) % 20);
        if (!model->phones.is_filler[base])
            amt_tying_add(&model->tying,
                          amt_triphone_of(base, i / (n * AMT_N_POSITIONS) % n,
                                          i / AMT_N_POSITIONS % n, i % AMT_N_POSITIONS),
                          senones);
    }
    amt_tying_finish(&model->tying);
}

static void make_world(scenario given, uint64_t seed) {
    memset(&world, 0, sizeof world);
    world.scenario = given;
    world.search = (amt_search_settings){.silence_probability = 0.25,
                                         .all_pronunciations = given.optional,
                                         .optional_silence = given.optional};
    write_text("words", "A a\nA(2) b\nA(3) c a\nBEE b c\nBEE(2) b a\nCAB c a b\n");
    write_text("fillers", "[cough] +n+\n");
    read_dictionary(&world.dictionary, "words", "fillers", "");
    amt_path text = amt_path_format("%s", given.words);
    char *rest = text.text;
    for (const char *word; (word = amt_text_field(&rest));)
        world.words[world.n_words++] = (uint32_t)amt_names_find(&world.dictionary.spellings, word);

    amt_model *model = &world.model;
    amt_model_init(model, &world.dictionary.phones,
                   &(amt_model_settings){.states = given.n_states, .skips = given.skips},
                   amt_space_raw(AMT_FEAT_DELTAS, 1));
    for (size_t i = 0; i < model->transitions.n; i++)
        model->transitions.at[i] *= (float)(1.2 + uniform(&seed));
    tie_at_random(model, &seed);
    fill_mixtures(&model->mixtures, N_SENONES, 3, &seed);
    make_features(&world.features, 1, given.n_frames, &seed);
    for (int i = 0; i < given.n_frames * N_SENONES; i++)
        world.emissions[i / N_SENONES][i % N_SENONES] = senone_likelihood(
            &model->mixtures, (size_t)i % N_SENONES, &world.features, i / N_SENONES);
}

/* Kept from one scenario to the next, as they are from one utterance to the next. */
static amt_network network;
static amt_graph graph;
static amt_trellis trellis;

static amt_outcome align(double beam) {
    amt_buffer script = {0}, bytes = {0};
    amt_script_put(&world.dictionary, world.words, (size_t)world.n_words, &script);
    amt_reader reader = amt_reader_of(script.at, script.n);
    const amt_network_rules rules =
        amt_network_rules_for(&world.model.phones, &world.search, &world.model.tying);
    amt_network_build(&network, &reader, &rules);
    amt_graph_build(&graph, &network, &world.model.tying, world.model.transitions.at);
    amt_emissions emissions;
    amt_emissions_init(&emissions, make_senones(&world.model, &bytes),
                       amt_kernel_find(AMT_KERNEL_AUTO));
    amt_emissions_load(&emissions, &world.features);
    amt_emissions_start(&emissions, 1);
    const amt_outcome outcome =
        amt_trellis_forward(&trellis, &graph, &emissions, world.features.n_frames, beam);
    amt_emissions_free(&emissions);
    amt_buffer_free(&script);
    amt_buffer_free(&bytes);
    return outcome;
}

static void free_world(void) {
    amt_dictionary_free(&world.dictionary);
    amt_model_free(&world.model);
    amt_features_free(&world.features);
}

static void assert_agreement(void) {
    say((utterance){.prior = 1}, 0, true);
    ck_assert_int_eq(align(1e-280), AMT_ALIGNED);
    ck_assert_double_eq_tol(trellis.log_likelihood, log(world.total), 1e-4);
    double counts[MAX_TRANSITIONS] = {0}, visits[MAX_FRAMES][N_SENONES] = {{0}};
    amt_trellis_backward(&trellis, &graph, &world.search, counts);
    AMT_EACH (const amt_visit, visit, trellis.visits)
        visits[visit->frame][graph.states.at[visit->state].senone] += visit->posterior;
    for (int i = 0; i < MAX_FRAMES * N_SENONES; i++)
        ck_assert_double_eq_tol(visits[i / N_SENONES][i % N_SENONES],
                                world.visits[i / N_SENONES][i % N_SENONES] / world.total, 1e-5);
    for (int i = 0; i < MAX_TRANSITIONS; i++)
        ck_assert_double_eq_tol(counts[i], world.counts[i] / world.total, 1e-5);
}

START_TEST(likelihoods_posteriors_and_counts_agree) {
    static const scenario scenarios[] = {
        {"<s> A BEE </s>", 3, 19, false, false},
        {"CAB [cough] A", 3, 18, false, false},
        {"A", 3, 12, false, true},
        {"A A A", 3, 17, false, true},
        {"BEE A CAB", 2, 17, false, true},
        {"A <sil> A [cough] A", 2, 15, false, true},
        {"[cough] A BEE", 3, 11, true, true},
        {"A A", 5, 18, false, true},
        {"BEE A", 5, 12, true, true},
        {"<sil> A A <sil>", 2, 8, true, true},
    };
    for (size_t i = 0; i < 4 * AMT_COUNT(scenarios); i++) {
        make_world(scenarios[i % AMT_COUNT(scenarios)], i + 1);
        assert_agreement();
        free_world();
    }
}
END_TEST

/* The best path through the graph, by a plain table in doubles. */
static double best_path(void) {
    static double best[MAX_FRAMES][MAX_PHONES * AMT_MAX_STATES * 8];
    ck_assert_uint_le(graph.n_states, AMT_COUNT(*best));
    memset(best, 0, sizeof best);
    AMT_EACH (const amt_arc, entry, graph.entries)
        best[0][entry->state] =
            entry->probability * world.emissions[0][graph.states.at[entry->state].senone];
    const int last = world.scenario.n_frames - 1;
    for (int t = 1; t <= last; t++)
        for (int j = 0; j < graph.n_states; j++)
            for (uint32_t a = graph.states.at[j].first_arc; a < graph.states.at[j + 1].first_arc;
                 a++)
                best[t][j] = fmax(best[t][j], best[t - 1][graph.arcs.at[a].state] *
                                                  graph.arcs.at[a].probability *
                                                  world.emissions[t][graph.states.at[j].senone]);
    double most = 0;
    AMT_EACH (const amt_arc, exit, graph.exits)
        most = fmax(most, best[last][exit->state] * exit->probability);
    return most;
}

START_TEST(viterbi_follows_the_best_path_alone) {
    make_world((scenario){"BEE A CAB", 2, 19, true, true}, 3);
    trellis.viterbi = true;
    ck_assert_int_eq(align(1e-280), AMT_ALIGNED);
    ck_assert_double_eq_tol(trellis.log_likelihood, log(best_path()), 1e-4);
    double counts[MAX_TRANSITIONS] = {0}, log_path = 0;
    amt_trellis_backward(&trellis, &graph, &world.search, counts);
    ck_assert_uint_eq(trellis.visits.n, 19);
    AMT_EACH (const amt_visit, visit, trellis.visits)
        log_path += log(world.emissions[visit->frame][graph.states.at[visit->state].senone]);
    for (size_t i = 0; i < world.model.transitions.n; i++)
        log_path += counts[i] > 0 ? counts[i] * log((double)world.model.transitions.at[i]) : 0;
    /* What is left is the prior of the pronunciations and silences. */
    ck_assert_double_gt(log_path, trellis.log_likelihood);
    ck_assert_double_lt(log_path, trellis.log_likelihood - log(0.1 * 0.1 * 0.2 * 0.2 / 6) + 1e-3);
    free_world();
}
END_TEST

START_TEST(sentence_marks_are_just_the_optional_silences) {
    make_world((scenario){"A BEE", 3, 15, false, true}, 1);
    ck_assert_int_eq(align(1e-280), AMT_ALIGNED);
    const double without = trellis.log_likelihood;
    free_world();
    make_world((scenario){"<s> A BEE </s>", 3, 15, false, true}, 1);
    ck_assert_int_eq(align(1e-280), AMT_ALIGNED);
    ck_assert_double_eq(trellis.log_likelihood, without);
    free_world();
}
END_TEST

START_TEST(failures_have_their_cause) {
    make_world((scenario){"CAB CAB", 3, 17, false, true}, 1);
    ck_assert_int_eq(align(1e-280), AMT_TOO_SHORT);
    free_world();
    make_world((scenario){"CAB CAB", 3, 18, false, true}, 1);
    ck_assert_int_eq(align(0.1), AMT_NO_PATH);
    ck_assert_int_eq(align(1e-280), AMT_ALIGNED);
    free_world();
}
END_TEST

TESTS(likelihoods_posteriors_and_counts_agree, viterbi_follows_the_best_path_alone,
      sentence_marks_are_just_the_optional_silences, failures_have_their_cause)
