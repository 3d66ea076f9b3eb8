/* Normalised cepstra, in one file that is only ever appended to. A record counts only if its key,
 * which names the recording and its state on disk, matches exactly and its digest is right. */
#ifndef AMTRAIN_TRAIN_CACHE_H
#define AMTRAIN_TRAIN_CACHE_H

#include "amtrain/base/names.h"
#include "amtrain/frontend/cepstra.h"

/* Where one utterance's cepstra are. A record's body is an amt_cepstra_summary, the cepstra with
 * their copies, and the cuts. */
typedef struct {
    uint64_t offset, size, digest; /* of the body; size 0 for none */
} amt_cached;

typedef struct {
    int descriptor; /* -1 while closed */
    amt_path path;
    uint64_t start, end; /* of the records */
    amt_names keys;
    AMT_ARRAY(amt_cached) records; /* numbered as `keys` */
} amt_cache;

/* Keeps the sound records of a file with the same `heading`, and otherwise starts empty. With a
 * NULL heading the file is scratch, and vanishes when closed. Close it after a failure too. */
amt_status amt_cache_open(amt_cache *cache, const char *path, const char *heading,
                          amt_error *error);
void amt_cache_close(amt_cache *cache);

/* A record that was there when the file was opened. */
amt_cached amt_cache_find(const amt_cache *cache, const char *key);
amt_status amt_cache_clear(amt_cache *cache, amt_error *error);
amt_status amt_cache_add(amt_cache *cache, const char *key, amt_reader body, uint64_t digest,
                         amt_cached *record, amt_error *error);

/* Reads `size` bytes of a body, from `skip` on. Thread-safe. */
amt_status amt_cache_read(const amt_cache *cache, amt_cached record, size_t skip, size_t size,
                          void *to, amt_error *error);

#endif
