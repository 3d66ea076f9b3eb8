#include "amtrain/estimate/sums.h"

#include <math.h>

float amt_scale_for(double total) {
    int exponent = 0;
    frexp(total, &exponent);
    return (float)ldexp(1, 62 - exponent);
}

amt_layout amt_layout_of(int n_dims, const float *bounds, uint64_t n_frames, size_t n_transitions) {
    /* Counting at least 2^16 frames also keeps any 16 of them under the kernel's limit of 2^51. */
    const double frames = (double)AMT_MAX(n_frames, 1 << 16);
    amt_layout layout = {.n_dims = n_dims,
                         .row_size = (int32_t)amt_round_up(2 * (size_t)n_dims + 1, AMT_LANES),
                         .first_row = amt_round_up(n_transitions, AMT_LANES)};
    for (int d = 0; d < n_dims; d++) {
        const double bound = AMT_MAX(bounds[d], 1);
        layout.scales[d] = amt_scale_for(frames * bound);
        layout.scales[n_dims + d] = amt_scale_for(frames * bound * bound);
    }
    layout.scales[amt_layout_count(&layout)] = amt_scale_for(frames);
    return layout;
}

size_t amt_layouts_for(const amt_model *model, const float *largest_cepstra, uint64_t n_frames,
                       amt_layout *layouts) {
    float bounds[AMT_MAX_DIMS];
    amt_space_bound(&model->space, largest_cepstra, bounds);
    size_t end = model->transitions.n + model->tied.weights.n;
    for (int s = 0; s < model->space.n_streams; s++) {
        const amt_mixtures *stream = amt_model_stream(model, s);
        layouts[s] = amt_layout_of(stream->n_dims, bounds + model->space.starts[s], n_frames, end);
        end = amt_layout_row(&layouts[s], stream->weights.n);
    }
    return end;
}

double amt_sums_get(const amt_sums *sums, size_t row, double *values) {
    const int64_t *stored = sums->values + amt_layout_row(&sums->layout, row);
    for (int i = 0; i <= amt_layout_count(&sums->layout); i++)
        values[i] = (double)stored[i] / sums->layout.scales[i];
    return amt_sums_occupancy(sums, row);
}

double amt_sums_occupancy(const amt_sums *sums, size_t row) {
    return amt_sums_value(sums, row, amt_layout_count(&sums->layout));
}

double amt_sums_transition(const amt_sums *sums, size_t transition) {
    return (double)sums->values[transition] / sums->layout.scales[amt_layout_count(&sums->layout)];
}
