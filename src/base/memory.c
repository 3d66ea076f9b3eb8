#include "amtrain/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *allocate(size_t count, size_t size) {
    void *block = NULL;
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        posix_memalign(&block, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, AMT_MAX(bytes, 1))) {
        fprintf(stderr,
                "amtrain: out of memory, asking for %.0f MB; give the job more memory, or lower "
                "run.threads or the model's size\n",
                (double)count * (double)size / 1e6);
        abort();
    }
    /* Models and sums are visited at random, so small pages would thrash the TLB. */
    if (bytes >= HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

void *amt_alloc(size_t count, size_t size) {
    return memset(allocate(count, size), 0, count * size);
}

void *amt_duplicate(const void *from, size_t count, size_t size) {
    void *block = allocate(count, size);
    return count ? memcpy(block, from, count * size) : block;
}

void *amt_enlarge(void *block, size_t *capacity, size_t count, size_t size) {
    const size_t larger = AMT_MAX(count, 2 * *capacity);
    void *moved = allocate(larger, size);
    if (block)
        memcpy(moved, block, *capacity * size);
    free(block);
    *capacity = larger;
    return moved;
}
