#include "cache.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The key follows, with its NUL, and then the body. */
typedef struct {
    uint32_t key_size, body_size;
    uint64_t digest;
} record_header;

static bool read_bytes(const amt_cache *cache, uint64_t offset, size_t size, amt_buffer *bytes) {
    AMT_RESIZE(*bytes, size);
    return amt_read_at(cache->descriptor, bytes->at, size, offset);
}

/* Moves `end` past each sound record. A killed run may have left half of one. */
static void scan(amt_cache *cache, uint64_t file_size) {
    amt_buffer bytes = {0};
    for (record_header header;
         amt_read_at(cache->descriptor, &header, sizeof header, cache->end);) {
        const uint64_t key_at = cache->end + sizeof header,
                       size = (uint64_t)header.key_size + header.body_size;
        if (!header.key_size || header.body_size <= sizeof(amt_cepstra_summary) ||
            key_at + size > file_size || !read_bytes(cache, key_at, size, &bytes) ||
            bytes.at[header.key_size - 1] ||
            amt_digest(0, bytes.at + header.key_size, header.body_size) != header.digest)
            break;
        if ((size_t)amt_names_add(&cache->keys, (const char *)bytes.at) == cache->records.n)
            AMT_PUSH(cache->records,
                     (amt_cached){key_at + header.key_size, header.body_size, header.digest});
        cache->end = key_at + size;
    }
    amt_buffer_free(&bytes);
}

amt_status amt_cache_open(amt_cache *cache, const char *path, const char *heading,
                          amt_error *error) {
    *cache = (amt_cache){.descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666),
                         .path = amt_path_format("%s", path)};
    struct stat info;
    if (cache->descriptor < 0 || fstat(cache->descriptor, &info) != 0)
        return amt_file_fail(error, "write", path);
    if (!heading) {
        unlink(path);
        return AMT_OK;
    }
    cache->start = cache->end = strlen(heading) + 1;
    amt_buffer found = {0};
    const bool same =
        read_bytes(cache, 0, cache->start, &found) && memcmp(found.at, heading, cache->start) == 0;
    amt_buffer_free(&found);
    if (same)
        scan(cache, (uint64_t)info.st_size);
    /* Old records must be gone before a new heading vouches for them. */
    if (ftruncate(cache->descriptor, same ? (off_t)cache->end : 0) != 0 ||
        !amt_write_at(cache->descriptor, heading, cache->start, 0))
        return amt_file_fail(error, "write", path);
    return AMT_OK;
}

void amt_cache_close(amt_cache *cache) {
    if (cache->descriptor >= 0)
        close(cache->descriptor);
    amt_names_free(&cache->keys);
    free(cache->records.at);
}

amt_cached amt_cache_find(const amt_cache *cache, const char *key) {
    const int number = amt_names_find(&cache->keys, key);
    return number < 0 ? (amt_cached){0} : cache->records.at[number];
}

amt_status amt_cache_clear(amt_cache *cache, amt_error *error) {
    amt_names_free(&cache->keys);
    cache->records.n = 0;
    cache->end = cache->start;
    return ftruncate(cache->descriptor, (off_t)cache->end) == 0
               ? AMT_OK
               : amt_file_fail(error, "write", cache->path.text);
}

amt_status amt_cache_add(amt_cache *cache, const char *key, amt_reader body, uint64_t digest,
                         amt_cached *record, amt_error *error) {
    const size_t size = amt_reader_left(&body);
    const record_header header = {(uint32_t)strlen(key) + 1, (uint32_t)size, digest};
    amt_buffer front = {0};
    AMT_PUT(&front, header);
    amt_put_string(&front, key);
    *record = (amt_cached){cache->end + front.n, size, digest};
    const bool written =
        amt_write_at(cache->descriptor, front.at, front.n, cache->end) &&
        amt_write_at(cache->descriptor, amt_get_view(&body, size, 1), size, record->offset);
    const amt_status status = written ? AMT_OK : amt_file_fail(error, "write", cache->path.text);
    cache->end = record->offset + size;
    amt_buffer_free(&front);
    return status;
}

amt_status amt_cache_read(const amt_cache *cache, amt_cached record, size_t skip, size_t size,
                          void *to, amt_error *error) {
    return amt_read_at(cache->descriptor, to, size, record.offset + skip)
               ? AMT_OK
               : amt_file_fail(error, "read", cache->path.text);
}
