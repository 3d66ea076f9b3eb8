/* Model folders as PocketSphinx and SphinxTrain read and write them. */
#ifndef AMTRAIN_MODEL_SPHINX_H
#define AMTRAIN_MODEL_SPHINX_H

#include "amtrain/corpus/dictionary.h"
#include "amtrain/model/model.h"

/* PocketSphinx's limits. */
enum { AMT_MAX_SENONES = 32766, AMT_MAX_UNITS = 65535 };

/* Writes mdef, means, variances, mixture_weights and transition_matrices into an existing folder,
 * and feature_transform and sendump where the model calls for them. Triphones that training never
 * saw are listed too. Refuses a model that fails amt_model_check. */
amt_status amt_model_write(const amt_model *model, const amt_dictionary *dictionary,
                           const char *folder, amt_error *error);

/* Reads those files, with the features and streams of `settings`, and floors the numbers as `bw`
 * does. Free the model either way. */
amt_status amt_model_read(amt_model *model, const char *folder, const amt_settings *settings,
                          amt_error *error);

/* Fails unless the folder that followed --model seems to be a model's. */
amt_status amt_model_check_folder(const char *folder, amt_error *error);

#endif
