/* The file has strings with their lengths up to an empty one, the numbers of densities and senones,
 * and a cost for each [stream][density][senone]. With clusters, a table of 16 costs stands in place
 * of the two numbers, and each entry is half a byte. */
#include "sendump.h"

#include <string.h>

#include "amtrain/base/numeric.h"

/* A cost of one is a factor of 1.0001^1024. The decoder's sums overflow past the largest. */
#define BITS_PER_COST 0.14772458607
enum { LARGEST_COST = 159, N_CLUSTERS = 16, MAX_TITLE = 999 };

static void put_header(amt_buffer *file, const char *text) {
    amt_put_u32(file, (uint32_t)strlen(text) + 1);
    amt_put_string(file, text);
}

amt_status amt_sendump_write(const char *path, const uint32_t sizes[3], const float *weights,
                             amt_error *error) {
    const size_t n_senones = sizes[0], n_rows = (size_t)sizes[1] * sizes[2];
    amt_buffer file = {0};
    put_header(&file, "mixture weights");
    put_header(&file, "a byte for each stream, density and senone");
    put_header(&file, "cluster_count 0");
    put_header(&file, amt_path_format("feature_count %u", sizes[1]).text);
    amt_put(&file, (uint32_t[]){0, sizes[2], sizes[0]}, 3 * sizeof(uint32_t));
    uint8_t *costs = amt_buffer_extend(&file, n_rows * n_senones);
    for (size_t senone = 0; senone < n_senones; senone++) {
        for (size_t row = 0; row < n_rows; row++, weights++) {
            const double cost =
                *weights > 0 ? 0.5 - amt_log2(*weights) / BITS_PER_COST : LARGEST_COST;
            costs[row * n_senones + senone] = (uint8_t)AMT_MIN(cost, LARGEST_COST);
        }
    }
    const amt_status status = amt_file_replace(path, &file, AMT_DURABLE, error);
    amt_buffer_free(&file);
    return status;
}

static uint32_t get_number(amt_reader *file, bool is_swapped) {
    const uint32_t number = amt_get_u32(file);
    return is_swapped ? __builtin_bswap32(number) : number;
}

static bool says(const char *line, size_t size, const char *start) {
    return line && size >= strlen(start) && memcmp(line, start, strlen(start)) == 0;
}

static bool parse(amt_reader file, const uint32_t sizes[3], amt_floats *weights) {
    const bool is_swapped = amt_get_u32(&(amt_reader){file.start, file.size, 0, false}) > MAX_TITLE;
    bool is_clustered = false, is_halved = false;
    for (uint32_t size; (size = get_number(&file, is_swapped));) {
        const char *line = amt_get_view(&file, size, 1);
        is_clustered |= says(line, size, "cluster_count 1");
        is_halved |= says(line, size, "cluster_bits 4");
    }
    const size_t n_senones = sizes[0], n_rows = (size_t)sizes[1] * sizes[2];
    const uint8_t *table = is_clustered ? amt_get_view(&file, N_CLUSTERS, 1) : NULL;
    const size_t n_densities = is_clustered ? sizes[2] : get_number(&file, is_swapped);
    const size_t n_columns = is_clustered ? n_senones : get_number(&file, is_swapped);
    const size_t row_size = is_halved ? (n_columns + 1) / 2 : n_columns;
    if (n_densities != sizes[2] || n_columns < n_senones || n_columns > amt_round_up(n_senones, 4))
        return false;
    const uint8_t *costs = amt_get_view(&file, n_rows, row_size);
    if (file.failed)
        return false;
    float values[UINT8_MAX + 1];
    for (int code = 0; code <= UINT8_MAX; code++)
        values[code] = (float)amt_exp2(-BITS_PER_COST * (table ? table[code % N_CLUSTERS] : code));
    AMT_RESIZE(*weights, n_senones * n_rows);
    for (size_t senone = 0; senone < n_senones; senone++)
        for (size_t row = 0; row < n_rows; row++)
            weights->at[senone * n_rows + row] =
                values[is_halved ? costs[row * row_size + senone / 2] >> senone % 2 * 4 & 0xF
                                 : costs[row * row_size + senone]];
    return true;
}

amt_status amt_sendump_read(const char *path, const uint32_t sizes[3], amt_floats *weights,
                            amt_error *error) {
    amt_buffer bytes = {0};
    amt_status status = amt_file_read(path, &bytes, error);
    if (status == AMT_OK && !parse(amt_reader_of(bytes.at, bytes.n), sizes, weights))
        status =
            AMT_FAIL(error, "%s is cut short, or is not of this model; copy the model again", path);
    amt_buffer_free(&bytes);
    return status;
}
