#include "amtrain/base/names.h"

#include <string.h>

void amt_names_free(amt_names *names) {
    amt_buffer_free(&names->bytes);
    free(names->ends.at);
    free(names->slots);
    *names = (amt_names){0};
}

size_t amt_names_count(const amt_names *names) {
    return names->ends.n;
}

static size_t start_of(const amt_names *names, size_t number) {
    return number ? names->ends.at[number - 1] + 1 : 0;
}

static size_t size_of(const amt_names *names, size_t number) {
    return names->ends.at[number] - start_of(names, number);
}

const char *amt_names_get(const amt_names *names, size_t number) {
    return (const char *)names->bytes.at + start_of(names, number);
}

/* Keys are too short for a call of memcmp to pay. */
static bool same_bytes(const char *a, const char *b, size_t size) {
    while (size && a[size - 1] == b[size - 1])
        size--;
    return !size;
}

/* The slot that holds the key's number plus one, or the empty slot where it belongs. */
static int32_t *slot_of(const amt_names *names, const void *key, size_t size) {
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash + ((const uint8_t *)key)[i] + 1) * 0x9E3779B97F4A7C15U;
    for (size_t at = hash >> 32;; at++) {
        int32_t *slot = &names->slots[at & (names->n_slots - 1)];
        const size_t number = (size_t)*slot - 1;
        if (*slot == 0 ||
            (size_of(names, number) == size && same_bytes(amt_names_get(names, number), key, size)))
            return slot;
    }
}

static void rehash(amt_names *names) {
    free(names->slots);
    names->n_slots = AMT_MAX(4 * names->n_slots, 64);
    names->slots = amt_alloc(names->n_slots, sizeof *names->slots);
    for (size_t i = 0; i < names->ends.n; i++)
        *slot_of(names, amt_names_get(names, i), size_of(names, i)) = (int32_t)i + 1;
}

int amt_names_add_key(amt_names *names, const void *key, size_t size) {
    if (2 * names->ends.n >= names->n_slots)
        rehash(names);
    int32_t *slot = slot_of(names, key, size);
    if (*slot == 0) {
        amt_put(&names->bytes, key, size);
        AMT_PUSH(names->ends, names->bytes.n);
        amt_put(&names->bytes, "", 1);
        *slot = (int32_t)names->ends.n;
    }
    return *slot - 1;
}

int amt_names_add(amt_names *names, const char *name) {
    return amt_names_add_key(names, name, strlen(name));
}

int amt_names_find(const amt_names *names, const char *name) {
    return names->n_slots ? *slot_of(names, name, strlen(name)) - 1 : -1;
}

static int compare_names(const void *a, const void *b, void *names) {
    return strcmp(amt_names_get(names, *(const uint32_t *)a),
                  amt_names_get(names, *(const uint32_t *)b));
}

uint32_t *amt_names_sort(const amt_names *names) {
    uint32_t *order = amt_alloc(names->ends.n, sizeof *order);
    for (uint32_t i = 0; i < names->ends.n; i++)
        order[i] = i;
    qsort_r(order, names->ends.n, sizeof *order, compare_names, (void *)names);
    return order;
}
