/* How a run tells the layers above what it is doing. All calls are on the control thread. */
#ifndef AMTRAIN_TRAIN_OBSERVER_H
#define AMTRAIN_TRAIN_OBSERVER_H

#include "amtrain/cluster/cluster.h"

typedef struct {
    char stage[32];
    int step;   /* the stage's place in the recipe, from 1; 0 before it, and where there is none */
    int pass;   /* under way at this size of model, from 1; 0 for work that is no pass */
    int passes; /* done in all */
    int senones, densities;
    uint64_t frames; /* these four are of the last pass */
    size_t utterances_used, utterances_skipped;
    double loglik_per_frame; /* natural; 0 before the first pass */
    amt_job_times times;
    size_t model_bytes, sums_bytes; /* that the last pass sent down, and up */
    double fraction;                /* of the whole run, estimated */
    double seconds_left;            /* estimated; negative if unknown */
} amt_progress;

#define AMT_PROGRESS_AT_START ((amt_progress){.stage = "reading", .seconds_left = -1})

typedef enum {
    AMT_EVENT_STAGE,
    AMT_EVENT_PASS,
    AMT_EVENT_INPUT,  /* the run's problems are complete */
    AMT_EVENT_RESUME, /* training goes on from the passes in the progress, which may be none */
    AMT_EVENT_REJECT, /* an utterance is skipped for one of those */
    AMT_EVENT_SKIP,   /* an utterance does not align */
    AMT_EVENT_FAULT,
    AMT_EVENT_NOTE
} amt_event_kind;

typedef struct {
    amt_event_kind kind;
    const char *utterance; /* that is skipped */
    const char *text;      /* for the last four */
} amt_event;

typedef struct {
    void *context;
    void (*event)(void *context, const amt_event *event, const amt_progress *progress);
    /* Called often. Any status but AMT_OK ends the run; AMT_STOPPED does so cleanly. */
    amt_status (*watch)(void *context, const amt_progress *progress, amt_error *error);
} amt_observer;

#endif
