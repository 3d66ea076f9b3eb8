#include "reduction.h"

#include <string.h>

void amt_reduction_free(amt_reduction *reduction) {
    for (size_t i = 0; i < reduction->chunks.n; i++)
        amt_message_release(reduction->chunks.at[i].total);
    free(reduction->chunks.at);
    const uint32_t epoch = reduction->order.epoch;
    memset(reduction, 0, sizeof *reduction);
    reduction->order.epoch = epoch;
}

reduce_order amt_reduction_plan(amt_plan plan, size_t place, uint32_t epoch) {
    return (reduce_order){
        epoch, place ? plan.ranks[amt_plan_parent(plan, place)] : 0,
        (uint32_t)(amt_plan_first_child(plan, place + 1) - amt_plan_first_child(plan, place))};
}

bool amt_reduction_enter(amt_reduction *reduction, uint32_t epoch, size_t n_sums) {
    if (epoch > reduction->order.epoch) {
        amt_reduction_free(reduction);
        reduction->order.epoch = epoch;
        reduction->n_sums = n_sums;
        while (reduction->chunks.n < count_chunks(n_sums, CHUNK_SUMS))
            AMT_PUSH(reduction->chunks, (amt_partial){0});
    }
    return epoch == reduction->order.epoch && n_sums == reduction->n_sums && n_sums;
}

void amt_reduction_order(amt_reduction *reduction, reduce_order order, size_t n_sums) {
    if (amt_reduction_enter(reduction, order.epoch, n_sums)) {
        reduction->order = order;
        reduction->ordered = true;
    }
}

static size_t chunk_length(const amt_reduction *reduction, size_t chunk) {
    return AMT_MIN(reduction->n_sums - chunk * CHUNK_SUMS, CHUNK_SUMS);
}

static int64_t *values_of(const amt_message *chunk) {
    return (void *)(chunk->body.at + sizeof(sums_header));
}

void amt_reduction_receive(amt_reduction *reduction, amt_message *chunk, size_t n_sums) {
    amt_reader body = amt_message_reader(chunk);
    sums_header header;
    AMT_GET(&body, header);
    if (!amt_reduction_enter(reduction, header.epoch, n_sums) ||
        header.chunk >= reduction->chunks.n ||
        amt_reader_left(&body) != chunk_length(reduction, header.chunk) * sizeof(int64_t))
        return;
    amt_partial *partial = &reduction->chunks.at[header.chunk];
    if (partial->total)
        amt_tally_add(values_of(partial->total), values_of(chunk),
                      chunk_length(reduction, header.chunk));
    else
        partial->total = amt_message_retain(chunk);
    partial->n_arrived++;
    reduction->n_arrived++;
}

amt_message *amt_reduction_next(amt_reduction *reduction, const int64_t *own) {
    const size_t index = reduction->n_passed;
    if (!reduction->ordered || index == reduction->chunks.n ||
        reduction->chunks.at[index].n_arrived < reduction->order.n_children)
        return NULL;
    reduction->n_passed++;
    amt_message *chunk = reduction->chunks.at[index].total;
    reduction->chunks.at[index].total = NULL;
    if (chunk) {
        amt_tally_add(values_of(chunk), own + index * CHUNK_SUMS, chunk_length(reduction, index));
        return chunk;
    }
    const sums_header header = {reduction->order.epoch, (uint32_t)index};
    chunk = amt_message_new(TAG_SUMS, &header, sizeof header);
    amt_put(&chunk->body, own + index * CHUNK_SUMS, chunk_length(reduction, index) * sizeof *own);
    return chunk;
}

bool amt_reduction_complete(const amt_reduction *reduction) {
    return reduction->ordered &&
           reduction->n_arrived == reduction->chunks.n * reduction->order.n_children;
}

void amt_reduction_commit(amt_reduction *reduction, int64_t *sums) {
    for (size_t i = 0; i < reduction->chunks.n; i++)
        if (reduction->chunks.at[i].total)
            amt_tally_add(sums + i * CHUNK_SUMS, values_of(reduction->chunks.at[i].total),
                          chunk_length(reduction, i));
    amt_reduction_free(reduction);
}
