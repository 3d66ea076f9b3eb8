/* Each word is a byte each for its number of pronunciations, `is_edge` and `primary`, and then for
 * each pronunciation a length byte and the phones. A zero ends the script. */
#include "amtrain/corpus/script.h"

void amt_script_put(const amt_dictionary *dictionary, const uint32_t *words, size_t n_words,
                    amt_buffer *script) {
    for (size_t i = 0; i < n_words; i++) {
        const amt_word *word = &dictionary->words.at[words[i]];
        const size_t count_at = script->n;
        AMT_PUSH(*script, 0);
        AMT_PUSH(*script, amt_dictionary_is_edge(dictionary, words[i]));
        AMT_PUSH(*script, 0);
        for (int32_t p = word->first; p >= 0; p = dictionary->pronunciations.at[p].next) {
            if (p == word->primary)
                script->at[count_at + 2] = script->at[count_at];
            const amt_pronunciation *pronunciation = &dictionary->pronunciations.at[p];
            AMT_PUSH(*script, (uint8_t)pronunciation->n_phones);
            amt_put(script, dictionary->phone_ids.at + pronunciation->first_phone,
                    pronunciation->n_phones);
            script->at[count_at]++;
        }
    }
    AMT_PUSH(*script, 0);
}

static int get_byte(amt_reader *script) {
    const uint8_t *byte = amt_get_view(script, 1, 1);
    return byte ? *byte : 0;
}

bool amt_script_next(amt_reader *script, amt_script_word *word) {
    word->n_pronunciations = get_byte(script);
    if (word->n_pronunciations == 0)
        return false;
    word->is_edge = get_byte(script);
    word->primary = get_byte(script);
    for (int p = 0; p < word->n_pronunciations; p++) {
        word->pronunciations[p].n_phones = get_byte(script);
        word->pronunciations[p].phones =
            amt_get_view(script, (size_t)word->pronunciations[p].n_phones, 1);
    }
    return !script->failed && word->primary < word->n_pronunciations;
}
