#include "pass.h"

#include "aligner.h"
#include "amtrain/estimate/update.h"
#include "census.h"
#include "dataset.h"

enum { BATCH_FRAMES = 100000 };

typedef struct {
    amt_session *session;
    const uint32_t *costs;
    const amt_pass *pass;     /* NULL for the moments */
    amt_pass_result *results; /* [utterance] */
} pass_context;

static amt_status load_utterance(void *context, size_t utterance, amt_buffer *bytes,
                                 amt_error *error) {
    return amt_dataset_put(((pass_context *)context)->session, utterance, bytes, error);
}

static amt_status collect_result(void *context, size_t utterance, amt_reader result,
                                 amt_error *error) {
    const pass_context *self = context;
    amt_pass_result *own = &self->results[utterance];
    AMT_GET(&result, *own);
    return self->pass && self->pass->take && own->outcome == AMT_ALIGNED
               ? self->pass->take(self->pass->context, utterance, result, error)
               : AMT_OK;
}

/* Frees `shared`. */
static amt_status run_job(pass_context *context, const amt_job_type *type, amt_buffer shared,
                          size_t n_sums, int64_t **sums, amt_error *error) {
    amt_session *session = context->session;
    const amt_job job = {.type = type,
                         .shared = shared,
                         .n_items = session->corpus.utterances.n,
                         .n_sums = n_sums,
                         .costs = context->costs,
                         .batch_cost = BATCH_FRAMES,
                         .keep = true,
                         .context = context,
                         .name = amt_job_utterance_name,
                         .load = load_utterance,
                         .collect = collect_result,
                         .watch = amt_job_watch};
    context->results = amt_alloc(job.n_items, sizeof *context->results);
    amt_job_result result;
    const amt_status status = amt_cluster_run(session->run->cluster, &job, &result, error);
    session->progress->model_bytes = shared.n;
    session->progress->sums_bytes = n_sums * sizeof **sums;
    amt_buffer_free(&shared);
    *sums = result.sums;
    session->progress->times = result.times;
    return status;
}

amt_status amt_pass_moments(amt_session *session, const amt_settings *settings,
                            const amt_space *space, amt_sums *sums, amt_error *error) {
    float bounds[AMT_MAX_DIMS];
    amt_space_bound(space, session->largest_cepstra, bounds);
    const amt_moments_terms terms = {amt_layout_of(space->n_dims, bounds, session->n_frames, 0),
                                     settings->train.quiet_share};
    amt_buffer shared = {0};
    AMT_PUT(&shared, terms);
    amt_space_put(space, &shared);
    pass_context context = {.session = session, .costs = session->frames};
    sums->layout = terms.layout;
    const amt_status status =
        run_job(&context, &amt_moments_job, shared, amt_layout_row(&terms.layout, AMT_N_START_ROWS),
                &sums->values, error);
    free(context.results);
    return status;
}

/* In the utterances' order, so that the totals do not depend on who computed what. */
static void add_up(const pass_context *context, amt_pass *pass) {
    for (size_t u = 0; u < context->session->corpus.utterances.n; u++) {
        const amt_pass_result *result = &context->results[u];
        pass->totals.log_likelihood += result->log_likelihood;
        pass->totals.right_frames += result->right_frames;
        pass->n_frames += result->n_frames;
    }
}

static amt_status report(const pass_context *context, const amt_pass *pass, amt_failures *failures,
                         amt_error *error) {
    amt_session *session = context->session;
    uint32_t *outcomes = amt_alloc(session->corpus.utterances.n, sizeof *outcomes);
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        outcomes[u] = context->results[u].outcome;
    AMT_EACH (const amt_failure, failure, *failures)
        if (!context->costs[failure->utterance])
            outcomes[failure->utterance] = failure->outcome;
    amt_failures_list(failures, outcomes, session->corpus.utterances.n);
    free(outcomes);
    AMT_TRY(amt_session_count_skipped(session, failures, error));
    session->progress->frames = pass->n_frames;
    session->progress->loglik_per_frame =
        pass->totals.log_likelihood / (double)AMT_MAX(pass->n_frames, 1);
    session->progress->passes++;
    amt_session_tell(session, AMT_EVENT_PASS, "%s", "");
    return AMT_OK;
}

size_t amt_pass_lay_out(const amt_session *session, amt_pass *pass) {
    amt_layout layouts[AMT_MAX_STREAMS] = {{0}};
    const size_t size =
        amt_layouts_for(pass->model, session->largest_cepstra, session->n_frames, layouts);
    for (int s = 0; s < AMT_MAX_STREAMS; s++)
        pass->sums[s].layout = layouts[s];
    return size;
}

amt_status amt_pass_deal(amt_session *session, const amt_settings *settings, amt_pass *pass,
                         amt_failures *failures, amt_error *error) {
    amt_pass_terms terms = {.search = settings->search,
                            .power = pass->power > 0 ? pass->power : 1,
                            .misfit = (float)settings->search.misfit,
                            .horizon = pass->horizon,
                            .copies = settings->train.copies && pass->n_sums,
                            .is_guarded = pass->take};
    for (int s = 0; s < AMT_MAX_STREAMS; s++)
        terms.layouts[s] = pass->sums[s].layout;
    amt_buffer shared = {0};
    amt_aligner_put(&terms, pass->model, pass->untied, session->n_threads, &shared);
    amt_put(&shared, pass->more.start, pass->more.size);
    amt_session_show_model(session, pass->model);
    uint32_t *costs = amt_duplicate(session->frames, session->corpus.utterances.n, sizeof *costs);
    for (size_t u = 0; pass->chosen && u < session->corpus.utterances.n; u++)
        costs[u] *= pass->chosen[u];
    AMT_EACH (const amt_failure, failure, *failures)
        costs[failure->utterance] *= failure->outcome != AMT_MISFIT;
    pass_context context = {session, costs, pass, NULL};
    amt_status status =
        run_job(&context, pass->type, shared, pass->n_sums, &pass->sums->values, error);
    for (int s = 1; s < AMT_MAX_STREAMS; s++)
        pass->sums[s].values = pass->sums->values;
    add_up(&context, pass);
    if (status == AMT_OK && !pass->is_quiet)
        status = report(&context, pass, failures, error);
    free(context.results);
    free(costs);
    return status;
}

amt_status amt_pass_run(amt_session *session, const amt_settings *settings, amt_pass *pass,
                        amt_failures *failures, amt_error *error) {
    pass->type = &amt_pass_job;
    pass->n_sums = amt_pass_lay_out(session, pass);
    if (pass->untied)
        pass->n_sums = amt_layout_row(&pass->sums->layout, (size_t)pass->untied->n_senones);
    AMT_TRY(amt_pass_deal(session, settings, pass, failures, error));
    if (!pass->untied)
        amt_census_take(session, pass->model, pass->sums);
    return AMT_OK;
}

amt_status amt_pass_align(amt_session *session, const amt_settings *settings,
                          const amt_model *model, amt_alignment_taker *take, void *context,
                          amt_failures *failures, amt_error *error) {
    amt_settings best_path = *settings;
    best_path.search.viterbi = true;
    return amt_pass_deal(
        session, &best_path,
        &(amt_pass){.type = &amt_align_job, .model = model, .take = take, .context = context},
        failures, error);
}
