/* Jobs over the ranks of one launch. This layer knows nothing of speech.
 *
 * Every job has one shape: shared bytes go to all ranks, a function runs over each item, and exact
 * sums and per-item results come back. Ranks may be lost at any time; each item still counts once.
 *
 * On every rank the main thread only passes messages, and a pool of threads computes. Rank 0 also
 * has a control thread, which runs the program's `lead` and makes all the calls below. */
#ifndef AMTRAIN_CLUSTER_CLUSTER_H
#define AMTRAIN_CLUSTER_CLUSTER_H

#include "amtrain/base/machine.h"
#include "amtrain/base/settings.h"
#include "amtrain/base/tally.h"

typedef struct amt_cluster amt_cluster;

/* The worker's side of a job. Shared bytes are aligned to 64, and items and results to 8. */
typedef struct {
    /* Makes one thread's state, which may point into `shared`; `close` must not follow those. */
    void *(*open)(amt_reader shared, const void *engine);
    void (*run)(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result);
    void (*close)(void *state);
} amt_job_type;

/* What computes on a rank. */
typedef struct {
    const void *handle; /* passed to `open` */
    char name[16];
    double speed; /* per thread, in any unit that ranks share; 0 unless asked for */
} amt_engine;

enum { AMT_UNSET = -1 };

typedef struct {
    const amt_job_type *const *job_types;
    size_t n_job_types;
    amt_status (*prepare)(int kernel, bool measure, amt_engine *engine, amt_error *error);
    int threads, kernel; /* from this rank's own command line, or AMT_UNSET */
    const char *problem; /* why this rank cannot take part, or "" */
    char libraries[128]; /* names and versions, for people */
    amt_status (*lead)(amt_cluster *cluster, void *context);
    void *context;
} amt_program;

/* Runs the program on this rank, with MPI only if a launcher started it. Returns `lead`'s status
 * on rank 0. A worker returns AMT_OK, or AMT_FAILED if rank 0 fell silent. */
amt_status amt_cluster_main(const amt_program *program);

/* Whether mpirun, srun or the like started this process. */
bool amt_cluster_launched(void);

/* Identifies the sources that this program was built from. */
const char *amt_cluster_build(void);

/* Told of what goes wrong without ending the run, on the control thread. */
typedef struct {
    void (*note)(void *context, const char *text);
    void *context;
    bool measure; /* have each rank time its engine */
} amt_enlistment;

/* Checks every rank's build and engine, and starts its threads. Call once, before all below. */
amt_status amt_cluster_enlist(amt_cluster *cluster, const amt_run_settings *settings,
                              const amt_enlistment *enlistment, amt_error *error);

/* Plain data. */
typedef struct {
    amt_machine machine;
    char kernel[16], libraries[256];
    double speed;
    int32_t threads;
    int32_t cores;   /* its share of those that it is bound to */
    int32_t n_local; /* ranks on its machine, itself included */
    bool alive;
    /* Totals over all jobs. Compute time is the mean over the threads. */
    uint64_t items;
    double compute_seconds, communication_seconds, idle_seconds;
} amt_rank;

/* The bytes that the rank may use. */
uint64_t amt_rank_memory(const amt_rank *rank);

int amt_cluster_size(const amt_cluster *cluster);
amt_rank amt_cluster_rank(amt_cluster *cluster, int rank);

typedef struct {
    const amt_job_type *type;
    amt_buffer shared;
    size_t n_items, n_sums;
    const uint32_t *costs; /* each item's work, in any unit; 0 leaves it out */
    uint64_t batch_cost;   /* the most that one thread should be sent at once */
    bool keep; /* workers may keep the items: all jobs with this set have the same ones */

    void *context;
    /* These two are called on any thread. `load` appends to an aligned buffer. */
    const char *(*name)(void *context, size_t item);
    amt_status (*load)(void *context, size_t item, amt_buffer *bytes, amt_error *error);
    /* These two are called on the control thread. `collect` sees each item once, in no set order.
     * `watch` is called at least five times a second. */
    amt_status (*collect)(void *context, size_t item, amt_reader result, amt_error *error);
    amt_status (*watch)(void *context, double fraction_done, amt_error *error);
} amt_job;

/* Means over the live ranks; the three parts add up to `seconds`. */
typedef struct {
    double seconds, compute_seconds, communication_seconds, idle_seconds;
} amt_job_times;

typedef struct {
    int64_t *sums; /* the caller's to free; NULL if the job has none */
    amt_job_times times;
} amt_job_result;

/* Ends early with any status but AMT_OK from a callback. No job may follow one that failed. */
amt_status amt_cluster_run(amt_cluster *cluster, const amt_job *job, amt_job_result *result,
                           amt_error *error);

/* Seconds for `size` bytes to go one way between rank 0 and a worker; 0 if it does not answer. */
double amt_cluster_echo(amt_cluster *cluster, int rank, size_t size, int round_trips);

#endif
