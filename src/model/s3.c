#include "amtrain/model/s3.h"

#include <string.h>

#define END_OF_HEADER "endhdr\n"
#define BYTE_ORDER_MARK 0x11223344U

static uint32_t checksum(const amt_buffer *words) {
    uint32_t sum = 0, word = 0;
    for (size_t at = 0; at < words->n; at += sizeof word) {
        memcpy(&word, words->at + at, sizeof word);
        sum = (sum << 20 | sum >> 12) + word;
    }
    return sum;
}

void amt_s3_put_array(amt_buffer *words, const uint32_t *sizes, int n_sizes, const float *values) {
    uint32_t count = 1;
    for (int i = 0; i < n_sizes; i++) {
        amt_put_u32(words, sizes[i]);
        count *= sizes[i];
    }
    amt_put_u32(words, count);
    amt_put(words, values, count * sizeof *values);
}

amt_status amt_s3_write(const char *path, const amt_buffer *words, amt_durability durability,
                        amt_error *error) {
    amt_buffer file = {0};
    AMT_RESERVE(file, words->n + 512);
    amt_put_format(&file, "s3\nversion 1.0\nchksum0 yes\n      " END_OF_HEADER); /* 40 bytes */
    amt_put_u32(&file, BYTE_ORDER_MARK);
    amt_put(&file, words->at, words->n);
    amt_put_u32(&file, checksum(words));
    const amt_status status = amt_file_replace(path, &file, durability, error);
    amt_buffer_free(&file);
    return status;
}

static bool unwrap(amt_buffer *words) {
    const char *text = amt_buffer_text(words), *end = strstr(text, END_OF_HEADER);
    if (strncmp(text, "s3\n", 3) != 0 || !end)
        return false;
    const bool has_checksum = memmem(text, (size_t)(end - text), "chksum0", 7);
    amt_reader body = amt_reader_of(text, words->n);
    amt_get_view(&body, (size_t)(end - text) + strlen(END_OF_HEADER), 1);
    const uint32_t mark = amt_get_u32(&body);
    const size_t size = amt_reader_left(&body);
    if ((mark != BYTE_ORDER_MARK && mark != __builtin_bswap32(BYTE_ORDER_MARK)) || size == 0 ||
        size % sizeof mark)
        return false;
    uint32_t *all = memmove(words->at, words->at + body.offset, size);
    for (size_t i = 0; mark != BYTE_ORDER_MARK && i < size / sizeof mark; i++)
        all[i] = __builtin_bswap32(all[i]);
    words->n = size - (has_checksum ? sizeof mark : 0);
    return !has_checksum || checksum(words) == all[words->n / sizeof mark];
}

amt_status amt_s3_read(const char *path, amt_buffer *words, amt_error *error) {
    words->n = 0;
    AMT_TRY(amt_file_read(path, words, error));
    return unwrap(words)
               ? AMT_OK
               : AMT_FAIL(error,
                          "%s is damaged, cut short or no Sphinx model file; copy the model again",
                          path);
}

static amt_status get_array(amt_reader words, uint32_t *sizes, int n_sizes, amt_floats *values,
                            amt_error *error) {
    double count = 1;
    for (int i = 0; i < n_sizes; i++) {
        const uint32_t size = amt_get_u32(&words);
        if (sizes[i] && size != sizes[i])
            return AMT_FAIL(error,
                            "its size number %d is %u, not %u; all files must be of one model, "
                            "with the feat.params that it was trained with",
                            i + 1, size, sizes[i]);
        sizes[i] = size;
        count *= size;
    }
    AMT_GET_ARRAY(&words, *values);
    if (values->n == 0 || (double)values->n != count || amt_reader_left(&words))
        return AMT_FAIL(error, "its length disagrees with its sizes; copy the model again");
    return AMT_OK;
}

amt_status amt_s3_read_array(const char *path, uint32_t *sizes, int n_sizes, amt_floats *values,
                             amt_error *error) {
    amt_buffer words = {0};
    amt_status status = amt_s3_read(path, &words, error);
    if (status == AMT_OK &&
        get_array(amt_reader_of(words.at, words.n), sizes, n_sizes, values, error) != AMT_OK)
        status = AMT_FAIL_AT(error, "%s", path);
    amt_buffer_free(&words);
    return status;
}
