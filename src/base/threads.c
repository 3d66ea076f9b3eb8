#include "amtrain/base/threads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "amtrain/base/memory.h"

static struct timespec to_timespec(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

double amt_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void amt_sleep(double seconds) {
    const struct timespec span = to_timespec(seconds);
    nanosleep(&span, NULL);
}

pthread_t amt_thread_start(void *(*run)(void *), void *argument) {
    /* The default follows `ulimit -s`, which differs from node to node. */
    enum { STACK_BYTES = 4 << 20 };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    const int cause = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (cause) {
        fprintf(stderr,
                "amtrain: cannot start a thread: %s; lower run.threads or raise `ulimit -u`\n",
                strerror(cause));
        abort();
    }
    return thread;
}

void amt_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void amt_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double seconds) {
    const struct timespec deadline = to_timespec(amt_now() + seconds);
    pthread_cond_timedwait(condition, mutex, &deadline);
}

typedef struct {
    void (*run)(void *context, size_t index);
    void *context;
    size_t count, stride;
    atomic_size_t next;
} parallel_loop;

static void *run_loop(void *argument) {
    parallel_loop *loop = argument;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->stride)) < loop->count;)
        for (size_t i = first; i < AMT_MIN(first + loop->stride, loop->count); i++)
            loop->run(loop->context, i);
    return NULL;
}

void amt_parallel_for(int n_threads, size_t count, void (*run)(void *context, size_t index),
                      void *context) {
    parallel_loop loop = {run, context, count, count / (8 * (size_t)n_threads) + 1, 0};
    pthread_t *helpers = amt_alloc((size_t)n_threads, sizeof *helpers);
    for (int i = 1; i < n_threads; i++)
        helpers[i] = amt_thread_start(run_loop, &loop);
    run_loop(&loop);
    for (int i = 1; i < n_threads; i++)
        pthread_join(helpers[i], NULL);
    free(helpers);
}
