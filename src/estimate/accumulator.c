#include "amtrain/estimate/accumulator.h"

void amt_accumulator_init(amt_accumulator *accumulator, const amt_layout *layout, size_t n_targets,
                          const amt_kernel *kernel, const amt_scorer *scorer) {
    *accumulator = (amt_accumulator){
        .layout = *layout,
        .kernel = kernel,
        .scorer = scorer,
        .open = amt_alloc(n_targets, sizeof(uint32_t)),
        .shares = amt_alloc((size_t)AMT_MAX_DENSITIES * AMT_LANES, sizeof(float))};
}

void amt_accumulator_free(amt_accumulator *accumulator) {
    free(accumulator->open);
    free(accumulator->batches.at);
    free(accumulator->rows.at);
    free(accumulator->shares);
}

/* Lays each frame out as a row of the sums. */
static void make_rows(amt_accumulator *accumulator, const amt_features *features) {
    const size_t row_size = (size_t)accumulator->layout.row_size,
                 n_frames = amt_round_up((size_t)features->n_frames, AMT_LANES);
    const int n_dims = features->n_dims;
    AMT_RESIZE(accumulator->rows, n_frames * row_size);
    _Alignas(64) float block[AMT_MAX_ROW][AMT_LANES];
    uint32_t starts[AMT_LANES];
    for (uint32_t lane = 0; lane < AMT_LANES; lane++) {
        starts[lane] = lane * AMT_LANES;
        for (size_t i = 2 * (size_t)n_dims; i < row_size; i++)
            block[i][lane] = 1;
    }
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        for (int d = 0; d < n_dims; d++) {
            const float *x = features->columns.at + (size_t)d * features->stride + t;
            for (int lane = 0; lane < AMT_LANES; lane++) {
                block[d][lane] = x[lane];
                block[n_dims + d][lane] = x[lane] * x[lane];
            }
        }
        for (size_t i = 0; i < row_size; i += AMT_LANES)
            accumulator->kernel->transpose(block[i], starts,
                                           accumulator->rows.at + t * row_size + i, row_size);
    }
}

/* Fills `shares`, and divides the batch's weights by their sums. */
static void share_out(amt_accumulator *accumulator, amt_target_batch *batch,
                      const amt_lookahead *ahead) {
    const amt_scorer *scorer = accumulator->scorer;
    _Alignas(64) float columns[AMT_MAX_DIMS + AMT_LANES][AMT_LANES];
    for (int d = 0; d < scorer->n_dims; d += AMT_LANES)
        accumulator->kernel->transpose(accumulator->rows.at + d, batch->frames.offsets, columns[d],
                                       AMT_LANES);
    amt_lane_scores scores;
    accumulator->kernel->score(amt_scorer_mixture(scorer, batch->target),
                               amt_scorer_size(scorer, batch->target), scorer->n_dims, columns[0],
                               AMT_LANES, ahead, &scores, accumulator->shares);
    for (int lane = 0; lane < AMT_LANES; lane++)
        batch->frames.weights[lane] /= scores.sum[lane];
}

void amt_accumulator_flush(amt_accumulator *accumulator, const amt_features *features, float least,
                           const amt_tally *tally) {
    static const float whole[AMT_LANES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const amt_scorer *scorer = accumulator->scorer;
    const amt_layout *layout = &accumulator->layout;
    make_rows(accumulator, features);
    for (size_t i = 0; i < accumulator->batches.n; i++) {
        amt_target_batch *batch = &accumulator->batches.at[i];
        const uint32_t target = batch->target, next = batch[i + 1 < accumulator->batches.n].target;
        const int n_densities = scorer ? amt_scorer_size(scorer, target) : 1;
        int64_t *sums =
            tally->sums + amt_layout_row(layout, scorer ? scorer->starts[target] : target);
        if (n_densities > 1)
            share_out(accumulator, batch, &(amt_lookahead){amt_scorer_mixture(scorer, next), sums});
        amt_tally_lock(tally, target + 1);
        accumulator->kernel->accumulate(
            &batch->frames, n_densities > 1 ? accumulator->shares : whole, n_densities, least,
            accumulator->rows.at, layout->scales, (size_t)layout->row_size, sums);
        amt_tally_unlock(tally, target + 1);
        accumulator->open[target] = 0;
    }
    accumulator->batches.n = 0;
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
