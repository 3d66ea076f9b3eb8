#include "mdef.h"

#include <string.h>

#include "amtrain/base/text.h"

/* There can be a million lines, which printf would make slowly. */
static char *write_number(char *to, uint32_t number) {
    char digits[16];
    int n = 0;
    do
        digits[n++] = (char)('0' + number % 10);
    while (number /= 10);
    while (n)
        *to++ = digits[--n];
    *to = ' ';
    return to + 1;
}

static char *write_word(char *to, const char *word) {
    while (*word)
        *to++ = *word++;
    *to = ' ';
    return to + 1;
}

static void put_line(const amt_phones *phones, const amt_tying *tying, int base,
                     const char *const context[3], uint32_t unit, amt_buffer *text) {
    AMT_RESERVE(*text, text->n + (size_t)4 * AMT_PHONE_NAME_SIZE + 128);
    char *to = write_word((char *)text->at + text->n, phones->names[base]);
    for (int i = 0; i < 3; i++)
        to = write_word(to, context[i]);
    to = write_number(write_word(to, phones->is_filler[base] ? "filler" : "n/a"), (uint32_t)base);
    for (int s = 0; s < tying->n_states; s++)
        to = write_number(to, amt_tying_senones(tying, unit)[s]);
    *to++ = 'N';
    *to++ = '\n';
    text->n = (size_t)(to - (char *)text->at);
}

void amt_mdef_put(const amt_phones *phones, const amt_tying *tying, amt_buffer *text) {
    amt_put_format(text,
                   "0.3\n%d n_base\n%zu n_tri\n%zu n_state_map\n%d n_tied_state\n%d "
                   "n_tied_ci_state\n%d n_tied_tmat\n"
                   "# base left right position attribute transitions senones\n",
                   phones->n, tying->triphones.n,
                   (tying->triphones.n + (size_t)phones->n) * (size_t)(tying->n_states + 1),
                   tying->n_senones, phones->n * tying->n_states, phones->n);
    for (int p = 0; p < phones->n; p++)
        put_line(phones, tying, p, (const char *[]){"-", "-", "-"}, (uint32_t)p, text);
    for (size_t i = 0; i < tying->triphones.n; i++) {
        const amt_triphone triphone = tying->triphones.at[i];
        const char position[] = {AMT_POSITION_LETTERS[amt_triphone_get(triphone, AMT_POSITION)], 0};
        const char *context[] = {phones->names[amt_triphone_get(triphone, AMT_LEFT)],
                                 phones->names[amt_triphone_get(triphone, AMT_RIGHT)], position};
        put_line(phones, tying, amt_triphone_get(triphone, AMT_BASE), context, tying->units.at[i],
                 text);
    }
}

typedef struct {
    amt_triphone triphone; /* first, so that entries sort as triphones do */
    uint32_t senones[AMT_MAX_STATES];
} mdef_entry;

typedef struct {
    amt_phones *phones;
    unsigned long n_base, n_triphones, n_senones;
    int n_states;
    AMT_ARRAY(mdef_entry) entries;
    amt_names names; /* of the base phones, which are quicker to find here */
    bool is_unsorted;
} mdef_reader;

static bool parse_number(const char *field, unsigned long limit, unsigned long *number) {
    const char *digit = field;
    for (*number = 0; *digit >= '0' && *digit <= '9' && *number < limit; digit++)
        *number = 10 * *number + (unsigned long)(*digit - '0');
    return digit != field && !*digit && *number < limit;
}

static amt_status read_header(mdef_reader *reader, char *const *fields, amt_error *error) {
    unsigned long *count = strcmp(fields[1], "n_base") == 0         ? &reader->n_base
                           : strcmp(fields[1], "n_tri") == 0        ? &reader->n_triphones
                           : strcmp(fields[1], "n_tied_state") == 0 ? &reader->n_senones
                                                                    : NULL;
    if (count && (reader->phones->n || !parse_number(fields[0], INT32_MAX, count)))
        return AMT_FAIL(error, "this count is no number, or stands after the phones");
    return AMT_OK;
}

static amt_status read_base(mdef_reader *reader, char *const *fields, const mdef_entry *entry,
                            amt_error *error) {
    const int base = reader->phones->n;
    AMT_TRY(amt_phones_add(reader->phones, fields[0], error));
    if (amt_phones_find(reader->phones, fields[0]) != base)
        return AMT_FAIL(
            error, "the base phones are repeated or out of order, which PocketSphinx refuses too");
    amt_names_add(&reader->names, fields[0]);
    reader->phones->is_filler[base] |= strcmp(fields[4], "filler") == 0;
    for (int s = 0; s < reader->n_states; s++)
        if (entry->senones[s] != (uint32_t)(base * reader->n_states + s))
            return AMT_FAIL(error, "the base phones' senones are not numbered in order");
    return AMT_OK;
}

static amt_status read_triphone(mdef_reader *reader, char *const *fields, mdef_entry *entry,
                                amt_error *error) {
    int ids[3];
    for (int i = 0; i < 3; i++)
        if ((ids[i] = amt_names_find(&reader->names, fields[i])) < 0)
            return AMT_FAIL(error, "'%.100s' is not among the base phones", fields[i]);
    const int position = (int)strcspn(AMT_POSITION_LETTERS, fields[3]);
    if (position == AMT_N_POSITIONS || fields[3][1])
        return AMT_FAIL(error, "the word position must be b, e, s or i");
    entry->triphone = amt_triphone_of(ids[0], ids[1], ids[2], position);
    reader->is_unsorted |=
        reader->entries.n && reader->entries.at[reader->entries.n - 1].triphone > entry->triphone;
    AMT_PUSH(reader->entries, *entry);
    return AMT_OK;
}

static amt_status read_line(void *context, char *line, size_t number, amt_error *error) {
    (void)number;
    enum { N_FIXED = 7 }; /* base, left, right, position, attribute, transitions and the last N */
    mdef_reader *reader = context;
    char *fields[N_FIXED + AMT_MAX_STATES + 1];
    int n = 0;
    while (n < (int)AMT_COUNT(fields) && (fields[n] = amt_text_field(&line)))
        n++;
    if (n < 2 || fields[0][0] == '#')
        return AMT_OK;
    if (n == 2)
        return read_header(reader, fields, error);
    if (!reader->n_states)
        reader->n_states = n - N_FIXED;
    if (n <= N_FIXED || n - N_FIXED != reader->n_states || reader->n_states > AMT_MAX_STATES)
        return AMT_FAIL(error, "every phone must have the same 1 to %d states", AMT_MAX_STATES);
    mdef_entry entry = {0};
    unsigned long value = 0;
    for (int s = 0; s < reader->n_states; s++) {
        if (!parse_number(fields[N_FIXED - 1 + s], reader->n_senones, &value))
            return AMT_FAIL(error, "a senone is not a number under n_tied_state");
        entry.senones[s] = (uint32_t)value;
    }
    const bool is_base = (unsigned long)reader->phones->n < reader->n_base;
    AMT_TRY(is_base ? read_base(reader, fields, &entry, error)
                    : read_triphone(reader, fields, &entry, error));
    if (!parse_number(fields[5], AMT_MAX_PHONES, &value) ||
        (int)value != amt_names_find(&reader->names, fields[0]))
        return AMT_FAIL(error,
                        "only models with one transition matrix per base phone are supported");
    return AMT_OK;
}

static amt_status finish_reading(mdef_reader *reader, const char *path, amt_tying *tying,
                                 amt_error *error) {
    if ((unsigned long)reader->phones->n != reader->n_base ||
        reader->entries.n != reader->n_triphones ||
        amt_phones_find(reader->phones, AMT_SILENCE) < 0)
        return AMT_FAIL(
            error, "%s is cut short, or has no phone " AMT_SILENCE "; copy the model again", path);
    mdef_entry *entries = reader->entries.at;
    if (entries && reader->is_unsorted)
        qsort(entries, reader->entries.n, sizeof *entries, amt_triphones_compare);
    amt_tying_init(tying, reader->phones->n, reader->n_states);
    for (size_t i = 0; entries && i < reader->entries.n; i++)
        if (i == 0 || entries[i].triphone != entries[i - 1].triphone)
            amt_tying_add(tying, entries[i].triphone, entries[i].senones);
    tying->n_senones = (int)reader->n_senones;
    amt_tying_finish(tying);
    return AMT_OK;
}

amt_status amt_mdef_read(const char *path, amt_phones *phones, amt_tying *tying, amt_error *error) {
    mdef_reader reader = {.phones = phones};
    amt_status status = amt_text_read(path, read_line, &reader, error);
    if (status != AMT_OK && amt_exists(path) && !phones->n)
        amt_error_set(error,
                      "%s is not a text model definition; `pocketsphinx_mdef_convert -text` "
                      "converts a binary one",
                      path);
    if (status == AMT_OK)
        status = finish_reading(&reader, path, tying, error);
    free(reader.entries.at);
    amt_names_free(&reader.names);
    return status;
}
