#include <math.h>
#include <string.h>

#include "amtrain/frontend/cepstra.h"
#include "jobs.h"

typedef struct {
    amt_cepstra_terms terms;
    amt_frontend *frontend, *copiers[AMT_N_COPIES];
    amt_audio_facts facts;
    amt_cuts cuts;
    amt_floats samples, kept, copy, whole,
        cepstra; /* `whole` has the cepstra of all the file, once needed */
} extractor;

static void *open_extractor(amt_reader shared, const void *kernel) {
    extractor *self = amt_alloc(1, sizeof *self);
    AMT_GET(&shared, self->terms);
    self->frontend = amt_frontend_new(&self->terms.frontend, 1, kernel);
    for (int i = 0; i < AMT_N_COPIES; i++)
        self->copiers[i] = amt_frontend_new(&self->terms.frontend,
                                            1 + (2 * i - 1) * self->terms.speed_change, kernel);
    return self;
}

static void close_extractor(void *state) {
    extractor *self = state;
    amt_frontend_free(self->frontend);
    free(self->samples.at);
    for (int i = 0; i < AMT_N_COPIES; i++)
        amt_frontend_free(self->copiers[i]);
    free(self->kept.at);
    free(self->copy.at);
    free(self->cuts.at);
    free(self->whole.at);
    free(self->cepstra.at);
    free(self);
}

static void place(amt_cepstra_summary *summary, size_t first, size_t count, size_t whole) {
    summary->start = (uint32_t)first;
    summary->end = (uint32_t)AMT_MIN(first + count, whole);
    summary->whole = (uint32_t)whole;
}

/* Puts their cepstra after the original's. */
static void add_copies(extractor *self, const float *samples, size_t n_samples,
                       amt_cepstra_summary *summary) {
    for (int i = 0; i < AMT_N_COPIES && self->terms.speed_change > 0; i++) {
        amt_cepstra_summary own;
        amt_error unused;
        amt_frontend_cepstra(self->copiers[i], samples, n_samples, &self->copy);
        if (amt_cepstra_normalise(&self->terms.frontend, &self->copy, &own, &unused))
            continue;
        summary->n_copy_frames[i] = own.n_frames;
        for (int c = 0; c < self->terms.frontend.ncep; c++)
            summary->largest[c] = AMT_MAX(summary->largest[c], own.largest[c]);
        const size_t end = self->cepstra.n;
        AMT_RESIZE(self->cepstra, end + self->copy.n);
        memcpy(self->cepstra.at + end, self->copy.at, self->copy.n * sizeof(float));
    }
}

static amt_audio_fault cut_frames(extractor *self, amt_excerpt excerpt,
                                  amt_cepstra_summary *summary, amt_error *error) {
    const amt_frontend_settings *settings = &self->terms.frontend;
    if (!self->whole.n)
        amt_frontend_cepstra(self->frontend, self->samples.at, self->samples.n, &self->whole);
    const size_t n_cepstra = (size_t)settings->ncep, n_frames = self->whole.n / n_cepstra;
    size_t first = 0, count = 0;
    const amt_audio_fault fault =
        amt_excerpt_locate(excerpt, n_frames, settings->frate, &first, &count, error);
    if (fault)
        return fault;
    AMT_RESIZE(self->cepstra, count * n_cepstra);
    for (size_t c = 0; c < n_cepstra; c++)
        memcpy(self->cepstra.at + c * count, self->whole.at + c * n_frames + first,
               count * sizeof(float));
    const amt_audio_fault found = amt_cepstra_normalise(settings, &self->cepstra, summary, error);
    const size_t shift = (size_t)amt_frontend_shift(settings);
    place(summary, first * shift, count * shift,
          self->terms.from_mfc ? n_frames * shift : self->samples.n);
    if (!found && !self->terms.from_mfc && summary->start < summary->end)
        add_copies(self, self->samples.at + summary->start,
                   (first + count == n_frames ? self->samples.n : summary->end) - summary->start,
                   summary);
    return found;
}

/* True only of what cannot be digital silence. */
static bool is_lively(const float *samples, size_t n) {
    enum { STEP = 64 };
    size_t i = 1;
    while (i < n && fabsf(samples[i] - samples[i - 1]) < STEP)
        i++;
    return i < n;
}

static amt_audio_fault cut_samples(extractor *self, amt_excerpt excerpt,
                                   amt_cepstra_summary *summary, amt_error *error) {
    size_t first = 0, count = 0;
    amt_audio_fault fault = amt_excerpt_locate(
        excerpt, self->samples.n, self->terms.frontend.samprate, &first, &count, error);
    if (fault)
        return fault;
    const float *samples = self->samples.at + first;
    const size_t n_given = count;
    if (self->terms.cut_zeros && amt_audio_cut_zeros(samples, count, self->terms.frontend.samprate,
                                                     &self->kept, &self->cuts)) {
        samples = self->kept.at;
        count = self->kept.n;
    }
    if (self->terms.use == AMT_CEPSTRA_UNUSED && is_lively(samples, count)) {
        *summary = (amt_cepstra_summary){
            .n_frames = (uint32_t)amt_frontend_count_frames(self->frontend, count)};
    } else {
        amt_frontend_cepstra(self->frontend, samples, count, &self->cepstra);
        fault = amt_cepstra_normalise(&self->terms.frontend, &self->cepstra, summary, error);
    }
    if (!fault)
        add_copies(self, samples, count, summary);
    place(summary, first, n_given, self->samples.n);
    summary->n_cuts = count < n_given ? (uint32_t)self->cuts.n : 0;
    summary->seconds_cut = (float)(n_given - count) / (float)self->terms.frontend.samprate;
    summary->bandwidth = amt_frontend_bandwidth(self->frontend, samples, count);
    return fault;
}

static void put_cepstra(const extractor *self, amt_cepstra_summary *summary, amt_buffer *result) {
    const size_t size = self->terms.use == AMT_CEPSTRA_UNUSED ? 0 : self->cepstra.n * sizeof(float),
                 cuts_size = summary->n_cuts * sizeof(amt_cut);
    summary->facts = self->facts;
    const size_t digest_at = result->n;
    amt_put_u64(result, 0);
    amt_put_u32(result, (uint32_t)(sizeof *summary + size + cuts_size));
    const size_t start = result->n;
    AMT_PUT(result, *summary);
    amt_put(result, self->cepstra.at, size);
    amt_put(result, self->cuts.at, cuts_size);
    const uint64_t digest = self->terms.use == AMT_CEPSTRA_KEPT
                                ? amt_digest(0, result->at + start, result->n - start)
                                : 0;
    memcpy(result->at + digest_at, &digest, sizeof digest);
}

static void extract(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    (void)tally;
    extractor *self = state;
    amt_audio_request request;
    AMT_GET(&item, request);
    const size_t n_excerpts = amt_get_count(&item, sizeof(amt_excerpt));
    const amt_excerpt *excerpts = amt_get_view(&item, n_excerpts, sizeof *excerpts);
    const size_t size = amt_reader_left(&item);
    const amt_reader file = amt_reader_of(amt_get_view(&item, size, 1), size);
    amt_error error;
    self->whole.n = 0;
    const amt_audio_fault file_fault =
        self->terms.from_mfc
            ? amt_mfc_decode(file, self->terms.frontend.ncep, &self->whole, &error)
            : amt_audio_decode(file, request, &self->samples, &self->facts, &error);
    for (size_t i = 0; i < n_excerpts; i++) {
        amt_cepstra_summary summary;
        const bool by_frames = self->terms.from_mfc || excerpts[i].unit == AMT_FRAMES;
        const amt_audio_fault fault =
            file_fault
                ? file_fault
                : (by_frames ? cut_frames : cut_samples)(self, excerpts[i], &summary, &error);
        amt_put_u32(result, fault);
        if (fault)
            amt_put_string(result, error.message);
        else
            put_cepstra(self, &summary, result);
    }
}

const amt_job_type amt_cepstra_job = {open_extractor, extract, close_extractor};
