#include "pool.h"

#include <string.h>

#include "amtrain/base/threads.h"
#include "crash.h"

/* Threads get sums of their own while all those stay this small. Larger sums are shared, and two
 * threads then seldom want the same stripe. */
enum { PRIVATE_SUMS_BYTES = 32 << 20 };

typedef struct {
    entry_header header;
    amt_reader bytes;
} task;

typedef struct partition {
    struct partition *next;
    amt_message *deal, *done;
    AMT_ARRAY(task) tasks;
    size_t n_taken, n_finished;
    double busy;
} partition;

typedef struct {
    amt_pool *pool;
    pthread_t thread;
    void *state;
    int64_t *own_sums;
    amt_buffer item, result;
} computer;

struct amt_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    int n_threads, n_busy;
    bool closing;
    computer *computers;
    const void *engine;
    amt_mailbox *outbox;

    amt_pool_job job;
    partition *partitions; /* oldest first */
    int64_t *sums;
    amt_stripe *stripes;

    AMT_ARRAY(amt_reader) kept; /* [item], pointing into `keepers` */
    amt_queue keepers;
};

static void free_partition(partition *finished) {
    amt_message_release(finished->deal);
    amt_message_release(finished->done);
    free(finished->tasks.at);
    free(finished);
}

static amt_tally tally_of(computer *self) {
    const amt_pool *pool = self->pool;
    if (pool->n_threads > 1 &&
        pool->job.n_sums * sizeof(int64_t) * (size_t)pool->n_threads > PRIVATE_SUMS_BYTES)
        return (amt_tally){pool->sums, pool->stripes};
    if (self != pool->computers && !self->own_sums)
        self->own_sums = amt_alloc(pool->job.n_sums, sizeof(int64_t));
    return (amt_tally){self == pool->computers ? pool->sums : self->own_sums, NULL};
}

static bool compute(computer *self, task work) {
    const amt_pool_job *job = &self->pool->job;
    if (work.header.mode == ENTRY_LOCAL) {
        amt_error error;
        self->item.n = 0;
        if (amt_item_load(job->local, work.header.item, &self->item, &error) != AMT_OK) {
            amt_mailbox_post(self->pool->outbox, 0,
                             amt_message_text(TAG_FAILURE, "%s", error.message));
            return false;
        }
        work.bytes = amt_reader_of(self->item.at, self->item.n);
    }
    if (!self->state)
        self->state = job->type->open(job->shared, self->pool->engine);
    const amt_tally tally = tally_of(self);
    self->result.n = 0;
    amt_crash_working_on(work.header.item, amt_item_open(&work.bytes));
    job->type->run(self->state, work.bytes, &tally, &self->result);
    amt_crash_working_on(0, NULL);
    return true;
}

/* Called with the lock held. */
static void record(amt_pool *pool, partition *owner, uint32_t item, const amt_buffer *result) {
    amt_buffer *body = &owner->done->body;
    const size_t place = amt_entry_begin(body, item, ENTRY_SENT);
    amt_put(body, result->at, result->n);
    amt_entry_end(body, place);
    if (++owner->n_finished < owner->tasks.n)
        return;
    memcpy(body->at + offsetof(done_header, busy), &owner->busy, sizeof owner->busy);
    amt_mailbox_post(pool->outbox, 0, amt_message_retain(owner->done));
    partition **link = &pool->partitions;
    while (*link && *link != owner)
        link = &(*link)->next;
    *link = owner->next;
    free_partition(owner);
}

static void *run_computer(void *argument) {
    computer *self = argument;
    amt_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        partition *owner = pool->partitions;
        while (owner && owner->n_taken == owner->tasks.n)
            owner = owner->next;
        if (!owner) {
            pthread_cond_signal(&pool->is_idle);
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        const task work = owner->tasks.at[owner->n_taken++];
        pool->n_busy++;
        pthread_mutex_unlock(&pool->lock);
        const double began = amt_now();
        const bool computed = compute(self, work);
        const double busy = amt_now() - began;
        pthread_mutex_lock(&pool->lock);
        pool->n_busy--;
        owner->busy += busy;
        if (computed)
            record(pool, owner, work.header.item, &self->result);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

amt_pool *amt_pool_new(int n_threads, const void *engine, amt_mailbox *outbox) {
    amt_pool *pool = amt_alloc(1, sizeof *pool);
    pool->n_threads = n_threads;
    pool->engine = engine;
    pool->outbox = outbox;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->is_idle, NULL);
    pool->stripes = amt_alloc(AMT_TALLY_STRIPES, sizeof *pool->stripes);
    for (int i = 0; i < AMT_TALLY_STRIPES; i++)
        pthread_mutex_init(&pool->stripes[i].mutex, NULL);
    pool->computers = amt_alloc((size_t)n_threads, sizeof *pool->computers);
    for (computer *each = pool->computers; each < pool->computers + n_threads; each++) {
        each->pool = pool;
        each->thread = amt_thread_start(run_computer, each);
    }
    return pool;
}

void amt_pool_end(amt_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    for (partition *each = pool->partitions; each; each = each->next)
        each->n_taken = each->tasks.n;
    while (pool->n_busy)
        pthread_cond_wait(&pool->is_idle, &pool->lock);
    for (partition *next; pool->partitions; pool->partitions = next) {
        next = pool->partitions->next;
        free_partition(pool->partitions);
    }
    for (computer *each = pool->computers; each < pool->computers + pool->n_threads; each++) {
        if (each->state)
            pool->job.type->close(each->state);
        free(each->own_sums);
        each->state = each->own_sums = NULL;
    }
    free(pool->sums);
    pool->sums = NULL;
    pool->job = (amt_pool_job){0};
    pthread_mutex_unlock(&pool->lock);
}

void amt_pool_free(amt_pool *pool) {
    amt_pool_end(pool);
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (computer *each = pool->computers; each < pool->computers + pool->n_threads; each++) {
        pthread_join(each->thread, NULL);
        amt_buffer_free(&each->item);
        amt_buffer_free(&each->result);
    }
    amt_queue_free(&pool->keepers);
    free(pool->kept.at);
    free(pool->computers);
    free(pool->stripes);
    free(pool);
}

void amt_pool_begin(amt_pool *pool, const amt_pool_job *job) {
    amt_pool_end(pool);
    pool->job = *job;
    pool->sums = amt_alloc(job->n_sums, sizeof(int64_t));
}

/* Gives the task its bytes, keeping them or taking them from those kept. False if there are none.
 */
static bool resolve(amt_pool *pool, task *work) {
    const size_t item = work->header.item;
    if (item >= pool->job.n_items)
        return false;
    if (work->header.mode == ENTRY_KEEP) {
        while (pool->kept.n <= item)
            AMT_PUSH(pool->kept, (amt_reader){0});
        pool->kept.at[item] = work->bytes;
    } else if (work->header.mode == ENTRY_KEPT) {
        work->bytes = item < pool->kept.n ? pool->kept.at[item] : (amt_reader){0};
    }
    return work->header.mode == ENTRY_LOCAL ? pool->job.local != NULL : work->bytes.size > 0;
}

void amt_pool_deal(amt_pool *pool, amt_message *deal) {
    amt_reader body = amt_message_reader(deal);
    deal_header header;
    AMT_GET(&body, header);
    const done_header done = {header.job, header.partition, 0};
    partition *fresh = amt_alloc(1, sizeof *fresh);
    *fresh = (partition){.deal = amt_message_retain(deal),
                         .done = amt_message_new(TAG_DONE, &done, sizeof done)};
    bool sound = pool->job.type, keeps = false;
    for (task work; sound && amt_entry_next(&body, &work.header, &work.bytes);) {
        sound = resolve(pool, &work);
        keeps |= work.header.mode == ENTRY_KEEP;
        AMT_PUSH(fresh->tasks, work);
    }
    if (keeps)
        amt_queue_add(&pool->keepers, (amt_letter){amt_message_retain(deal), 0});
    if (!sound || !fresh->tasks.n) {
        free_partition(fresh);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    partition **link = &pool->partitions;
    while (*link)
        link = &(*link)->next;
    *link = fresh;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_work);
}

const int64_t *amt_pool_sums(amt_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    for (computer *each = pool->computers; each < pool->computers + pool->n_threads; each++) {
        if (each->own_sums)
            amt_tally_add(pool->sums, each->own_sums, pool->job.n_sums);
        free(each->own_sums);
        each->own_sums = NULL;
    }
    pthread_mutex_unlock(&pool->lock);
    return pool->sums;
}

int64_t *amt_pool_take_sums(amt_pool *pool) {
    amt_pool_sums(pool);
    int64_t *sums = pool->sums;
    pool->sums = NULL;
    return sums;
}
