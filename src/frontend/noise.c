#include "noise.h"

#define MAX_GAIN 20.0
#define PEAK_DECAY 0.85
#define MASKED_SHARE 0.2

enum { SMOOTHING_REACH = 4 };

static double blend(double old, double fresh, double memory) {
    return memory * old + (1 - memory) * fresh;
}

/* Rises slowly and falls fast, so it follows the troughs. */
static double follow_troughs(double envelope, double value) {
    return blend(envelope, value, value >= envelope ? 0.995 : 0.5);
}

static double band_gain(struct amt_noise_band *band, double energy) {
    band->power = blend(band->power, energy, 0.7);
    band->noise = follow_troughs(band->noise, band->power);
    const double signal = AMT_MAX(band->power - band->noise, 1);
    band->floor = follow_troughs(band->floor, signal);

    const double peak = band->peak * PEAK_DECAY;
    const double masked = signal < PEAK_DECAY * peak ? MASKED_SHARE * peak : signal;
    band->peak = AMT_MAX(peak, signal);

    const double kept = AMT_MAX(masked, band->floor);
    const double gain = kept < MAX_GAIN * band->power ? kept / band->power : MAX_GAIN;
    return AMT_MAX(gain, 1 / MAX_GAIN);
}

void amt_noise_remove(amt_noise *tracker, int n_filters, float *energies) {
    for (int f = 0; f < n_filters && !tracker->started; f++) {
        const double first = energies[f * AMT_LANES];
        tracker->bands[f] = (struct amt_noise_band){first, first / MAX_GAIN, first / MAX_GAIN, 0};
    }
    tracker->started = true;

    /* below[f] is the sum of the gains of the filters below f. */
    double below[AMT_MAX_FILTERS + 1][AMT_LANES];
    for (int lane = 0; lane < AMT_LANES; lane++) {
        below[0][lane] = 0;
        for (int f = 0; f < n_filters; f++)
            below[f + 1][lane] =
                below[f][lane] + band_gain(&tracker->bands[f], energies[f * AMT_LANES + lane]);
    }
    for (int f = 0; f < n_filters; f++) {
        const int low = AMT_MAX(f - SMOOTHING_REACH, 0),
                  high = AMT_MIN(f + SMOOTHING_REACH + 1, n_filters);
        const double per_filter = 1.0 / (high - low);
        for (int lane = 0; lane < AMT_LANES; lane++)
            energies[f * AMT_LANES + lane] *=
                (float)((below[high][lane] - below[low][lane]) * per_filter);
    }
}
