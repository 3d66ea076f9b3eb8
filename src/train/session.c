#include "session.h"

#include <stdio.h>
#include <string.h>

void amt_session_emit(const amt_session *session, amt_event event) {
    session->run->observer.event(session->run->observer.context, &event, session->progress);
}

void amt_session_tell(amt_session *session, amt_event_kind kind, const char *format, ...) {
    amt_error text;
    AMT_FORMAT_INTO(text.message, format);
    amt_session_emit(session, (amt_event){.kind = kind, .text = text.message});
}

void amt_session_stage(amt_session *session, const char *name) {
    snprintf(session->progress->stage, sizeof session->progress->stage, "%s", name);
    session->progress->pass = 0;
    amt_session_emit(session, (amt_event){.kind = AMT_EVENT_STAGE});
}

void amt_session_show_model(amt_session *session, const amt_model *model) {
    session->progress->senones =
        model->tying.n_senones - model->tying.n_phones * model->tying.n_states;
    session->progress->densities = amt_model_width(model);
}

static void note_fault(void *session, const char *text) {
    amt_session_emit(session, (amt_event){.kind = AMT_EVENT_FAULT, .text = text});
}

/* One line for each run of ranks that are alike. */
static void describe_ranks(amt_session *session) {
    amt_cluster *cluster = session->run->cluster;
    for (int first = 0, end = 1; first < amt_cluster_size(cluster); first = end++) {
        const amt_rank rank = amt_cluster_rank(cluster, first);
        for (; end < amt_cluster_size(cluster); end++) {
            const amt_rank next = amt_cluster_rank(cluster, end);
            if (next.alive != rank.alive || next.threads != rank.threads ||
                next.cores != rank.cores || strcmp(next.kernel, rank.kernel) != 0)
                break;
        }
        const amt_path who = end == first + 1
                                 ? amt_path_format("rank %d on %s", first, rank.machine.host)
                                 : amt_path_format("ranks %d to %d, each", first, end - 1);
        if (rank.alive)
            amt_session_tell(session, AMT_EVENT_NOTE, "%s: %d thread%s on %d core%s, %s kernel",
                             who.text, rank.threads, rank.threads == 1 ? "" : "s", rank.cores,
                             rank.cores == 1 ? "" : "s", rank.kernel);
    }
}

amt_status amt_session_start(amt_session *session, const amt_run *run, amt_error *error) {
    memset(session, 0, sizeof *session);
    session->run = run;
    session->progress = run->progress;
    session->settings = *run->settings;
    session->cache.descriptor = -1;
    AMT_TRY(amt_cluster_enlist(run->cluster, &run->settings->run,
                               &(amt_enlistment){note_fault, session, false}, error));
    session->n_threads = amt_cluster_rank(run->cluster, 0).threads;
    describe_ranks(session);
    return AMT_OK;
}

void amt_session_free(amt_session *session) {
    amt_corpus_free(&session->corpus);
    amt_cache_close(&session->cache);
    free(session->questions.at);
    free(session->cepstra);
    free(session->frames);
    free(session->named);
    for (int i = 0; i < 4; i++)
        free(session->triphones[i / 2][i % 2].at);
    amt_buffer_free(&session->rivals);
}

amt_status amt_session_watch(amt_session *session, double fraction_of_job, amt_error *error) {
    amt_progress *progress = session->progress;
    const double left = session->work_now * (1 - fraction_of_job) + session->work_after;
    const double total = session->work_done + session->work_now + session->work_after;
    progress->fraction = AMT_MAX(progress->fraction, total > 0 ? 1 - left / total : 0);
    progress->seconds_left = session->seconds_per_unit > 0 ? left * session->seconds_per_unit : -1;
    return session->run->observer.watch(session->run->observer.context, progress, error);
}

const char *amt_job_utterance_name(void *context, size_t utterance) {
    return amt_names_get(&(*(amt_session **)context)->corpus.ids, utterance);
}

amt_status amt_job_watch(void *context, double fraction, amt_error *error) {
    return amt_session_watch(*(amt_session **)context, fraction, error);
}
