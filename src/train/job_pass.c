/* The job of maximum-likelihood training: an utterance's frames go to its senones' sums. */
#include "aligner.h"
#include "amtrain/estimate/collector.h"

typedef struct {
    amt_aligner aligner;
    amt_collector collector;
    amt_accumulator contexts; /* in its place, if the sums are by context */
    const amt_tally *tally;
} pass;

static void *open_pass(amt_reader shared, const void *kernel) {
    pass *self = amt_alloc(1, sizeof *self);
    amt_aligner *aligner = &self->aligner;
    amt_aligner_open(aligner, &shared, kernel);
    if (aligner->scored_as.n)
        amt_accumulator_init(&self->contexts, aligner->terms.layouts, aligner->scored_as.n, kernel,
                             NULL);
    else
        amt_collector_init(&self->collector, &aligner->emissions, aligner->terms.layouts,
                           aligner->transitions.n);
    return self;
}

static void close_pass(void *state) {
    pass *self = state;
    amt_aligner_close(&self->aligner);
    amt_collector_free(&self->collector);
    amt_accumulator_free(&self->contexts);
    free(self);
}

static void note_context(void *context, const amt_visit *visit) {
    pass *self = context;
    amt_accumulator_note(&self->contexts, self->aligner.targets.at[visit->state], visit->frame,
                         visit->posterior);
}

static void flush_contexts(void *context) {
    pass *self = context;
    amt_accumulator_flush(&self->contexts, &self->aligner.features,
                          (float)self->aligner.terms.search.min_posterior, self->tally);
}

/* PocketSphinx scores CI senones too, so those with Gaussians of their own get their triphones'
 * frames. */
static inline void note_senone(void *context, const amt_visit *visit) {
    pass *self = context;
    const amt_senones *senones = &self->aligner.emissions.senones;
    const amt_state *state = &self->aligner.graph.states.at[visit->state];
    amt_collector_note(&self->collector, state->senone, visit->frame, visit->posterior);
    if (state->senone != state->ci_senone && senones->streams[0].n_senones == senones->n_senones)
        amt_collector_note(&self->collector, state->ci_senone, visit->frame, visit->posterior);
}

static void flush_senones(void *context) {
    pass *self = context;
    amt_collector_flush(&self->collector, (float)self->aligner.terms.search.min_posterior,
                        self->tally);
}

static void run_pass(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    pass *self = state;
    amt_aligner *aligner = &self->aligner;
    const amt_pass_result answer = amt_aligner_run(aligner, item);
    if (answer.outcome == AMT_ALIGNED) {
        self->tally = tally;
        if (aligner->scored_as.n)
            amt_aligner_visit(aligner, self, note_context, flush_contexts);
        else
            amt_aligner_visit(aligner, self, note_senone, flush_senones);
        amt_accumulator_flush_counts(aligner->terms.layouts, aligner->counts,
                                     aligner->transitions.n, tally);
    }
    AMT_PUT(result, answer);
}

const amt_job_type amt_pass_job = {open_pass, run_pass, close_pass};
