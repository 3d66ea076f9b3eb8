/* A training corpus: its dictionary and its utterances. */
#ifndef AMTRAIN_CORPUS_CORPUS_H
#define AMTRAIN_CORPUS_CORPUS_H

#include "amtrain/base/settings.h"
#include "amtrain/corpus/dictionary.h"

enum { AMT_MAX_UTTERANCE_WORDS = 20000 };

typedef struct {
    size_t first_word;
    uint32_t n_words;
    int32_t problem; /* why it cannot be used, in the corpus's `problems`; or -1 */
} amt_utterance;

typedef struct {
    amt_corpus_settings files;
    amt_dictionary dictionary;
    amt_names ids, problems;
    AMT_ARRAY(amt_utterance) utterances; /* numbered as `ids` */
    amt_indexes words;
} amt_corpus;

/* Reads PROJECT, a YAML file or a folder, beneath the settings already given; applies the recipe;
 * and finds the corpus's files that no setting names. */
amt_status amt_project_read(const char *project, amt_settings *settings, amt_error *error);

/* `model_phones` may be NULL. Free the corpus after a failure too. */
amt_status amt_corpus_read(amt_corpus *corpus, const amt_corpus_settings *files,
                           const amt_phones *model_phones, amt_error *error);
void amt_corpus_free(amt_corpus *corpus);

/* The utterance's recording, or its .mfc file if corpus.features is set. */
amt_path amt_corpus_source(const amt_corpus *corpus, size_t utterance);

void amt_corpus_put_script(const amt_corpus *corpus, size_t utterance, amt_buffer *script);

/* Leaves an utterance out of all training. */
void amt_corpus_reject(amt_corpus *corpus, size_t utterance, const char *reason);

#endif
