/* The clock and threads. */
#ifndef AMTRAIN_BASE_THREADS_H
#define AMTRAIN_BASE_THREADS_H

#include <pthread.h>
#include <stddef.h>

/* Seconds on a monotonic clock. */
double amt_now(void);
void amt_sleep(double seconds);

/* Aborts with a message if the system refuses a thread. */
pthread_t amt_thread_start(void *(*run)(void *), void *argument);

/* A condition for amt_condition_wait, which times it by the monotonic clock. */
void amt_condition_init(pthread_cond_t *condition);
void amt_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double seconds);

/* Calls `run` for every index below `count`, on `n_threads` threads, in no set order. */
void amt_parallel_for(int n_threads, size_t count, void (*run)(void *context, size_t index),
                      void *context);

#endif
