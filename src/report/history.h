/* The course of a command, gathered from the lines of events.jsonl: those of this run, and those of
 * the runs that it resumes. Times are seconds on one axis, on which each run follows the last. */
#ifndef AMTRAIN_REPORT_HISTORY_H
#define AMTRAIN_REPORT_HISTORY_H

#include "amtrain/report/json.h"

/* Ranks are shown in at most this many lanes, each with the mean of some neighbours. */
enum { AMT_MAX_LANES = 16 };

enum { AMT_COMPUTE, AMT_COMMUNICATION, AMT_IDLE, AMT_N_USES };

static inline int amt_lane_first_rank(int lane, int n_ranks) {
    return (int)((int64_t)lane * n_ranks / AMT_MIN(n_ranks, AMT_MAX_LANES));
}

/* A recipe may have several stages of one name. */
typedef struct {
    char name[32];
    int step;
} amt_stage_id;

bool amt_is_same_stage(const amt_stage_id *one, const amt_stage_id *other);

typedef struct {
    double start, end, started; /* the last in seconds since 1970 */
    int n_ranks, n_passes;
    char state[16]; /* "" if it never said how it ended */
    size_t message; /* in `texts` */
} amt_past_run;

typedef struct {
    double start, end;
    amt_stage_id stage;
} amt_past_stage;

typedef struct {
    amt_stage_id stage;
    int number, senones, densities; /* the first counts from 1, over all stages */
    double loglik_per_frame, seconds;
} amt_past_pass;

/* How the ranks spent a stretch of time. What the uses leave of it lay between jobs. */
typedef struct {
    double start, end;
    int n_lanes;
    bool is_lost[AMT_MAX_LANES];
    float seconds[AMT_MAX_LANES][AMT_N_USES];
} amt_past_load;

typedef struct {
    double start;
    bool is_fault;
    size_t text; /* in `texts` */
} amt_past_note;

/* Zeroed is empty. */
typedef struct {
    AMT_ARRAY(amt_past_run) runs;
    AMT_ARRAY(amt_past_stage) stages;
    AMT_ARRAY(amt_past_pass) passes; /* only those that led to the present model */
    AMT_ARRAY(amt_past_load) loads;
    AMT_ARRAY(amt_past_note) notes;
    amt_buffer texts;
    json_t *census; /* the last `frames` event about one of those passes, or NULL */
} amt_history;

void amt_history_free(amt_history *history);

/* Adds the runs of `command` from an events.jsonl, passing over whatever cannot be read. */
void amt_history_read(amt_history *history, const char *path, const char *command);

void amt_history_begin_run(amt_history *history, double started, int n_ranks);

/* The next three are about the latest run, and count seconds from its start. */
void amt_history_reach(amt_history *history, const char *stage, int step, double seconds);
void amt_history_add(amt_history *history, json_t *event);
void amt_history_end_run(amt_history *history, const char *state, const char *message);

static inline amt_past_run *amt_history_run(const amt_history *history) {
    return &history->runs.at[history->runs.n - 1];
}

static inline const char *amt_history_text(const amt_history *history, size_t place) {
    return (const char *)history->texts.at + place;
}

#endif
