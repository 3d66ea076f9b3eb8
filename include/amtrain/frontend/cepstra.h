/* Mel cepstra as PocketSphinx computes them. Cepstra are stored as [ncep][frames]. */
#ifndef AMTRAIN_FRONTEND_CEPSTRA_H
#define AMTRAIN_FRONTEND_CEPSTRA_H

#include "amtrain/kernel/kernel.h"

/* Replaces each `auto` and checks that the settings fit together. All else here needs this done. */
amt_status amt_frontend_resolve(amt_frontend_settings *settings, amt_error *error);

/* Tables and scratch space, for one thread. */
typedef struct amt_frontend amt_frontend;

amt_frontend *amt_frontend_new(const amt_frontend_settings *settings, const amt_kernel *kernel);
void amt_frontend_free(amt_frontend *frontend);

/* `samples` is used up. The last frame is padded with zeros. */
void amt_frontend_cepstra(amt_frontend *frontend, amt_floats *samples, amt_floats *cepstra);

/* Plain data. */
typedef struct {
    float mean[AMT_MAX_CEPSTRA];    /* before normalisation, over frames with energy */
    float largest[AMT_MAX_CEPSTRA]; /* magnitude, after it */
    uint32_t n_frames;
} amt_cepstra_summary;

/* Applies frontend.cmn and varnorm. Fails on digital silence and on values that are not finite. */
amt_status amt_cepstra_normalise(const amt_frontend_settings *settings, amt_floats *cepstra,
                                 amt_cepstra_summary *summary, amt_error *error);

#endif
