#include "amtrain/estimate/collector.h"

void amt_collector_init(amt_collector *collector, amt_emissions *emissions,
                        const amt_layout *layouts, size_t n_transitions) {
    const amt_senones *senones = &emissions->senones;
    *collector = (amt_collector){.emissions = emissions, .first_weight = n_transitions};
    for (int s = 0; s < senones->n_streams; s++) {
        const amt_scorer *stream = &senones->streams[s];
        amt_accumulator_init(&collector->streams[s], &layouts[s], stream->starts[stream->n_senones],
                             emissions->kernel, senones->width ? NULL : stream);
    }
    if (senones->width)
        collector->senones = amt_batcher_new((size_t)senones->n_senones, 1);
}

void amt_collector_free(amt_collector *collector) {
    for (int s = 0; s < AMT_MAX_STREAMS; s++)
        amt_accumulator_free(&collector->streams[s]);
    amt_batcher_free(&collector->senones);
}

/* Shares a tied senone's posterior among each stream's best densities. */
static void share_out(amt_collector *collector, uint32_t senone, uint32_t frame, float posterior,
                      float least, int64_t *counts) {
    const amt_senones *senones = &collector->emissions->senones;
    const uint32_t codebook = senones->codebook_of[senone], lane = frame % AMT_LANES;
    const amt_lane_best *best = amt_emissions_choose(collector->emissions, codebook, (int)frame);
    size_t at = (size_t)senone * senones->n_streams * senones->width;
    for (int s = 0; s < senones->n_streams; s++, best++, at += senones->width) {
        amt_accumulator *stream = &collector->streams[s];
        float shares[AMT_TOP_N], sum = 0;
        for (int n = 0; n < AMT_TOP_N; n++)
            sum += shares[n] =
                senones->weights[at + best->densities[n][lane]] * best->shares[n][lane];
        const float scale = posterior / sum,
                    unit = stream->layout.scales[amt_layout_count(&stream->layout)];
        for (int n = 0; n < AMT_TOP_N; n++) {
            const float share = shares[n] * scale;
            if (share > least) {
                counts[at + best->densities[n][lane]] += (int64_t)(share * unit);
                amt_accumulator_note(
                    stream, senones->streams[s].starts[codebook] + best->densities[n][lane], frame,
                    share);
            }
        }
    }
}

void amt_collector_flush(amt_collector *collector, float least, const amt_tally *tally) {
    const amt_senones *senones = &collector->emissions->senones;
    AMT_EACH (const amt_target_batch, batch, collector->senones.batches) {
        amt_tally_lock(tally, batch->target + 1);
        for (uint32_t i = 0; i < batch->n_frames; i++)
            share_out(collector, batch->target, batch->frames.offsets[i], batch->frames.weights[i],
                      least, tally->sums + collector->first_weight);
        amt_tally_unlock(tally, batch->target + 1);
    }
    amt_batcher_clear(&collector->senones);
    for (int s = 0; s < senones->n_streams; s++) {
        const amt_features stream = amt_features_stream(
            collector->emissions->features, senones->first_dims[s], senones->streams[s].n_dims);
        amt_accumulator_flush(&collector->streams[s], &stream, least, tally);
    }
}
