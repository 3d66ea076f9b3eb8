#include "amtrain/estimate/accumulator.h"

#include <string.h>

amt_batcher amt_batcher_new(size_t n_targets, size_t row_size) {
    return (amt_batcher){
        (uint32_t)row_size, UINT32_MAX, 0, amt_alloc(n_targets, sizeof(uint32_t)), {0}};
}

void amt_batcher_free(amt_batcher *batcher) {
    free(batcher->open);
    free(batcher->batches.at);
}

void amt_batcher_clear(amt_batcher *batcher) {
    AMT_EACH (const amt_target_batch, batch, batcher->batches)
        batcher->open[batch->target] = 0;
    batcher->batches.n = batcher->end = 0;
    batcher->first = UINT32_MAX;
}

void amt_accumulator_init(amt_accumulator *accumulator, const amt_layout *layout, size_t n_targets,
                          const amt_kernel *kernel, const amt_scorer *scorer) {
    *accumulator = (amt_accumulator){
        .layout = *layout,
        .kernel = kernel,
        .scorer = scorer,
        .batcher = amt_batcher_new(n_targets, (size_t)layout->row_size),
        .shares = amt_alloc((size_t)AMT_MAX_DENSITIES * AMT_LANES, sizeof(float))};
}

void amt_accumulator_free(amt_accumulator *accumulator) {
    amt_batcher_free(&accumulator->batcher);
    free(accumulator->rows.at);
    free(accumulator->shares);
}

void amt_batcher_make_rows(amt_batcher *batcher, const amt_kernel *kernel,
                           const amt_features *features, bool squares, amt_floats *rows) {
    const uint32_t first = AMT_MIN(batcher->first, batcher->end) / AMT_LANES * AMT_LANES;
    const size_t n_frames = amt_round_up(batcher->end - first, AMT_LANES),
                 n_dims = (size_t)features->n_dims, row_size = batcher->row_size;
    for (size_t i = 0; first && i < batcher->batches.n; i++)
        for (uint32_t lane = 0; lane < batcher->batches.at[i].n_frames; lane++)
            batcher->batches.at[i].frames.offsets[lane] -= first * batcher->row_size;
    AMT_RESIZE(*rows, n_frames * row_size);
    _Alignas(64) float block[AMT_MAX(AMT_MAX_ROW, AMT_MAX_RAW_DIMS + AMT_LANES)][AMT_LANES];
    uint32_t starts[AMT_LANES];
    for (uint32_t lane = 0; lane < AMT_LANES; lane++) {
        starts[lane] = lane * AMT_LANES;
        for (size_t i = n_dims; i < row_size; i++)
            block[i][lane] = 1;
    }
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        for (size_t d = 0; d < n_dims; d++) {
            const float *x = features->columns.at + d * features->stride + first + t;
            memcpy(block[d], x, sizeof *block);
            for (int lane = 0; squares && lane < AMT_LANES; lane++)
                block[n_dims + d][lane] = x[lane] * x[lane];
        }
        for (size_t i = 0; i < row_size; i += AMT_LANES)
            kernel->transpose(block[i], starts, rows->at + t * row_size + i, row_size);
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
    amt_batcher_make_rows(&accumulator->batcher, accumulator->kernel, features, true,
                          &accumulator->rows);
    for (size_t i = 0; i < accumulator->batcher.batches.n; i++) {
        amt_target_batch *batch = &accumulator->batcher.batches.at[i];
        const uint32_t target = batch->target,
                       next = batch[i + 1 < accumulator->batcher.batches.n].target;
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
    }
    amt_batcher_clear(&accumulator->batcher);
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
