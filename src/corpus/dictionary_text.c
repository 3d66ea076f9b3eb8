/* A dictionary and its words, written as PocketSphinx reads them. */
#include <string.h>

#include "amtrain/base/file.h"
#include "amtrain/corpus/dictionary.h"

static void put_entry(const amt_dictionary *dictionary, size_t word, int32_t sounds, int number,
                      amt_buffer *text) {
    const char *spelling = amt_names_get(&dictionary->spellings, word);
    amt_put(text, spelling, strlen(spelling));
    if (number > 1)
        amt_put_format(text, "(%d)", number);
    const amt_pronunciation pronunciation = dictionary->pronunciations.at[sounds];
    for (uint32_t p = 0; p < pronunciation.n_phones; p++) {
        const char *phone =
            dictionary->phones.names[dictionary->phone_ids.at[pronunciation.first_phone + p]];
        AMT_PUSH(*text, ' ');
        amt_put(text, phone, strlen(phone));
    }
    AMT_PUSH(*text, '\n');
}

void amt_dictionary_put(const amt_dictionary *dictionary, bool fillers, amt_buffer *text) {
    uint32_t *order = amt_names_sort(&dictionary->spellings);
    for (size_t i = 0; i < dictionary->words.n; i++) {
        const amt_word *word = &dictionary->words.at[order[i]];
        if (!word->is_listed || word->is_filler != fillers)
            continue;
        int number = 1;
        put_entry(dictionary, order[i], word->primary, number, text);
        for (int32_t p = word->first; p >= 0; p = dictionary->pronunciations.at[p].next)
            if (p != word->primary)
                put_entry(dictionary, order[i], p, ++number, text);
    }
    free(order);
}

void amt_dictionary_put_variant(const amt_dictionary *dictionary, size_t word, int pronunciation,
                                amt_buffer *text) {
    const amt_pronunciation *all = dictionary->pronunciations.at;
    const amt_word *entry = &dictionary->words.at[word];
    const char *spelling = amt_names_get(&dictionary->spellings, word);
    int32_t chosen = entry->first;
    int number = 2;
    for (; pronunciation > 0; pronunciation--, chosen = all[chosen].next)
        number += chosen != entry->primary;
    amt_put(text, spelling, strlen(spelling));
    if (chosen == entry->primary)
        return;
    for (int n = 1; n <= AMT_MAX_PRONUNCIATIONS; n++) {
        const int variant =
            amt_names_find(&dictionary->spellings, amt_path_format("%s(%d)", spelling, n).text);
        const amt_pronunciation *own =
            variant >= 0 ? &all[dictionary->words.at[variant].first] : NULL;
        if (own && own->n_phones == all[chosen].n_phones &&
            memcmp(dictionary->phone_ids.at + own->first_phone,
                   dictionary->phone_ids.at + all[chosen].first_phone, own->n_phones) == 0) {
            number = n;
            break;
        }
        if (!own && n > 9)
            break;
    }
    amt_put_format(text, "(%d)", number);
}
