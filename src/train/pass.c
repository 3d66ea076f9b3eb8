#include "pass.h"

#include <string.h>

#include "amtrain/estimate/update.h"
#include "amtrain/hmm/trellis.h"
#include "dataset.h"
#include "jobs.h"

enum { BATCH_FRAMES = 100000 };

typedef struct {
    amt_session *session;
    amt_pass_result *results; /* [utterance] */
} pass_context;

static amt_status load_utterance(void *context, size_t utterance, amt_buffer *bytes,
                                 amt_error *error) {
    return amt_dataset_put(((pass_context *)context)->session, utterance, bytes, error);
}

static amt_status collect_result(void *context, size_t utterance, amt_reader result,
                                 amt_error *error) {
    (void)error;
    AMT_GET(&result, ((pass_context *)context)->results[utterance]);
    return AMT_OK;
}

static amt_pass_terms make_terms(const amt_session *session, const amt_settings *settings,
                                 size_t n_transitions) {
    const amt_layout layout = amt_layout_of(amt_features_dims(&settings->frontend), session->bounds,
                                            session->n_frames, n_transitions);
    return (amt_pass_terms){settings->frontend, settings->search, layout,
                            settings->train.quiet_share};
}

/* Frees `shared`. */
static amt_status run_job(pass_context *context, const amt_job_type *type, amt_buffer shared,
                          size_t n_rows, amt_sums *sums, amt_error *error) {
    amt_session *session = context->session;
    const amt_job job = {.type = type,
                         .shared = shared,
                         .n_items = session->corpus.utterances.n,
                         .n_sums = amt_layout_row(&sums->layout, n_rows),
                         .costs = session->frames,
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
    amt_buffer_free(&shared);
    sums->values = result.sums;
    session->progress->times = result.times;
    return status;
}

amt_status amt_pass_moments(amt_session *session, const amt_settings *settings, amt_sums *sums,
                            amt_error *error) {
    const amt_pass_terms terms = make_terms(session, settings, 0);
    amt_buffer shared = {0};
    AMT_PUT(&shared, terms);
    pass_context context = {.session = session};
    sums->layout = terms.layout;
    const amt_status status =
        run_job(&context, &amt_moments_job, shared, AMT_N_START_ROWS, sums, error);
    free(context.results);
    return status;
}

/* In the utterances' order, so that the total does not depend on who computed what. */
static amt_status conclude(amt_session *session, const amt_pass_result *results,
                           amt_failures *failures, amt_error *error) {
    double log_likelihood = 0;
    uint64_t n_frames = 0;
    failures->n = 0;
    for (uint32_t u = 0; u < session->corpus.utterances.n; u++) {
        if (results[u].outcome != AMT_ALIGNED)
            AMT_PUSH(*failures, (amt_failure){u, (uint32_t)results[u].outcome});
        log_likelihood += results[u].log_likelihood;
        n_frames += results[u].outcome == AMT_ALIGNED ? session->frames[u] : 0;
    }
    AMT_TRY(amt_session_count_skipped(session, failures, error));
    session->progress->frames = n_frames;
    session->progress->loglik_per_frame = log_likelihood / (double)n_frames;
    session->progress->passes++;
    amt_session_tell(session, AMT_EVENT_PASS, "%s", "");
    return AMT_OK;
}

amt_status amt_pass_run(amt_session *session, const amt_settings *settings, const amt_model *model,
                        const amt_tying *untied, amt_sums *sums, amt_failures *failures,
                        amt_error *error) {
    const amt_pass_terms terms = make_terms(session, settings, model->transitions.n);
    amt_buffer shared = {0};
    amt_pass_job_put(&terms, model, untied, session->n_threads, &shared);
    amt_session_show_model(session, model);
    pass_context context = {.session = session};
    sums->layout = terms.layout;
    amt_status status =
        run_job(&context, &amt_pass_job, shared,
                untied ? (size_t)untied->n_senones : model->mixtures.weights.n, sums, error);
    if (status == AMT_OK)
        status = conclude(session, context.results, failures, error);
    free(context.results);
    return status;
}

/* Every triphone is a unit of its own, numbered after the base phones. */
static uint32_t note_triphone(void *seen, amt_triphone triphone) {
    return AMT_MAX_PHONES + (uint32_t)amt_names_add_key(seen, &triphone, sizeof triphone);
}

void amt_pass_find_triphones(const amt_session *session, const amt_settings *settings, int n_states,
                             amt_tying *untied) {
    const amt_phones *phones = &session->corpus.dictionary.phones;
    amt_names seen = {0};
    amt_network network = {0};
    amt_buffer script = {0};
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
        if (!session->frames[u])
            continue;
        script.n = 0;
        amt_corpus_put_script(&session->corpus, u, &script);
        amt_reader reader = amt_reader_of(script.at, script.n);
        amt_network_build(&network, &reader,
                          &(amt_network_rules){phones, &settings->search, note_triphone, &seen});
    }
    amt_indexes triphones = {0};
    AMT_RESIZE(triphones, amt_names_count(&seen));
    for (size_t i = 0; i < triphones.n; i++)
        memcpy(&triphones.at[i], amt_names_get(&seen, i), sizeof *triphones.at);
    qsort(triphones.at, triphones.n, sizeof *triphones.at, amt_triphones_compare);
    amt_tying_untied(untied, phones->n, n_states, &triphones);
    free(triphones.at);
    amt_buffer_free(&script);
    amt_network_free(&network);
    amt_names_free(&seen);
}
