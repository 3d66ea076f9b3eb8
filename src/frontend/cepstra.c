#include "amtrain/frontend/cepstra.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "noise.h"
#include "tables.h"

/* Real cepstra stay under a few hundred. */
#define LARGEST_CEPSTRUM 1e4F

/* Of the loudest filter's energy. Leakage from the window stays under this. */
#define EMPTY_FILTER_SHARE 3e-5F

struct amt_frontend {
    amt_frontend_settings settings;
    const amt_kernel *kernel;
    amt_frontend_tables tables;
    float *work, *emphasised;
};

/* The samples that the kernel reads for 16 frames. */
static size_t block_span(const amt_filterbank *bank) {
    return amt_round_up(
        (AMT_LANES - 1) * (size_t)bank->shift + (size_t)bank->window_size + AMT_LANES, AMT_LANES);
}

amt_frontend *amt_frontend_new(const amt_frontend_settings *settings, double speed,
                               const amt_kernel *kernel) {
    amt_frontend *frontend = amt_alloc(1, sizeof *frontend);
    frontend->settings = *settings;
    frontend->kernel = kernel;
    amt_frontend_tables_init(&frontend->tables, settings, speed);
    frontend->work = amt_alloc((size_t)frontend->tables.bank.n_points * AMT_LANES, sizeof(float));
    frontend->emphasised = amt_alloc(block_span(&frontend->tables.bank), sizeof(float));
    return frontend;
}

void amt_frontend_free(amt_frontend *frontend) {
    amt_frontend_tables_free(&frontend->tables);
    free(frontend->work);
    free(frontend->emphasised);
    free(frontend);
}

/* A quarter of the samples, chosen by their place, are raised by one. */
static float dither_at(size_t place) {
    uint64_t seed = place;
    return (float)(amt_random(&seed) % 4 == 0);
}

/* The filters' energies in the 16 frames from sample `first` on, with zeros past the end. */
static void find_energies(amt_frontend *frontend, const float *samples, size_t n_samples,
                          size_t first, float *energies) {
    const float *restrict from = samples + first, alpha = (float)frontend->settings.alpha;
    float *restrict to = frontend->emphasised;
    const size_t span = block_span(&frontend->tables.bank), n = AMT_MIN(span, n_samples - first);
    to[0] = from[0] - (first ? alpha * from[-1] : 0);
    for (size_t i = 1; i < n; i++)
        to[i] = from[i] - alpha * from[i - 1];
    for (size_t i = 0; frontend->settings.dither && i < n; i++)
        to[i] += dither_at(first + i) - alpha * dither_at(first + i - 1);
    memset(to + n, 0, (span - n) * sizeof *to);
    frontend->kernel->filter_energies(&frontend->tables.bank, frontend->emphasised, frontend->work,
                                      energies);
}

size_t amt_frontend_count_frames(const amt_frontend *frontend, size_t n_samples) {
    const size_t size = (size_t)frontend->tables.bank.window_size;
    return n_samples < size ? n_samples > 0
                            : (n_samples - size) / (size_t)frontend->tables.bank.shift + 2;
}

void amt_frontend_cepstra(amt_frontend *frontend, const float *samples, size_t n_samples,
                          amt_floats *cepstra) {
    const amt_frontend_settings *settings = &frontend->settings;
    const size_t n_frames = amt_frontend_count_frames(frontend, n_samples);
    AMT_RESIZE(*cepstra, n_frames * (size_t)settings->ncep);
    amt_noise noise = {0};
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        float energies[AMT_MAX_FILTERS * AMT_LANES], block[AMT_MAX_CEPSTRA][AMT_LANES];
        find_energies(frontend, samples, n_samples, t * (size_t)frontend->tables.bank.shift,
                      energies);
        if (settings->remove_noise)
            amt_noise_remove(&noise, settings->nfilt, energies);
        frontend->kernel->cepstra(frontend->tables.cosines, settings->ncep, settings->nfilt,
                                  energies, block[0]);
        for (size_t c = 0; c < (size_t)settings->ncep; c++)
            memcpy(cepstra->at + c * n_frames + t, block[c],
                   AMT_MIN(n_frames - t, AMT_LANES) * sizeof(float));
    }
}

void amt_frontend_silence(const amt_frontend_settings *settings, float *cepstra) {
    amt_frontend *frontend = amt_frontend_new(settings, 1, amt_kernel_find(AMT_KERNEL_AUTO));
    amt_frontend_cepstra(frontend, &(float){0}, 1,
                         &(amt_floats){cepstra, 0, (size_t)settings->ncep});
    amt_frontend_free(frontend);
}

float amt_frontend_bandwidth(amt_frontend *frontend, const float *samples, size_t n_samples) {
    enum { N_STRETCHES = 4, LEAST_EMPTY_FILTERS = 2 };
    const amt_filterbank *bank = &frontend->tables.bank;
    const size_t span = block_span(bank);
    float totals[AMT_MAX_FILTERS] = {0}, energies[AMT_MAX_FILTERS * AMT_LANES], loudest = 0;
    for (size_t i = 1; i <= N_STRETCHES && n_samples > span; i++) {
        find_energies(frontend, samples, n_samples, (n_samples - span) * i / (N_STRETCHES + 1),
                      energies);
        for (int j = 0; j < bank->n_filters * AMT_LANES; j++)
            totals[j / AMT_LANES] += energies[j];
    }
    for (int f = 0; f < bank->n_filters; f++)
        loudest = AMT_MAX(loudest, totals[f]);
    int n_used = bank->n_filters;
    while (totals[n_used - 1] < EMPTY_FILTER_SHARE * loudest)
        n_used--;
    if (n_used + LEAST_EMPTY_FILTERS > bank->n_filters)
        return 0;
    return (float)(bank->filter_bins[2 * n_used] * frontend->settings.samprate) /
           (float)bank->n_points;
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

amt_audio_fault amt_cepstra_normalise(const amt_frontend_settings *settings, amt_floats *cepstra,
                                      amt_cepstra_summary *summary, amt_error *error) {
    const size_t n_cepstra = (size_t)settings->ncep, n_frames = cepstra->n / n_cepstra;
    const bool centred = settings->cmn == AMT_CMN_BATCH;
    *summary = (amt_cepstra_summary){.n_frames = (uint32_t)n_frames};
    if (!find_mean(cepstra->at, n_cepstra, n_frames, summary->mean))
        return AMT_AUDIO_FAULT(AMT_AUDIO_SILENT, error, "no frame has any energy");
    for (size_t c = 0; c < n_cepstra; c++) {
        summary->largest[c] =
            normalise_column(cepstra->at + c * n_frames, n_frames, centred ? summary->mean[c] : 0,
                             centred && settings->varnorm);
        if (!(summary->largest[c] < LARGEST_CEPSTRUM && fabsf(summary->mean[c]) < LARGEST_CEPSTRUM))
            return AMT_AUDIO_FAULT(AMT_AUDIO_UNREADABLE, error,
                                   "it holds values that are huge or no numbers");
    }
    return AMT_AUDIO_GOOD;
}
