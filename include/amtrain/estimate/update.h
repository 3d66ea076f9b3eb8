/* New parameters from sums. */
#ifndef AMTRAIN_ESTIMATE_UPDATE_H
#define AMTRAIN_ESTIMATE_UPDATE_H

#include "amtrain/estimate/sums.h"
#include "amtrain/model/model.h"

/* Under this many frames a Gaussian would collapse onto them, so it keeps its old shape. */
#define AMT_MIN_OCCUPANCY 2.0

/* Maximum likelihood, with smoothed and floored variances. What has no data keeps its value. */
void amt_update(amt_model *model, const amt_sums *sums, const amt_train_settings *settings,
                int n_threads);

/* Extended Baum-Welch, for the Gaussians of one stream: towards the frames that the transcripts
 * give them more than their rivals do, and away from the others. */
void amt_update_discriminative(amt_mixtures *mixtures, const amt_sums *wanted,
                               const amt_sums *unwanted, const amt_settings *settings,
                               int n_threads);

enum { AMT_ROW_ALL, AMT_ROW_QUIET, AMT_N_START_ROWS };

/* Gives each CI senone the Gaussian of all frames, or for silence that of the quiet ones if any. */
void amt_flat_start(amt_model *model, const amt_sums *sums, const amt_train_settings *settings);

/* Splits each senone's heaviest densities, at most once each, up to `width` as its frames allow,
 * but to no fewer than `least`. `parents`, unless NULL, gets each density's former place in its
 * senone. */
void amt_split(amt_mixtures *mixtures, int least, int width, const amt_train_settings *settings,
               amt_indexes *parents);

/* Gives silence a broad density that reaches to digital silence, whose normalised cepstra are
 * `zeros`, and over the jumps into and out of it. Where there is no room for one more, it takes the
 * place of the lightest. A model of single densities is left alone. */
void amt_cover_zeros(amt_model *model, const float *zeros);

/* Writes gauden_counts, mixw_counts and tmat_counts for SphinxTrain's `norm`. Every codebook must
 * have the same number of densities. */
amt_status amt_counts_write(const amt_model *model, const amt_sums *sums, const char *folder,
                            amt_error *error);

#endif
