#include "amtrain/corpus/phones.h"

#include <string.h>

/* The number of phones that sort before `name`. */
static int place_of(const amt_phones *phones, const char *name) {
    int low = 0, high = phones->n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (strcmp(phones->names[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int amt_phones_find(const amt_phones *phones, const char *name) {
    const int place = place_of(phones, name);
    return place < phones->n && strcmp(phones->names[place], name) == 0 ? place : -1;
}

amt_status amt_phones_add(amt_phones *phones, const char *name, amt_error *error) {
    if (amt_phones_find(phones, name) >= 0)
        return AMT_OK;
    if (name[0] == '#' || strlen(name) >= AMT_PHONE_NAME_SIZE)
        return AMT_FAIL(error,
                        "PocketSphinx cannot load the phone '%.100s'; rename it, with no leading # "
                        "and at most %d bytes",
                        name, AMT_PHONE_NAME_SIZE - 1);
    if (phones->n == AMT_MAX_PHONES)
        return AMT_FAIL(error,
                        "'%s' is one phone more than the %d that PocketSphinx can load; merge rare "
                        "phones, or drop stress and tone marks",
                        name, AMT_MAX_PHONES);
    const int place = place_of(phones, name);
    const size_t n_after = (size_t)(phones->n++ - place);
    memmove(phones->names + place + 1, phones->names + place, n_after * sizeof *phones->names);
    memmove(phones->is_filler + place + 1, phones->is_filler + place, n_after);
    memset(phones->names[place], 0, AMT_PHONE_NAME_SIZE);
    memcpy(phones->names[place], name, strlen(name));
    phones->is_filler[place] = strcmp(name, AMT_SILENCE) == 0;
    phones->silence = amt_phones_find(phones, AMT_SILENCE);
    return AMT_OK;
}

void amt_phones_put(const amt_phones *phones, amt_buffer *buffer) {
    amt_put_u32(buffer, (uint32_t)phones->n);
    for (int p = 0; p < phones->n; p++)
        amt_put_string(buffer, phones->names[p]);
    amt_put(buffer, phones->is_filler, (size_t)phones->n);
}

void amt_phones_get(amt_phones *phones, amt_reader *reader) {
    memset(phones, 0, sizeof *phones);
    const size_t n = amt_get_count(reader, 2);
    amt_error unused;
    for (size_t p = 0; p < n && !reader->failed; p++) {
        const char *name = amt_get_string(reader);
        if (amt_phones_add(phones, name, &unused) != AMT_OK ||
            amt_phones_find(phones, name) != (int)p)
            reader->failed = true;
    }
    amt_get(reader, phones->is_filler, (size_t)phones->n);
    if (amt_phones_find(phones, AMT_SILENCE) < 0)
        reader->failed = true;
}
