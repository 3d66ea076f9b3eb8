#include "edits.h"

#include <math.h>
#include <string.h>

enum { SUBSTITUTION_COST = 4, GAP_COST = 3 };

amt_edit amt_pair_edit(amt_pair pair) {
    return pair.said == AMT_NOTHING    ? AMT_INSERTED
           : pair.heard == AMT_NOTHING ? AMT_DELETED
           : pair.said == pair.heard   ? AMT_CORRECT
                                       : AMT_SUBSTITUTED;
}

static uint32_t pair_cost(uint32_t said, uint32_t heard) {
    return said == heard ? 0 : SUBSTITUTION_COST;
}

/* From the first row of `rows`, fills one for each of `said`, as far as column `n_heard`. */
static void fill_rows(uint32_t *rows, size_t width, const uint32_t *said, size_t n_said,
                      const uint32_t *heard, size_t n_heard) {
    for (size_t i = 0; i < n_said; i++) {
        const uint32_t *restrict above = rows + i * width;
        uint32_t *restrict row = rows + (i + 1) * width;
        row[0] = above[0] + GAP_COST;
        for (size_t j = 1; j <= n_heard; j++) /* apart, so that it becomes vector code */
            row[j] = AMT_MIN(above[j - 1] + pair_cost(said[i], heard[j - 1]), above[j] + GAP_COST);
        for (size_t j = 1; j <= n_heard; j++)
            row[j] = AMT_MIN(row[j], row[j - 1] + GAP_COST);
    }
}

/* Walks back from column `j` of row `i` to the first row, and returns the column there. Between
 * paths of one cost, the order of the choices decides the counts. */
static size_t trace(const uint32_t *rows, size_t width, const uint32_t *said, size_t i,
                    const uint32_t *heard, size_t j, amt_pairs *pairs) {
    while (i > 0) {
        const uint32_t *row = rows + i * width, *above = row - width;
        if (j > 0 && row[j] == above[j - 1] + pair_cost(said[i - 1], heard[j - 1]))
            AMT_PUSH(*pairs, (amt_pair){said[--i], heard[--j]});
        else if (j > 0 && row[j] == row[j - 1] + GAP_COST)
            AMT_PUSH(*pairs, (amt_pair){AMT_NOTHING, heard[--j]});
        else
            AMT_PUSH(*pairs, (amt_pair){said[--i], AMT_NOTHING});
    }
    return j;
}

/* Only the first row of each block is kept on the way down. The way back fills the block again. */
void amt_find_edits(const amt_indexes *said, const amt_indexes *heard, amt_pairs *pairs) {
    const size_t height = (size_t)sqrt((double)said->n) + 1, width = heard->n + 1,
                 n_blocks = (said->n + height - 1) / height, row_bytes = width * sizeof(uint32_t);
    uint32_t *firsts = amt_alloc(n_blocks + 1, row_bytes), *rows = amt_alloc(height + 1, row_bytes);
    for (size_t j = 0; j < width; j++)
        firsts[j] = (uint32_t)j * GAP_COST;
    for (size_t block = 0; block + 1 < n_blocks; block++) {
        memcpy(rows, firsts + block * width, row_bytes);
        fill_rows(rows, width, said->at + block * height, height, heard->at, heard->n);
        memcpy(firsts + (block + 1) * width, rows + height * width, row_bytes);
    }
    pairs->n = 0;
    size_t j = heard->n;
    for (size_t block = n_blocks; block-- > 0;) {
        const size_t n_rows = AMT_MIN(height, said->n - block * height);
        memcpy(rows, firsts + block * width, row_bytes);
        fill_rows(rows, width, said->at + block * height, n_rows, heard->at, j);
        j = trace(rows, width, said->at + block * height, n_rows, heard->at, j, pairs);
    }
    while (j > 0)
        AMT_PUSH(*pairs, (amt_pair){AMT_NOTHING, heard->at[--j]});
    for (size_t i = 0; i < pairs->n / 2; i++) {
        const amt_pair last = pairs->at[pairs->n - 1 - i];
        pairs->at[pairs->n - 1 - i] = pairs->at[i];
        pairs->at[i] = last;
    }
    free(firsts);
    free(rows);
}
