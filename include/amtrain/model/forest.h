/* Decision trees, one per state of each base phone, that give any triphone its senones. */
#ifndef AMTRAIN_MODEL_FOREST_H
#define AMTRAIN_MODEL_FOREST_H

#include "amtrain/model/tying.h"

/* A set of phones, or of word positions. */
typedef struct {
    uint64_t bits[4];
} amt_set;

static inline bool amt_set_has(const amt_set *set, int member) {
    return set->bits[member / 64] >> member % 64 & 1;
}

static inline void amt_set_add(amt_set *set, int member) {
    set->bits[member / 64] |= UINT64_C(1) << member % 64;
}

/* Is this part of the triphone in the set? Plain data. */
typedef struct {
    amt_set set;
    uint64_t part;
} amt_question;

static inline bool amt_question_holds(const amt_question *question, amt_triphone triphone) {
    return amt_set_has(&question->set,
                       amt_triphone_get(triphone, (amt_triphone_part)question->part));
}

typedef struct {
    amt_question question;
    uint32_t yes; /* the next node if it holds, and otherwise the one after that; 0 in a leaf */
    uint32_t senone;
} amt_tree_node;

/* Node p * n_states + state is that state's root. A filler's is a leaf with its CI senone. */
typedef struct {
    AMT_ARRAY(amt_tree_node) nodes;
    uint32_t one_phone_words; /* see amt_forest_view */
} amt_forest;

/* The triphone as the trees see it: with `one_phone_words`, silence follows every such word. */
amt_triphone amt_forest_view(bool one_phone_words, int silence, amt_triphone triphone);

/* Initialises `tying` with the sorted `triphones`. */
void amt_forest_tie(const amt_forest *forest, const amt_phones *phones, int n_states,
                    const amt_indexes *triphones, amt_tying *tying);

#endif
