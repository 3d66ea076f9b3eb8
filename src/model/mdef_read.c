/* Reading a model definition, as text or in PocketSphinx's binary form. */
#include <stdio.h>
#include <string.h>

#include "amtrain/base/text.h"
#include "mdef.h"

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

/* The binary form has a magic number, a version, a description, these counts, the phones' names, a
 * search tree, an entry for each base phone and triphone, and the sequences of senones. */
#define BINARY_MAGIC "BMDF"

typedef struct {
    uint32_t n_base, n_entries, n_states, n_ci_senones, n_senones, n_matrices, n_sequences,
        n_contexts, n_nodes, silence;
} binary_counts;

typedef struct {
    uint32_t sequence, matrix;
    uint8_t position; /* in a base phone, whether it is a filler */
    uint8_t base, left, right;
} binary_entry;

static bool is_binary(const char *path) {
    char magic[sizeof BINARY_MAGIC] = "";
    FILE *file = fopen(path, "rb");
    const bool found = file && fgets(magic, sizeof magic, file) && strcmp(magic, BINARY_MAGIC) == 0;
    if (file)
        fclose(file);
    return found;
}

static bool take_entry(mdef_reader *reader, size_t index, binary_entry found,
                       amt_reader sequences) {
    static const int positions[] = {AMT_INTERNAL, AMT_BEGIN, AMT_END, AMT_SINGLE};
    const bool is_base = index < reader->n_base;
    mdef_entry entry = {amt_triphone_of(found.base, found.left, found.right,
                                        positions[found.position % AMT_N_POSITIONS]),
                        {0}};
    bool fits = found.matrix == (is_base ? index : found.base) &&
                (is_base || AMT_MAX(found.base, AMT_MAX(found.left, found.right)) < reader->n_base);
    amt_get_view(&sequences, found.sequence, (size_t)reader->n_states * sizeof(uint16_t));
    for (int s = 0; s < reader->n_states; s++) {
        amt_get(&sequences, &entry.senones[s], sizeof(uint16_t));
        fits &= is_base ? entry.senones[s] == index * reader->n_states + s
                        : entry.senones[s] < reader->n_senones;
    }
    if (is_base)
        reader->phones->is_filler[index] |= found.position != 0;
    else
        AMT_PUSH(reader->entries, entry);
    return fits && !sequences.failed;
}

static bool parse_binary(mdef_reader *reader, amt_reader file) {
    enum { NODE_BYTES = 8 };
    binary_counts counts;
    amt_error unused;
    amt_get_u64(&file);
    amt_get_view(&file, amt_get_u32(&file), 1);
    AMT_GET(&file, counts);
    bool fits = counts.n_states >= 1 && counts.n_states <= AMT_MAX_STATES &&
                counts.n_entries >= counts.n_base && counts.n_senones <= UINT16_MAX &&
                counts.n_senones >= (uint64_t)counts.n_base * counts.n_states;
    for (uint32_t p = 0; fits && p < counts.n_base; p++) {
        const char *name = amt_get_string(&file);
        fits = amt_phones_add(reader->phones, name, &unused) == AMT_OK &&
               amt_phones_find(reader->phones, name) == (int)p && !file.failed;
    }
    amt_get_padding(&file, sizeof(uint32_t));
    amt_get_view(&file, counts.n_nodes, NODE_BYTES);
    const binary_entry *entries = amt_get_view(&file, counts.n_entries, sizeof *entries);
    amt_get_u32(&file);
    reader->n_base = counts.n_base;
    reader->n_triphones = counts.n_entries - counts.n_base;
    reader->n_senones = counts.n_senones;
    reader->n_states = (int)counts.n_states;
    reader->is_unsorted = true;
    for (size_t i = 0; fits && !file.failed && i < counts.n_entries; i++)
        fits = take_entry(reader, i, entries[i], file);
    return fits && !file.failed;
}

static amt_status read_binary(mdef_reader *reader, const char *path, amt_error *error) {
    amt_buffer bytes = {0};
    amt_status status = amt_file_read(path, &bytes, error);
    if (status == AMT_OK && !parse_binary(reader, amt_reader_of(bytes.at, bytes.n)))
        status = AMT_FAIL(
            error, "%s is damaged, or its phones are not all of one shape; copy the model again",
            path);
    amt_buffer_free(&bytes);
    return status;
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
    amt_status status = is_binary(path) ? read_binary(&reader, path, error)
                                        : amt_text_read(path, read_line, &reader, error);
    if (status == AMT_OK)
        status = finish_reading(&reader, path, tying, error);
    free(reader.entries.at);
    amt_names_free(&reader.names);
    return status;
}
