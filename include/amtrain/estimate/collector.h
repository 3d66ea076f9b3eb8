/* Adding senones' frames to the sums of a model of any type. */
#ifndef AMTRAIN_ESTIMATE_COLLECTOR_H
#define AMTRAIN_ESTIMATE_COLLECTOR_H

#include "amtrain/estimate/accumulator.h"
#include "amtrain/hmm/emissions.h"

/* Scratch space for one thread. */
typedef struct {
    amt_emissions *emissions;
    amt_accumulator streams[AMT_MAX_STREAMS];
    size_t first_weight; /* in the sums */
    amt_batcher senones; /* in a tied model */
} amt_collector;

void amt_collector_init(amt_collector *collector, amt_emissions *emissions,
                        const amt_layout *layouts, size_t n_transitions);
void amt_collector_free(amt_collector *collector);

static inline void amt_collector_note(amt_collector *collector, uint32_t senone, uint32_t frame,
                                      float posterior) {
    amt_batcher_note(collector->senones.open ? &collector->senones : &collector->streams[0].batcher,
                     senone, frame, posterior);
}

/* Adds all that was noted of the emissions' features, leaving out densities' posteriors up to
 * `least`. */
void amt_collector_flush(amt_collector *collector, float least, const amt_tally *tally);

#endif
