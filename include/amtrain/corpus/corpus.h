/* A corpus to train or test on: its dictionary and its utterances, from any layout. */
#ifndef AMTRAIN_CORPUS_CORPUS_H
#define AMTRAIN_CORPUS_CORPUS_H

#include "amtrain/base/settings.h"
#include "amtrain/corpus/dictionary.h"
#include "amtrain/frontend/audio.h"

/* Written in OUT, and so never taken for a corpus's own when OUT is its folder. */
#define AMT_DECODING_DICTIONARY "decoding.dic"
#define AMT_ALIGNED_DICTIONARY "aligned.dictionary"
#define AMT_PROBLEMS_FILE "problems.txt"
#define AMT_ADAPTATION_FILE "adaptation.txt"
#define AMT_EVALUATION_FILE "evaluation.txt"

enum { AMT_MAX_UTTERANCE_WORDS = 20000 };

typedef struct {
    size_t first_word;
    uint32_t n_words;
    int32_t problem; /* why it cannot be used, among the problems; or -1 */
    uint32_t source, recording, speaker;
    uint32_t file, line; /* of its transcript; line 0 while it has none */
    amt_excerpt excerpt;
} amt_utterance;

typedef struct {
    amt_corpus_settings files;
    bool is_test;
    amt_problems *problems;
    amt_dictionary dictionary;
    amt_names ids;
    AMT_ARRAY(amt_utterance) utterances; /* numbered as `ids` */
    amt_indexes words;                   /* the dictionary's; while reading, those of `tokens` */
    amt_names tokens, recordings, speakers, transcript_files;
    amt_names sources;        /* each a path, and after its NUL the channel to use */
    amt_buffer unknown_words; /* a table of those, with their counts and nearest entries */
} amt_corpus;

/* Reads PROJECT, a YAML file or a folder, beneath the settings already given; applies the recipe
 * and SphinxTrain's configuration; and finds the corpus's files that no setting names. Fails only
 * if there is no corpus to look at. */
amt_status amt_project_read(const char *project, amt_settings *settings, amt_problems *problems,
                            amt_error *error);

/* Reads all that it can, and adds the rest to `problems`. `model_phones` may be NULL. */
void amt_corpus_read(amt_corpus *corpus, const amt_corpus_settings *files,
                     const amt_phones *model_phones, amt_problems *problems);

/* As amt_project_read and amt_corpus_read, for the project's test set. It also settles
 * evaluate.language_model and evaluate.grammar, of which at most one is left. Transcripts keep
 * every word: an unknown one joins the dictionary without a pronunciation, and WORD(2) is WORD.
 * `corpus` starts zeroed, and is to be freed even after a failure. */
amt_status amt_test_set_read(const char *project, amt_settings *settings, amt_corpus *corpus,
                             amt_problems *problems, amt_error *error);

void amt_corpus_free(amt_corpus *corpus);

/* Settles frontend.samprate and corpus.cut_zeros by a sample of the recordings, and the filters. */
void amt_corpus_fit_frontend(const amt_corpus *corpus, amt_settings *settings);

/* How to decode a source for a front end of this rate. */
amt_audio_request amt_corpus_request(const amt_corpus *corpus, size_t source, int rate);

/* Turns an excerpt into places among `n` samples or frames, of which there are `rate` a second. */
amt_audio_fault amt_excerpt_locate(amt_excerpt excerpt, size_t n, double rate, size_t *first,
                                   size_t *count, amt_error *error);

void amt_corpus_put_script(const amt_corpus *corpus, size_t utterance, amt_buffer *script);

/* Leaves an utterance out of all training, unless it is out already. */
void amt_corpus_reject(amt_corpus *corpus, size_t utterance, amt_problem_kind kind,
                       const char *format, ...) AMT_PRINTF(4);

/* The same, for a fault that was found in its recording. */
void amt_corpus_reject_audio(amt_corpus *corpus, size_t utterance, amt_audio_fault fault,
                             const char *finding);

#endif
