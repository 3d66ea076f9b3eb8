/* What the corpus's transcripts say of a model, with no need of the audio. */
#ifndef AMTRAIN_TRAIN_TRANSCRIPTS_H
#define AMTRAIN_TRAIN_TRANSCRIPTS_H

#include "session.h"

/* Initialises `untied` with every triphone that the corpus's graphs can hold. */
void amt_transcripts_triphones(const amt_session *session, const amt_search_settings *search,
                               int n_states, amt_tying *untied);

/* Appends the loop of rivals. */
void amt_transcripts_loop(const amt_session *session, const amt_search_settings *search,
                          const amt_model *model, amt_buffer *loop);

#endif
