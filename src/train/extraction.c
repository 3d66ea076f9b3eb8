#include "extraction.h"

#include <sys/stat.h>

enum { COST_BYTES = 1024, BATCH_COST = 2048, NONE = -1 };

/* The job's items are the corpus's sources, each with those of its utterances that are wanted. */
typedef struct {
    amt_session *session;
    amt_cepstra_use use;
    amt_cepstra_summary *summaries;
    amt_names stamps;
    struct source {
        int32_t stamp;           /* what tells this state of the file from any other */
        int32_t first_utterance; /* the list goes on in `next` */
    } * sources;
    int32_t *next;
    uint32_t *costs;
} extraction;

static const char *path_of(const extraction *work, size_t source) {
    return amt_names_get(&work->session->corpus.sources, source);
}

/* The change time is in the stamp because copying can keep a file's size and modification time. */
static void inspect(extraction *work, size_t utterance) {
    amt_corpus *corpus = &work->session->corpus;
    const size_t source = corpus->utterances.at[utterance].source;
    const char *path = path_of(work, source);
    struct stat info;
    amt_error error;
    if (work->costs[source])
        return;
    if (stat(path, &info) != 0) {
        amt_file_fail(&error, "read", path);
        amt_corpus_reject(corpus, utterance, AMT_SKIP_MISSING, "%s", error.message);
    } else if (info.st_size > AMT_MAX_RECORDING_BYTES) {
        amt_corpus_reject(corpus, utterance, AMT_BAD_SIZE,
                          "%s: it is larger than the limit of 1 GiB", path);
    } else {
        const amt_audio_request request =
            amt_corpus_request(corpus, source, work->session->settings.frontend.samprate);
        const amt_path stamp = amt_path_format(
            "%ju %jd %jd.%ld %jd.%ld %d %d", (uintmax_t)info.st_ino, (intmax_t)info.st_size,
            (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec, (intmax_t)info.st_ctim.tv_sec,
            info.st_ctim.tv_nsec, request.channel, request.raw_rate);
        work->sources[source].stamp = amt_names_add(&work->stamps, stamp.text);
        work->costs[source] = (uint32_t)(info.st_size / COST_BYTES + 1);
    }
}

static amt_path key_of(const extraction *work, size_t utterance) {
    const amt_corpus *corpus = &work->session->corpus;
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    return amt_path_format("%s %d %a %a %s",
                           amt_names_get(&work->stamps, (size_t)work->sources[entry->source].stamp),
                           (int)entry->excerpt.unit, entry->excerpt.start, entry->excerpt.end,
                           amt_names_get(&corpus->ids, utterance));
}

static amt_status open_cache(const extraction *work, amt_error *error) {
    amt_session *session = work->session;
    const bool kept = work->use == AMT_CEPSTRA_KEPT;
    amt_buffer heading = {0};
    amt_put_format(&heading, "amtrain cepstra, build %s, from %s\n", amt_cluster_build(),
                   session->settings.corpus.features.text[0] ? "mfc" : "audio");
    amt_settings_put_values(&session->settings, AMT_SHAPES_FEATURES, &heading);
    const amt_path path =
        amt_path_join(session->run->out, kept ? "cepstra.cache" : "cepstra.scratch");
    const amt_status status =
        amt_cache_open(&session->cache, path.text, kept ? amt_buffer_text(&heading) : NULL, error);
    amt_buffer_free(&heading);
    return status;
}

/* Takes from the cache what it has, unless most of it is of files that have since changed. */
static amt_status use_cache(extraction *work, amt_error *error) {
    amt_session *session = work->session;
    const size_t n = session->corpus.utterances.n;
    AMT_TRY(open_cache(work, error));
    uint64_t useful = 0;
    for (size_t u = 0; u < n && session->cache.records.n; u++) {
        if (session->corpus.utterances.at[u].problem < 0)
            session->cepstra[u] = amt_cache_find(&session->cache, key_of(work, u).text);
        useful += session->cepstra[u].size;
    }
    const bool is_stale = useful < (session->cache.end - session->cache.start) / 2;
    for (size_t u = 0; u < n; u++) {
        if (is_stale)
            session->cepstra[u] = (amt_cached){0};
        if (session->cepstra[u].size)
            AMT_TRY(amt_cache_read(&session->cache, session->cepstra[u], 0, sizeof *work->summaries,
                                   &work->summaries[u], error));
    }
    return is_stale ? amt_cache_clear(&session->cache, error) : AMT_OK;
}

static void list_wanted(extraction *work) {
    const amt_corpus *corpus = &work->session->corpus;
    for (size_t source = 0; source < amt_names_count(&corpus->sources); source++)
        work->sources[source].first_utterance = NONE;
    for (size_t u = corpus->utterances.n; u-- > 0;) {
        if (corpus->utterances.at[u].problem < 0 && !work->session->cepstra[u].size) {
            int32_t *first = &work->sources[corpus->utterances.at[u].source].first_utterance;
            work->next[u] = *first;
            *first = (int32_t)u;
        }
    }
    for (size_t source = 0; source < amt_names_count(&corpus->sources); source++)
        work->costs[source] *= work->sources[source].first_utterance != NONE;
}

static const char *name_source(void *context, size_t source) {
    return path_of(context, source);
}

/* A file that cannot be read goes out empty; the cause is found when its result comes in. */
static amt_status load_source(void *context, size_t source, amt_buffer *bytes, amt_error *error) {
    const extraction *work = context;
    const amt_corpus *corpus = &work->session->corpus;
    const amt_audio_request request =
        amt_corpus_request(corpus, source, work->session->settings.frontend.samprate);
    uint32_t n = 0;
    for (int32_t u = work->sources[source].first_utterance; u != NONE; u = work->next[u])
        n++;
    AMT_PUT(bytes, request);
    amt_put_u32(bytes, n);
    for (int32_t u = work->sources[source].first_utterance; u != NONE; u = work->next[u])
        AMT_PUT(bytes, corpus->utterances.at[u].excerpt);
    amt_file_read(path_of(work, source), bytes, error);
    return AMT_OK;
}

static amt_status collect_source(void *context, size_t source, amt_reader result,
                                 amt_error *error) {
    const extraction *work = context;
    amt_session *session = work->session;
    for (int32_t u = work->sources[source].first_utterance; u != NONE; u = work->next[u]) {
        const amt_audio_fault fault = amt_get_u32(&result);
        if (fault) {
            amt_corpus_reject_audio(&session->corpus, (size_t)u, fault, amt_get_string(&result));
            continue;
        }
        const uint64_t digest = amt_get_u64(&result);
        const size_t size = amt_get_count(&result, 1);
        const amt_reader body = amt_reader_of(amt_get_view(&result, size, 1), size);
        amt_get(&(amt_reader){body.start, body.size, 0, false}, &work->summaries[u],
                sizeof *work->summaries);
        if (work->use != AMT_CEPSTRA_UNUSED)
            AMT_TRY(amt_cache_add(&session->cache, key_of(work, (size_t)u).text, body, digest,
                                  &session->cepstra[u], error));
    }
    return work->use == AMT_CEPSTRA_UNUSED ? AMT_OK
                                           : amt_problems_judge(session->corpus.problems, error);
}

static amt_status run(extraction *work, amt_error *error) {
    amt_session *session = work->session;
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        if (session->corpus.utterances.at[u].problem < 0)
            inspect(work, u);
    if (work->use != AMT_CEPSTRA_UNUSED) {
        AMT_TRY(amt_problems_judge(session->corpus.problems, error));
        AMT_TRY(use_cache(work, error));
    }
    list_wanted(work);
    const amt_cepstra_terms terms = {
        session->settings.frontend, work->use, session->settings.corpus.features.text[0],
        session->settings.corpus.cut_zeros,
        work->use == AMT_CEPSTRA_KEPT ? session->settings.corpus.speed_change : 0};
    amt_job job = {.type = &amt_cepstra_job,
                   .n_items = amt_names_count(&session->corpus.sources),
                   .costs = work->costs,
                   .batch_cost = BATCH_COST,
                   .context = work,
                   .name = name_source,
                   .load = load_source,
                   .collect = collect_source,
                   .watch = amt_job_watch};
    AMT_PUT(&job.shared, terms);
    amt_job_result result;
    const amt_status status = amt_cluster_run(session->run->cluster, &job, &result, error);
    amt_buffer_free(&job.shared);
    return status;
}

amt_status amt_extract(amt_session *session, amt_cepstra_use use, amt_cepstra_summary *summaries,
                       amt_error *error) {
    const size_t n_sources = amt_names_count(&session->corpus.sources);
    extraction work = {.session = session,
                       .use = use,
                       .summaries = summaries,
                       .sources = amt_alloc(n_sources, sizeof *work.sources),
                       .next = amt_alloc(session->corpus.utterances.n, sizeof *work.next),
                       .costs = amt_alloc(n_sources, sizeof *work.costs)};
    const amt_status status = run(&work, error);
    amt_names_free(&work.stamps);
    free(work.sources);
    free(work.next);
    free(work.costs);
    return status;
}
