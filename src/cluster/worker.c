#include "worker.h"

#include <stdio.h>
#include <string.h>

#include "link.h"

static void tell_master(const amt_worker *worker, amt_tag tag, uint32_t number) {
    amt_mailbox_post(worker->outbox, 0, amt_message_new(tag, &number, sizeof number));
}

void amt_worker_init(amt_worker *worker, const amt_program *program, int rank,
                     const amt_machine *machine, amt_mailbox *outbox) {
    *worker = (amt_worker){.program = program,
                           .rank = rank,
                           .outbox = outbox,
                           .memory = machine->available_bytes,
                           .timeout = FIRST_TIMEOUT};
    hello greeting = {.machine = *machine, .threads = program->threads, .kernel = program->kernel};
    amt_buffer version = {0};
    amt_link_put_version(&version);
    snprintf(greeting.libraries, sizeof greeting.libraries, "%.100s, %s", amt_buffer_text(&version),
             program->libraries);
    amt_buffer_free(&version);

    amt_message *message = amt_message_text(TAG_HELLO, "%s", amt_cluster_build());
    amt_put_string(&message->body, program->problem);
    AMT_PUT(&message->body, greeting);
    amt_mailbox_post(outbox, 0, message);
}

void amt_worker_free(amt_worker *worker) {
    if (worker->pool)
        amt_pool_free(worker->pool);
    amt_broadcast_free(&worker->broadcast);
    amt_reduction_free(&worker->reduction);
}

static void on_welcome(amt_worker *worker, amt_reader body) {
    welcome terms;
    AMT_GET(&body, terms);
    if (worker->pool || terms.threads < 1 || terms.threads > AMT_MAX_CORES)
        return;
    worker->timeout = terms.timeout;
    amt_error error;
    const bool prepared = worker->program->prepare((int)terms.kernel, terms.measure,
                                                   &worker->engine, &error) == AMT_OK;
    if (prepared)
        worker->pool = amt_pool_new((int)terms.threads, worker->engine.handle, worker->outbox);
    enlisted answer = {.speed = worker->engine.speed};
    memcpy(answer.kernel, worker->engine.name, sizeof answer.kernel);
    amt_message *message = amt_message_new(TAG_ENLISTED, &answer, sizeof answer);
    amt_put_string(&message->body, prepared ? "" : error.message);
    amt_mailbox_post(worker->outbox, 0, message);
}

void amt_worker_begin(amt_worker *worker, uint32_t number, const amt_pool_job *job) {
    amt_pool_begin(worker->pool, job);
    worker->job = number;
    worker->n_sums = job->n_sums;
    tell_master(worker, TAG_READY, number);
}

void amt_worker_end(amt_worker *worker) {
    amt_pool_end(worker->pool);
    amt_reduction_free(&worker->reduction);
    worker->job = 0;
    worker->n_sums = 0;
    worker->sums = NULL;
}

static void on_share(amt_worker *worker, amt_message *chunk) {
    amt_broadcast *broadcast = &worker->broadcast;
    const share_header header = amt_broadcast_header(chunk);
    /* The master sends no job that does not fit. */
    if (header.size > worker->memory ||
        AMT_MAX(header.n_items, header.n_sums) > worker->memory / sizeof(int64_t))
        return;
    /* The pool must let go of the bytes that are about to be replaced. */
    if (header.job > broadcast->header.job)
        amt_worker_end(worker);
    if (!amt_broadcast_receive(broadcast, chunk, worker->rank, worker->outbox) ||
        broadcast->header.type >= worker->program->n_job_types)
        return;
    const amt_pool_job job = {worker->program->job_types[broadcast->header.type],
                              amt_reader_of(broadcast->bytes.at, broadcast->bytes.n),
                              broadcast->header.n_items, broadcast->header.n_sums, NULL};
    amt_worker_begin(worker, (uint32_t)broadcast->header.job, &job);
}

static void on_deal(amt_worker *worker, amt_message *deal) {
    amt_reader body = amt_message_reader(deal);
    deal_header header;
    AMT_GET(&body, header);
    if (header.job != worker->job)
        return;
    /* The sums will change, so any reduction of them is over. */
    amt_reduction_enter(&worker->reduction, header.epoch, worker->n_sums);
    if (header.trial)
        tell_master(worker, TAG_STARTED, header.partition);
    amt_pool_deal(worker->pool, deal);
}

static void on_reduce(amt_worker *worker, amt_reader body) {
    reduce_order order;
    AMT_GET(&body, order);
    amt_reduction_order(&worker->reduction, order, worker->n_sums);
    if (worker->reduction.ordered && worker->reduction.order.epoch == order.epoch)
        worker->sums = amt_pool_sums(worker->pool);
}

amt_message *amt_worker_next_sums(amt_worker *worker) {
    return worker->rank ? amt_reduction_next(&worker->reduction, worker->sums) : NULL;
}

void amt_worker_handle(amt_worker *worker, amt_letter letter) {
    const amt_tag tag = letter.message->tag;
    if (tag == TAG_QUIT && !worker->dismissed) {
        worker->dismissed = true;
        tell_master(worker, TAG_BYE, 0);
    }
    if (tag == TAG_WELCOME)
        on_welcome(worker, amt_message_reader(letter.message));
    if (!worker->pool || worker->dismissed)
        return;
    if (tag == TAG_SHARE)
        on_share(worker, letter.message);
    else if (tag == TAG_DEAL)
        on_deal(worker, letter.message);
    else if (tag == TAG_REDUCE)
        on_reduce(worker, amt_message_reader(letter.message));
    else if (tag == TAG_SUMS)
        amt_reduction_receive(&worker->reduction, letter.message, worker->n_sums);
}
