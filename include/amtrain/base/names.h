/* A set of byte strings, numbered from 0 in the order they were added. Zeroed is empty. */
#ifndef AMTRAIN_BASE_NAMES_H
#define AMTRAIN_BASE_NAMES_H

#include "amtrain/base/buffer.h"

typedef struct {
    amt_buffer bytes;
    AMT_ARRAY(size_t) ends;
    int32_t *slots;
    size_t n_slots;
} amt_names;

void amt_names_free(amt_names *names);
size_t amt_names_count(const amt_names *names);

/* The key's number, which is new if the key is. */
int amt_names_add_key(amt_names *names, const void *key, size_t size);
int amt_names_add(amt_names *names, const char *name);

/* The name's number, or -1. */
int amt_names_find(const amt_names *names, const char *name);

/* NUL-terminated, and valid until the next addition. */
const char *amt_names_get(const amt_names *names, size_t number);

/* The numbers in strcmp order of their names, for the caller to free. */
uint32_t *amt_names_sort(const amt_names *names);

#endif
