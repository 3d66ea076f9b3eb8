#include "amtrain/estimate/accumulator.h"

void amt_accumulator_init(amt_accumulator *accumulator, const amt_layout *layout, size_t n_targets,
                          const amt_kernel *kernel, amt_emissions *emissions) {
    *accumulator = (amt_accumulator){.layout = *layout,
                                     .kernel = kernel,
                                     .emissions = emissions,
                                     .open = amt_alloc(n_targets, sizeof(int32_t))};
}

void amt_accumulator_free(amt_accumulator *accumulator) {
    free(accumulator->open);
    free(accumulator->spans.at);
    free(accumulator->rows.at);
}

static uint32_t first_row(const amt_accumulator *accumulator, uint32_t target) {
    return accumulator->emissions ? accumulator->emissions->scorer.starts[target] : target;
}

static int n_rows(const amt_accumulator *accumulator, uint32_t target) {
    return (int)(first_row(accumulator, target + 1) - first_row(accumulator, target));
}

amt_span *amt_accumulator_open(amt_accumulator *accumulator, uint32_t target, int frame) {
    amt_span span = {.target = target, .start = AMT_MAX(frame - (AMT_LANES - 1), 0), .window = -1};
    if (n_rows(accumulator, target) > 1) {
        span.window = amt_emissions_backward(accumulator->emissions, target, frame);
        span.start = accumulator->emissions->windows.at[span.window].start;
    }
    AMT_PUSH(accumulator->spans, span);
    accumulator->open[target] = (int32_t)accumulator->spans.n;
    return &accumulator->spans.at[accumulator->spans.n - 1];
}

/* Lays each frame out as a row of the sums, already scaled. */
static void make_rows(amt_accumulator *accumulator, const amt_features *features) {
    const amt_layout *layout = &accumulator->layout;
    const size_t row_size = (size_t)layout->row_size,
                 n_frames = amt_round_up((size_t)features->n_frames, AMT_LANES);
    const int n_dims = layout->n_dims;
    AMT_RESIZE(accumulator->rows, n_frames * row_size);
    float block[AMT_MAX_ROW][AMT_LANES];
    for (int i = amt_layout_count(layout); i < layout->row_size; i++)
        for (int lane = 0; lane < AMT_LANES; lane++)
            block[i][lane] = layout->scales[i];
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        for (int d = 0; d < n_dims; d++) {
            const float *x = features->columns.at + (size_t)d * features->stride + t;
            for (int lane = 0; lane < AMT_LANES; lane++) {
                block[d][lane] = x[lane] * layout->scales[d];
                block[n_dims + d][lane] = x[lane] * x[lane] * layout->scales[n_dims + d];
            }
        }
        for (size_t i = 0; i < row_size; i += AMT_LANES)
            accumulator->kernel->transpose(block[i], AMT_LANES,
                                           accumulator->rows.at + t * row_size + i, row_size);
    }
}

void amt_accumulator_flush(amt_accumulator *accumulator, const amt_features *features, float least,
                           const amt_tally *tally) {
    static const float whole[AMT_LANES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const size_t row_size = (size_t)accumulator->layout.row_size;
    make_rows(accumulator, features);
    for (amt_span *span = accumulator->spans.at;
         span < accumulator->spans.at + accumulator->spans.n; span++) {
        const float *shares = whole;
        if (span->window >= 0) {
            const amt_emissions *emissions = accumulator->emissions;
            shares = emissions->shares.at + emissions->windows.at[span->window].shares;
            for (int lane = 0; lane < AMT_LANES; lane++)
                span->weights[lane] /= emissions->scores.at[span->window].sum[lane];
        }
        amt_tally_lock(tally, span->target + 1);
        accumulator->kernel->accumulate(
            span->weights, shares, n_rows(accumulator, span->target), least,
            accumulator->rows.at + (size_t)span->start * row_size, row_size,
            tally->sums +
                amt_layout_row(&accumulator->layout, first_row(accumulator, span->target)));
        amt_tally_unlock(tally, span->target + 1);
        accumulator->open[span->target] = 0;
    }
    accumulator->spans.n = 0;
}

void amt_accumulator_flush_counts(const amt_layout *layout, double *counts, size_t n,
                                  const amt_tally *tally) {
    const double scale = layout->scales[amt_layout_count(layout)];
    amt_tally_lock(tally, 0);
    for (size_t i = 0; i < n; i++) {
        tally->sums[i] += (int64_t)(counts[i] * scale);
        counts[i] = 0;
    }
    amt_tally_unlock(tally, 0);
}
