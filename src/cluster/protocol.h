/* The bodies of messages. Ranks run the same build, so structs travel as they are; none has
 * padding. */
#ifndef AMTRAIN_CLUSTER_PROTOCOL_H
#define AMTRAIN_CLUSTER_PROTOCOL_H

#include "amtrain/cluster/cluster.h"
#include "message.h"

enum { CHUNK_BYTES = 1 << 19, CHUNK_SUMS = CHUNK_BYTES / sizeof(int64_t), ENTRY_ALIGNMENT = 8 };

/* Until rank 0 has read its settings and said otherwise. */
#define FIRST_TIMEOUT 60.0

typedef struct {
    amt_machine machine;
    int32_t threads, kernel;
    char libraries[256];
} hello;

typedef struct {
    double timeout;
    int64_t threads, kernel, measure;
} welcome;

typedef struct {
    char kernel[16];
    double speed;
} enlisted;

typedef struct {
    uint64_t job, type, n_items, n_sums, size, offset;
    uint32_t n_ranks, arity;
} share_header;

typedef struct {
    uint32_t job, epoch, partition, trial;
} deal_header;

typedef struct {
    uint32_t job, partition;
    double busy;
} done_header;

typedef enum {
    ENTRY_SENT,  /* the bytes follow */
    ENTRY_KEEP,  /* and are to be kept */
    ENTRY_KEPT,  /* the worker has them */
    ENTRY_LOCAL, /* rank 0's compute thread is to load them itself */
} entry_mode;

/* An item or a result; `size` bytes follow, then padding. An item's start with its name. */
typedef struct {
    uint32_t item, mode;
    uint64_t size;
} entry_header;

typedef struct {
    uint32_t epoch, parent, n_children;
} reduce_order;

typedef struct {
    uint32_t epoch, chunk;
} sums_header;

typedef struct {
    uint64_t number, tag, size, offset;
} piece_header;

static inline size_t count_chunks(size_t size, size_t per_chunk) {
    return size ? (size - 1) / per_chunk + 1 : 1;
}

/* Appends a header, and returns its place for amt_entry_end, which comes after the bytes. */
size_t amt_entry_begin(amt_buffer *body, uint32_t item, entry_mode mode);
void amt_entry_end(amt_buffer *body, size_t place);

/* False at the end of the message. */
bool amt_entry_next(amt_reader *body, entry_header *header, amt_reader *bytes);

/* Appends an item's name and bytes; and takes the name off again. */
amt_status amt_item_load(const amt_job *job, size_t item, amt_buffer *bytes, amt_error *error);
const char *amt_item_open(amt_reader *bytes);

#endif
