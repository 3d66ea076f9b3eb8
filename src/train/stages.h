/* The kinds of stage that a recipe can list. */
#ifndef AMTRAIN_TRAIN_STAGES_H
#define AMTRAIN_TRAIN_STAGES_H

#include "state.h"

typedef struct {
    const char *name;
    unsigned scopes; /* the settings that shape its result */

    /* Takes one step, at most a pass long. Unless it succeeds, `training` is as it was. */
    amt_status (*step)(amt_session *session, const amt_settings *settings, amt_training *training,
                       amt_error *error);

    /* The work expected from `position` to its end, where a pass with single densities is 1. */
    double (*work_left)(const amt_settings *settings, amt_position position);
} amt_stage_kind;

/* NULL if there is none of that name. */
const amt_stage_kind *amt_stage_find(const char *name);

/* Checks the recipe's stages and the model's type and size, before any work is done. */
amt_status amt_stages_check(const amt_settings *settings, const amt_phones *phones,
                            amt_error *error);

/* Replaces `auto` in model.senones and model.densities. */
void amt_stages_size(amt_settings *settings, const amt_phones *phones, uint64_t n_frames);

double amt_stage_pass_work(uint32_t width);

/* The step of `trees`. */
amt_status amt_stage_tie(amt_session *session, const amt_settings *settings, amt_training *training,
                         amt_error *error);

#endif
