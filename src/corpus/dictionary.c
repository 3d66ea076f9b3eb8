#include "amtrain/corpus/dictionary.h"

#include <string.h>

#include "amtrain/base/file.h"
#include "amtrain/base/text.h"

typedef struct {
    amt_dictionary *dictionary;
    const char *phone_list; /* what fixed the phones, or NULL while new ones are welcome */
    bool reading_fillers;
    amt_names seen_phones; /* `phone_ids` holds their numbers here until all are known */
    bool in_word[AMT_MAX_PHONES], in_filler[AMT_MAX_PHONES];
} dictionary_reader;

void amt_dictionary_free(amt_dictionary *dictionary) {
    amt_names_free(&dictionary->spellings);
    free(dictionary->words.at);
    free(dictionary->pronunciations.at);
    amt_buffer_free(&dictionary->phone_ids);
}

static amt_status read_phone_line(void *phones, char *line, size_t number, amt_error *error) {
    (void)number;
    if (strchr(line, ' '))
        return AMT_FAIL(error, "'%.100s' is not one phone; write one phone on each line", line);
    return amt_phones_add(phones, line, error);
}

static amt_status read_phone(dictionary_reader *reader, const char *name, amt_error *error) {
    amt_phones *phones = &reader->dictionary->phones;
    int seen = amt_names_find(&reader->seen_phones, name);
    if (seen < 0) {
        if (reader->phone_list && amt_phones_find(phones, name) < 0)
            return AMT_FAIL(error,
                            "the phone '%.100s' is not in %s; correct it here, or add it there",
                            name, reader->phone_list);
        AMT_TRY(amt_phones_add(phones, name, error));
        seen = amt_names_add(&reader->seen_phones, name);
    }
    AMT_PUSH(reader->dictionary->phone_ids, (uint8_t)seen);
    return AMT_OK;
}

static bool same_phones(const amt_dictionary *dictionary, amt_pronunciation a,
                        amt_pronunciation b) {
    const uint8_t *ids = dictionary->phone_ids.at;
    return a.n_phones == b.n_phones &&
           memcmp(ids + a.first_phone, ids + b.first_phone, a.n_phones) == 0;
}

static amt_status add_pronunciation(dictionary_reader *reader, const char *spelling,
                                    amt_pronunciation fresh, bool unnumbered, amt_error *error) {
    amt_dictionary *dictionary = reader->dictionary;
    const size_t number = (size_t)amt_names_add(&dictionary->spellings, spelling);
    if (number == dictionary->words.n)
        AMT_PUSH(dictionary->words, (amt_word){.first = -1, .is_filler = reader->reading_fillers});
    amt_word *word = &dictionary->words.at[number];
    for (uint32_t i = 0; i < fresh.n_phones; i++)
        (word->is_filler ? reader->in_filler
                         : reader->in_word)[dictionary->phone_ids.at[fresh.first_phone + i]] = true;
    const bool leads = unnumbered && !word->has_unnumbered;
    word->has_unnumbered |= unnumbered;

    AMT_RESERVE(dictionary->pronunciations, dictionary->pronunciations.n + 1);
    amt_pronunciation *all = dictionary->pronunciations.at;
    int32_t *link = &word->first;
    for (int n = 1; *link >= 0 && !same_phones(dictionary, all[*link], fresh);
         link = &all[*link].next)
        if (++n > AMT_MAX_PRONUNCIATIONS)
            return AMT_FAIL(
                error,
                "'%.100s' has more than the limit of %d pronunciations; keep the common ones",
                spelling, AMT_MAX_PRONUNCIATIONS);
    if (*link < 0) {
        *link = (int32_t)dictionary->pronunciations.n++;
        all[*link] = fresh;
    }
    if (leads && link != &word->first) {
        const int32_t moved = *link;
        *link = all[moved].next;
        all[moved].next = word->first;
        word->first = moved;
    }
    return AMT_OK;
}

/* Where the "(2)" of WORD(2) starts, or NULL. */
static char *variant_mark(char *spelling) {
    char *mark = strrchr(spelling, '(');
    const size_t n_digits = mark ? strspn(mark + 1, "0123456789") : 0;
    return n_digits && mark != spelling && strcmp(mark + 1 + n_digits, ")") == 0 ? mark : NULL;
}

static amt_status read_entry(void *context, char *line, size_t number, amt_error *error) {
    (void)number;
    dictionary_reader *reader = context;
    if (strncmp(line, ";;", 2) == 0 || strncmp(line, "##", 2) == 0)
        return AMT_OK;
    char *spelling = amt_text_field(&line);
    amt_pronunciation fresh = {.first_phone = (uint32_t)reader->dictionary->phone_ids.n,
                               .next = -1};
    for (const char *phone; (phone = amt_text_field(&line)) && strcmp(phone, "#") != 0;
         fresh.n_phones++)
        AMT_TRY(read_phone(reader, phone, error));
    if (fresh.n_phones == 0 || fresh.n_phones > AMT_MAX_WORD_PHONES)
        return AMT_FAIL(
            error,
            "'%.100s' has %u phones; write the word and then 1 to %d phones, with spaces between",
            spelling, fresh.n_phones, AMT_MAX_WORD_PHONES);
    AMT_TRY(add_pronunciation(reader, spelling, fresh, true, error));
    char *mark = variant_mark(spelling);
    if (!mark)
        return AMT_OK;
    *mark = 0;
    return add_pronunciation(reader, spelling, fresh, false, error);
}

static amt_status read_fillers(dictionary_reader *reader, const char *path, amt_error *error) {
    reader->reading_fillers = true;
    if (*path)
        AMT_TRY(amt_text_read(path, read_entry, reader, error));
    static const char *const silences[] = {"<s>", "</s>", "<sil>"};
    for (size_t i = 0; i < AMT_COUNT(silences); i++)
        if (amt_names_find(&reader->dictionary->spellings, silences[i]) < 0)
            AMT_TRY(
                read_entry(reader, amt_path_format("%s " AMT_SILENCE, silences[i]).text, 0, error));
    reader->reading_fillers = false;
    return AMT_OK;
}

/* A filler phone is one that only fillers use, or that is spelled like +NOISE+. */
static void settle_phones(const dictionary_reader *reader, bool mark_fillers) {
    amt_phones *phones = &reader->dictionary->phones;
    uint8_t ids[AMT_MAX_PHONES] = {0};
    for (size_t seen = 0; seen < amt_names_count(&reader->seen_phones); seen++) {
        ids[seen] = (uint8_t)amt_phones_find(phones, amt_names_get(&reader->seen_phones, seen));
        phones->is_filler[ids[seen]] |=
            mark_fillers && reader->in_filler[seen] && !reader->in_word[seen];
    }
    for (int p = 0; p < phones->n && mark_fillers; p++) {
        const size_t length = strlen(phones->names[p]);
        phones->is_filler[p] |=
            length > 2 && phones->names[p][0] == '+' && phones->names[p][length - 1] == '+';
    }
    amt_buffer *all = &reader->dictionary->phone_ids;
    for (size_t i = 0; i < all->n; i++)
        all->at[i] = ids[all->at[i]];
}

static amt_status read_files(dictionary_reader *reader, const amt_dictionary_files *files,
                             amt_error *error) {
    amt_phones *phones = &reader->dictionary->phones;
    if (files->model_phones) {
        *phones = *files->model_phones;
        reader->phone_list = "the model";
    } else {
        AMT_TRY(amt_phones_add(phones, AMT_SILENCE, error));
        if (*files->phones) {
            AMT_TRY(amt_text_read(files->phones, read_phone_line, phones, error));
            reader->phone_list = files->phones;
        }
    }
    AMT_TRY(read_fillers(reader, files->fillers, error));
    const size_t n_fillers = reader->dictionary->words.n;
    AMT_TRY(amt_text_read(files->words, read_entry, reader, error));
    if (reader->dictionary->words.n == n_fillers)
        return AMT_FAIL(error, "%s has no words; write a word and its phones on each line",
                        files->words);
    settle_phones(reader, !files->model_phones);
    return AMT_OK;
}

amt_status amt_dictionary_read(amt_dictionary *dictionary, const amt_dictionary_files *files,
                               amt_error *error) {
    memset(dictionary, 0, sizeof *dictionary);
    dictionary_reader reader = {.dictionary = dictionary};
    const amt_status status = read_files(&reader, files, error);
    amt_names_free(&reader.seen_phones);
    return status;
}

static int compare_spellings(const void *a, const void *b, void *spellings) {
    return strcmp(amt_names_get(spellings, *(const uint32_t *)a),
                  amt_names_get(spellings, *(const uint32_t *)b));
}

void amt_dictionary_put_fillers(const amt_dictionary *dictionary, amt_buffer *text) {
    amt_indexes order = {0};
    for (uint32_t w = 0; w < dictionary->words.n; w++)
        if (dictionary->words.at[w].is_filler)
            AMT_PUSH(order, w);
    if (order.n)
        qsort_r(order.at, order.n, sizeof *order.at, compare_spellings,
                (void *)&dictionary->spellings);
    for (size_t i = 0; i < order.n; i++) {
        const amt_pronunciation first =
            dictionary->pronunciations.at[dictionary->words.at[order.at[i]].first];
        amt_put_format(text, "%s", amt_names_get(&dictionary->spellings, order.at[i]));
        for (uint32_t p = 0; p < first.n_phones; p++)
            amt_put_format(
                text, " %s",
                dictionary->phones.names[dictionary->phone_ids.at[first.first_phone + p]]);
        amt_put_format(text, "\n");
    }
    free(order.at);
}
