/* What the results' three forms say alike. */
#include "trial.h"

const char *amt_trial_test_set(const amt_trial *trial) {
    const amt_corpus_settings *files = &trial->corpus->files;
    return files->layout == AMT_LAYOUT_FOLDER ? files->audio.text : files->fileids.text;
}

const char *amt_trial_language(const amt_trial *trial) {
    const amt_evaluate_settings *settings = &trial->request->settings->evaluate;
    return settings->grammar.text[0] ? settings->grammar.text
           : settings->language_model.text[0]
               ? settings->language_model.text
               : "a word loop, for want of a language model or a grammar";
}

const char *amt_trial_speaker(const amt_trial *trial, size_t speaker) {
    const char *name = amt_names_get(&trial->corpus->speakers, speaker);
    return *name ? name : "(unnamed)";
}

const char *amt_trial_word(const amt_trial *trial, uint32_t word, const char *nothing) {
    return word == AMT_NOTHING ? nothing
                               : amt_names_get(&trial->corpus->dictionary.spellings, word);
}

int amt_trial_problem(const amt_trial *trial, const amt_sentence *sentence) {
    return trial->corpus->utterances.at[sentence->utterance].problem;
}

size_t amt_trial_warnings(const amt_trial *trial, amt_warning warnings[AMT_MAX_WARNINGS]) {
    const amt_warning all[AMT_MAX_WARNINGS] = {
        {"words said that the dictionary lacks, counted as errors", trial->n_unknown},
        {"utterances not decoded, whose words count as deleted", trial->n_failed},
        {"recordings without a transcript, left out",
         trial->corpus->utterances.n - trial->scores.sentences.n}};
    size_t n = 0;
    for (size_t i = 0; i < AMT_MAX_WARNINGS; i++)
        if (all[i].count)
            warnings[n++] = all[i];
    return n;
}
