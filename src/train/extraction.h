/* Getting every utterance's cepstra: from the cache, or by a job over the recordings. */
#ifndef AMTRAIN_TRAIN_EXTRACTION_H
#define AMTRAIN_TRAIN_EXTRACTION_H

#include "jobs.h"
#include "session.h"

/* Fills the session's `cepstra`, and `summaries` for each utterance that it does not reject. */
amt_status amt_extract(amt_session *session, amt_cepstra_use use, amt_cepstra_summary *summaries,
                       amt_error *error);

#endif
