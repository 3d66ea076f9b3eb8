#include "tables.h"

#include <math.h>

#include "amtrain/base/numeric.h"

#define LOG2_10 3.32192809488736234787

/* PocketSphinx places its filters in single precision. Doing the same keeps an edge that falls
 * near the middle of two bins on the same side. */
static float to_mel(double hz) {
    return (float)(2595 * amt_log2(1 + (float)hz / 700.0) / LOG2_10);
}

static float to_hz(float mel) {
    return (float)(700 * (amt_exp2(mel / 2595.0 * LOG2_10) - 1));
}

static float bin_width(const amt_frontend_settings *settings) {
    return (float)settings->samprate / (float)settings->nfft;
}

typedef struct {
    float low, peak, high;
} triangle;

static float filter_edge(const amt_frontend_settings *settings, int filter, int corner) {
    const float lowest = to_mel(settings->lowerf);
    const float step = (to_mel(settings->upperf) - lowest) / (float)(settings->nfilt + 1);
    const float hz = settings->doublebw
                         ? to_hz((float)(filter + 2 * corner) * step + (lowest - step))
                         : to_hz((float)(filter + corner) * step + lowest);
    return settings->round_filters
               ? (float)floor(hz / bin_width(settings) + 0.5) * bin_width(settings)
               : hz;
}

static triangle filter_shape(const amt_frontend_settings *settings, int filter) {
    return (triangle){filter_edge(settings, filter, 0), filter_edge(settings, filter, 1),
                      filter_edge(settings, filter, 2)};
}

static int window_size(const amt_frontend_settings *settings) {
    return (int)((float)settings->wlen * (float)settings->samprate + 0.5);
}

int amt_frontend_shift(const amt_frontend_settings *settings) {
    return (int)((float)settings->samprate / (float)settings->frate + 0.5);
}

static amt_status check_filters(const amt_frontend_settings *settings, amt_error *error) {
    if (settings->upperf > settings->samprate / 2.0 || settings->lowerf >= settings->upperf)
        return AMT_FAIL(error,
                        "the filters run from %g to %g Hz; frontend.lowerf must be under "
                        "frontend.upperf, and that at most %g, half of frontend.samprate",
                        settings->lowerf, settings->upperf, settings->samprate / 2.0);
    if (settings->ncep > settings->nfilt)
        return AMT_FAIL(
            error, "%d filters cannot give %d cepstra; raise frontend.nfilt or lower frontend.ncep",
            settings->nfilt, settings->ncep);
    amt_frontend_settings exact = *settings;
    exact.round_filters = false;
    if (settings->doublebw && (filter_edge(&exact, 0, 0) < 0 ||
                               filter_edge(&exact, exact.nfilt - 1, 2) > exact.samprate / 2.0))
        return AMT_FAIL(error, "frontend.doublebw takes the filters outside the audio's band; "
                               "raise frontend.lowerf or lower frontend.upperf");
    for (int f = 0; f < settings->nfilt; f++) {
        const triangle shape = filter_shape(settings, f);
        if (shape.peak >= shape.high || shape.high - shape.low < bin_width(settings))
            return AMT_FAIL(error,
                            "filter %d is narrower than the transform can resolve; lower "
                            "frontend.nfilt or raise frontend.nfft",
                            f + 1);
    }
    return AMT_OK;
}

amt_status amt_frontend_resolve(amt_frontend_settings *settings, amt_error *error) {
    if (!settings->samprate)
        settings->samprate = AMT_USUAL_RATE;
    if (settings->upperf == 0)
        settings->upperf = settings->samprate / 2.0 - 200;
    int enough = 64;
    while (enough < window_size(settings))
        enough *= 2;
    if (!settings->nfft)
        settings->nfft = enough;
    if (settings->nfft < enough || (settings->nfft & (settings->nfft - 1)))
        return AMT_FAIL(error,
                        "frontend.nfft is %d, but must be a power of two that holds a window of %d "
                        "samples; set it to %d",
                        settings->nfft, window_size(settings), enough);
    if (window_size(settings) <= amt_frontend_shift(settings))
        return AMT_FAIL(error,
                        "windows of %g s do not overlap at %d frames per second; raise "
                        "frontend.wlen or frontend.frate",
                        settings->wlen, settings->frate);
    return check_filters(settings, error);
}

static void make_filters(amt_frontend_tables *tables, const amt_frontend_settings *settings,
                         const amt_frontend_settings *heard) {
    for (int f = 0; f < settings->nfilt; f++) {
        const triangle shape = filter_shape(settings, f);
        const float height = settings->unit_area ? 2 / (shape.high - shape.low) : 1;
        int32_t *first = &tables->filter_bins[2 * f], *count = first + 1;
        for (int bin = 0; bin < heard->nfft / 2; bin++) {
            const float hz = (float)bin * bin_width(heard);
            if (hz < shape.low || hz > shape.high)
                continue;
            if ((*count)++ == 0)
                *first = bin;
            const float slope = hz < shape.peak ? (hz - shape.low) / (shape.peak - shape.low)
                                                : (shape.high - hz) / (shape.high - shape.peak);
            AMT_PUSH(tables->filter_weights, slope * height);
        }
    }
}

static double cosine_scale(const amt_frontend_settings *settings, int cepstrum, int filter) {
    if (settings->transform == AMT_TRANSFORM_LEGACY)
        return (filter == 0 ? 0.5 : 1) / settings->nfilt;
    return sqrt((cepstrum == 0 && settings->transform == AMT_TRANSFORM_DCT ? 1.0 : 2.0) /
                settings->nfilt);
}

static void make_cosines(amt_frontend_tables *tables, const amt_frontend_settings *settings) {
    const int half_lifter = settings->lifter / 2; /* rounded down, as in PocketSphinx */
    for (int c = 0; c < settings->ncep; c++) {
        const double lift =
            settings->lifter ? 1 + half_lifter * amt_sinpi((double)c / settings->lifter) : 1;
        for (int f = 0; f < settings->nfilt; f++)
            tables->cosines[c * settings->nfilt + f] =
                (float)(lift * cosine_scale(settings, c, f) *
                        amt_cospi(c * (f + 0.5) / settings->nfilt));
    }
}

void amt_frontend_tables_init(amt_frontend_tables *tables, const amt_frontend_settings *settings,
                              double speed) {
    amt_frontend_settings heard = *settings;
    heard.samprate = (int)(settings->samprate * speed + 0.5);
    while (heard.nfft < window_size(&heard))
        heard.nfft *= 2;
    const int size = window_size(&heard), half = heard.nfft / 2;
    *tables = (amt_frontend_tables){.window = amt_alloc(size, sizeof(float)),
                                    .twiddles = amt_alloc(heard.nfft, sizeof(float)),
                                    .reversed = amt_alloc(half, sizeof(int32_t))};
    for (int i = 0; i < size; i++)
        tables->window[i] = (float)(0.54 - 0.46 * amt_cospi(2.0 * i / (size - 1)));
    for (int k = 0; k < half; k++) {
        tables->twiddles[2 * k] = (float)amt_cospi((double)k / half);
        tables->twiddles[2 * k + 1] = (float)-amt_sinpi((double)k / half);
        tables->reversed[k] = tables->reversed[k / 2] / 2 + k % 2 * (half / 2);
    }
    make_filters(tables, settings, &heard);
    make_cosines(tables, settings);
    tables->bank = (amt_filterbank){heard.nfft,
                                    size,
                                    amt_frontend_shift(&heard),
                                    settings->nfilt,
                                    settings->remove_dc,
                                    tables->window,
                                    tables->twiddles,
                                    tables->reversed,
                                    tables->filter_bins,
                                    tables->filter_weights.at};
}

void amt_frontend_tables_free(amt_frontend_tables *tables) {
    free(tables->window);
    free(tables->twiddles);
    free(tables->reversed);
    free(tables->filter_weights.at);
}
