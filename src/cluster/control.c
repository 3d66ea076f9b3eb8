/* The control thread's calls. It does all that may be slow: loading items and taking results. */
#include <string.h>

#include "amtrain/base/threads.h"
#include "master.h"

#define WATCH_SECONDS 0.1
#define ROLL_CALL_SECONDS 2e-4
#define FAREWELL_SECONDS 3.0

int amt_cluster_size(const amt_cluster *cluster) {
    return cluster->roster.n;
}

amt_rank amt_cluster_rank(amt_cluster *cluster, int rank) {
    pthread_mutex_lock(&cluster->lock);
    const amt_rank report = cluster->roster.ranks[rank].report;
    pthread_mutex_unlock(&cluster->lock);
    return report;
}

static void pass_note(const amt_cluster *cluster, const amt_message *message) {
    if (message->tag == TAG_NOTE && cluster->enlistment.note)
        cluster->enlistment.note(cluster->enlistment.context, (const char *)message->body.at);
}

static void pass_notes(amt_cluster *cluster) {
    for (amt_letter letter; amt_mailbox_take(&cluster->control, 0, &letter);
         amt_message_release(letter.message))
        pass_note(cluster, letter.message);
}

/* Waits, with the lock held on entry and return, until every live rank has reached the step. */
static bool await_step(amt_cluster *cluster, amt_step step, double seconds) {
    const double deadline = cluster->now + seconds;
    while (!amt_roster_reached(&cluster->roster, step) && cluster->now < deadline) {
        pthread_mutex_unlock(&cluster->lock);
        amt_sleep(ROLL_CALL_SECONDS);
        pthread_mutex_lock(&cluster->lock);
    }
    return amt_roster_reached(&cluster->roster, step);
}

static amt_status call_roll(amt_cluster *cluster, amt_step step, amt_error *error) {
    /* Ranks leave MPI's start-up at different times, whatever the timeout in a run. */
    await_step(cluster, step, AMT_MAX(cluster->timeout, 10));
    for (int rank = 1; rank < cluster->roster.n; rank++)
        if (cluster->roster.ranks[rank].step < step)
            amt_master_drop(cluster, rank, AMT_LOSS_SILENT, AMT_NO_ITEM);
    *error = cluster->roster.problem;
    return error->message[0] ? AMT_FAILED : AMT_OK;
}

static amt_status enlist(amt_cluster *cluster, const amt_run_settings *settings, amt_error *error) {
    amt_roster *roster = &cluster->roster;
    cluster->timeout = settings->worker_timeout;
    AMT_TRY(call_roll(cluster, STEP_HELLO, error));
    amt_roster_assign(roster, settings, &cluster->control);
    for (int rank = 0; rank < roster->n; rank++) {
        const amt_recruit *recruit = &roster->ranks[rank];
        const welcome terms = {cluster->timeout, recruit->report.threads,
                               recruit->own_kernel == AMT_UNSET ? settings->kernel
                                                                : recruit->own_kernel,
                               cluster->enlistment.measure};
        amt_mailbox_post(cluster->outbox, rank, amt_message_new(TAG_WELCOME, &terms, sizeof terms));
    }
    AMT_TRY(call_roll(cluster, STEP_ENLISTED, error));
    int *threads = amt_alloc((size_t)roster->n, sizeof *threads);
    for (int rank = 0; rank < roster->n; rank++)
        threads[rank] = roster->ranks[rank].report.alive ? roster->ranks[rank].report.threads : 0;
    cluster->scheduler = amt_scheduler_new(roster->n, threads, cluster->timeout);
    cluster->scheduler_born = cluster->now;
    free(threads);
    return AMT_OK;
}

/* srun without PMIx starts Open MPI 5 as that many separate runs. */
static amt_status check_launch(const amt_cluster *cluster, amt_error *error) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (tasks && cluster->roster.n == 1 && strtol(tasks, NULL, 10) > 1 &&
        !getenv("OMPI_COMM_WORLD_SIZE"))
        return AMT_FAIL(error,
                        "srun started %.20s tasks that cannot see each other; use `srun "
                        "--mpi=pmix`, mpirun or amtrain-job",
                        tasks);
    return AMT_OK;
}

amt_status amt_cluster_enlist(amt_cluster *cluster, const amt_run_settings *settings,
                              const amt_enlistment *enlistment, amt_error *error) {
    AMT_TRY(check_launch(cluster, error));
    cluster->enlistment = *enlistment;
    pthread_mutex_lock(&cluster->lock);
    const amt_status status = enlist(cluster, settings, error);
    pthread_mutex_unlock(&cluster->lock);
    pass_notes(cluster);
    return status;
}

/* Sets the bit, and says whether it was set before. */
static bool mark(amt_buffer *bits, size_t index, bool set) {
    while (bits->n <= index / 8)
        AMT_PUSH(*bits, 0);
    const bool was_set = bits->at[index / 8] >> index % 8 & 1;
    bits->at[index / 8] |= (uint8_t)(set << index % 8);
    return was_set;
}

static amt_status put_item(const amt_job *job, amt_recruit *taker, bool is_local, uint32_t item,
                           amt_buffer *body, amt_error *error) {
    const bool keeps = job->keep && taker->room_bytes > 0;
    const entry_mode mode = is_local                                        ? ENTRY_LOCAL
                            : job->keep && mark(&taker->keeps, item, keeps) ? ENTRY_KEPT
                            : keeps                                         ? ENTRY_KEEP
                                                                            : ENTRY_SENT;
    const size_t place = amt_entry_begin(body, item, mode);
    if (mode == ENTRY_SENT || mode == ENTRY_KEEP)
        AMT_TRY(amt_item_load(job, item, body, error));
    amt_entry_end(body, place);
    taker->room_bytes -= mode == ENTRY_KEEP ? (int64_t)(body->n - place) : 0;
    return AMT_OK;
}

static amt_status load_partition(amt_cluster *cluster, const amt_job *job, amt_letter order,
                                 amt_error *error) {
    amt_reader items = amt_message_reader(order.message);
    amt_message *deal = amt_message_new(TAG_DEAL, amt_get_view(&items, 1, sizeof(deal_header)),
                                        sizeof(deal_header));
    amt_status status = AMT_OK;
    while (status == AMT_OK && amt_reader_left(&items))
        status = put_item(job, &cluster->roster.ranks[order.peer], order.peer == 0,
                          amt_get_u32(&items), &deal->body, error);
    if (status == AMT_OK)
        amt_mailbox_post(cluster->outbox, order.peer, deal);
    else
        amt_message_release(deal);
    return status;
}

typedef struct {
    const amt_job *job;
    amt_buffer collected; /* a lost rank's items come back twice */
    double done_cost, total_cost;
    bool over;
} job_progress;

static amt_status collect_results(amt_cluster *cluster, job_progress *progress, amt_letter done,
                                  amt_error *error) {
    const amt_job *job = progress->job;
    amt_reader body = amt_message_reader(done.message), result;
    amt_get_view(&body, 1, sizeof(done_header));
    for (entry_header entry; amt_entry_next(&body, &entry, &result) && entry.item < job->n_items;) {
        cluster->roster.ranks[done.peer].report.items++;
        if (!mark(&progress->collected, entry.item, true)) {
            progress->done_cost += job->costs[entry.item];
            AMT_TRY(job->collect(job->context, entry.item, result, error));
        }
    }
    return AMT_OK;
}

static amt_status serve(amt_cluster *cluster, job_progress *progress, amt_letter letter,
                        amt_error *error) {
    switch (letter.message->tag) {
    case TAG_LOAD:
        return load_partition(cluster, progress->job, letter, error);
    case TAG_DONE:
        return collect_results(cluster, progress, letter, error);
    case TAG_FAILURE:
        return AMT_FAIL(error, "%s", (const char *)letter.message->body.at);
    default:
        pass_note(cluster, letter.message);
        progress->over = letter.message->tag == TAG_OVER;
        return AMT_OK;
    }
}

amt_status amt_cluster_run(amt_cluster *cluster, const amt_job *job, amt_job_result *result,
                           amt_error *error) {
    job_progress progress = {.job = job};
    for (size_t item = 0; item < job->n_items; item++)
        progress.total_cost += job->costs[item];
    pthread_mutex_lock(&cluster->lock);
    amt_master_begin(cluster, job);
    pthread_mutex_unlock(&cluster->lock);

    amt_status status = AMT_OK;
    while (status == AMT_OK && !progress.over) {
        amt_letter letter = {0};
        if (amt_mailbox_take(&cluster->control, WATCH_SECONDS, &letter))
            status = serve(cluster, &progress, letter, error);
        amt_message_release(letter.message);
        if (status == AMT_OK && !progress.over)
            status = job->watch(job->context, progress.done_cost / AMT_MAX(progress.total_cost, 1),
                                error);
    }
    amt_buffer_free(&progress.collected);

    pthread_mutex_lock(&cluster->lock);
    amt_scheduler_cancel(cluster->scheduler);
    amt_worker_end(cluster->worker);
    cluster->job = NULL;
    *result = cluster->result;
    pthread_mutex_unlock(&cluster->lock);
    if (status != AMT_OK) {
        free(result->sums);
        result->sums = NULL;
    }
    return status;
}

double amt_cluster_echo(amt_cluster *cluster, int rank, size_t size, int round_trips) {
    const uint32_t bounces = 2 * (uint32_t)round_trips - 1;
    amt_message *ball = amt_message_new(TAG_ECHO, &bounces, sizeof bounces);
    memset(amt_buffer_extend(&ball->body, size), 0, size);
    const double began = amt_now();
    amt_mailbox_post(cluster->outbox, rank, ball);
    for (bool back = false; amt_now() - began < cluster->timeout;) {
        amt_letter letter;
        if (!amt_mailbox_take(&cluster->control, WATCH_SECONDS, &letter))
            continue;
        back = letter.message->tag == TAG_ECHO && letter.peer == rank;
        pass_note(cluster, letter.message);
        amt_message_release(letter.message);
        if (back)
            return (amt_now() - began) / (2 * round_trips);
    }
    return 0;
}

amt_status amt_control_lead(amt_cluster *master) {
    const amt_program *program = master->worker->program;
    const amt_status status = program->lead(master, program->context);
    pthread_mutex_lock(&master->lock);
    for (int rank = 0; rank < master->roster.n; rank++)
        amt_mailbox_post(master->outbox, rank, amt_message_new(TAG_QUIT, NULL, 0));
    master->peers_lost |= !await_step(master, STEP_BYE, FAREWELL_SECONDS);
    master->finished = true;
    amt_mailbox_post(master->outbox, 0, amt_message_new(TAG_OVER, NULL, 0));
    pthread_mutex_unlock(&master->lock);
    return status;
}
