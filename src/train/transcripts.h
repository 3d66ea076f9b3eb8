/* What the corpus's transcripts say of a model, with no need of the audio. */
#ifndef AMTRAIN_TRAIN_TRANSCRIPTS_H
#define AMTRAIN_TRAIN_TRANSCRIPTS_H

#include "session.h"

/* Every triphone that the corpus's graphs can hold, sorted. The session keeps the list. */
const amt_indexes *amt_transcripts_triphones(amt_session *session,
                                             const amt_search_settings *search);

/* Initialises `untied` with those. */
void amt_transcripts_untied(amt_session *session, const amt_search_settings *search, int n_states,
                            amt_tying *untied);

/* Appends the loop of rivals. */
void amt_transcripts_loop(const amt_session *session, const amt_search_settings *search,
                          const amt_model *model, amt_buffer *loop);

#endif
