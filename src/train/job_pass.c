/* The jobs that add an utterance's frames to the sums. */
#include "amtrain/estimate/accumulator.h"
#include "amtrain/estimate/update.h"
#include "amtrain/hmm/trellis.h"
#include "jobs.h"

typedef struct {
    amt_pass_terms terms;
    amt_features features;
    amt_accumulator accumulator;

    amt_phones phones;
    amt_tying tying;
    amt_floats transitions;
    amt_indexes scored_as; /* [untied senone]; empty unless the sums are by context */
    amt_indexes targets;   /* [state]: the senone whose sums it adds to */
    amt_network network;
    amt_graph graph;
    amt_emissions emissions;
    amt_trellis trellis;
    double *counts; /* of this utterance's transitions */
} pass;

static void close_pass(void *state) {
    pass *self = state;
    amt_features_free(&self->features);
    amt_accumulator_free(&self->accumulator);
    amt_tying_free(&self->tying);
    amt_network_free(&self->network);
    amt_graph_free(&self->graph);
    amt_emissions_free(&self->emissions);
    amt_trellis_free(&self->trellis);
    free(self->transitions.at);
    free(self->scored_as.at);
    free(self->targets.at);
    free(self->counts);
    free(self);
}

/* Leaves `item` at the script. */
static void read_features(pass *self, amt_reader *item) {
    const size_t n_frames = amt_get_u64(item);
    amt_features_compute(
        &self->features, &self->terms.frontend,
        amt_get_view(item, n_frames, (size_t)self->terms.frontend.ncep * sizeof(float)),
        (int)n_frames);
}

static void *open_moments(amt_reader shared, const void *kernel) {
    pass *self = amt_alloc(1, sizeof *self);
    AMT_GET(&shared, self->terms);
    amt_accumulator_init(&self->accumulator, &self->terms.layout, AMT_N_START_ROWS, kernel, NULL);
    return self;
}

/* The value that `share` of the values lie under, found by halving the range. */
static float quantile(const float *values, int n, double share) {
    enum { HALVINGS = 16 };
    float low = values[0], high = values[0];
    for (int i = 1; i < n; i++) {
        low = AMT_MIN(low, values[i]);
        high = AMT_MAX(high, values[i]);
    }
    for (int step = 0; step < HALVINGS; step++) {
        const float middle = (low + high) / 2;
        int n_under = 0;
        for (int i = 0; i < n; i++)
            n_under += values[i] < middle;
        *(n_under > share * n ? &high : &low) = middle;
    }
    return low;
}

static void add_moments(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    pass *self = state;
    read_features(self, &item);
    const float *energies = self->features.columns.at;
    const float quiet = quantile(energies, self->features.n_frames, self->terms.quiet_share);
    for (uint32_t frame = 0; frame < (uint32_t)self->features.n_frames; frame++) {
        amt_accumulator_note(&self->accumulator, AMT_ROW_ALL, frame, 1);
        if (energies[frame] < quiet)
            amt_accumulator_note(&self->accumulator, AMT_ROW_QUIET, frame, 1);
    }
    amt_accumulator_flush(&self->accumulator, &self->features, 0, tally);
    const amt_pass_result outcome = {0, AMT_ALIGNED};
    AMT_PUT(result, outcome);
}

const amt_job_type amt_moments_job = {open_moments, add_moments, close_pass};

/* The model's senone for each untied one. */
static void put_scored_as(const amt_model *model, const amt_tying *untied, amt_buffer *shared) {
    amt_tying by_trees = {0};
    if (model->forest.nodes.n)
        amt_forest_tie(&model->forest, &model->phones, untied->n_states, &untied->triphones,
                       &by_trees);
    const amt_tying *tying = model->forest.nodes.n ? &by_trees : &model->tying;
    amt_put_u32(shared, (uint32_t)untied->n_senones);
    amt_put(shared, tying->senones.at,
            (size_t)tying->n_phones * (size_t)tying->n_states * sizeof(uint32_t));
    for (size_t i = 0; i < untied->triphones.n; i++)
        amt_put(shared, amt_tying_senones(tying, amt_tying_find(tying, untied->triphones.at[i])),
                (size_t)tying->n_states * sizeof(uint32_t));
    amt_tying_free(&by_trees);
}

void amt_pass_job_put(const amt_pass_terms *terms, const amt_model *model, const amt_tying *untied,
                      int n_threads, amt_buffer *shared) {
    AMT_PUT(shared, *terms);
    amt_phones_put(&model->phones, shared);
    amt_tying_put(untied ? untied : &model->tying, shared);
    AMT_PUT_ARRAY(shared, model->transitions);
    if (untied)
        put_scored_as(model, untied, shared);
    else
        amt_put_u32(shared, 0);
    amt_scorer_put(&model->mixtures, n_threads, shared);
}

static void *open_pass(amt_reader shared, const void *kernel) {
    pass *self = amt_alloc(1, sizeof *self);
    AMT_GET(&shared, self->terms);
    amt_phones_get(&self->phones, &shared);
    amt_tying_get(&self->tying, &shared);
    AMT_GET_ARRAY(&shared, self->transitions);
    AMT_GET_ARRAY(&shared, self->scored_as);
    amt_emissions_init(&self->emissions, amt_scorer_get(&shared), kernel);
    amt_accumulator_init(&self->accumulator, &self->terms.layout, (size_t)self->tying.n_senones,
                         kernel, self->scored_as.n ? NULL : &self->emissions.scorer);
    self->counts = amt_alloc(self->transitions.n, sizeof *self->counts);
    return self;
}

static uint32_t find_unit(void *tying, amt_triphone triphone) {
    return amt_tying_find(tying, triphone);
}

static void build_graph(pass *self, amt_reader *script) {
    amt_network_build(
        &self->network, script,
        &(amt_network_rules){&self->phones, &self->terms.search, find_unit, &self->tying});
    amt_graph_build(&self->graph, &self->network, &self->tying, self->transitions.at);
    AMT_RESIZE(self->targets, (size_t)self->graph.n_states);
    for (int j = 0; j < self->graph.n_states; j++) {
        uint32_t *senone = &self->graph.states.at[j].senone;
        self->targets.at[j] = *senone;
        if (self->scored_as.n)
            *senone = self->scored_as.at[*senone];
    }
}

static amt_outcome align(pass *self, double beam) {
    amt_emissions_start(&self->emissions, &self->features);
    return amt_trellis_forward(&self->trellis, &self->graph, &self->emissions, beam);
}

static void accumulate(pass *self, const amt_tally *tally) {
    amt_trellis_backward(&self->trellis, &self->graph, &self->terms.search, self->counts);
    AMT_EACH (const amt_visit, visit, self->trellis.visits) {
        const uint32_t target = self->targets.at[visit->state],
                       ci_senone = self->graph.states.at[visit->state].ci_senone;
        amt_accumulator_note(&self->accumulator, target, visit->frame, visit->posterior);
        /* PocketSphinx scores CI senones too, so they are trained on their triphones' frames. */
        if (target != ci_senone && !self->scored_as.n)
            amt_accumulator_note(&self->accumulator, ci_senone, visit->frame, visit->posterior);
    }
    amt_accumulator_flush(&self->accumulator, &self->features,
                          (float)self->terms.search.min_posterior, tally);
    amt_accumulator_flush_counts(&self->terms.layout, self->counts, self->transitions.n, tally);
}

static void run_pass(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    pass *self = state;
    const amt_search_settings *search = &self->terms.search;
    read_features(self, &item);
    build_graph(self, &item);
    amt_outcome outcome = align(self, search->beam);
    if (outcome == AMT_NO_PATH && search->retry_beam > 0 && search->retry_beam < search->beam)
        outcome = align(self, search->retry_beam);
    if (outcome == AMT_ALIGNED)
        accumulate(self, tally);
    const amt_pass_result answer = {outcome == AMT_ALIGNED ? self->trellis.log_likelihood : 0,
                                    outcome};
    AMT_PUT(result, answer);
}

const amt_job_type amt_pass_job = {open_pass, run_pass, close_pass};
