/* Mel cepstra as PocketSphinx computes them. Cepstra are stored as [ncep][frames]. */
#ifndef AMTRAIN_FRONTEND_CEPSTRA_H
#define AMTRAIN_FRONTEND_CEPSTRA_H

#include "amtrain/frontend/audio.h"
#include "amtrain/kernel/kernel.h"

/* Replaces each `auto` and checks that the settings fit together. All else here needs this done. */
amt_status amt_frontend_resolve(amt_frontend_settings *settings, amt_error *error);

/* Samples from one frame to the next. */
int amt_frontend_shift(const amt_frontend_settings *settings);

/* Tables and scratch space, for one thread. */
typedef struct amt_frontend amt_frontend;

/* It hears the samples as if they were played at `speed`, by stretching its windows and moving its
 * filters, which needs no resampling. */
amt_frontend *amt_frontend_new(const amt_frontend_settings *settings, double speed,
                               const amt_kernel *kernel);
void amt_frontend_free(amt_frontend *frontend);

/* The last frame is padded with zeros. */
size_t amt_frontend_count_frames(const amt_frontend *frontend, size_t n_samples);
void amt_frontend_cepstra(amt_frontend *frontend, const float *samples, size_t n_samples,
                          amt_floats *cepstra);

/* The ncep cepstra of digital silence. */
void amt_frontend_silence(const amt_frontend_settings *settings, float *cepstra);

/* The frequency above which the filters find next to nothing, judged by a few stretches; or 0 if
 * the audio fills them all. */
float amt_frontend_bandwidth(amt_frontend *frontend, const float *samples, size_t n_samples);

enum { AMT_N_COPIES = 2 };

/* Plain data. */
typedef struct {
    float mean[AMT_MAX_CEPSTRA];    /* before normalisation, over frames with energy */
    float largest[AMT_MAX_CEPSTRA]; /* magnitude, after it */
    uint32_t n_frames;
    uint32_t n_copy_frames[AMT_N_COPIES]; /* the rest is for the caller to fill */
    float bandwidth;
    float seconds_cut; /* of exact zeros */
    uint32_t n_cuts;
    uint32_t start, end, whole; /* in samples: its place in its recording, and the length of that */
    amt_audio_facts facts;
} amt_cepstra_summary;

/* Applies frontend.cmn and varnorm. Refuses digital silence and values that are not finite. */
amt_audio_fault amt_cepstra_normalise(const amt_frontend_settings *settings, amt_floats *cepstra,
                                      amt_cepstra_summary *summary, amt_error *error);

#endif
