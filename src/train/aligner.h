/* What every job over utterances does first on a worker: align one with the model. */
#ifndef AMTRAIN_TRAIN_ALIGNER_H
#define AMTRAIN_TRAIN_ALIGNER_H

#include "amtrain/estimate/accumulator.h"
#include "amtrain/frontend/cepstra.h"
#include "amtrain/hmm/guard.h"
#include "jobs.h"

/* A view of an item: an amt_cepstra_summary, the cepstra of the recording and of its copies, the
 * cuts, and the script. */
typedef struct {
    const float *cepstra;
    uint32_t lengths[1 + AMT_N_COPIES];
    int n_parts; /* that are to be used */
    amt_reader script;
} amt_spoken;

amt_spoken amt_spoken_of(amt_reader item, int n_cepstra, bool copies);

typedef struct {
    amt_pass_terms terms;
    const amt_kernel *kernel;
    amt_space space;
    amt_phones phones;
    amt_tying tying;
    amt_floats transitions;
    amt_indexes scored_as; /* [untied senone]; empty unless the sums are by context */

    amt_spoken spoken;
    amt_features features;
    amt_network network;
    amt_graph graph;
    amt_indexes targets; /* [state]: its untied senone, if there are such */
    amt_emissions emissions;
    amt_trellis trellis;
    amt_guard guard;
    double *counts; /* of transitions, until they are flushed */
} amt_aligner;

/* With `untied`, the targets are its senones and not the model's. */
void amt_aligner_put(const amt_pass_terms *terms, const amt_model *model, const amt_tying *untied,
                     int n_threads, amt_buffer *shared);
void amt_aligner_open(amt_aligner *aligner, amt_reader *shared, const amt_kernel *kernel);
void amt_aligner_close(amt_aligner *aligner);

/* If it aligns, the trellis has the visits. The copies' frames come after the recording's, and take
 * its alignment, stretched; all of them together count as much as the recording alone would.
 * Unless the terms are guarded, the misfits of a long recording have no visits. */
amt_pass_result amt_aligner_run(amt_aligner *aligner, amt_reader item);

/* Calls `note` for every visit, and `flush` after each slice of them. */
static inline void amt_aligner_visit(const amt_aligner *aligner, void *context,
                                     void (*note)(void *context, const amt_visit *visit),
                                     void (*flush)(void *context)) {
    const amt_visit *end = aligner->trellis.visits.at + aligner->trellis.visits.n;
    for (const amt_visit *visit = aligner->trellis.visits.at; visit < end; visit++) {
        note(context, visit);
        if (visit + 1 == end || amt_starts_slice(visit[1].frame, visit->frame))
            flush(context);
    }
}

#endif
