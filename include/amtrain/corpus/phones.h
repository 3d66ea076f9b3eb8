/* The base phones of a language. A phone's id is its place in strcmp order, as PocketSphinx needs.
 */
#ifndef AMTRAIN_CORPUS_PHONES_H
#define AMTRAIN_CORPUS_PHONES_H

#include "amtrain/base/buffer.h"

#define AMT_SILENCE "SIL"

enum { AMT_MAX_PHONES = 255, AMT_PHONE_NAME_SIZE = 64 };

/* Plain data. Fillers (silence and noises) take no context, and are silence as a context. */
typedef struct {
    char names[AMT_MAX_PHONES][AMT_PHONE_NAME_SIZE];
    uint8_t is_filler[AMT_MAX_PHONES + 1];
    int n, silence;
} amt_phones;

/* The phone's id, or -1. */
int amt_phones_find(const amt_phones *phones, const char *name);

/* Adds a phone unless it is there, which moves the ids of those after it. Fails on a name or a
 * number of phones that PocketSphinx cannot load. */
amt_status amt_phones_add(amt_phones *phones, const char *name, amt_error *error);

void amt_phones_put(const amt_phones *phones, amt_buffer *buffer);
void amt_phones_get(amt_phones *phones, amt_reader *reader);

#endif
