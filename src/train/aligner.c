#include "aligner.h"

#include <string.h>

#include "amtrain/base/numeric.h"

amt_spoken amt_spoken_of(amt_reader item, int n_cepstra, bool copies) {
    amt_cepstra_summary summary;
    AMT_GET(&item, summary);
    amt_spoken spoken = {.lengths = {summary.n_frames}, .n_parts = 1};
    size_t total = summary.n_frames;
    for (int i = 0; i < AMT_N_COPIES; i++) {
        total += summary.n_copy_frames[i];
        if (copies && summary.n_copy_frames[i])
            spoken.lengths[spoken.n_parts++] = summary.n_copy_frames[i];
    }
    spoken.cepstra = amt_get_view(&item, total, (size_t)n_cepstra * sizeof(float));
    amt_get_view(&item, summary.n_cuts, sizeof(amt_cut));
    spoken.script = item;
    return spoken;
}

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

void amt_aligner_put(const amt_pass_terms *terms, const amt_model *model, const amt_tying *untied,
                     int n_threads, amt_buffer *shared) {
    AMT_PUT(shared, *terms);
    amt_space_put(&model->space, shared);
    amt_phones_put(&model->phones, shared);
    amt_tying_put(untied ? untied : &model->tying, shared);
    AMT_PUT_ARRAY(shared, model->transitions);
    if (untied)
        put_scored_as(model, untied, shared);
    else
        amt_put_u32(shared, 0);

    amt_senones_put(model, n_threads, shared);
}

void amt_aligner_open(amt_aligner *aligner, amt_reader *shared, const amt_kernel *kernel) {
    aligner->kernel = kernel;
    AMT_GET(shared, aligner->terms);
    amt_space_get(&aligner->space, shared);
    amt_phones_get(&aligner->phones, shared);
    amt_tying_get(&aligner->tying, shared);
    AMT_GET_ARRAY(shared, aligner->transitions);
    AMT_GET_ARRAY(shared, aligner->scored_as);

    amt_emissions_init(&aligner->emissions, amt_senones_get(shared), kernel);
    aligner->counts = amt_alloc(aligner->transitions.n, sizeof *aligner->counts);
    aligner->trellis.viterbi = aligner->terms.search.viterbi && aligner->terms.power == 1;
}

void amt_aligner_close(amt_aligner *aligner) {
    amt_space_free(&aligner->space);
    amt_features_free(&aligner->features);
    amt_tying_free(&aligner->tying);
    amt_network_free(&aligner->network);
    amt_graph_free(&aligner->graph);
    amt_emissions_free(&aligner->emissions);
    amt_trellis_free(&aligner->trellis);
    amt_guard_free(&aligner->guard);
    free(aligner->transitions.at);
    free(aligner->scored_as.at);
    free(aligner->targets.at);
    free(aligner->counts);
}

static void build_graph(amt_aligner *self, amt_reader script) {
    const amt_network_rules rules =
        amt_network_rules_for(&self->phones, &self->terms.search, &self->tying);
    amt_network_build(&self->network, &script, &rules);
    amt_graph_build(&self->graph, &self->network, &self->tying, self->transitions.at);
    if (!self->scored_as.n)
        return;
    AMT_RESIZE(self->targets, (size_t)self->graph.n_states);
    for (int j = 0; j < self->graph.n_states; j++) {
        uint32_t *senone = &self->graph.states.at[j].senone;
        self->targets.at[j] = *senone;
        *senone = self->scored_as.at[*senone];
    }
}

/* Lets the first frames of a long recording end in any state, but most likely at the mean pace. */
static amt_outcome walk_to_horizon(amt_aligner *self) {
    const double spread = 0.15, expected = (double)self->graph.n_states * self->terms.horizon /
                                           self->spoken.lengths[0];
    amt_emissions_start(&self->emissions, 1);
    amt_trellis_begin(&self->trellis, &self->graph);
    const amt_outcome outcome =
        amt_trellis_advance(&self->trellis, &self->graph, &self->emissions,
                            (int)self->terms.horizon, self->terms.search.beam);
    if (outcome != AMT_ALIGNED)
        return outcome;
    const amt_band band = self->trellis.bands.at[self->terms.horizon - 1];
    self->graph.exits.n = 0;
    for (uint32_t j = band.first; j < band.first + band.n; j++) {
        const double z = (j - expected) / (spread * expected);
        AMT_PUSH(self->graph.exits,
                 (amt_arc){amt_exp2(-AMT_MIN(z * z, 100)), j,
                           self->graph.arcs.at[self->graph.states.at[j].first_arc].transition});
    }
    return amt_trellis_end(&self->trellis, &self->graph);
}

static amt_outcome walk(amt_aligner *self, bool is_guarded, bool is_retry) {
    const amt_search_settings *search = &self->terms.search;
    const int n_frames = (int)self->spoken.lengths[0];
    const double beam = is_retry ? search->retry_beam : search->beam;
    if (is_guarded && !is_retry)
        amt_guard_prepare(&self->guard, &self->emissions, n_frames);
    if (is_guarded)
        return amt_guard_forward(&self->guard, &self->trellis, &self->graph, &self->emissions, beam,
                                 n_frames > AMT_LONG_FRAMES);
    amt_emissions_start(&self->emissions, 1);
    return amt_trellis_forward(&self->trellis, &self->graph, &self->emissions, n_frames, beam);
}

/* Both lists are in order of frames, but the visits backwards. False if half or more is lost. */
static bool leave_out_misfits(amt_aligner *self) {
    size_t n = 0, n_before = self->guard.misfits.n;
    AMT_EACH (const amt_visit, visit, self->trellis.visits) {
        while (n_before && self->guard.misfits.at[n_before - 1].first > visit->frame)
            n_before--;
        if (!n_before || visit->frame >= self->guard.misfits.at[n_before - 1].end)
            self->trellis.visits.at[n++] = *visit;
    }
    self->trellis.visits.n = n;
    uint32_t n_lost = 0;
    AMT_EACH (const amt_misfit, misfit, self->guard.misfits)
        n_lost += misfit->end - misfit->first;
    return 2 * n_lost < self->spoken.lengths[0];
}

/* A copy's frame takes the visits of the recording's frame that its middle falls in. */
static void stretch_visits(amt_aligner *self) {
    const amt_spoken *spoken = &self->spoken;
    const size_t n_visits = self->trellis.visits.n;
    for (size_t i = 0; i < n_visits; i++)
        self->trellis.visits.at[i].posterior /= (float)spoken->n_parts;
    uint32_t first = spoken->lengths[0];
    for (int part = 1; part < spoken->n_parts; first += spoken->lengths[part++]) {
        const double pace = (double)spoken->lengths[0] / spoken->lengths[part];
        size_t at = 0;
        for (uint32_t frame = spoken->lengths[part]; frame-- > 0;) {
            const uint32_t source = (uint32_t)((frame + 0.5) * pace);
            while (at < n_visits && self->trellis.visits.at[at].frame > source)
                at++;
            for (size_t i = at; i < n_visits && self->trellis.visits.at[i].frame == source; i++) {
                const amt_visit visit = self->trellis.visits.at[i];
                AMT_PUSH(self->trellis.visits,
                         (amt_visit){first + frame, visit.state, visit.posterior});
            }
        }
    }
}

/* Replaces the visits by those with the likelihoods raised to the power. It cannot leap; if it
 * loses its way, they stay as they are. */
static void soften_visits(amt_aligner *self, bool is_guarded) {
    const float power = self->terms.power;
    amt_emissions_start(&self->emissions, power);
    if (is_guarded)
        self->emissions.floor = amt_guard_floor(&self->guard);
    if (amt_trellis_forward(&self->trellis, &self->graph, &self->emissions,
                            (int)self->spoken.lengths[0],
                            amt_pow(self->terms.search.beam, AMT_MIN(2 * power, 1))) == AMT_ALIGNED)
        amt_trellis_backward(&self->trellis, &self->graph, &self->terms.search, self->counts);
}

static amt_pass_result find_visits(amt_aligner *self) {
    const amt_search_settings *search = &self->terms.search;
    const uint32_t n_frames = self->spoken.lengths[0];
    const bool is_long = n_frames > AMT_LONG_FRAMES,
               is_cut_off = is_long && self->terms.horizon && self->terms.horizon < n_frames,
               is_guarded = (is_long && !is_cut_off) || self->terms.is_guarded;
    amt_outcome outcome = is_cut_off ? walk_to_horizon(self) : walk(self, is_guarded, false);
    if (outcome == AMT_NO_PATH && !is_long && search->retry_beam > 0 &&
        search->retry_beam < search->beam)
        outcome = walk(self, is_guarded, true);
    if (outcome != AMT_ALIGNED)
        return (amt_pass_result){.outcome = outcome};
    const amt_pass_result result = {.log_likelihood = self->trellis.log_likelihood,
                                    .n_frames = (uint32_t)self->trellis.bands.n};
    amt_trellis_backward(&self->trellis, &self->graph, search, self->counts);
    if (is_guarded)
        amt_guard_judge(&self->guard, &self->trellis, &self->graph, &self->emissions,
                        self->terms.misfit);
    if (self->terms.power < 1)
        soften_visits(self, is_guarded);
    if (!is_guarded || self->terms.is_guarded || leave_out_misfits(self))
        return result;
    memset(self->counts, 0, self->transitions.n * sizeof *self->counts);
    return (amt_pass_result){.outcome = AMT_NO_PATH};
}

amt_pass_result amt_aligner_run(amt_aligner *aligner, amt_reader item) {
    const amt_spoken spoken = aligner->spoken =
        amt_spoken_of(item, aligner->space.n_cepstra, aligner->terms.copies);
    amt_features_compute(&aligner->features, &aligner->space, aligner->kernel, spoken.cepstra,
                         spoken.lengths, spoken.n_parts);
    amt_emissions_load(&aligner->emissions, &aligner->features);
    build_graph(aligner, spoken.script);
    const amt_pass_result result = find_visits(aligner);
    if (result.outcome == AMT_ALIGNED && spoken.n_parts > 1)
        stretch_visits(aligner);
    return result;
}
