#ifndef AMTRAIN_TRAIN_PUBLISH_H
#define AMTRAIN_TRAIN_PUBLISH_H

#include "session.h"

/* Replaces OUT/model as a whole. Files that users have added to it are carried over. With
 * `keeps_params`, feat.params is the given model's. */
amt_status amt_publish(const amt_session *session, const amt_model *model, bool keeps_params,
                       amt_error *error);

/* Writes the dictionary in OUT as PocketSphinx reads it, whatever form it came in. */
amt_status amt_publish_dictionary(const amt_session *session, const char *name, amt_error *error);

#endif
