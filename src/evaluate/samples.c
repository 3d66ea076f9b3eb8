/* From the test set's recordings to bare 16-bit samples at the model's rate. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "amtrain/base/text.h"
#include "amtrain/base/threads.h"
#include "trial.h"

/* PocketSphinx's, where feat.params has none. */
#define USUAL_UPPERF 6855.4976

enum {
    LOWEST_RATE = 4000,
    HIGHEST_RATE = 384000,
    MAX_MINUTES = 60,
    SOURCES_PER_THREAD = 16,
    NONE = -1
};

typedef struct {
    double samprate, upperf;
    double *next; /* what the next field is the value of, or NULL */
} band;

static amt_status read_band(void *context, char *line, size_t number, amt_error *error) {
    (void)number;
    band *self = context;
    for (const char *field; (field = amt_text_field(&line)) && field[0] != '#';) {
        if (self->next)
            *self->next = strtod(field, NULL);
        if (self->next == &self->samprate &&
            !(self->samprate >= LOWEST_RATE && self->samprate <= HIGHEST_RATE))
            return AMT_FAIL(
                error,
                "-samprate cannot be '%.100s'; write the model's samples per second, from %d to %d",
                field, LOWEST_RATE, HIGHEST_RATE);
        self->next = strcmp(field, "-samprate") == 0 ? &self->samprate
                     : strcmp(field, "-upperf") == 0 ? &self->upperf
                                                     : NULL;
    }
    return AMT_OK;
}

/* SphinxTrain leaves the rate out. It is then the project's, if the model's filters fit in that. */
static amt_status find_rate(amt_trial *trial, amt_error *error) {
    const amt_path path = amt_path_join(trial->request->model, "feat.params");
    const int given = trial->request->settings->frontend.samprate;
    band model = {.upperf = USUAL_UPPERF};
    if (amt_exists(path.text))
        AMT_TRY(amt_text_read(path.text, read_band, &model, error));
    trial->sample_rate = model.samprate > 0                   ? (int)model.samprate
                         : given && given >= 2 * model.upperf ? given
                                                              : AMT_USUAL_RATE;
    if (model.samprate <= 0)
        amt_problem_add(trial->corpus->problems, AMT_NOTE_SETTINGS,
                        "%s gives no -samprate, so the model is taken to be for %d samples per "
                        "second; if it is not, add that line",
                        path.text, trial->sample_rate);
    return AMT_OK;
}

typedef struct {
    amt_audio_fault fault;
    amt_status written;
    char *message;  /* for either */
    ptrdiff_t next; /* sentence from the same source */
} outcome;

typedef struct {
    amt_trial *trial;
    ptrdiff_t *firsts;   /* [source] */
    outcome *outcomes;   /* [sentence] */
    size_t first_source; /* of the round */
} converter;

static amt_audio_fault read_source(const amt_trial *trial, size_t source, amt_floats *samples,
                                   amt_error *error) {
    const char *path = amt_names_get(&trial->corpus->sources, source);
    struct stat info;
    if (stat(path, &info) == 0 && info.st_size > AMT_MAX_RECORDING_BYTES)
        return AMT_AUDIO_FAULT(AMT_AUDIO_TOO_LONG, error, "it is larger than the limit of 1 GiB");
    amt_buffer bytes = {0};
    amt_audio_facts facts;
    amt_file_read(path, &bytes, error); /* amt_corpus_reject_audio says why it stayed empty */
    const amt_audio_fault fault = amt_audio_decode(
        amt_reader_of(bytes.at, bytes.n),
        amt_corpus_request(trial->corpus, source, trial->sample_rate), samples, &facts, error);
    amt_buffer_free(&bytes);
    return fault;
}

static amt_audio_fault cut(const amt_trial *trial, amt_excerpt excerpt, const amt_floats *samples,
                           amt_buffer *bytes, amt_error *error) {
    const double frame_rate = trial->request->settings->frontend.frate;
    if (excerpt.unit == AMT_FRAMES)
        excerpt = (amt_excerpt){AMT_SECONDS, excerpt.start / frame_rate,
                                excerpt.end < 0 ? -1 : (excerpt.end + 1) / frame_rate};
    size_t first = 0, count = 0;
    const amt_audio_fault fault =
        amt_excerpt_locate(excerpt, samples->n, trial->sample_rate, &first, &count, error);
    if (fault)
        return fault;
    if (count > (size_t)MAX_MINUTES * 60 * (size_t)trial->sample_rate)
        return AMT_AUDIO_FAULT(AMT_AUDIO_TOO_LONG, error,
                               "it is longer than a test utterance's limit of %d minutes",
                               MAX_MINUTES);
    int16_t *to = amt_buffer_extend(bytes, count * sizeof *to);
    bool varies = false;
    for (size_t i = 0; i < count; i++) {
        to[i] = (int16_t)lrintf(AMT_MIN(AMT_MAX(samples->at[first + i], INT16_MIN), INT16_MAX));
        varies |= to[i] != to[0];
    }
    return varies ? AMT_AUDIO_GOOD
                  : AMT_AUDIO_FAULT(AMT_AUDIO_SILENT, error, "all its samples are the same");
}

static void convert_source(void *context, size_t index) {
    const converter *self = context;
    const amt_trial *trial = self->trial;
    const size_t source = self->first_source + index;
    if (self->firsts[source] == NONE)
        return;
    amt_floats samples = {0};
    amt_buffer bytes = {0};
    amt_error error;
    const amt_audio_fault fault = read_source(trial, source, &samples, &error);
    for (ptrdiff_t s = self->firsts[source]; s != NONE; s = self->outcomes[s].next, bytes.n = 0) {
        outcome *result = &self->outcomes[s];
        const amt_utterance *entry =
            &trial->corpus->utterances.at[trial->scores.sentences.at[s].utterance];
        result->fault = fault ? fault : cut(trial, entry->excerpt, &samples, &bytes, &error);
        if (!result->fault)
            result->written =
                amt_file_replace(amt_path_format("%s/%td.raw", trial->scratch.text, s).text, &bytes,
                                 AMT_VOLATILE, &error);
        if (result->fault || result->written != AMT_OK)
            result->message = amt_duplicate(error.message, strlen(error.message) + 1, 1);
        else
            trial->seconds[s] = (double)bytes.n / sizeof(int16_t) / trial->sample_rate;
    }
    free(samples.at);
    amt_buffer_free(&bytes);
}

static void link_sentences(converter *self, size_t n_sources) {
    const amt_trial *trial = self->trial;
    for (size_t source = 0; source < n_sources; source++)
        self->firsts[source] = NONE;
    for (size_t s = 0; s < trial->scores.sentences.n; s++) {
        const amt_utterance *entry =
            &trial->corpus->utterances.at[trial->scores.sentences.at[s].utterance];
        if (entry->problem < 0) {
            self->outcomes[s].next = self->firsts[entry->source];
            self->firsts[entry->source] = (ptrdiff_t)s;
        }
    }
}

amt_status amt_trial_write_samples(amt_trial *trial, amt_error *error) {
    AMT_TRY(find_rate(trial, error));
    const size_t n_sources = amt_names_count(&trial->corpus->sources),
                 round = (size_t)trial->n_threads * SOURCES_PER_THREAD;
    converter self = {trial, amt_alloc(n_sources, sizeof *self.firsts),
                      amt_alloc(trial->scores.sentences.n, sizeof *self.outcomes), 0};
    link_sentences(&self, n_sources);
    amt_status status = AMT_OK;
    for (; self.first_source < n_sources && status == AMT_OK; self.first_source += round) {
        amt_parallel_for(trial->n_threads, AMT_MIN(round, n_sources - self.first_source),
                         convert_source, &self);
        status = trial->request->watch(trial->request->context, "reading",
                                       (double)self.first_source / (double)n_sources, error);
    }
    for (size_t s = 0; s < trial->scores.sentences.n; s++) {
        const outcome *result = &self.outcomes[s];
        if (result->fault)
            amt_corpus_reject_audio(trial->corpus, trial->scores.sentences.at[s].utterance,
                                    result->fault, result->message);
        else if (result->written != AMT_OK && status == AMT_OK)
            status = AMT_FAIL(error, "%s", result->message);
        free(result->message);
    }
    free(self.firsts);
    free(self.outcomes);
    return status == AMT_OK ? amt_problems_judge(trial->corpus->problems, error) : status;
}
