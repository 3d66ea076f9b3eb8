#include "amtrain/corpus/dictionary.h"

#include <string.h>

#include "amtrain/base/text.h"

void amt_dictionary_free(amt_dictionary *dictionary) {
    amt_names_free(&dictionary->spellings);
    amt_names_free(&dictionary->seen_phones);
    free(dictionary->words.at);
    free(dictionary->pronunciations.at);
    amt_buffer_free(&dictionary->phone_ids);
}

static amt_status add_phone(amt_dictionary *dictionary, const char *name, amt_error *error) {
    int seen = amt_names_find(&dictionary->seen_phones, name);
    if (seen < 0) {
        if (dictionary->phones_are_fixed && amt_phones_find(&dictionary->phones, name) < 0)
            return AMT_FAIL(
                error,
                "the model has no phone '%.100s'; use the dictionary that it was trained with",
                name);
        AMT_TRY(amt_phones_add(&dictionary->phones, name, error));
        seen = amt_names_add(&dictionary->seen_phones, name);
    }
    AMT_PUSH(dictionary->phone_ids, (uint8_t)seen);
    return AMT_OK;
}

/* By the phones' names, which unlike their numbers do not depend on the order of reading. */
static int compare_sounds(const amt_dictionary *dictionary, amt_pronunciation a,
                          amt_pronunciation b) {
    const uint8_t *x = dictionary->phone_ids.at + a.first_phone,
                  *y = dictionary->phone_ids.at + b.first_phone;
    for (size_t i = 0; i < AMT_MIN(a.n_phones, b.n_phones); i++)
        if (x[i] != y[i])
            return strcmp(amt_names_get(&dictionary->seen_phones, x[i]),
                          amt_names_get(&dictionary->seen_phones, y[i]));
    return (int)a.n_phones - (int)b.n_phones;
}

bool amt_dictionary_is_edge(const amt_dictionary *dictionary, size_t word) {
    const char *spelling =
        dictionary->words.at[word].is_filler ? amt_names_get(&dictionary->spellings, word) : "";
    return strcmp(spelling, "<s>") == 0 || strcmp(spelling, "</s>") == 0;
}

bool amt_dictionary_is_noise(const amt_dictionary *dictionary, size_t word) {
    const amt_word *entry = &dictionary->words.at[word];
    if (entry->is_filler || entry->primary < 0)
        return entry->is_filler;
    const uint32_t first = dictionary->pronunciations.at[entry->primary].first_phone;
    return dictionary->phones.is_filler[dictionary->phone_ids.at[first]] &&
           strchr("<[{+!", amt_names_get(&dictionary->spellings, word)[0]);
}

bool amt_dictionary_sound_alike(const amt_dictionary *dictionary, size_t one, size_t other) {
    const amt_pronunciation *all = dictionary->pronunciations.at;
    int32_t a = dictionary->words.at[one].first, b = dictionary->words.at[other].first;
    for (; a >= 0 && b >= 0 && compare_sounds(dictionary, all[a], all[b]) == 0; b = all[b].next)
        a = all[a].next;
    return a < 0 && b < 0;
}

int amt_dictionary_add_unknown(amt_dictionary *dictionary, const char *spelling) {
    const int number = amt_names_add(&dictionary->spellings, spelling);
    if ((size_t)number == dictionary->words.n)
        AMT_PUSH(dictionary->words, (amt_word){-1, -1, UINT32_MAX, false, false});
    return number;
}

/* `like` says what kind of word to make if it is new. Returns its number, or -1 if it is full. */
static int link_sounds(amt_dictionary *dictionary, const char *spelling, amt_pronunciation fresh,
                       amt_word like) {
    const size_t number = (size_t)amt_names_add(&dictionary->spellings, spelling);
    if (number == dictionary->words.n)
        AMT_PUSH(dictionary->words, (amt_word){-1, -1, UINT32_MAX, like.is_filler, like.is_listed});
    amt_word *word = &dictionary->words.at[number];
    for (uint32_t i = 0; i < fresh.n_phones; i++)
        (word->is_filler ? dictionary->in_filler
                         : dictionary->in_word)[dictionary->phone_ids.at[fresh.first_phone + i]] =
            true;

    amt_pronunciation *all =
        AMT_RESERVE(dictionary->pronunciations, dictionary->pronunciations.n + 1);
    int32_t *link = &word->first;
    while (*link >= 0 && compare_sounds(dictionary, all[*link], fresh) < 0)
        link = &all[*link].next;
    if (*link < 0 || compare_sounds(dictionary, all[*link], fresh) > 0) {
        int n = 0;
        for (int32_t p = word->first; p >= 0; p = all[p].next)
            n++;
        if (n == AMT_MAX_PRONUNCIATIONS)
            return -1;
        fresh.next = *link;
        *link = (int32_t)dictionary->pronunciations.n++;
        all[*link] = fresh;
    }
    if (like.primary_number < word->primary_number) {
        word->primary = *link;
        word->primary_number = like.primary_number;
    }
    return (int)number;
}

const char *amt_variant_mark(const char *spelling) {
    const char *mark = strrchr(spelling, '(');
    const size_t n_digits = mark ? strspn(mark + 1, "0123456789") : 0;
    return n_digits && n_digits < 6 && mark != spelling && strcmp(mark + 1 + n_digits, ")") == 0
               ? mark
               : NULL;
}

amt_status amt_dictionary_add(amt_dictionary *dictionary, const char *spelling, char *phones,
                              bool is_filler, int *word, amt_error *error) {
    amt_pronunciation fresh = {.first_phone = (uint32_t)dictionary->phone_ids.n};
    for (const char *phone; (phone = amt_text_field(&phones)); fresh.n_phones++)
        AMT_TRY(add_phone(dictionary, phone, error));
    if (fresh.n_phones == 0 || fresh.n_phones > AMT_MAX_WORD_PHONES)
        return AMT_FAIL(
            error,
            "'%.100s' has %u phones; write the word and then 1 to %d phones, with spaces between",
            spelling, fresh.n_phones, AMT_MAX_WORD_PHONES);
    const char *mark = amt_variant_mark(spelling);
    *word = link_sounds(dictionary, spelling, fresh,
                        (amt_word){.is_filler = is_filler, .is_listed = !mark});
    if (*word >= 0 && mark) {
        char *headword = amt_duplicate(spelling, strlen(spelling), 1);
        headword[mark - spelling] = 0;
        const amt_word like = {.primary_number = 1 + (uint32_t)strtoul(mark + 1, NULL, 10),
                               .is_filler = is_filler,
                               .is_listed = true};
        *word = link_sounds(dictionary, headword, fresh, like);
        free(headword);
    }
    if (*word < 0)
        return AMT_FAIL(
            error, "'%.100s' has more than the limit of %d pronunciations; keep the common ones",
            spelling, AMT_MAX_PRONUNCIATIONS);
    return AMT_OK;
}

/* A filler phone is one that only fillers use, or that is spelled like +NOISE+. */
void amt_dictionary_finish(amt_dictionary *dictionary) {
    amt_phones *phones = &dictionary->phones;
    const bool marks = !dictionary->phones_are_fixed;
    uint8_t ids[AMT_MAX_PHONES] = {0};
    for (size_t seen = 0; seen < amt_names_count(&dictionary->seen_phones); seen++) {
        ids[seen] = (uint8_t)amt_phones_find(phones, amt_names_get(&dictionary->seen_phones, seen));
        phones->is_filler[ids[seen]] |=
            marks && dictionary->in_filler[seen] && !dictionary->in_word[seen];
    }
    for (int p = 0; p < phones->n && marks; p++) {
        const size_t length = strlen(phones->names[p]);
        phones->is_filler[p] |=
            length > 2 && phones->names[p][0] == '+' && phones->names[p][length - 1] == '+';
    }
    for (size_t i = 0; i < dictionary->phone_ids.n; i++)
        dictionary->phone_ids.at[i] = ids[dictionary->phone_ids.at[i]];
    amt_names_free(&dictionary->seen_phones);
}
