#include "amtrain/estimate/scatter.h"

#include <math.h>

enum { MAX_ROW = AMT_MAX_RAW_DIMS + AMT_LANES };

amt_scatter_layout amt_scatter_layout_of(const amt_space *space, const float *largest_cepstra,
                                         uint64_t n_frames, int n_senones, bool is_pooled) {
    float bounds[AMT_MAX_RAW_DIMS];
    double bound = 1;
    amt_space_bound(space, largest_cepstra, bounds);
    for (int d = 0; d < space->n_dims; d++)
        bound = AMT_MAX(bound, bounds[d]);
    return (amt_scatter_layout){(uint32_t)space->n_dims,
                                (uint32_t)amt_round_up((size_t)space->n_dims + 1, AMT_LANES),
                                (uint32_t)n_senones, is_pooled,
                                amt_scale_for((double)AMT_MAX(n_frames, 1 << 16) * bound * bound)};
}

/* The pool is the target after the senones. A target's last row is its sum of y. */
static size_t n_rows(const amt_scatter_layout *layout, size_t target) {
    return layout->is_pooled && target < layout->n_senones ? 1 : layout->n_dims + 1;
}

static size_t start_of(const amt_scatter_layout *layout, size_t target) {
    return target * n_rows(layout, 0) * layout->row_size;
}

size_t amt_scatter_size(const amt_scatter_layout *layout) {
    return start_of(layout, layout->n_senones) +
           (size_t)layout->is_pooled * (layout->n_dims + 1) * layout->row_size;
}

amt_scatterer amt_scatterer_new(const amt_scatter_layout *layout, const amt_kernel *kernel) {
    return (amt_scatterer){
        *layout, kernel, amt_batcher_new(layout->n_senones + 1, layout->row_size), {0}};
}

void amt_scatterer_free(amt_scatterer *scatterer) {
    amt_batcher_free(&scatterer->batcher);
    free(scatterer->rows.at);
}

void amt_scatterer_note(amt_scatterer *scatterer, uint32_t senone, bool in_pool, uint32_t frame,
                        float posterior) {
    amt_batcher_note(&scatterer->batcher, senone, frame, posterior);
    if (in_pool && scatterer->layout.is_pooled)
        amt_batcher_note(&scatterer->batcher, scatterer->layout.n_senones, frame, posterior);
}

/* The kernel that adds a mixture's frames does it all, with the features as the densities' shares.
 */
void amt_scatterer_flush(amt_scatterer *scatterer, const amt_features *features,
                         const amt_tally *tally) {
    const amt_scatter_layout *layout = &scatterer->layout;
    _Alignas(64) float columns[MAX_ROW][AMT_LANES], scales[MAX_ROW];
    for (size_t i = 0; i < MAX_ROW; i++)
        scales[i] = layout->scale;
    amt_batcher_make_rows(&scatterer->batcher, scatterer->kernel, features, false,
                          &scatterer->rows);
    AMT_EACH (const amt_target_batch, batch, scatterer->batcher.batches) {
        const size_t n = n_rows(layout, batch->target), first = layout->n_dims + 1 - n;
        for (size_t d = first - first % AMT_LANES; d <= layout->n_dims; d += AMT_LANES)
            scatterer->kernel->transpose(scatterer->rows.at + d, batch->frames.offsets, columns[d],
                                         AMT_LANES);
        int64_t *sums = tally->sums + start_of(layout, batch->target);
        amt_tally_lock(tally, batch->target);
        for (size_t row = 0; row < n; row += AMT_MAX_DENSITIES)
            scatterer->kernel->accumulate(&batch->frames, columns[first + row],
                                          (int)AMT_MIN(n - row, AMT_MAX_DENSITIES), -INFINITY,
                                          scatterer->rows.at, scales, layout->row_size,
                                          sums + row * layout->row_size);
        amt_tally_unlock(tally, batch->target);
    }
    amt_batcher_clear(&scatterer->batcher);
}

void amt_scatter_add_to_roots(amt_scatter *scatter, const uint32_t *roots) {
    const size_t size = start_of(&scatter->layout, 1);
    for (size_t senone = 0; senone < scatter->layout.n_senones; senone++)
        if (roots[senone] != senone)
            amt_tally_add(scatter->values + roots[senone] * size, scatter->values + senone * size,
                          size);
}

double amt_scatter_mean(const amt_scatter *scatter, size_t senone, double *mean) {
    const amt_scatter_layout *layout = &scatter->layout;
    const int64_t *row = scatter->values + start_of(layout, senone + 1) - layout->row_size,
                  count = row[layout->n_dims];
    for (size_t d = 0; d < layout->n_dims; d++)
        mean[d] = count > 0 ? (double)row[d] / (double)count : 0;
    return (double)count / layout->scale;
}

void amt_scatter_products(const amt_scatter *scatter, size_t senone, double *products) {
    const amt_scatter_layout *layout = &scatter->layout;
    const int64_t *rows =
        scatter->values + start_of(layout, layout->is_pooled ? layout->n_senones : senone);
    const double unit = 1.0 / layout->scale;
    for (size_t i = 0; i < layout->n_dims; i++)
        for (size_t j = 0; j <= i; j++)
            products[i * layout->n_dims + j] = products[j * layout->n_dims + i] =
                (double)rows[i * layout->row_size + j] * unit;
}
