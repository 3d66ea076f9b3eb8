/* Aligning a corpus with a given model. The paths wait in the scratch file until all are in, and
 * are then handed on in the order of the recordings. */
#include <string.h>

#include "census.h"
#include "dataset.h"
#include "pass.h"
#include "publish.h"

/* Zeros that were cut out this near the edge of a word are taken to lie outside it. */
#define SNAP_SECONDS 0.06

typedef struct {
    amt_session session;
    amt_model model;
    amt_failures failures;
    amt_cached *paths; /* [utterance] */
    amt_buffer bytes;
    amt_cuts cuts;
    AMT_ARRAY(amt_span) spans;
} alignment;

static amt_status keep_path(void *context, size_t utterance, amt_reader rest, amt_error *error) {
    alignment *self = context;
    return amt_cache_add(&self->session.cache, "",
                         amt_reader_of(rest.start + rest.offset, amt_reader_left(&rest)), 0,
                         &self->paths[utterance], error);
}

/* A boundary between frames lies midway between their windows' middles. */
static void find_times(alignment *self, const amt_alignment *path,
                       const amt_cepstra_summary *summary) {
    const amt_frontend_settings *frontend = &self->session.settings.frontend;
    const double rate = frontend->samprate, shift = amt_frontend_shift(frontend);
    double length = summary->end - summary->start, origin = summary->start, frames = 0;
    AMT_EACH (const amt_cut, cut, self->cuts)
        length -= cut->length;
    amt_span *spans = AMT_RESIZE(self->spans, path->n_stays);
    for (size_t i = 0, n_passed = 0; i <= path->n_stays;
         frames += i < path->n_stays ? path->stays[i].n_frames : 0, i++) {
        const double at =
            i == 0 ? 0
            : i == path->n_stays
                ? length
                : AMT_MIN(frames * shift + (frontend->wlen * rate - shift) / 2, length);
        const bool is_edge =
            i == 0 || i == path->n_stays || path->stays[i].word != path->stays[i - 1].word;
        double next_edge = at;
        for (size_t j = i; j < path->n_stays && path->stays[j].word == path->stays[i].word &&
                           next_edge < at + SNAP_SECONDS * rate;
             j++)
            next_edge += path->stays[j].n_frames * shift;
        const bool awaits_edge = !is_edge && next_edge < at + SNAP_SECONDS * rate;
        while (n_passed < self->cuts.n && !awaits_edge &&
               self->cuts.at[n_passed].at < at - is_edge * SNAP_SECONDS * rate)
            origin += self->cuts.at[n_passed++].length;
        if (i > 0)
            spans[i - 1].end = (origin + at) / rate;
        while (n_passed < self->cuts.n && is_edge &&
               self->cuts.at[n_passed].at <= at + SNAP_SECONDS * rate)
            origin += self->cuts.at[n_passed++].length;
        if (i < path->n_stays)
            spans[i].start = (origin + at) / rate;
    }
}

static amt_status recall(alignment *self, amt_aligned *aligned, amt_error *error) {
    const amt_cache *cache = &self->session.cache;
    const amt_cached cepstra = self->session.cepstra[aligned->utterance],
                     path = self->paths[aligned->utterance];
    amt_cepstra_summary summary;
    AMT_TRY(amt_cache_read(cache, cepstra, 0, sizeof summary, &summary, error));
    const size_t size = summary.n_cuts * sizeof(amt_cut);
    AMT_TRY(amt_cache_read(cache, cepstra, cepstra.size - size, size,
                           AMT_RESIZE(self->cuts, summary.n_cuts), error));
    AMT_TRY(amt_cache_read(cache, path, 0, path.size, AMT_RESIZE(self->bytes, path.size), error));
    const double rate = self->session.settings.frontend.samprate;
    aligned->path = amt_alignment_of(amt_reader_of(self->bytes.at, self->bytes.n));
    amt_census_add_path(&self->session, &aligned->path);
    find_times(self, &aligned->path, &summary);
    aligned->spans = self->spans.at;
    aligned->place = (amt_span){summary.start / rate, summary.end / rate};
    aligned->recording_seconds = summary.whole / rate;
    return AMT_OK;
}

static int compare_places(const void *a, const void *b) {
    const amt_utterance *x = *(const amt_utterance *const *)a,
                        *y = *(const amt_utterance *const *)b;
    if (x->recording != y->recording)
        return x->recording < y->recording ? -1 : 1;
    return x->excerpt.start != y->excerpt.start ? (x->excerpt.start < y->excerpt.start ? -1 : 1)
                                                : (x > y) - (x < y);
}

static amt_status hand_on(alignment *self, const amt_alignment_sink *sink, amt_error *error) {
    amt_session *session = &self->session;
    const amt_corpus *corpus = &session->corpus;
    AMT_TRY(sink->begin(sink->context, corpus, error));
    AMT_ARRAY(const amt_utterance *) order = {0};
    for (size_t u = 0; u < corpus->utterances.n; u++)
        if (session->frames[u])
            AMT_PUSH(order, &corpus->utterances.at[u]);
    if (order.at)
        qsort(order.at, order.n, sizeof(void *), compare_places);
    amt_status status = AMT_OK;
    for (size_t i = 0; status == AMT_OK && i < order.n; i++) {
        amt_aligned aligned = {.corpus = corpus,
                               .utterance = (size_t)(order.at[i] - corpus->utterances.at),
                               .frame_rate = session->settings.frontend.frate};
        status = recall(self, &aligned, error);
        if (status == AMT_OK)
            status = sink->take(sink->context, &aligned, error);
        if (status == AMT_OK)
            status = amt_session_watch(session, 1, error);
    }
    free(order.at);
    AMT_TRY(status);
    return sink->finish(sink->context, corpus, error);
}

static amt_status align(alignment *self, const amt_run *run, const amt_alignment_sink *sink,
                        amt_error *error) {
    amt_session *session = &self->session;
    amt_settings *settings = &session->settings;
    AMT_TRY(amt_session_start(session, run, error));
    settings->corpus.keeps_unknown = true;
    if (amt_settings_origin(settings, "train.max_skipped") <= AMT_FROM_RECIPE)
        settings->train.max_skipped = 1;
    AMT_TRY(amt_dataset_load(session, &self->model, AMT_CEPSTRA_USED_ONCE, error));
    self->paths = amt_alloc(session->corpus.utterances.n, sizeof *self->paths);
    amt_session_stage(session, "align");
    session->progress->pass = 1;
    session->work_now = 1;
    AMT_TRY(
        amt_pass_align(session, settings, &self->model, keep_path, self, &self->failures, error));
    amt_session_stage(session, "writing");
    AMT_TRY(amt_session_list_skipped(session, &self->failures, error));
    AMT_TRY(amt_publish_dictionary(session, AMT_ALIGNED_DICTIONARY, error));
    return hand_on(self, sink, error);
}

amt_status amt_align(const amt_run *run, const amt_alignment_sink *sink, amt_error *error) {
    alignment *self = amt_alloc(1, sizeof *self);
    const amt_status status = align(self, run, sink, error);
    amt_session_free(&self->session);
    amt_model_free(&self->model);
    void *blocks[] = {self->failures.at, self->paths,    self->bytes.at,
                      self->cuts.at,     self->spans.at, self};
    for (size_t i = 0; i < AMT_COUNT(blocks); i++)
        free(blocks[i]);
    return status;
}
