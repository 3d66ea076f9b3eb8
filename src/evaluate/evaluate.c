#include <math.h>
#include <unistd.h>

#include "amtrain/base/machine.h"
#include "amtrain/model/sphinx.h"
#include "trial.h"

/* Hidden, so that its samples are never taken for recordings when OUT lies in a corpus's folder. */
#define SCRATCH ".evaluation"

/* It bounds the time and the memory of aligning. */
enum { MAX_CHARACTERS = 100000 };

static int count_cores(void) {
    const amt_machine machine = amt_machine_inspect();
    return machine.quota_cores > 0 ? AMT_MIN(machine.n_bound, (int)ceil(machine.quota_cores))
                                   : machine.n_bound;
}

static void add_sentence(amt_trial *trial, size_t utterance) {
    amt_corpus *corpus = trial->corpus;
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    amt_sentence sentence = {.utterance = utterance, .speaker = entry->speaker};
    for (size_t i = 0; i < entry->n_words; i++) {
        const uint32_t word = corpus->words.at[entry->first_word + i];
        if (!amt_dictionary_is_noise(&corpus->dictionary, word))
            AMT_PUSH(sentence.said, word);
        trial->n_unknown += corpus->dictionary.words.at[word].first < 0;
    }
    amt_indexes characters = {0};
    amt_put_characters(&sentence.said, &corpus->dictionary.spellings, &characters);
    if (characters.n > MAX_CHARACTERS)
        amt_problem_add(corpus->problems, AMT_BAD_SIZE,
                        "%s:%u: the transcript has %zu characters, and a test's limit is %d",
                        amt_names_get(&corpus->transcript_files, entry->file), entry->line,
                        characters.n, MAX_CHARACTERS);
    free(characters.at);
    AMT_PUSH(trial->scores.sentences, sentence);
}

static amt_status gather_sentences(amt_trial *trial, amt_error *error) {
    size_t n_words = 0;
    for (size_t u = 0; u < trial->corpus->utterances.n; u++)
        if (trial->corpus->utterances.at[u].line)
            add_sentence(trial, u);
    AMT_EACH (const amt_sentence, sentence, trial->scores.sentences)
        n_words += sentence->said.n;
    trial->seconds = amt_alloc(trial->scores.sentences.n, sizeof *trial->seconds);
    if (!n_words)
        return AMT_FAIL(error,
                        "the test set %s has no transcribed word; write what its recordings say",
                        amt_trial_test_set(trial));
    return amt_problems_judge(trial->corpus->problems, error);
}

static amt_status count_failures(amt_trial *trial, amt_error *error) {
    AMT_EACH (const amt_sentence, sentence, trial->scores.sentences)
        trial->n_failed += amt_trial_problem(trial, sentence) >= 0;
    if (trial->n_failed < trial->scores.sentences.n)
        return AMT_OK;
    amt_problem_describe(trial->corpus->problems,
                         (size_t)amt_trial_problem(trial, trial->scores.sentences.at), error);
    return AMT_FAIL_AT(error, "no utterance of the test set could be decoded; the first");
}

static amt_status write_report(const amt_trial *trial, const char *name,
                               void (*put)(const amt_trial *, amt_buffer *), amt_error *error) {
    amt_buffer text = {0};
    put(trial, &text);
    const amt_status status =
        amt_file_replace(amt_path_join(trial->request->out, name).text, &text, AMT_DURABLE, error);
    amt_buffer_free(&text);
    return status;
}

static amt_status conduct(amt_trial *trial, amt_error *error) {
    const amt_evaluation *request = trial->request;
    AMT_TRY(amt_model_check_folder(request->model, error));
    AMT_TRY(gather_sentences(trial, error));
    unlink(amt_path_join(request->out, AMT_EVALUATION_LOG).text);
    AMT_TRY(amt_folder_remove(trial->scratch.text, error)); /* a killed run's */
    AMT_TRY(amt_folder_make(trial->scratch.text, error));
    AMT_TRY(amt_trial_write_language(trial, error));
    AMT_TRY(amt_trial_write_samples(trial, error));
    AMT_TRY(amt_trial_decode(trial, error));
    AMT_TRY(count_failures(trial, error));
    AMT_TRY(request->watch(request->context, "scoring", 1, error));
    amt_scores_count(&trial->scores, &trial->corpus->dictionary.spellings, trial->n_threads);
    AMT_TRY(write_report(trial, AMT_EVALUATION_FILE, amt_trial_put_report, error));
    return write_report(trial, AMT_EVALUATION_JSON, amt_trial_put_json, error);
}

amt_status amt_evaluate(const amt_evaluation *evaluation, amt_buffer *summary, amt_page *page,
                        amt_error *error) {
    const int n_threads = evaluation->settings->run.threads;
    amt_trial trial = {.request = evaluation,
                       .corpus = evaluation->corpus,
                       .scratch = amt_path_join(evaluation->out, SCRATCH),
                       .n_threads = n_threads ? n_threads : count_cores()};
    const amt_status status = conduct(&trial, error);
    if (status == AMT_OK) {
        amt_trial_put_summary(&trial, summary);
        amt_trial_put_page(&trial, page);
    }
    amt_error unused; /* the next run says why it cannot be removed */
    amt_folder_remove(trial.scratch.text, &unused);
    amt_scores_free(&trial.scores);
    free(trial.seconds);
    return status;
}
