/* The commands that run over the cluster. Call them on the control thread. */
#ifndef AMTRAIN_TRAIN_TRAIN_H
#define AMTRAIN_TRAIN_TRAIN_H

#include "amtrain/train/observer.h"

/* Fills in the job types, `prepare` and the libraries, which every rank needs. */
void amt_train_equip(amt_program *program);

typedef struct {
    amt_cluster *cluster;         /* not yet enlisted */
    const amt_settings *settings; /* after amt_project_read */
    const char *out;              /* a folder that no other run is using */
    amt_observer observer;
    amt_progress *progress; /* kept up to date */
} amt_run;

/* Runs the recipe, from the best checkpoint in OUT if there is one, and writes OUT/model. */
amt_status amt_train(const amt_run *run, amt_error *error);

/* One pass with the model in `model_folder`; writes the count files in OUT. */
amt_status amt_accumulate(const amt_run *run, const char *model_folder, amt_error *error);

#endif
