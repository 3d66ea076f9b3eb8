/* Where training stands between two steps: all that a checkpoint must hold. */
#ifndef AMTRAIN_TRAIN_STATE_H
#define AMTRAIN_TRAIN_STATE_H

#include "session.h"

/* Plain data without padding. */
typedef struct {
    uint32_t stage;   /* the place in the recipe */
    uint32_t width;   /* densities that the stage has split to; 0 before its first step */
    uint32_t pass;    /* done at that width */
    uint32_t settled; /* whether those have converged */
    uint32_t done;    /* whether the stage is complete */
    uint32_t passes;  /* done in all */
    uint64_t frames;  /* these two are of the last pass */
    double loglik_per_frame;
    double held_out; /* how well the model did in an `mmi` stage's last test */
} amt_position;

typedef struct {
    amt_position position;
    amt_failures failures; /* of the last pass */
    amt_model model;
} amt_training;

static inline void amt_training_free(amt_training *training) {
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of a struct that is moved */
    free(training->failures.at);
    amt_model_free(&training->model);
    training->failures = (amt_failures){0};
    training->position = (amt_position){0};
}

#endif
