/* feat.params, by which a model tells PocketSphinx its front end. */
#ifndef AMTRAIN_FRONTEND_PARAMS_H
#define AMTRAIN_FRONTEND_PARAMS_H

#include "amtrain/frontend/space.h"

/* Writes every key whose default differs, or might differ, between PocketSphinx's versions. */
void amt_params_put(const amt_frontend_settings *frontend, const amt_space *space,
                    const float *mean_cepstrum, amt_buffer *text);

/* Sets what one key, without its dash, stands for. Keys that are not of the front end are ignored.
 */
amt_status amt_params_apply(amt_settings *settings, const char *name, const char *value,
                            amt_origin origin, amt_error *error);

/* Sets the front end, model.streams and model.dimensions. A key that the file leaves out has the
 * value that SphinxTrain trains with. */
amt_status amt_params_read(const char *path, amt_settings *settings, amt_error *error);

#endif
