#include "amtrain/frontend/audio.h"
#include "amtrain/frontend/cepstra.h"
#include "jobs.h"

typedef struct {
    amt_cepstra_terms terms;
    amt_frontend *frontend;
    amt_floats samples, cepstra;
} extractor;

static void *open_extractor(amt_reader shared, const void *kernel) {
    extractor *self = amt_alloc(1, sizeof *self);
    AMT_GET(&shared, self->terms);
    self->frontend = amt_frontend_new(&self->terms.frontend, kernel);
    return self;
}

static void close_extractor(void *state) {
    extractor *self = state;
    amt_frontend_free(self->frontend);
    free(self->samples.at);
    free(self->cepstra.at);
    free(self);
}

static amt_status make_cepstra(extractor *self, amt_reader item, amt_cepstra_summary *summary,
                               amt_error *error) {
    const amt_frontend_settings *settings = &self->terms.frontend;
    const size_t size = amt_reader_left(&item);
    const amt_reader file = amt_reader_of(amt_get_view(&item, size, 1), size);
    if (self->terms.from_mfc) {
        AMT_TRY(amt_mfc_decode(file, settings->ncep, &self->cepstra, error));
    } else {
        AMT_TRY(amt_audio_decode(file, settings->samprate, &self->samples, error));
        amt_frontend_cepstra(self->frontend, &self->samples, &self->cepstra);
    }
    return amt_cepstra_normalise(settings, &self->cepstra, summary, error);
}

static void extract(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    (void)tally;
    extractor *self = state;
    amt_cepstra_summary summary;
    amt_error error;
    const bool made = make_cepstra(self, item, &summary, &error) == AMT_OK;
    amt_put_u64(result, made);
    if (!made) {
        amt_put_string(result, error.message);
        return;
    }
    const size_t size = self->cepstra.n * sizeof(float);
    amt_put_u64(result,
                self->terms.wants_digest
                    ? amt_digest(amt_digest(0, &summary, sizeof summary), self->cepstra.at, size)
                    : 0);
    AMT_PUT(result, summary);
    amt_put(result, self->cepstra.at, size);
}

const amt_job_type amt_cepstra_job = {open_extractor, extract, close_extractor};
