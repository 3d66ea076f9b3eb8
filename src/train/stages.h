/* The kinds of stage that a recipe can list. */
#ifndef AMTRAIN_TRAIN_STAGES_H
#define AMTRAIN_TRAIN_STAGES_H

#include "state.h"

typedef struct {
    const char *name;
    unsigned scopes; /* the settings that shape its result */

    /* Takes one step, about a pass long. Unless it succeeds, the model and position are as they
     * were. */
    amt_status (*step)(amt_session *session, const amt_settings *settings, amt_training *training,
                       amt_error *error);

    /* The work expected from `position` to its end, where a pass with single densities is 1. */
    double (*work_left)(const amt_settings *settings, amt_position position);
} amt_stage_kind;

extern const amt_stage_kind amt_stage_monophones, amt_stage_align, amt_stage_untied,
    amt_stage_trees, amt_stage_mixtures, amt_stage_lda, amt_stage_mllt, amt_stage_mmi;

/* NULL if there is none of that name. */
const amt_stage_kind *amt_stage_find(const char *name);

/* Checks the recipe's stages and the model's type and size, before any work is done. `given` is
 * the model to start from, or NULL. */
amt_status amt_stages_check(const amt_settings *settings, const amt_phones *phones,
                            const amt_model *given, amt_error *error);

/* The most that model.senones can be. */
int amt_stages_max_senones(const amt_settings *settings, const amt_phones *phones);

/* Whether a `mixtures` stage with these settings shares Gaussians between senones. */
static inline bool amt_stage_ties_gaussians(const amt_settings *settings) {
    return settings->model.type != AMT_MODEL_CONTINUOUS && !settings->train.max_densities;
}

/* Whether the settings leave it nothing to do. */
bool amt_stage_is_idle(const amt_stage_kind *kind, const amt_settings *settings);

enum { AMT_MMI_WORK = 15 }; /* of an update, in passes */

static inline double amt_stage_pass_work(uint32_t width) {
    return 0.9 + 0.1 * AMT_MAX(width, 1);
}

#endif
