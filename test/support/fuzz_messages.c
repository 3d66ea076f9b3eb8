/* Messages between ranks. Each part is a byte for its tag and then its body, and goes both to a
 * worker and to a master. */
#include "cluster/master.h"
#include "fuzz.h"

enum { N_SUMS = 4, N_ITEMS = 8, N_RANKS = 2, MEMORY = 1 << 20 };

static void *open_job(amt_reader shared, const void *engine) {
    (void)engine;
    return amt_duplicate(shared.start, shared.size, 1);
}

static void run_item(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    (void)state, (void)tally;
    amt_put(result, item.start, item.size);
}

static amt_status prepare(int kernel, bool measure, amt_engine *engine, amt_error *error) {
    (void)kernel, (void)measure, (void)engine, (void)error;
    return AMT_OK;
}

static const amt_job_type job_type = {open_job, run_item, free}, *const job_types[] = {&job_type};
static const amt_program program = {
    .job_types = job_types, .n_job_types = 1, .prepare = prepare, .problem = ""};
static const amt_machine machine = {.host = "host",
                                    .n_bound = 1,
                                    .n_online = 1,
                                    .available_bytes = MEMORY,
                                    .address_space_bytes = MEMORY};

static void put_part(amt_buffer *input, amt_tag tag, const void *body, size_t size) {
    AMT_PUSH(*input, (uint8_t)tag);
    amt_put(input, body, size);
    amt_put_format(input, FUZZ_BREAK);
}

static void put_posted(amt_buffer *input, amt_mailbox *outbox) {
    for (amt_letter letter; amt_mailbox_take(outbox, 0, &letter);
         amt_message_release(letter.message))
        put_part(input, letter.message->tag, letter.message->body.at, letter.message->body.n);
}

static void seed_messages(amt_buffer *input) {
    amt_mailbox outbox;
    amt_mailbox_init(&outbox);
    amt_worker worker;
    amt_worker_init(&worker, &program, 1, &machine, &outbox);
    put_posted(input, &outbox);
    put_part(input, TAG_ENLISTED, (char[sizeof(enlisted) + 1]){"kernel"}, sizeof(enlisted) + 1);
    put_part(input, TAG_WELCOME, &(welcome){.timeout = 1, .threads = 1}, sizeof(welcome));
    amt_broadcast_send((share_header){.job = 1, .n_items = N_ITEMS, .n_sums = N_SUMS},
                       &(amt_buffer){(uint8_t *)"shared", 6, 0},
                       (amt_plan){(uint32_t[]){0, 1, 2}, 3, 1}, &outbox);
    put_posted(input, &outbox);
    amt_buffer deal = {0};
    amt_put(&deal, &(deal_header){1, 1, 1, true}, sizeof(deal_header));
    const size_t place = amt_entry_begin(&deal, 3, ENTRY_KEEP);
    amt_put_string(&deal, "item");
    amt_entry_end(&deal, place);
    amt_entry_begin(&deal, 3, ENTRY_KEPT);
    put_part(input, TAG_DEAL, deal.at, deal.n);
    for (amt_tag tag = TAG_ALIVE; tag <= TAG_CRASHED; tag++)
        put_part(input, tag, (uint32_t[]){1, 1, 0, 0}, sizeof(done_header));
    put_part(input, TAG_REDUCE, &(reduce_order){2, 0, 1}, sizeof(reduce_order));
    put_part(input, TAG_SUMS, (uint64_t[1 + N_SUMS]){2, 1, 2, 3, 4},
             (1 + N_SUMS) * sizeof(uint64_t));
    amt_buffer_free(&deal);
    amt_worker_free(&worker);
    amt_mailbox_free(&outbox);
}

/* Gives the master a job, once the worker has enlisted. */
static void advance_master(amt_cluster *master) {
    static const uint32_t costs[N_ITEMS] = {1, 2, 3, 4, 5, 6, 7, 8};
    if (!master->scheduler && master->roster.ranks[1].step == STEP_ENLISTED) {
        master->scheduler = amt_scheduler_new(N_RANKS, (int[]){1, 1}, 1);
        master->job_number = 1;
        amt_scheduler_begin(master->scheduler, &(amt_workload){costs, N_ITEMS, 1, true, true});
    }
    for (amt_action action; master->scheduler && amt_scheduler_next(master->scheduler, &action);)
        ;
}

static bool run_messages(amt_reader input) {
    static amt_cluster master;
    amt_mailbox outbox;
    amt_mailbox_init(&outbox);
    amt_worker worker;
    amt_worker_init(&worker, &program, 1, &machine, &outbox);
    amt_master_init(&master, &worker, N_RANKS);
    bool has_reduced = false;
    while (amt_reader_left(&input)) {
        const amt_reader part = fuzz_next_part(&input);
        if (!part.size)
            continue;
        amt_message *message =
            amt_message_new((amt_tag)(part.start[0] % TAG_BROKEN), part.start + 1, part.size - 1);
        if (message->tag == TAG_WELCOME && message->body.n >= sizeof(welcome))
            ((welcome *)(void *)message->body.at)->threads %= 3; /* hundreds are valid, but slow */
        amt_master_handle(&master, (amt_letter){message, 1});
        advance_master(&master);
        amt_worker_handle(&worker, (amt_letter){message, 0});
        amt_message_release(message);
        for (; (message = amt_worker_next_sums(&worker)); has_reduced = true)
            amt_message_release(message);
    }
    const bool accepted = has_reduced && master.scheduler && !master.roster.problem.message[0];
    amt_master_free(&master);
    amt_worker_free(&worker);
    amt_mailbox_free(&outbox);
    return accepted;
}

const fuzz_target fuzz_messages = {"messages", seed_messages, run_messages};
