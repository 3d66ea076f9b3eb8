#include "master.h"

#include <math.h>

#include "amtrain/base/threads.h"

/* Threads' stacks and scratch space, and messages under way. */
enum { SPARE_BYTES = 64 << 20 };

void amt_master_init(amt_cluster *master, amt_worker *worker, int n_ranks) {
    *master = (amt_cluster){.worker = worker, .outbox = worker->outbox, .timeout = FIRST_TIMEOUT};
    pthread_mutex_init(&master->lock, NULL);
    amt_mailbox_init(&master->control);
    amt_roster_init(&master->roster, n_ranks);
}

void amt_master_free(amt_cluster *master) {
    if (master->scheduler)
        amt_scheduler_free(master->scheduler);
    amt_roster_free(&master->roster);
    amt_mailbox_free(&master->control);
}

static void tell_control(amt_cluster *master, amt_message *message) {
    amt_mailbox_post(&master->control, 0, message);
}

static const char *name_of(const amt_cluster *master, uint32_t item) {
    return master->job && item < master->job->n_items
               ? master->job->name(master->job->context, item)
               : "its work";
}

/* The shared bytes and the sums, and a copy of each in passing. */
static uint64_t memory_needed(const amt_job *job) {
    return 2 * (job->shared.n + job->n_sums * sizeof(int64_t)) + SPARE_BYTES;
}

static void describe_loss(const amt_cluster *master, const amt_recruit *lost, amt_loss loss,
                          uint32_t culprit, amt_error *text) {
    if (loss == AMT_LOSS_SILENT)
        amt_error_set(text, "it was silent for %g s (run.worker_timeout)", master->timeout);
    else if (loss == AMT_LOSS_BROKEN)
        amt_error_set(text, "its process or its connection is gone");
    else if (loss == AMT_LOSS_CRASHED)
        amt_error_set(text, "it crashed while working on %s", name_of(master, culprit));
    else if (loss == AMT_LOSS_STALLED)
        amt_error_set(
            text,
            "it answers, but the model does not reach it; check its link with `amtrain doctor`");
    else if (loss == AMT_LOSS_WEDGED)
        amt_error_set(text,
                      "it answers, but has long finished no work; see if its node is swapping");
    else
        amt_error_set(text, "it has %.0f MB of memory, and the model needs %.0f MB",
                      (double)amt_rank_memory(&lost->report) / 1e6,
                      (double)memory_needed(master->job) / 1e6);
}

void amt_master_drop(amt_cluster *master, int rank, amt_loss loss, uint32_t culprit) {
    amt_recruit *lost = &master->roster.ranks[rank];
    if (!lost->report.alive)
        return;
    lost->report.alive = false;
    master->peers_lost |= loss == AMT_LOSS_SILENT || loss == AMT_LOSS_WEDGED;
    amt_error cause;
    describe_loss(master, lost, loss, culprit, &cause);
    tell_control(master,
                 amt_message_text(TAG_NOTE,
                                  "rank %d on %s is left out: %s; the others take over its work",
                                  rank, lost->report.machine.host, cause.message));
    amt_mailbox_post(master->outbox, rank, amt_message_new(TAG_QUIT, NULL, 0));
}

void amt_master_begin(amt_cluster *master, const amt_job *job) {
    master->job = job;
    master->job_number++;
    master->began_at = master->reduce_began_at = amt_now();
    master->result = (amt_job_result){0};
    for (int rank = 0; rank < master->roster.n; rank++) {
        amt_recruit *recruit = &master->roster.ranks[rank];
        recruit->busy = 0;
        recruit->waited_for_share = INFINITY;
        if (amt_rank_memory(&recruit->report) < memory_needed(job))
            amt_scheduler_lose(master->scheduler, rank, AMT_LOSS_MEMORY, AMT_NO_ITEM);
    }
    amt_scheduler_begin(
        master->scheduler,
        &(amt_workload){job->costs, job->n_items, job->batch_cost, job->keep, job->n_sums > 0});
    amt_worker_begin(master->worker, master->job_number,
                     &(amt_pool_job){job->type, amt_reader_of(job->shared.at, job->shared.n),
                                     job->n_items, job->n_sums, job});
}

static void on_done(amt_cluster *master, amt_letter letter) {
    amt_reader body = amt_message_reader(letter.message);
    done_header header;
    AMT_GET(&body, header);
    if (amt_scheduler_done(master->scheduler, letter.peer, header.partition, header.busy)) {
        master->roster.ranks[letter.peer].busy += header.busy;
        amt_mailbox_post(&master->control, letter.peer, amt_message_retain(letter.message));
    }
}

static void handle_in_run(amt_cluster *master, amt_letter letter) {
    amt_recruit *sender = &master->roster.ranks[letter.peer];
    amt_reader body = amt_message_reader(letter.message);
    const amt_tag tag = letter.message->tag;
    amt_scheduler_heard(master->scheduler, letter.peer);
    if (tag == TAG_ALIVE) {
        const uint64_t n_chunks = amt_get_u64(&body);
        if (n_chunks > sender->n_chunks)
            amt_scheduler_receiving(master->scheduler, letter.peer);
        sender->n_chunks = n_chunks;
    } else if (tag == TAG_READY && amt_get_u32(&body) == master->job_number) {
        sender->waited_for_share = amt_now() - master->began_at;
        amt_scheduler_ready(master->scheduler, letter.peer);
    } else if (tag == TAG_STARTED) {
        amt_scheduler_started(master->scheduler, letter.peer, amt_get_u32(&body));
    } else if (tag == TAG_DONE) {
        on_done(master, letter);
    } else if (tag == TAG_CRASHED) {
        amt_scheduler_lose(master->scheduler, letter.peer, AMT_LOSS_CRASHED, amt_get_u32(&body));
    } else if (tag == TAG_BROKEN) {
        amt_scheduler_lose(master->scheduler, letter.peer, AMT_LOSS_BROKEN, AMT_NO_ITEM);
    }
}

void amt_master_handle(amt_cluster *master, amt_letter letter) {
    amt_recruit *sender = &master->roster.ranks[letter.peer];
    const amt_tag tag = letter.message->tag;
    if (tag == TAG_BYE)
        sender->step = STEP_BYE;
    if (!sender->report.alive || sender->step == STEP_BYE)
        return;
    if (tag == TAG_FAILURE)
        tell_control(master, amt_message_retain(letter.message));
    else if (master->scheduler)
        handle_in_run(master, letter);
    else if (tag == TAG_HELLO)
        amt_roster_hello(&master->roster, letter.peer, amt_message_reader(letter.message));
    else if (tag == TAG_ENLISTED)
        amt_roster_enlisted(&master->roster, letter.peer, amt_message_reader(letter.message));
    else if (tag == TAG_BROKEN)
        amt_master_drop(master, letter.peer, AMT_LOSS_BROKEN, AMT_NO_ITEM);
}

void amt_master_tick(amt_cluster *master, double now) {
    master->now = now;
    if (master->scheduler)
        amt_scheduler_tick(master->scheduler, now - master->scheduler_born);
}

static void share(amt_cluster *master, amt_plan plan) {
    share_header header = {
        .job = master->job_number, .n_items = master->job->n_items, .n_sums = master->job->n_sums};
    while (master->worker->program->job_types[header.type] != master->job->type)
        header.type++;
    amt_broadcast_send(header, &master->job->shared, plan, master->outbox);
}

static void deal(amt_cluster *master, const amt_action *action) {
    const deal_header header = {master->job_number, action->epoch, action->partition,
                                action->trial};
    amt_message *order = amt_message_new(TAG_LOAD, &header, sizeof header);
    amt_put(&order->body, action->items->at, action->items->n * sizeof *action->items->at);
    amt_mailbox_post(&master->control, action->rank, order);
}

static void reduce(amt_cluster *master, amt_plan plan, uint32_t epoch) {
    master->reduce_began_at = amt_now();
    master->n_sums_arrived = 0;
    for (size_t place = 0; place < plan.n; place++) {
        const reduce_order order = amt_reduction_plan(plan, place, epoch);
        amt_mailbox_post(master->outbox, (int)plan.ranks[place],
                         amt_message_new(TAG_REDUCE, &order, sizeof order));
    }
}

/* A rank communicates while it waits for the shared bytes and while the sums are reduced. */
static amt_job_times settle_times(amt_cluster *master) {
    const double now = amt_now(),
                 reducing = master->job->n_sums ? now - master->reduce_began_at : 0;
    amt_job_times mean = {.seconds = now - master->began_at};
    int n_alive = 0;
    for (int rank = 0; rank < master->roster.n; rank++)
        n_alive += master->roster.ranks[rank].report.alive;
    for (amt_recruit *each = master->roster.ranks; each < master->roster.ranks + master->roster.n;
         each++) {
        if (!each->report.alive)
            continue;
        const double compute = fmin(each->busy / each->report.threads, mean.seconds);
        const double communication =
            fmin(each->waited_for_share + reducing, mean.seconds - compute);
        const double idle = mean.seconds - compute - communication;
        each->report.compute_seconds += compute;
        each->report.communication_seconds += communication;
        each->report.idle_seconds += idle;
        mean.compute_seconds += compute / n_alive;
        mean.communication_seconds += communication / n_alive;
        mean.idle_seconds += idle / n_alive;
    }
    return mean;
}

static void finish(amt_cluster *master) {
    if (master->job->n_sums) {
        master->result.sums = amt_pool_take_sums(master->worker->pool);
        amt_reduction_commit(&master->worker->reduction, master->result.sums);
    }
    master->result.times = settle_times(master);
    tell_control(master, amt_message_new(TAG_OVER, NULL, 0));
}

static void carry_out(amt_cluster *master, const amt_action *action) {
    switch (action->kind) {
    case AMT_ACTION_SHARE:
        share(master, action->plan);
        break;
    case AMT_ACTION_DEAL:
        deal(master, action);
        break;
    case AMT_ACTION_REDUCE:
        reduce(master, action->plan, action->epoch);
        break;
    case AMT_ACTION_DROP:
        amt_master_drop(master, action->rank, action->loss, action->item);
        break;
    case AMT_ACTION_FLATTEN:
        tell_control(
            master,
            amt_message_text(TAG_NOTE,
                             "some workers cannot reach each other, so all now exchange data with "
                             "rank 0 alone, which is slower; check the network between them"));
        break;
    case AMT_ACTION_FINISH:
        finish(master);
        break;
    case AMT_ACTION_POISON:
        tell_control(master, amt_message_text(
                                 TAG_FAILURE,
                                 "%s brings down the workers that take it, and is not risked on "
                                 "rank 0; take it out of the corpus, unless they died of something "
                                 "else, and run the same command again",
                                 name_of(master, action->item)));
        break;
    case AMT_ACTION_STUCK:
        tell_control(master, amt_message_text(
                                 TAG_FAILURE,
                                 "the workers answer, but their sums do not arrive; check the "
                                 "links with `amtrain doctor`, then run the same command again"));
        break;
    }
}

void amt_master_act(amt_cluster *master) {
    if (!master->scheduler)
        return;
    const amt_reduction *reduction = &master->worker->reduction;
    if (reduction->n_arrived != master->n_sums_arrived)
        amt_scheduler_reducing(master->scheduler, reduction->order.epoch);
    master->n_sums_arrived = reduction->n_arrived;
    if (amt_reduction_complete(reduction))
        amt_scheduler_reduced(master->scheduler, reduction->order.epoch);
    for (amt_action action; amt_scheduler_next(master->scheduler, &action);)
        carry_out(master, &action);
}
