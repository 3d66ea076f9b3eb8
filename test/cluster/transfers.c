/* Shared bytes down the tree and sums up it, with their chunks arriving in any order. */
#include <string.h>

#include "amtrain/base/numeric.h"
#include "cluster/broadcast.h"
#include "cluster/pieces.h"
#include "cluster/reduction.h"
#include "support/suite.h"

enum { N_RANKS = 11, N_SUMS = 2 * CHUNK_SUMS + 5 };

static const uint32_t order[N_RANKS] = {0, 7, 3, 9, 1, 10, 2, 8, 4, 6, 5};
static uint64_t seed = 1;

static bool take_any(amt_mailbox *network, amt_letter *letter) {
    amt_queue *queue = &network->queue;
    for (uint64_t turns = amt_random(&seed) % 16; turns && amt_queue_take(queue, letter); turns--)
        amt_queue_add(queue, *letter);
    return amt_queue_take(queue, letter);
}

static void broadcast(amt_broadcast *ranks, uint64_t job, size_t size, size_t arity) {
    amt_buffer shared = {0};
    while (shared.n < size)
        AMT_PUSH(shared, (uint8_t)amt_random(&seed));
    amt_mailbox network;
    amt_mailbox_init(&network);
    /* Twice, as when a loss makes rank 0 start again. */
    for (int i = 0; i < 2; i++)
        amt_broadcast_send((share_header){.job = job}, &shared, (amt_plan){order, N_RANKS, arity},
                           &network);
    int n_completions[N_RANKS] = {0};
    for (amt_letter letter; take_any(&network, &letter); amt_message_release(letter.message)) {
        amt_broadcast *rank = &ranks[letter.peer];
        if (amt_broadcast_receive(rank, letter.message, letter.peer, &network)) {
            n_completions[letter.peer]++;
            ck_assert(rank->bytes.n == size && (!size || !memcmp(rank->bytes.at, shared.at, size)));
        }
    }
    for (int rank = 1; rank < N_RANKS; rank++)
        ck_assert_int_eq(n_completions[rank], 1);
    amt_mailbox_free(&network);
    amt_buffer_free(&shared);
}

START_TEST(every_rank_gets_the_shared_bytes_once) {
    const size_t sizes[] = {1, 3 * CHUNK_BYTES + 1, 0, CHUNK_BYTES};
    amt_broadcast ranks[N_RANKS] = {0};
    for (size_t i = 0; i < 2 * AMT_COUNT(sizes); i++)
        broadcast(ranks, i + 1, sizes[i / 2], i % 2 ? N_RANKS : AMT_TREE_ARITY);
    for (int rank = 0; rank < N_RANKS; rank++)
        amt_broadcast_free(&ranks[rank]);
}
END_TEST

START_TEST(large_messages_are_put_together_again) {
    enum { N_SENDERS = 3 };
    amt_message *sent[N_SENDERS];
    amt_mailbox network;
    amt_mailbox_init(&network);
    for (int peer = 0; peer < N_SENDERS; peer++) {
        sent[peer] = amt_message_new(TAG_DEAL, NULL, 0);
        while (sent[peer]->body.n < (size_t)(peer + 2) * CHUNK_BYTES + (size_t)peer)
            AMT_PUSH(sent[peer]->body, (uint8_t)amt_random(&seed));
        amt_pieces_cut(&(amt_pieces){0}, (amt_letter){amt_message_retain(sent[peer]), peer},
                       &network.queue);
    }
    amt_pieces pieces = {0};
    amt_queue arrived = {0};
    for (amt_letter piece; take_any(&network, &piece); amt_message_release(piece.message))
        amt_pieces_join(&pieces, piece, &arrived);
    ck_assert_uint_eq(amt_queue_length(&arrived), N_SENDERS);
    for (amt_letter whole; amt_queue_take(&arrived, &whole); amt_message_release(whole.message)) {
        const amt_buffer *got = &whole.message->body, *wanted = &sent[whole.peer]->body;
        ck_assert(whole.message->tag == TAG_DEAL && got->n == wanted->n &&
                  !memcmp(got->at, wanted->at, got->n));
        amt_message_release(sent[whole.peer]);
    }
    amt_pieces_free(&pieces);
    amt_queue_free(&arrived);
    amt_mailbox_free(&network);
}
END_TEST

static int64_t own[N_RANKS][N_SUMS];
static amt_reduction reductions[N_RANKS];

static void start_epoch(amt_plan plan, uint32_t epoch) {
    for (size_t place = 0; place < plan.n; place++)
        amt_reduction_order(&reductions[plan.ranks[place]], amt_reduction_plan(plan, place, epoch),
                            N_SUMS);
}

static void deliver(amt_mailbox *network, int n_messages) {
    for (amt_letter letter; n_messages-- > 0; amt_message_release(letter.message)) {
        for (int rank = 1; rank < N_RANKS; rank++)
            for (amt_message *chunk; (chunk = amt_reduction_next(&reductions[rank], own[rank]));)
                amt_mailbox_post(network, (int)reductions[rank].order.parent, chunk);
        if (!take_any(network, &letter))
            return;
        amt_reduction_receive(&reductions[letter.peer], letter.message, N_SUMS);
    }
}

START_TEST(an_abandoned_epoch_adds_nothing) {
    for (size_t i = 0; i < (size_t)N_RANKS * N_SUMS; i++)
        own[i / N_SUMS][i % N_SUMS] = (int64_t)(amt_random(&seed) >> 8) - (INT64_C(1) << 55);
    amt_mailbox network;
    amt_mailbox_init(&network);
    for (uint32_t round = 0; round < 3 * (N_RANKS - 1); round++) {
        start_epoch((amt_plan){order, N_RANKS, AMT_TREE_ARITY}, 2 * round + 1);
        deliver(&network, (int)round);
        ck_assert(!amt_reduction_complete(&reductions[0]));
        const amt_plan fewer = {order, N_RANKS - 1 - round % 4, 2 + round % 2};
        start_epoch(fewer, 2 * round + 2);
        deliver(&network, 1000);
        ck_assert(amt_reduction_complete(&reductions[0]));
        int64_t *sums = amt_alloc(N_SUMS, sizeof *sums), any_left = 0;
        amt_reduction_commit(&reductions[0], sums);
        for (size_t i = 0; i < N_SUMS; any_left |= sums[i++])
            for (size_t place = 1; place < fewer.n; place++)
                sums[i] -= own[order[place]][i];
        ck_assert_int_eq(any_left, 0);
        free(sums);
    }
    amt_mailbox_free(&network);
}
END_TEST

TESTS(every_rank_gets_the_shared_bytes_once, large_messages_are_put_together_again,
      an_abandoned_epoch_adds_nothing)
