/* A script: an utterance's words as phones, in bytes that need no dictionary to be understood. */
#ifndef AMTRAIN_CORPUS_SCRIPT_H
#define AMTRAIN_CORPUS_SCRIPT_H

#include "amtrain/corpus/dictionary.h"

void amt_script_put(const amt_dictionary *dictionary, const uint32_t *words, size_t n_words,
                    amt_buffer *script);

typedef struct {
    bool is_edge; /* <s> or </s> */
    int n_pronunciations, primary;
    struct {
        const uint8_t *phones;
        int n_phones;
    } pronunciations[AMT_MAX_PRONUNCIATIONS];
} amt_script_word;

/* Reads the next word, which points into the script; false after the last. */
bool amt_script_next(amt_reader *script, amt_script_word *word);

#endif
