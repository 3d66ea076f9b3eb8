#include "amtrain/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void amt_buffer_free(amt_buffer *buffer) {
    free(buffer->at);
    *buffer = (amt_buffer){0};
}

void *amt_buffer_extend(amt_buffer *buffer, size_t size) {
    AMT_RESIZE(*buffer, buffer->n + size);
    return buffer->at + buffer->n - size;
}

void amt_put(amt_buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(amt_buffer_extend(buffer, size), bytes, size);
}

void amt_put_u32(amt_buffer *buffer, uint32_t value) {
    AMT_PUT(buffer, value);
}

void amt_put_u64(amt_buffer *buffer, uint64_t value) {
    AMT_PUT(buffer, value);
}

void amt_put_string(amt_buffer *buffer, const char *text) {
    amt_put(buffer, text, strlen(text) + 1);
}

void amt_put_padding(amt_buffer *buffer, size_t alignment) {
    const size_t size = amt_round_up(buffer->n, alignment) - buffer->n;
    memset(amt_buffer_extend(buffer, size), 0, size);
}

void amt_put_format(amt_buffer *buffer, const char *format, ...) {
    for (size_t room = 256;;) {
        AMT_RESERVE(*buffer, buffer->n + room);
        va_list arguments;
        va_start(arguments, format);
        const size_t size =
            (size_t)vsnprintf((char *)buffer->at + buffer->n, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            buffer->n += size;
            return;
        }
        room = size + 1;
    }
}

const char *amt_buffer_text(amt_buffer *buffer) {
    AMT_RESERVE(*buffer, buffer->n + 1);
    buffer->at[buffer->n] = 0;
    return (const char *)buffer->at;
}

amt_reader amt_reader_of(const void *bytes, size_t size) {
    return (amt_reader){.start = bytes ? bytes : "", .size = size};
}

size_t amt_reader_left(const amt_reader *reader) {
    return reader->failed ? 0 : reader->size - reader->offset;
}

const void *amt_get_view(amt_reader *reader, size_t count, size_t size) {
    size_t bytes = 0;
    if (reader->failed || __builtin_mul_overflow(count, size, &bytes) ||
        bytes > amt_reader_left(reader)) {
        reader->failed = true;
        return NULL;
    }
    reader->offset += bytes;
    return reader->start + reader->offset - bytes;
}

void amt_get(amt_reader *reader, void *bytes, size_t size) {
    const void *from = amt_get_view(reader, size, 1);
    if (from)
        memcpy(bytes, from, size);
    else
        memset(bytes, 0, size);
}

uint32_t amt_get_u32(amt_reader *reader) {
    uint32_t value;
    AMT_GET(reader, value);
    return value;
}

uint64_t amt_get_u64(amt_reader *reader) {
    uint64_t value;
    AMT_GET(reader, value);
    return value;
}

const char *amt_get_string(amt_reader *reader) {
    const char *text = (const char *)reader->start + reader->offset;
    return amt_get_view(reader, strnlen(text, amt_reader_left(reader)) + 1, 1) ? text : "";
}

void amt_get_padding(amt_reader *reader, size_t alignment) {
    amt_get_view(reader, amt_round_up(reader->offset, alignment) - reader->offset, 1);
}

size_t amt_get_count(amt_reader *reader, size_t size) {
    const size_t count = amt_get_u32(reader);
    if (count > amt_reader_left(reader) / size)
        reader->failed = true;
    return reader->failed ? 0 : count;
}
