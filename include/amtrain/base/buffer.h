/* Building and reading byte strings: files, messages and text. Numbers are little-endian. */
#ifndef AMTRAIN_BASE_BUFFER_H
#define AMTRAIN_BASE_BUFFER_H

#include <stdbool.h>
#include <stdint.h>

#include "amtrain/base/error.h"
#include "amtrain/base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "amtrain needs a little-endian CPU");

typedef AMT_ARRAY(uint8_t) amt_buffer;

void amt_buffer_free(amt_buffer *buffer);

/* Appends `size` bytes for the caller to fill. The pointer lasts until the next append. */
void *amt_buffer_extend(amt_buffer *buffer, size_t size) AMT_NEVER_NULL;
void amt_put(amt_buffer *buffer, const void *bytes, size_t size);
void amt_put_u32(amt_buffer *buffer, uint32_t value);
void amt_put_u64(amt_buffer *buffer, uint64_t value);

void amt_put_string(amt_buffer *buffer, const char *text);

/* Pads with zeros to a multiple of `alignment`, so that an array can later be used in place. */
void amt_put_padding(amt_buffer *buffer, size_t alignment);

/* Appends text and leaves a NUL after it, which `n` does not count. */
void amt_put_format(amt_buffer *buffer, const char *format, ...) AMT_PRINTF(2);
const char *amt_buffer_text(amt_buffer *buffer);

/* A view of bytes that someone else owns. Reading past the end sets `failed` and gives zeros, so
 * a parser needs to check only before it trusts what it has read. */
typedef struct {
    const uint8_t *start;
    size_t size, offset;
    bool failed;
} amt_reader;

amt_reader amt_reader_of(const void *bytes, size_t size);
size_t amt_reader_left(const amt_reader *reader);

/* The next `count` elements in place, or NULL. */
const void *amt_get_view(amt_reader *reader, size_t count, size_t size);
void amt_get(amt_reader *reader, void *bytes, size_t size);
uint32_t amt_get_u32(amt_reader *reader);
uint64_t amt_get_u64(amt_reader *reader);

const char *amt_get_string(amt_reader *reader);
void amt_get_padding(amt_reader *reader, size_t alignment);

/* A 32-bit count of elements of at least `size` bytes; 0 and failure if they cannot all follow. */
size_t amt_get_count(amt_reader *reader, size_t size);

#define AMT_PUT(buffer, value) amt_put(buffer, &(value), sizeof(value))
#define AMT_GET(reader, value) amt_get(reader, &(value), sizeof(value))

#define AMT_PUT_ARRAY(buffer, array)                                                               \
    (amt_put_u32(buffer, (uint32_t)(array).n),                                                     \
     amt_put(buffer, (array).at, (array).n * sizeof *(array).at))
#define AMT_GET_ARRAY(reader, array)                                                               \
    (AMT_RESIZE(array, amt_get_count(reader, sizeof *(array).at)),                                 \
     amt_get(reader, (array).at, (array).n * sizeof *(array).at))

/* A 64-bit digest that continues from `digest` (0 to start). It detects accidents, not attacks. */
uint64_t amt_digest(uint64_t digest, const void *bytes, size_t size);

#endif
