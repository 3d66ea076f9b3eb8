#include "dataset.h"

#include <sys/stat.h>

#include "jobs.h"

enum { MAX_FILE_BYTES = 1 << 30, COST_BYTES = 1024, BATCH_COST = 2048 };

typedef struct {
    amt_session *session;
    amt_names keys;
    uint32_t *key_of; /* [utterance] */
    uint32_t *costs;
} extraction;

static void reject_file(amt_session *session, size_t utterance, const char *cause) {
    amt_error reason;
    amt_error_set(&reason, "%.1024s: %s", amt_corpus_source(&session->corpus, utterance).text,
                  cause);
    amt_corpus_reject(&session->corpus, utterance, reason.message);
}

/* The change time is in the key because copying can keep a file's size and modification time. */
static void inspect_file(extraction *work, size_t utterance) {
    amt_session *session = work->session;
    const amt_path path = amt_corpus_source(&session->corpus, utterance);
    struct stat info;
    amt_error error;
    if (stat(path.text, &info) != 0) {
        amt_file_fail(&error, "read", path.text);
        amt_corpus_reject(&session->corpus, utterance, error.message);
    } else if (info.st_size > MAX_FILE_BYTES) {
        reject_file(session, utterance,
                    "it is larger than the limit of 1 GiB; cut it into sentences");
    } else {
        const amt_path key = amt_path_format(
            "%ju %jd %jd.%ld %jd.%ld %s", (uintmax_t)info.st_ino, (intmax_t)info.st_size,
            (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec, (intmax_t)info.st_ctim.tv_sec,
            info.st_ctim.tv_nsec, amt_names_get(&session->corpus.ids, utterance));
        work->key_of[utterance] = (uint32_t)amt_names_add(&work->keys, key.text);
        work->costs[utterance] = (uint32_t)(info.st_size / COST_BYTES + 1);
    }
}

/* Takes from the cache what it has, unless most of it is of files that have since changed. */
static amt_status use_cache(extraction *work, amt_error *error) {
    amt_session *session = work->session;
    uint64_t useful = 0;
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        if (work->costs[u])
            useful +=
                amt_cache_find(&session->cache, amt_names_get(&work->keys, work->key_of[u])).size;
    if (useful < (session->cache.end - session->cache.start) / 2)
        return amt_cache_clear(&session->cache, error);
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
        if (work->costs[u])
            session->cepstra[u] =
                amt_cache_find(&session->cache, amt_names_get(&work->keys, work->key_of[u]));
        if (session->cepstra[u].size)
            work->costs[u] = 0;
    }
    return AMT_OK;
}

/* A file that cannot be read goes out empty; `collect_cepstra` then finds the cause. */
static amt_status load_file(void *context, size_t utterance, amt_buffer *bytes, amt_error *error) {
    amt_file_read(amt_corpus_source(&((extraction *)context)->session->corpus, utterance).text,
                  bytes, error);
    return AMT_OK;
}

static amt_status collect_cepstra(void *context, size_t utterance, amt_reader result,
                                  amt_error *error) {
    const extraction *work = context;
    amt_session *session = work->session;
    if (amt_get_u64(&result)) {
        const uint64_t digest = amt_get_u64(&result);
        return amt_cache_add(&session->cache, amt_names_get(&work->keys, work->key_of[utterance]),
                             result, digest, &session->cepstra[utterance], error);
    }
    amt_buffer bytes = {0};
    if (amt_file_read(amt_corpus_source(&session->corpus, utterance).text, &bytes, error) != AMT_OK)
        amt_corpus_reject(&session->corpus, utterance, error->message);
    else
        reject_file(session, utterance, amt_get_string(&result));
    amt_buffer_free(&bytes);
    return AMT_OK;
}

static amt_status extract(extraction *work, bool lasting, amt_error *error) {
    amt_session *session = work->session;
    const amt_cepstra_terms terms = {session->settings.frontend,
                                     session->settings.corpus.features.text[0], lasting};
    amt_job job = {.type = &amt_cepstra_job,
                   .n_items = session->corpus.utterances.n,
                   .costs = work->costs,
                   .batch_cost = BATCH_COST,
                   .context = work,
                   .name = amt_job_utterance_name,
                   .load = load_file,
                   .collect = collect_cepstra,
                   .watch = amt_job_watch};
    AMT_PUT(&job.shared, terms);
    amt_job_result result;
    const amt_status status = amt_cluster_run(session->run->cluster, &job, &result, error);
    amt_buffer_free(&job.shared);
    return status;
}

static amt_status open_cache(amt_session *session, bool lasting, amt_error *error) {
    amt_buffer heading = {0};
    amt_put_format(&heading, "amtrain cepstra, build %s, from %s\n", amt_cluster_build(),
                   session->settings.corpus.features.text[0] ? "mfc" : "audio");
    amt_settings_put_values(&session->settings, AMT_SHAPES_FEATURES, &heading);
    const amt_path path =
        amt_path_join(session->run->out, lasting ? "cepstra.cache" : "cepstra.scratch");
    const amt_status status = amt_cache_open(&session->cache, path.text,
                                             lasting ? amt_buffer_text(&heading) : NULL, error);
    amt_buffer_free(&heading);
    return status;
}

static amt_status summarise(amt_session *session, amt_error *error) {
    const int n_cepstra = session->settings.frontend.ncep;
    double sums[AMT_MAX_CEPSTRA] = {0};
    float largest[AMT_MAX_CEPSTRA] = {0};
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
        amt_cepstra_summary summary = {0};
        if (session->cepstra[u].size)
            AMT_TRY(amt_cache_read(&session->cache, session->cepstra[u], 0, sizeof summary,
                                   &summary, error));
        session->frames[u] = summary.n_frames;
        session->n_frames += summary.n_frames;
        for (int c = 0; c < n_cepstra; c++) {
            sums[c] += (double)summary.mean[c] * summary.n_frames;
            largest[c] = AMT_MAX(largest[c], summary.largest[c]);
        }
    }
    for (int c = 0; c < n_cepstra && session->n_frames; c++)
        session->mean_cepstrum[c] = (float)(sums[c] / (double)session->n_frames);
    amt_features_bound(&session->settings.frontend, largest, session->bounds);
    session->progress->frames = session->n_frames;
    return AMT_OK;
}

static amt_status load(extraction *work, bool lasting, amt_error *error) {
    amt_session *session = work->session;
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        if (session->corpus.utterances.at[u].problem < 0)
            inspect_file(work, u);
    AMT_TRY(amt_session_count_skipped(session, &(amt_failures){0}, error));
    AMT_TRY(open_cache(session, lasting, error));
    AMT_TRY(use_cache(work, error));
    AMT_TRY(extract(work, lasting, error));
    AMT_TRY(summarise(session, error));
    return amt_session_count_skipped(session, &(amt_failures){0}, error);
}

amt_status amt_dataset_load(amt_session *session, bool lasting, amt_error *error) {
    const size_t n = session->corpus.utterances.n;
    amt_session_stage(session, "features");
    session->cepstra = amt_alloc(n, sizeof *session->cepstra);
    session->frames = amt_alloc(n, sizeof *session->frames);
    extraction work = {.session = session,
                       .key_of = amt_alloc(n, sizeof(uint32_t)),
                       .costs = amt_alloc(n, sizeof(uint32_t))};
    const amt_status status = load(&work, lasting, error);
    amt_names_free(&work.keys);
    free(work.key_of);
    free(work.costs);
    return status;
}

uint64_t amt_dataset_digest(const amt_session *session) {
    amt_buffer bytes = {0};
    amt_phones_put(&session->corpus.dictionary.phones, &bytes);
    uint64_t digest = amt_digest(0, bytes.at, bytes.n);
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
        bytes.n = 0;
        amt_put_u64(&bytes, session->cepstra[u].digest);
        if (session->frames[u])
            amt_corpus_put_script(&session->corpus, u, &bytes);
        digest = amt_digest(digest, bytes.at, bytes.n);
    }
    amt_buffer_free(&bytes);
    return digest;
}

amt_status amt_dataset_put(const amt_session *session, size_t utterance, amt_buffer *item,
                           amt_error *error) {
    const amt_cached record = session->cepstra[utterance];
    const size_t size = record.size - sizeof(amt_cepstra_summary);
    amt_put_u64(item, session->frames[utterance]);
    AMT_TRY(amt_cache_read(&session->cache, record, sizeof(amt_cepstra_summary), size,
                           amt_buffer_extend(item, size), error));
    amt_corpus_put_script(&session->corpus, utterance, item);
    return AMT_OK;
}
