/* Reading a training or a test set: its dictionary, its layout, and then its words. */
#include "reading.h"

#include <string.h>

static void note_unspoken_phones(amt_corpus *corpus) {
    const amt_dictionary *dictionary = &corpus->dictionary;
    bool *is_said = amt_alloc(dictionary->words.n, sizeof *is_said),
         is_spoken[AMT_MAX_PHONES] = {false};
    AMT_EACH (const amt_utterance, each, corpus->utterances)
        for (size_t i = 0; i < each->n_words && each->problem < 0; i++)
            is_said[corpus->words.at[each->first_word + i]] = true;
    for (size_t w = 0; w < dictionary->words.n; w++)
        for (int32_t p = dictionary->words.at[w].first; p >= 0 && is_said[w];
             p = dictionary->pronunciations.at[p].next)
            for (size_t i = 0; i < dictionary->pronunciations.at[p].n_phones; i++)
                is_spoken[dictionary->phone_ids
                              .at[dictionary->pronunciations.at[p].first_phone + i]] = true;
    for (int p = 0; p < dictionary->phones.n; p++)
        if (!is_spoken[p] && p != dictionary->phones.silence)
            amt_problem_add(corpus->problems, AMT_NOTE_UNSPOKEN, "%s", dictionary->phones.names[p]);
    free(is_said);
}

static bool read_dictionary(amt_corpus *corpus, const amt_corpus_settings *files,
                            const amt_phones *model_phones) {
    const amt_dictionary_files dictionaries = {files->dictionary.text, files->fillers.text,
                                               files->phones.text, model_phones,
                                               files->layout == AMT_LAYOUT_KALDI};
    return amt_dictionary_read(&corpus->dictionary, &dictionaries, corpus->problems);
}

static void reject_untranscribed(amt_corpus *corpus, size_t utterance) {
    const amt_corpus_settings *files = &corpus->files;
    const char *id = amt_names_get(&corpus->ids, utterance);
    const amt_path place =
        files->layout == AMT_LAYOUT_FOLDER
            ? amt_path_join(files->audio.text, amt_path_format("%s.txt", id).text)
            : files->transcripts;
    amt_corpus_reject(corpus, utterance, AMT_SKIP_UNTRANSCRIBED, "'%.200s' has no transcript in %s",
                      id, place.text);
}

static void read_utterances(amt_corpus *corpus, bool has_dictionary) {
    static void (*const readers[])(amt_corpus *) = {[AMT_LAYOUT_SPHINX] = amt_read_sphinx,
                                                    [AMT_LAYOUT_KALDI] = amt_read_kaldi,
                                                    [AMT_LAYOUT_FOLDER] = amt_read_folder};
    const amt_corpus_settings *files = &corpus->files;
    amt_problems *problems = corpus->problems;
    const size_t n_errors = problems->n_errors;
    readers[files->layout](corpus);
    const bool is_whole = problems->n_errors == n_errors;
    for (size_t u = 0; u < corpus->utterances.n && is_whole; u++)
        if (!corpus->utterances.at[u].line)
            reject_untranscribed(corpus, u);
    if (!corpus->utterances.n && is_whole)
        amt_problem_add(problems, AMT_BAD_CORPUS, "%s has no recordings; check the path",
                        files->layout == AMT_LAYOUT_FOLDER ? files->audio.text
                                                           : files->fileids.text);
    if (has_dictionary)
        amt_resolve_words(corpus);
    for (size_t u = 0; u < corpus->utterances.n && !has_dictionary; u++)
        corpus->utterances.at[u].n_words = 0;
    amt_names_free(&corpus->tokens);
}

void amt_corpus_read(amt_corpus *corpus, const amt_corpus_settings *files,
                     const amt_phones *model_phones, amt_problems *problems) {
    memset(corpus, 0, sizeof *corpus);
    corpus->files = *files;
    corpus->problems = problems;
    read_utterances(corpus, read_dictionary(corpus, files, model_phones));
    amt_dictionary_finish(&corpus->dictionary);
    if (!problems->n_errors && !model_phones && corpus->words.n)
        note_unspoken_phones(corpus);
}

/* Spelling the test set's own words would tell the decoder what to expect. */
static void spell_training_words(amt_dictionary *dictionary, const amt_corpus_settings *files) {
    amt_problems unused = {0};
    amt_corpus training = {.files = *files, .problems = &unused, .dictionary = *dictionary};
    read_utterances(&training, true);
    *dictionary = training.dictionary;
    memset(&training.dictionary, 0, sizeof training.dictionary);
    amt_corpus_free(&training);
    amt_problems_free(&unused);
}

void amt_read_test_set(amt_corpus *corpus, const amt_corpus_settings *project) {
    corpus->is_test = true;
    const bool has_dictionary = read_dictionary(corpus, project, NULL);
    if (has_dictionary && project->unknown_words == AMT_UNKNOWN_SPELL)
        spell_training_words(&corpus->dictionary, project);
    read_utterances(corpus, has_dictionary);
    amt_dictionary_finish(&corpus->dictionary);
}
