/* Decoding recordings and .mfc files from their bytes. */
#ifndef AMTRAIN_FRONTEND_AUDIO_H
#define AMTRAIN_FRONTEND_AUDIO_H

#include "amtrain/base/buffer.h"

enum { AMT_MAX_UTTERANCE_SECONDS = 3600 };

/* One channel on the scale of 16-bit samples, from any format that libsndfile reads. */
amt_status amt_audio_decode(amt_reader file, int sample_rate, amt_floats *samples,
                            amt_error *error);

/* A Sphinx feature file of either byte order, as [n_cepstra][frames]. */
amt_status amt_mfc_decode(amt_reader file, int n_cepstra, amt_floats *cepstra, amt_error *error);

#endif
