/* Moving a model towards a little speech. `prior` is the model before, and `model` one of the same
 * shape that the sums were gathered with. */
#ifndef AMTRAIN_ESTIMATE_ADAPT_H
#define AMTRAIN_ESTIMATE_ADAPT_H

#include "amtrain/estimate/sums.h"

typedef enum { AMT_MLLR_NONE, AMT_MLLR_SHIFT, AMT_MLLR_DIAGONAL, AMT_MLLR_FULL } amt_mllr_form;

/* The frames in the sums that are not fillers'. */
double amt_speech_frames(const amt_model *model, const amt_sums *sums);

/* The richest form that so many frames of speech can bear. */
amt_mllr_form amt_mllr_form_for(const amt_model *model, double frames);

/* Maximum-likelihood linear regression: the means become one affine map of the prior's, in each
 * stream. `text` is replaced with that map, as PocketSphinx's -mllr reads it. */
void amt_adapt_mllr(amt_model *model, const amt_model *prior, const amt_sums *sums,
                    amt_mllr_form form, int n_threads, amt_buffer *text);

/* Maximum a posteriori: a mean counts its prior as `inertia` frames, and variances, weights and
 * transitions as some more. */
void amt_adapt_map(amt_model *model, const amt_model *prior, const amt_sums *sums, double inertia,
                   const amt_train_settings *floors);

#endif
