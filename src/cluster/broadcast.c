#include "broadcast.h"

#include <string.h>

static void pass_on(amt_message *chunk, amt_plan plan, size_t place, amt_mailbox *outbox) {
    for (size_t child = amt_plan_first_child(plan, place);
         child < amt_plan_first_child(plan, place + 1); child++)
        amt_mailbox_post(outbox, (int)plan.ranks[child], amt_message_retain(chunk));
}

void amt_broadcast_send(share_header header, const amt_buffer *shared, amt_plan plan,
                        amt_mailbox *outbox) {
    header.size = shared->n;
    header.n_ranks = (uint32_t)plan.n;
    header.arity = (uint32_t)plan.arity;
    for (size_t i = 0; plan.n > 1 && i < count_chunks(shared->n, CHUNK_BYTES); i++) {
        header.offset = i * CHUNK_BYTES;
        amt_message *chunk = amt_message_new(TAG_SHARE, &header, sizeof header);
        amt_put(&chunk->body, plan.ranks, plan.n * sizeof *plan.ranks);
        if (shared->n)
            amt_put(&chunk->body, shared->at + header.offset,
                    AMT_MIN(shared->n - header.offset, CHUNK_BYTES));
        pass_on(chunk, plan, 0, outbox);
        amt_message_release(chunk);
    }
}

void amt_broadcast_free(amt_broadcast *broadcast) {
    amt_buffer_free(&broadcast->bytes);
    amt_buffer_free(&broadcast->has_chunk);
}

share_header amt_broadcast_header(const amt_message *chunk) {
    amt_reader body = amt_message_reader(chunk);
    share_header header;
    AMT_GET(&body, header);
    return header;
}

static void start(amt_broadcast *broadcast, const share_header *header) {
    broadcast->header = *header;
    broadcast->n_missing = count_chunks(header->size, CHUNK_BYTES);
    if (header->size > broadcast->bytes.capacity)
        amt_buffer_free(&broadcast->bytes);
    AMT_RESIZE(broadcast->bytes, header->size);
    memset(AMT_RESIZE(broadcast->has_chunk, broadcast->n_missing), 0, broadcast->n_missing);
}

bool amt_broadcast_receive(amt_broadcast *broadcast, amt_message *chunk, int rank,
                           amt_mailbox *outbox) {
    amt_reader body = amt_message_reader(chunk);
    share_header header;
    AMT_GET(&body, header);
    const amt_plan plan = {amt_get_view(&body, header.n_ranks, sizeof(uint32_t)), header.n_ranks,
                           header.arity};
    const size_t size = amt_reader_left(&body), index = header.offset / CHUNK_BYTES;
    if (!plan.ranks || header.job < broadcast->header.job || header.offset % CHUNK_BYTES ||
        index >= count_chunks(header.size, CHUNK_BYTES) ||
        size != AMT_MIN(header.size - header.offset, CHUNK_BYTES))
        return false;
    for (size_t place = 1; place < plan.n; place++)
        if (plan.ranks[place] == (uint32_t)rank)
            pass_on(chunk, plan, place, outbox);

    if (header.job > broadcast->header.job)
        start(broadcast, &header);
    broadcast->n_received++;
    if (header.size != broadcast->bytes.n || index >= broadcast->has_chunk.n ||
        broadcast->has_chunk.at[index])
        return false;
    broadcast->has_chunk.at[index] = true;
    amt_get(&body, broadcast->bytes.at + header.offset, size);
    return --broadcast->n_missing == 0;
}
