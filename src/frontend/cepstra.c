#include "amtrain/frontend/cepstra.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "noise.h"
#include "tables.h"

/* Real cepstra stay under a few hundred. */
#define LARGEST_CEPSTRUM 1e4F

struct amt_frontend {
    amt_frontend_settings settings;
    const amt_kernel *kernel;
    amt_frontend_tables tables;
    float *work, *emphasised;
};

/* The samples that the kernel reads for 16 frames. */
static size_t block_span(const amt_filterbank *bank) {
    return amt_round_up((size_t)((AMT_LANES - 1) * bank->shift + bank->window_size + AMT_LANES),
                        AMT_LANES);
}

amt_frontend *amt_frontend_new(const amt_frontend_settings *settings, const amt_kernel *kernel) {
    amt_frontend *frontend = amt_alloc(1, sizeof *frontend);
    frontend->settings = *settings;
    frontend->kernel = kernel;
    amt_frontend_tables_init(&frontend->tables, settings);
    frontend->work = amt_alloc(2 * (size_t)settings->nfft * AMT_LANES, sizeof(float));
    frontend->emphasised = amt_alloc(block_span(&frontend->tables.bank), sizeof(float));
    return frontend;
}

void amt_frontend_free(amt_frontend *frontend) {
    amt_frontend_tables_free(&frontend->tables);
    free(frontend->work);
    free(frontend->emphasised);
    free(frontend);
}

static void dither(amt_floats *samples) {
    uint64_t seed = samples->n;
    for (size_t i = 0; i < samples->n; i++)
        samples->at[i] += (float)(amt_random(&seed) % 4 == 0);
}

/* Fills `span` values from sample `first` on, with zeros past the end. */
static void emphasise(const amt_floats *samples, size_t first, size_t span, float alpha,
                      float *restrict to) {
    const float *restrict from = samples->at + first;
    const size_t n = AMT_MIN(span, samples->n - first);
    to[0] = from[0] - (first ? alpha * from[-1] : 0);
    for (size_t i = 1; i < n; i++)
        to[i] = from[i] - alpha * from[i - 1];
    memset(to + n, 0, (span - n) * sizeof *to);
}

void amt_frontend_cepstra(amt_frontend *frontend, amt_floats *samples, amt_floats *cepstra) {
    const amt_frontend_settings *settings = &frontend->settings;
    const amt_filterbank *bank = &frontend->tables.bank;
    const size_t size = (size_t)bank->window_size, shift = (size_t)bank->shift;
    const size_t n_frames = samples->n < size ? samples->n > 0 : (samples->n - size) / shift + 2;
    AMT_RESIZE(*cepstra, n_frames * (size_t)settings->ncep);
    if (settings->dither)
        dither(samples);

    amt_noise noise = {0};
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        float energies[AMT_MAX_FILTERS * AMT_LANES], block[AMT_MAX_CEPSTRA][AMT_LANES];
        emphasise(samples, t * shift, block_span(bank), (float)settings->alpha,
                  frontend->emphasised);
        frontend->kernel->filter_energies(bank, frontend->emphasised, frontend->work, energies);
        if (settings->remove_noise)
            amt_noise_remove(&noise, settings->nfilt, energies);
        frontend->kernel->cepstra(frontend->tables.cosines, settings->ncep, settings->nfilt,
                                  energies, block[0]);
        for (size_t c = 0; c < (size_t)settings->ncep; c++)
            memcpy(cepstra->at + c * n_frames + t, block[c],
                   AMT_MIN(n_frames - t, AMT_LANES) * sizeof(float));
    }
}

/* As in PocketSphinx, frames whose c0 is negative stay out of the mean. */
static bool find_mean(const float *cepstra, size_t n_cepstra, size_t n_frames, float *mean) {
    double sums[AMT_MAX_CEPSTRA] = {0}, n_counted = 0;
    for (size_t t = 0; t < n_frames; t++) {
        if (cepstra[t] < 0)
            continue;
        n_counted++;
        for (size_t c = 0; c < n_cepstra; c++)
            sums[c] += cepstra[c * n_frames + t];
    }
    for (size_t c = 0; c < n_cepstra && n_counted > 0; c++)
        mean[c] = (float)(sums[c] / n_counted);
    return n_counted > 0;
}

/* Returns the largest magnitude that is left. Magnitudes order as their bits do, with NaN on top.
 */
static float normalise_column(float *values, size_t n_frames, float mean, bool unit_variance) {
    double squares = 0;
    for (size_t t = 0; t < n_frames && unit_variance; t++)
        squares += (double)(values[t] - mean) * (values[t] - mean);
    const float scale = squares > 0 ? (float)sqrt((double)n_frames / squares) : 1;
    union {
        float value;
        int32_t bits;
    } largest = {0}, magnitude;
    for (size_t t = 0; t < n_frames; t++) {
        values[t] = (values[t] - mean) * scale;
        magnitude.value = fabsf(values[t]);
        largest.bits = AMT_MAX(largest.bits, magnitude.bits);
    }
    return largest.value;
}

amt_status amt_cepstra_normalise(const amt_frontend_settings *settings, amt_floats *cepstra,
                                 amt_cepstra_summary *summary, amt_error *error) {
    const size_t n_cepstra = (size_t)settings->ncep, n_frames = cepstra->n / n_cepstra;
    const bool centred = settings->cmn == AMT_CMN_BATCH;
    *summary = (amt_cepstra_summary){.n_frames = (uint32_t)n_frames};
    if (!find_mean(cepstra->at, n_cepstra, n_frames, summary->mean))
        return AMT_FAIL(error, "it is digital silence; record it again or take it off the list");
    for (size_t c = 0; c < n_cepstra; c++) {
        summary->largest[c] =
            normalise_column(cepstra->at + c * n_frames, n_frames, centred ? summary->mean[c] : 0,
                             centred && settings->varnorm);
        if (!(summary->largest[c] < LARGEST_CEPSTRUM && fabsf(summary->mean[c]) < LARGEST_CEPSTRUM))
            return AMT_FAIL(error,
                            "it holds values that are huge or no numbers; make the file again");
    }
    return AMT_OK;
}
