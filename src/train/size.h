/* The size of model that suits a corpus. */
#ifndef AMTRAIN_TRAIN_SIZE_H
#define AMTRAIN_TRAIN_SIZE_H

#include "session.h"

/* Replaces `auto` in model.senones and model.densities. */
void amt_size_resolve(const amt_session *session, amt_settings *settings);

#endif
