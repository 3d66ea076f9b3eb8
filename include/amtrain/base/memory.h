/* Allocation and growable arrays. Running out of memory aborts with a message: these never return
 * NULL. Everything here is released with free(). */
#ifndef AMTRAIN_BASE_MEMORY_H
#define AMTRAIN_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define AMT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define AMT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define AMT_COUNT(array) (sizeof(array) / sizeof *(array))
#define AMT_NEVER_NULL __attribute__((returns_nonnull))

/* Zeroed, and aligned to a cache line. */
void *amt_alloc(size_t count, size_t size) AMT_NEVER_NULL;
void *amt_duplicate(const void *from, size_t count, size_t size) AMT_NEVER_NULL;

/* Moves `block` to one that holds at least `count` elements, keeping contents and alignment. */
void *amt_enlarge(void *block, size_t *capacity, size_t count, size_t size) AMT_NEVER_NULL;

static inline void *amt_reserve(void *block, size_t *capacity, size_t count, size_t size) {
    return block && count <= *capacity ? block : amt_enlarge(block, capacity, count, size);
}

static inline size_t amt_round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* A zeroed array is empty. New elements are not initialised. */
#define AMT_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t n, capacity;                                                                        \
    }
typedef AMT_ARRAY(float) amt_floats;
typedef AMT_ARRAY(uint32_t) amt_indexes;

#define AMT_RESERVE(array, count)                                                                  \
    ((array).at = amt_reserve((array).at, &(array).capacity, count, sizeof *(array).at))
#define AMT_RESIZE(array, count) ((array).n = (count), AMT_RESERVE(array, (array).n))
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be in brackets */
#define AMT_EACH(type, each, array)                                                                \
    for (type * (each) = (array).at; (each) && (each) < (array).at + (array).n; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define AMT_PUSH(array, ...)                                                                       \
    (AMT_RESERVE(array, (array).n + 1), (array).at[(array).n] = (__VA_ARGS__), (void)(array).n++)

#endif
