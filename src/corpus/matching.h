/* Finding a transcript's word in the dictionary when it is not spelled just the same. */
#ifndef AMTRAIN_CORPUS_MATCHING_H
#define AMTRAIN_CORPUS_MATCHING_H

#include "amtrain/corpus/dictionary.h"

enum { AMT_NO_WORD = -1, AMT_SEVERAL_WORDS = -2, AMT_JUST_PUNCTUATION = -3 };

/* Keys, each with its word or AMT_SEVERAL_WORDS if words that sound different share it. */
typedef struct {
    amt_names keys;
    AMT_ARRAY(int32_t) words;
} amt_word_index;

/* Give it its dictionary; it builds the rest when first needed. */
typedef struct {
    const amt_dictionary *dictionary;
    bool is_built;
    amt_word_index caseless, bare; /* the second also without surrounding punctuation */
    amt_names backward;            /* the caseless keys, reversed */
    uint32_t *orders[2];           /* of the caseless keys and the backward ones */
    amt_buffer key;
} amt_matcher;

void amt_matcher_free(amt_matcher *matcher);

/* The entry that needs the least taken off the token, or one of the three values above. */
int amt_matcher_find(amt_matcher *matcher, const char *token);

/* The spelling of an entry that is few edits away, or "". To bound the work, only `reach` entries
 * on either side are tried, in alphabetical order and in that of the reversed words. */
const char *amt_matcher_nearest(amt_matcher *matcher, const char *token, size_t reach);

/* Appends the token without its surrounding punctuation, and its letters with spaces between. */
void amt_put_spelling(const char *token, amt_buffer *word, amt_buffer *letters);

#endif
