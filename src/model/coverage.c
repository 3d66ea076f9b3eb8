/* Choosing the triphones that an mdef lists. PocketSphinx has no trees, so any triphone that is
 * left out is scored without its context. */
#include "mdef.h"

/* Past this many lines the decoder takes seconds and hundreds of megabytes to load a model. */
enum { MAX_TRIPHONES = 1000000 };

/* Which pairs of phones begin and end the dictionary's words, and which triples stand inside. */
typedef struct {
    amt_set firsts, lasts, singles;
    amt_set after_first[AMT_MAX_PHONES], before_last[AMT_MAX_PHONES];
    amt_set after_pair[AMT_MAX_PHONES][AMT_MAX_PHONES];
    amt_set lone; /* every phone is listed between two of these, though no word needs it */
} word_shapes;

static word_shapes *find_shapes(const amt_dictionary *dictionary) {
    word_shapes *shapes = amt_alloc(1, sizeof *shapes);
    for (size_t i = 0; i < dictionary->pronunciations.n; i++) {
        const uint8_t *phones =
            dictionary->phone_ids.at + dictionary->pronunciations.at[i].first_phone;
        const size_t last = dictionary->pronunciations.at[i].n_phones - 1;
        amt_set_add(&shapes->firsts, phones[0]);
        amt_set_add(&shapes->lasts, phones[last]);
        if (last == 0) {
            amt_set_add(&shapes->singles, phones[0]);
            continue;
        }
        amt_set_add(&shapes->after_first[phones[0]], phones[1]);
        amt_set_add(&shapes->before_last[phones[last]], phones[last - 1]);
        for (size_t p = 1; p < last; p++)
            amt_set_add(&shapes->after_pair[phones[p - 1]][phones[p]], phones[p + 1]);
    }
    return shapes;
}

static bool can_form(const word_shapes *shapes, int base, int left, int right, int position) {
    if (position == AMT_SINGLE && amt_set_has(&shapes->lone, left) && left == right)
        return true;
    switch (position) {
    case AMT_BEGIN:
        return amt_set_has(&shapes->lasts, left) && amt_set_has(&shapes->after_first[base], right);
    case AMT_END:
        return amt_set_has(&shapes->before_last[base], left) && amt_set_has(&shapes->firsts, right);
    case AMT_SINGLE:
        return amt_set_has(&shapes->singles, base) && amt_set_has(&shapes->lasts, left) &&
               amt_set_has(&shapes->firsts, right);
    default:
        return amt_set_has(&shapes->after_pair[left][base], right);
    }
}

/* Lists those that `shapes` can form, or all if it is NULL; false if they are too many. */
static bool list_triphones(const amt_phones *phones, const word_shapes *shapes,
                           amt_indexes *triphones) {
    triphones->n = 0;
    for (int pair = 0; pair < phones->n * phones->n && triphones->n <= MAX_TRIPHONES; pair++) {
        const int base = pair / phones->n, left = pair % phones->n;
        if (phones->is_filler[base] || (phones->is_filler[left] && left != phones->silence))
            continue;
        for (int right = 0; right < phones->n; right++)
            for (int position = 0; position < AMT_N_POSITIONS; position++)
                if ((!phones->is_filler[right] || right == phones->silence) &&
                    (!shapes || can_form(shapes, base, left, right, position)))
                    AMT_PUSH(*triphones, amt_triphone_of(base, left, right, position));
    }
    return triphones->n <= MAX_TRIPHONES;
}

static bool tie(const amt_model *model, const amt_indexes *triphones, amt_tying *tying) {
    amt_tying_free(tying);
    amt_forest_tie(&model->forest, &model->phones, model->tying.n_states, triphones, tying);
    return tying->senones.n / (size_t)tying->n_states <= AMT_MAX_UNITS;
}

amt_status amt_mdef_cover(const amt_model *model, const amt_dictionary *dictionary,
                          amt_tying *tying, amt_error *error) {
    amt_indexes triphones = {0};
    bool fits = list_triphones(&model->phones, NULL, &triphones) && tie(model, &triphones, tying);
    if (!fits) {
        word_shapes *shapes = find_shapes(dictionary);
        /* PocketSphinx finds a PTM senone's codebook by its triphones, so even an unused phone
         * needs one. */
        if (model->tied.width)
            amt_set_add(&shapes->lone, model->phones.silence);
        fits = list_triphones(&model->phones, shapes, &triphones) && tie(model, &triphones, tying);
        free(shapes);
    }
    free(triphones.at);
    if (fits || tie(model, &model->tying.triphones, tying))
        return AMT_OK;
    return AMT_FAIL(error,
                    "the model has more than the %d sequences of senones that PocketSphinx can "
                    "load; lower model.senones",
                    AMT_MAX_UNITS);
}
