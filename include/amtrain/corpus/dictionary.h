/* Words and their pronunciations, fillers included. */
#ifndef AMTRAIN_CORPUS_DICTIONARY_H
#define AMTRAIN_CORPUS_DICTIONARY_H

#include "amtrain/base/names.h"
#include "amtrain/corpus/phones.h"

enum { AMT_MAX_WORD_PHONES = 255, AMT_MAX_PRONUNCIATIONS = 255 };

typedef struct {
    uint32_t first_phone, n_phones;
    int32_t next; /* the same word's next pronunciation, or -1 */
} amt_pronunciation;

/* WORD has all its pronunciations, the unnumbered first. WORD(2) is a word too, with just one. */
typedef struct {
    int32_t first;
    bool is_filler, has_unnumbered;
} amt_word;

typedef struct {
    amt_phones phones;
    amt_names spellings;
    AMT_ARRAY(amt_word) words; /* numbered as `spellings` */
    AMT_ARRAY(amt_pronunciation) pronunciations;
    amt_buffer phone_ids;
} amt_dictionary;

typedef struct {
    const char *words;
    const char *fillers, *phones;   /* "" for none */
    const amt_phones *model_phones; /* if not NULL, these are the phones, whatever `phones` lists */
} amt_dictionary_files;

/* <s>, </s> and <sil> are silence unless a file says otherwise. Free it after a failure too. */
amt_status amt_dictionary_read(amt_dictionary *dictionary, const amt_dictionary_files *files,
                               amt_error *error);
void amt_dictionary_free(amt_dictionary *dictionary);

/* Appends the fillers as a noisedict, in strcmp order. */
void amt_dictionary_put_fillers(const amt_dictionary *dictionary, amt_buffer *text);

#endif
