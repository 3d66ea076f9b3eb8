/* The commands that run over the cluster. Call them on the control thread. */
#ifndef AMTRAIN_TRAIN_TRAIN_H
#define AMTRAIN_TRAIN_TRAIN_H

#include "amtrain/train/alignment.h"
#include "amtrain/train/findings.h"
#include "amtrain/train/observer.h"

/* Fills in the job types, `prepare` and the libraries, which every rank needs. */
void amt_train_equip(amt_program *program);

typedef struct {
    amt_cluster *cluster;         /* not yet enlisted */
    const amt_settings *settings; /* after amt_project_read */
    const char *out;              /* a folder that no other run is using; a check may have none */
    const char *model;            /* the folder of a model to work with, or NULL */
    amt_problems *problems;       /* those of amt_project_read; the corpus's are added */
    amt_observer observer;
    amt_progress *progress; /* kept up to date */
    amt_findings *findings; /* likewise; NULL in a check */
} amt_run;

/* Runs the recipe, from the best checkpoint in OUT if there is one, and writes OUT/model. A given
 * model takes the place of the flat start. */
amt_status amt_train(const amt_run *run, amt_error *error);

/* The next three need a model. This makes one pass, and writes the count files in OUT. */
amt_status amt_accumulate(const amt_run *run, amt_error *error);

amt_status amt_align(const amt_run *run, const amt_alignment_sink *sink, amt_error *error);

/* Writes OUT/model, and OUT/mllr_matrix if it used MLLR. */
amt_status amt_adapt(const amt_run *run, amt_error *error);

/* What would be trained; all zeros if no utterance can be used. */
typedef struct {
    size_t n_utterances, n_skipped, n_speakers;
    double hours, memory_bytes, cache_bytes;
    int sample_rate, n_phones, senones, densities;
} amt_corpus_summary;

/* Reads all as amt_train does, and succeeds just if that would start its first pass. */
amt_status amt_check(const amt_run *run, amt_corpus_summary *summary, amt_error *error);

#endif
