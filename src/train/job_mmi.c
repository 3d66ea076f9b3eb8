/* Boosted MMI. A senone's posterior by the transcript and its posterior in the loop of rivals
 * cancel in each frame, and what is left of either goes to its own sums. */
#include <string.h>

#include "aligner.h"
#include "amtrain/base/numeric.h"
#include "amtrain/estimate/collector.h"
#include "amtrain/hmm/loop.h"

/* Rivals with a smaller posterior are many, and move nothing. */
#define LEAST_POSTERIOR 2e-3F

typedef struct {
    amt_aligner aligner;
    amt_mmi_terms terms;
    amt_loop loop;
    amt_collector wanted, unwanted;
    amt_indexes ends; /* [frame]: where its visits start and end */
    amt_tally halves[2];
    uint32_t latest; /* frame of a rival */
    float n_parts, unboost;
    double right; /* the rivals' expected frames in the transcript's phone */
} mmi_job;

static void *open_mmi(amt_reader shared, const void *kernel) {
    mmi_job *self = amt_alloc(1, sizeof *self);
    amt_aligner *aligner = &self->aligner;
    amt_aligner_open(aligner, &shared, kernel);
    AMT_GET(&shared, self->terms);
    amt_loop_open(&self->loop, &shared, aligner->tying.n_senones);
    amt_collector_init(&self->wanted, &aligner->emissions, aligner->terms.layouts,
                       aligner->transitions.n);
    amt_collector_init(&self->unwanted, &aligner->emissions, aligner->terms.layouts,
                       aligner->transitions.n);
    self->unboost = (float)(1 - amt_exp2(-self->terms.settings.boost / AMT_LN2));
    return self;
}

static void close_mmi(void *state) {
    mmi_job *self = state;
    amt_aligner_close(&self->aligner);
    amt_loop_close(&self->loop);
    amt_collector_free(&self->wanted);
    amt_collector_free(&self->unwanted);
    free(self->ends.at);
    free(self);
}

static void index_visits(mmi_job *self) {
    const amt_trellis *trellis = &self->aligner.trellis;
    AMT_RESIZE(self->ends, 2 * (size_t)self->aligner.features.n_frames);
    memset(self->ends.at, 0, self->ends.n * sizeof *self->ends.at);
    for (uint32_t i = 0; i < trellis->visits.n; i++) {
        uint32_t *ends = self->ends.at + 2 * (size_t)trellis->visits.at[i].frame;
        ends[0] = ends[1] ? ends[0] : i;
        ends[1] = i + 1;
    }
}

#define EACH_VISIT(visit, self, frame)                                                             \
    for (amt_visit * (visit) =                                                                     \
             (self)->aligner.trellis.visits.at + (self)->ends.at[2 * (size_t)(frame)];             \
         (visit) < (self)->aligner.trellis.visits.at + (self)->ends.at[2 * (size_t)(frame) + 1];   \
         (visit)++)

static uint32_t phone_of(const mmi_job *self, const amt_visit *visit) {
    return self->aligner.graph.states.at[visit->state].ci_senone /
           (uint32_t)self->aligner.tying.n_states;
}

/* Boosting the wrong phones comes to the same as holding back the right one. */
static void weigh(void *context, int frame, float *factors) {
    const mmi_job *self = context;
    for (int phone = 0; phone < self->aligner.phones.n; phone++)
        factors[phone] = 1;
    EACH_VISIT (visit, self, frame)
        factors[phone_of(self, visit)] -= self->unboost * self->n_parts * visit->posterior;
}

static void note_wanted(void *context, const amt_visit *visit) {
    mmi_job *self = context;
    if (visit->posterior > self->aligner.terms.search.min_posterior)
        amt_collector_note(&self->wanted, self->aligner.graph.states.at[visit->state].senone,
                           visit->frame, visit->posterior);
}

static void flush(void *context) {
    mmi_job *self = context;
    const float least = (float)self->aligner.terms.search.min_posterior;
    amt_collector_flush(&self->wanted, least, &self->halves[0]);
    amt_collector_flush(&self->unwanted, least, &self->halves[1]);
}

/* A frame that has no visits is a misfit, and has no rivals either. */
static void cancel(void *context, int frame, uint32_t senone, uint32_t phone, float posterior) {
    (void)phone;
    mmi_job *self = context;
    if (amt_starts_slice((uint32_t)frame, self->latest))
        flush(self);
    self->latest = (uint32_t)frame;
    posterior /= self->n_parts;
    EACH_VISIT (visit, self, frame) {
        const float common = self->aligner.graph.states.at[visit->state].senone == senone
                                 ? AMT_MIN(visit->posterior, posterior)
                                 : 0;
        visit->posterior -= common;
        posterior -= common;
    }
    if (posterior > 0 && self->ends.at[2 * (size_t)frame + 1])
        amt_collector_note(&self->unwanted, senone, (uint32_t)frame, posterior);
}

static void judge(void *context, int frame, uint32_t senone, uint32_t phone, float posterior) {
    (void)senone;
    mmi_job *self = context;
    EACH_VISIT (visit, self, frame)
        self->right += phone_of(self, visit) == phone ? posterior * visit->posterior : 0;
}

static void walk_rivals(mmi_job *self) {
    amt_aligner *aligner = &self->aligner;
    amt_loop_walk walk = {.beam = (float)self->terms.settings.beam,
                          .least = LEAST_POSTERIOR,
                          .context = self,
                          .weigh = weigh,
                          .visit = self->terms.n_sums ? cancel : judge};

    self->n_parts = (float)aligner->spoken.n_parts;
    self->right = self->latest = 0;
    index_visits(self);
    for (int part = 0; part < aligner->spoken.n_parts; part++, walk.first_frame += walk.n_frames) {
        walk.n_frames = (int)aligner->spoken.lengths[part];
        amt_emissions_start(&aligner->emissions, (float)self->terms.settings.acoustic_scale);
        amt_loop_run(&self->loop, &aligner->emissions, &walk);
    }
}

static void run_mmi(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    mmi_job *self = state;
    amt_pass_result answer = amt_aligner_run(&self->aligner, item);
    if (answer.outcome == AMT_ALIGNED) {
        self->halves[0] = *tally;
        self->halves[1] = (amt_tally){self->terms.n_sums ? tally->sums + self->terms.n_sums : NULL,
                                      tally->stripes};
        walk_rivals(self);
        answer.right_frames = self->right;
        if (self->terms.n_sums) {
            flush(self);
            amt_aligner_visit(&self->aligner, self, note_wanted, flush);
        }
    }
    AMT_PUT(result, answer);
}

const amt_job_type amt_mmi_job = {open_mmi, run_mmi, close_mmi};
