/* The size of model that suits a corpus. */
#ifndef AMTRAIN_TRAIN_SIZE_H
#define AMTRAIN_TRAIN_SIZE_H

#include "session.h"

/* Fills in what follows from the type of model: a given one's type, the features of ptm and semi,
 * and their size in SphinxTrain's recipe. */
void amt_size_presume(amt_settings *settings, const amt_model *given);

/* Replaces `auto` in model.senones, model.densities and mmi.passes. */
void amt_size_resolve(amt_session *session, amt_settings *settings);

#endif
