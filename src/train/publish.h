#ifndef AMTRAIN_TRAIN_PUBLISH_H
#define AMTRAIN_TRAIN_PUBLISH_H

#include "session.h"

/* Which files of the given model keep their bytes, besides noisedict. */
typedef struct {
    bool params;  /* feat.params */
    bool weights; /* sendump, which quantising again would change */
} amt_heritage;

/* Replaces OUT/model as a whole. Files that users have added to it are carried over. */
amt_status amt_publish(const amt_session *session, const amt_model *model, amt_heritage kept,
                       amt_error *error);

/* Writes the dictionary in OUT as PocketSphinx reads it, whatever form it came in. */
amt_status amt_publish_dictionary(const amt_session *session, const char *name, amt_error *error);

#endif
