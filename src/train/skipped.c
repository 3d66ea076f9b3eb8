/* Saying what was left out, and why. */
#include "amtrain/base/text.h"
#include "amtrain/hmm/trellis.h"
#include "jobs.h"
#include "session.h"

static const char *explain(uint32_t outcome, uint32_t n_frames) {
    if (outcome == AMT_NO_PATH && n_frames > AMT_LONG_FRAMES)
        return "the long recording cannot be aligned with its transcript; check the transcript, "
               "add some short utterances, or start from a model with --model";
    if (outcome == AMT_TOO_SHORT)
        return "the recording is too short for its transcript; check that they belong together";
    if (outcome == AMT_MISFIT)
        return "the transcript does not fit the speech; `amtrain align` shows where, or raise "
               "search.misfit to keep it";
    if (outcome == AMT_TOO_LARGE)
        return "the recording is too long to align in memory; cut it into sentences";
    return "the recording cannot be aligned with its transcript; check the transcript, or widen "
           "search.retry_beam";
}

void amt_failures_list(amt_failures *failures, const uint32_t *outcomes, size_t n) {
    failures->n = 0;
    for (uint32_t u = 0; u < n; u++)
        if (outcomes[u] != AMT_ALIGNED)
            AMT_PUSH(*failures, (amt_failure){u, outcomes[u]});
}

/* Steps through the skipped utterances in order; `failures` must be sorted. */
typedef struct {
    size_t next, n_failures_seen;
    const char *id;
    const amt_failure *failure; /* NULL if a problem in the input is the cause */
    size_t cause;               /* as in amt_findings */
} skip_cursor;

static bool next_skipped(const amt_session *session, const amt_failures *failures,
                         skip_cursor *cursor) {
    const amt_corpus *corpus = &session->corpus;
    while (cursor->next < corpus->utterances.n) {
        const size_t utterance = cursor->next++;
        const int32_t problem = corpus->utterances.at[utterance].problem;
        const bool has_failed = cursor->n_failures_seen < failures->n &&
                                failures->at[cursor->n_failures_seen].utterance == utterance;
        if (!has_failed && problem < 0)
            continue;
        cursor->id = amt_names_get(&corpus->ids, utterance);
        cursor->failure = has_failed ? &failures->at[cursor->n_failures_seen++] : NULL;
        cursor->cause = has_failed ? AMT_MIN(AMT_N_PROBLEM_KINDS + (size_t)cursor->failure->outcome,
                                             AMT_N_SKIP_CAUSES - 1)
                                   : corpus->problems->all.at[problem].kind;
        return true;
    }
    return false;
}

static amt_error reason_at(const amt_session *session, const skip_cursor *cursor) {
    const amt_corpus *corpus = &session->corpus;
    const size_t utterance = cursor->next - 1;
    amt_error reason;
    if (cursor->failure)
        amt_error_set(&reason, "%s", explain(cursor->failure->outcome, session->frames[utterance]));
    else
        amt_problem_describe(corpus->problems, (size_t)corpus->utterances.at[utterance].problem,
                             &reason);
    return reason;
}

static void put_row(const amt_session *session, const skip_cursor *cursor, amt_buffer *text) {
    amt_put_visible(text, cursor->id);
    amt_put(text, "\t", 1);
    amt_put_visible(text, reason_at(session, cursor).message);
    amt_put(text, "\n", 1);
}

/* Frees the text. */
static amt_status write_out(const amt_session *session, const char *name, amt_buffer *text,
                            amt_error *error) {
    const amt_status status =
        amt_file_replace(amt_path_join(session->run->out, name).text, text, AMT_VOLATILE, error);
    amt_buffer_free(text);
    return status;
}

amt_status amt_session_list_skipped(const amt_session *session, const amt_failures *failures,
                                    amt_error *error) {
    amt_buffer text = {0};
    for (skip_cursor cursor = {0}; next_skipped(session, failures, &cursor);)
        put_row(session, &cursor, &text);
    return write_out(session, AMT_SKIPPED_FILE, &text, error);
}

bool amt_session_has_enough(amt_session *session, const amt_failures *failures, amt_error *error) {
    const size_t n = session->corpus.utterances.n;
    const double allowed = session->settings.train.max_skipped;
    size_t n_skipped = failures->n, n_misfits = 0;
    AMT_EACH (const amt_failure, failure, *failures)
        n_misfits += failure->outcome == AMT_MISFIT;
    for (size_t u = 0; u < n; u++)
        n_skipped += session->corpus.utterances.at[u].problem >= 0;
    session->progress->utterances_skipped = n_skipped;
    session->progress->utterances_used = n - n_skipped;
    skip_cursor first = {0};
    if ((n_skipped < n && (double)(n_skipped - n_misfits) <= allowed * (double)n) ||
        !next_skipped(session, failures, &first))
        return true;
    amt_error_set(
        error, "%zu of %zu utterances cannot be used%s. The first is %.200s: %s", n_skipped, n,
        n_skipped < n
            ? amt_path_format(", more than the share of %g that train.max_skipped allows", allowed)
                  .text
            : "",
        first.id, reason_at(session, &first).message);
    return false;
}

/* Tells the observer of the new ones, and lists all afresh among the findings. */
static void name_skipped(amt_session *session, const amt_failures *failures, amt_event_kind kind) {
    amt_listing *listings = session->run->findings ? session->run->findings->skipped : NULL;
    for (int cause = 0; listings && cause < AMT_N_SKIP_CAUSES; cause++)
        listings[cause].n = listings[cause].rows.n = 0;
    if (!session->named)
        session->named = amt_alloc(session->corpus.utterances.n, sizeof *session->named);
    for (skip_cursor cursor = {0}; next_skipped(session, failures, &cursor);) {
        if (!session->named[cursor.next - 1])
            amt_session_emit(session,
                             (amt_event){kind, cursor.id, reason_at(session, &cursor).message});
        session->named[cursor.next - 1] = true;
        if (listings && amt_listing_admits(&listings[cursor.cause]))
            put_row(session, &cursor, &listings[cursor.cause].rows);
    }
}

amt_status amt_session_count_skipped(amt_session *session, const amt_failures *failures,
                                     amt_error *error) {
    name_skipped(session, failures, AMT_EVENT_SKIP);
    if (amt_session_has_enough(session, failures, error))
        return AMT_OK;
    AMT_TRY(amt_session_list_skipped(session, failures, error));
    return AMT_FAIL(error, "%s. All are listed in %s", error->message,
                    amt_path_join(session->run->out, AMT_SKIPPED_FILE).text);
}

amt_status amt_session_report_input(amt_session *session, amt_error *error) {
    amt_findings *findings = session->run->findings;
    if (findings) {
        amt_findings_note_input(findings, &session->settings, &session->corpus);
        findings->speech_seconds = (double)session->n_frames / session->settings.frontend.frate;
    }
    name_skipped(session, &(amt_failures){0}, AMT_EVENT_REJECT);
    amt_session_emit(session, (amt_event){.kind = AMT_EVENT_INPUT});
    if (!session->run->out)
        return AMT_OK;
    amt_buffer report = {0};
    amt_problems_put(session->corpus.problems, SIZE_MAX, &report);
    AMT_TRY(write_out(session, AMT_PROBLEMS_FILE, &report, error));
    AMT_TRY(write_out(session, AMT_UNKNOWN_WORDS_FILE, &session->corpus.unknown_words, error));
    return amt_session_list_skipped(session, &(amt_failures){0}, error);
}
