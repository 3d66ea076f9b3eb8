/* Running pocketsphinx_batch over batches of sentences.
 *
 * A decoder carries its noise estimate, its dither and a live mean from one sentence to the next.
 * So each batch has a process of its own, and where batches end depends on the audio alone. */
#include <errno.h>
#include <string.h>

#include "amtrain/base/process.h"
#include "amtrain/base/text.h"
#include "amtrain/base/threads.h"
#include "trial.h"

/* Each batch loads the models again. */
#define LEAST_BATCH_SECONDS 90.0
#define MOST_BATCHES 64
#define POLL_SECONDS 0.005

typedef struct {
    size_t first, end; /* sentences */
    double seconds;
    pid_t process; /* 0 unless it is running */
} batch;

typedef struct {
    amt_trial *trial;
    AMT_ARRAY(batch) batches;
    size_t n_started, n_ended;
    double seconds, seconds_done;
    bool *is_answered; /* [sentence] */
} decoder;

static void plan(decoder *self) {
    const amt_trial *trial = self->trial;
    const size_t n = trial->scores.sentences.n;
    for (size_t s = 0; s < n; s++)
        self->seconds += trial->seconds[s];
    const size_t n_batches =
        AMT_MIN((size_t)(self->seconds / LEAST_BATCH_SECONDS) + 1, MOST_BATCHES);
    batch next = {0};
    double seconds = 0;
    for (size_t s = 0; s < n; s++) {
        seconds += trial->seconds[s];
        next.seconds += trial->seconds[s];
        next.end = s + 1;
        if (next.seconds > 0 && (s + 1 == n || seconds * (double)n_batches >=
                                                   self->seconds * (double)(self->batches.n + 1))) {
            AMT_PUSH(self->batches, next);
            next = (batch){.first = s + 1};
        }
    }
}

static amt_path file_of(const decoder *self, const batch *part, const char *ending) {
    return amt_path_format("%s/%zu.%s", self->trial->scratch.text, part->first, ending);
}

static amt_status write_list(const decoder *self, const batch *part, amt_error *error) {
    amt_buffer list = {0};
    for (size_t s = part->first; s < part->end; s++)
        if (self->trial->seconds[s] > 0)
            amt_put_format(&list, "%zu\n", s);
    const amt_status status =
        amt_file_replace(file_of(self, part, "ctl").text, &list, AMT_VOLATILE, error);
    amt_buffer_free(&list);
    return status;
}

/* The weights and the beams apply to all of the decoder's passes, as in SphinxTrain. */
static amt_status start(const decoder *self, batch *part, amt_error *error) {
    AMT_TRY(write_list(self, part, error));
    const amt_trial *trial = self->trial;
    const amt_evaluate_settings *settings = &trial->request->settings->evaluate;
    const char *grammar = settings->grammar.text;
    const amt_path weight = amt_path_format("%.15g", settings->language_weight),
                   penalty = amt_path_format("%.15g", settings->insertion_penalty),
                   beam = amt_path_format("%.15g", settings->beam),
                   word_beam = amt_path_format("%.15g", settings->word_beam),
                   rate = amt_path_format("%d", trial->sample_rate),
                   words = amt_path_join(trial->scratch.text, AMT_TRIAL_DICTIONARY),
                   model = amt_path_join(trial->scratch.text, AMT_TRIAL_LANGUAGE_MODEL),
                   list = file_of(self, part, "ctl"), heard = file_of(self, part, "hyp");
    const char *const options[][2] = {{"-hmm", trial->request->model},
                                      {"-samprate", rate.text},
                                      {"-dict", words.text},
                                      {!*grammar                        ? "-lm"
                                       : amt_ends_with(grammar, ".fsg") ? "-fsg"
                                                                        : "-jsgf",
                                       *grammar ? grammar : model.text},
                                      {"-ctl", list.text},
                                      {"-hyp", heard.text},
                                      {"-adcin", "yes"},
                                      {"-cepdir", trial->scratch.text},
                                      {"-cepext", ".raw"},
                                      {"-lw", weight.text},
                                      {"-fwdflatlw", weight.text},
                                      {"-bestpathlw", weight.text},
                                      {"-wip", penalty.text},
                                      {"-beam", beam.text},
                                      {"-fwdflatbeam", beam.text},
                                      {"-pbeam", beam.text},
                                      {"-lpbeam", beam.text},
                                      {"-lponlybeam", beam.text},
                                      {"-wbeam", word_beam.text},
                                      {"-fwdflatwbeam", word_beam.text}};
    const char *arguments[2 * AMT_COUNT(options) + 2] = {settings->decoder.text};
    memcpy(arguments + 1, options, sizeof options);
    const pid_t process = amt_process_start(arguments, file_of(self, part, "log").text);
    if (process < 0)
        return AMT_FAIL(error, "cannot run the decoder '%s': %s; %s", arguments[0], strerror(errno),
                        errno == EAGAIN || errno == ENOMEM
                            ? "lower run.threads"
                            : "install Debian's or Ubuntu's package pocketsphinx, or set "
                              "evaluate.decoder to the path of pocketsphinx_batch");
    part->process = process;
    return AMT_OK;
}

/* A line is `WORDS (SENTENCE SCORE)`. */
static amt_status read_heard(void *context, char *line, size_t number, amt_error *error) {
    (void)number;
    const decoder *self = context;
    amt_trial *trial = self->trial;
    char *mark = strrchr(line, '('), *end = NULL;
    const size_t s = mark ? strtoul(mark + 1, &end, 10) : SIZE_MAX;
    if (s >= trial->scores.sentences.n || end == mark + 1 || trial->seconds[s] <= 0 ||
        self->is_answered[s])
        return AMT_FAIL(error,
                        "the decoder wrote '%.100s', which is no result that was asked for; "
                        "set evaluate.decoder to pocketsphinx_batch",
                        line);
    self->is_answered[s] = true;
    *mark = 0;
    amt_dictionary *dictionary = &trial->corpus->dictionary;
    for (const char *field; (field = amt_text_field(&line));) {
        const uint32_t word = (uint32_t)amt_dictionary_add_unknown(dictionary, field);
        if (!amt_dictionary_is_noise(dictionary, word))
            AMT_PUSH(trial->scores.sentences.at[s].heard, word);
    }
    return AMT_OK;
}

static amt_status finish(decoder *self, const batch *part, int status, amt_error *error) {
    const amt_path log = file_of(self, part, "log"), heard = file_of(self, part, "hyp");
    self->seconds_done += part->seconds;
    if (self->n_ended++ == 0)
        AMT_TRY(amt_trial_check_phones(self->trial, log.text, error));
    if (status != 0 || !amt_exists(heard.text))
        return amt_trial_explain(self->trial, log.text, status, error);
    return amt_text_read(heard.text, read_heard, self, error);
}

static amt_status run(decoder *self, amt_error *error) {
    const amt_evaluation *request = self->trial->request;
    while (self->n_ended < self->batches.n) {
        while (self->n_started <
               AMT_MIN(self->batches.n, self->n_ended + (size_t)self->trial->n_threads))
            AMT_TRY(start(self, &self->batches.at[self->n_started++], error));
        amt_sleep(POLL_SECONDS);
        batch *ended = NULL;
        int status = 0;
        AMT_EACH (batch, part, self->batches) {
            if (!ended && part->process && amt_process_poll(part->process, &status)) {
                part->process = 0;
                ended = part;
            }
        }
        /* Before the blame, as Ctrl-C reaches the decoders too. */
        AMT_TRY(request->watch(request->context, "decoding", self->seconds_done / self->seconds,
                               error));
        if (ended)
            AMT_TRY(finish(self, ended, status, error));
    }
    return AMT_OK;
}

amt_status amt_trial_decode(amt_trial *trial, amt_error *error) {
    decoder self = {.trial = trial,
                    .is_answered = amt_alloc(trial->scores.sentences.n, sizeof(bool))};
    plan(&self);
    const amt_status status = run(&self, error);
    AMT_EACH (const batch, part, self.batches)
        if (part->process)
            amt_process_kill(part->process);
    for (size_t s = 0; s < trial->scores.sentences.n && status == AMT_OK; s++) {
        const amt_sentence *sentence = &trial->scores.sentences.at[s];
        const char *id = amt_names_get(&trial->corpus->ids, sentence->utterance);
        if (!self.is_answered[s])
            amt_corpus_reject(trial->corpus, sentence->utterance, AMT_SKIP_UNDECODED,
                              "'%.200s' has no result", id);
        else if (sentence->said.n && !sentence->heard.n)
            amt_problem_add(trial->corpus->problems, AMT_NOTE_UNHEARD, "%.200s", id);
    }
    free(self.batches.at);
    free(self.is_answered);
    return status;
}
