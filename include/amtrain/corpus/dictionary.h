/* Words and their pronunciations, fillers included. */
#ifndef AMTRAIN_CORPUS_DICTIONARY_H
#define AMTRAIN_CORPUS_DICTIONARY_H

#include "amtrain/base/names.h"
#include "amtrain/corpus/phones.h"
#include "amtrain/corpus/problems.h"

enum { AMT_MAX_WORD_PHONES = 255, AMT_MAX_PRONUNCIATIONS = 255 };

typedef struct {
    uint32_t first_phone, n_phones;
    int32_t next; /* the same word's next pronunciation, or -1 */
} amt_pronunciation;

/* WORD has all its pronunciations, ordered by their phones so that the file's order cannot change a
 * model. The primary one is the unnumbered or lowest-numbered. WORD(2) is a word too, with one. */
typedef struct {
    int32_t first, primary;
    uint32_t primary_number;
    bool is_filler;
    bool is_listed; /* false for WORD(2) and for what only training needs */
} amt_word;

typedef struct {
    amt_phones phones;
    amt_names spellings;
    AMT_ARRAY(amt_word) words; /* numbered as `spellings` */
    AMT_ARRAY(amt_pronunciation) pronunciations;
    amt_buffer phone_ids;

    /* Until amt_dictionary_finish, `phone_ids` holds places in `seen_phones`. */
    amt_names seen_phones;
    bool in_word[AMT_MAX_PHONES], in_filler[AMT_MAX_PHONES];
    bool phones_are_fixed;
} amt_dictionary;

typedef struct {
    const char *words, *fillers, *phones; /* "" for none */
    const amt_phones *model_phones; /* if not NULL, these are the phones, whatever `phones` lists */
    bool is_kaldi; /* then lexiconp.txt, silence_phones.txt and optional_silence.txt are understood
                    */
} amt_dictionary_files;

/* <s>, </s> and <sil> are silence unless a file says otherwise. False if a file is unreadable. */
bool amt_dictionary_read(amt_dictionary *dictionary, const amt_dictionary_files *files,
                         amt_problems *problems);

/* Adds a pronunciation, with spaces between its phones, and gives the word's number. New phones are
 * welcome unless they are a model's. */
amt_status amt_dictionary_add(amt_dictionary *dictionary, const char *spelling, char *phones,
                              bool is_filler, int *word, amt_error *error);

/* The word's number. If it is new, it has no pronunciation and is not listed. */
int amt_dictionary_add_unknown(amt_dictionary *dictionary, const char *spelling);

/* Gives the phones their final ids. Only unknown words can be added afterwards. */
void amt_dictionary_finish(amt_dictionary *dictionary);
void amt_dictionary_free(amt_dictionary *dictionary);

/* Whether it is <s> or </s>. */
bool amt_dictionary_is_edge(const amt_dictionary *dictionary, size_t word);

/* Whether it is a filler, or stands for one as `!SIL` and `[noise]` do in Kaldi's lexicons. */
bool amt_dictionary_is_noise(const amt_dictionary *dictionary, size_t word);

/* Where the "(2)" of WORD(2) starts, or NULL. */
const char *amt_variant_mark(const char *spelling);

/* Whether two words have just the same pronunciations. */
bool amt_dictionary_sound_alike(const amt_dictionary *dictionary, size_t one, size_t other);

/* Appends a word with the mark of one of its pronunciations, as in WORD(2): the dictionary's own,
 * or else the one that amt_dictionary_put gives it. They are numbered as in a script. */
void amt_dictionary_put_variant(const amt_dictionary *dictionary, size_t word, int pronunciation,
                                amt_buffer *text);

/* Appends the fillers, or the other words, as PocketSphinx reads them, in strcmp order. */
void amt_dictionary_put(const amt_dictionary *dictionary, bool fillers, amt_buffer *text);

#endif
