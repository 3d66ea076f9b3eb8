#include "aligner.h"
#include "amtrain/estimate/scatter.h"

typedef struct {
    amt_aligner aligner;
    amt_space space;
    amt_features features;
    amt_scatterer scatterer;
    const amt_tally *tally;
} scatter_job;

static void *open_scatter(amt_reader shared, const void *kernel) {
    scatter_job *self = amt_alloc(1, sizeof *self);
    amt_scatter_layout layout;
    amt_aligner_open(&self->aligner, &shared, kernel);
    AMT_GET(&shared, layout);
    amt_space_get(&self->space, &shared);
    self->scatterer = amt_scatterer_new(&layout, kernel);
    return self;
}

static void close_scatter(void *state) {
    scatter_job *self = state;
    amt_aligner_close(&self->aligner);
    amt_space_free(&self->space);
    amt_features_free(&self->features);
    amt_scatterer_free(&self->scatterer);
    free(self);
}

static void note(void *context, const amt_visit *visit) {
    scatter_job *self = context;
    const amt_state *state = &self->aligner.graph.states.at[visit->state];
    amt_scatterer_note(&self->scatterer, state->senone,
                       !self->aligner.emissions.senones.is_filler[state->ci_senone], visit->frame,
                       visit->posterior);
}

static void flush(void *context) {
    scatter_job *self = context;
    amt_scatterer_flush(
        &self->scatterer,
        self->scatterer.layout.is_pooled ? &self->features : &self->aligner.features, self->tally);
}

static void run_scatter(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    scatter_job *self = state;
    amt_aligner *aligner = &self->aligner;
    const amt_pass_result answer = amt_aligner_run(aligner, item);
    AMT_PUT(result, answer);
    if (answer.outcome != AMT_ALIGNED)
        return;
    const amt_spoken *spoken = &aligner->spoken;
    if (self->scatterer.layout.is_pooled)
        amt_features_compute(&self->features, &self->space, aligner->kernel, spoken->cepstra,
                             spoken->lengths, spoken->n_parts);
    self->tally = tally;
    amt_aligner_visit(aligner, self, note, flush);
}

const amt_job_type amt_scatter_job = {open_scatter, run_scatter, close_scatter};
