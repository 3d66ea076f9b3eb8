/* Where an utterance's words, phones and states lie. */
#ifndef AMTRAIN_TRAIN_ALIGNMENT_H
#define AMTRAIN_TRAIN_ALIGNMENT_H

#include "amtrain/corpus/corpus.h"
#include "amtrain/hmm/guard.h"

/* The frames spent in one state. Plain data. */
typedef struct {
    int32_t word; /* as in amt_node */
    uint32_t senone, n_frames;
    float fit; /* the sum of the frames' */
    uint8_t pronunciation, phone, state, starts_phone;
} amt_stay;

/* A view of one utterance's. Its stays follow each other from the first frame to the last. */
typedef struct {
    const amt_misfit *misfits;
    const amt_stay *stays;
    size_t n_misfits, n_stays;
} amt_alignment;

static inline amt_alignment amt_alignment_of(amt_reader bytes) {
    amt_alignment alignment = {.n_misfits = amt_get_count(&bytes, sizeof(amt_misfit))};
    alignment.misfits = amt_get_view(&bytes, alignment.n_misfits, sizeof(amt_misfit));
    alignment.n_stays = amt_get_count(&bytes, sizeof(amt_stay));
    alignment.stays = amt_get_view(&bytes, alignment.n_stays, sizeof(amt_stay));
    return alignment;
}

/* The mean over its frames. */
static inline float amt_alignment_fit(const amt_alignment *alignment) {
    double fit = 0, n_frames = 0;
    for (size_t i = 0; i < alignment->n_stays; i++) {
        fit += alignment->stays[i].fit;
        n_frames += alignment->stays[i].n_frames;
    }
    return (float)(fit / n_frames);
}

static inline float amt_alignment_shortfall(const amt_alignment *alignment) {
    float sum = 0;
    for (size_t i = 0; i < alignment->n_misfits; i++)
        sum += alignment->misfits[i].shortfall;
    return sum;
}

typedef struct {
    float shortfall;
    size_t place; /* in its owner's list */
} amt_suspect;

/* For qsort: the worst first. */
static inline int amt_suspects_compare(const void *a, const void *b) {
    const amt_suspect *x = a, *y = b;
    return x->shortfall != y->shortfall ? (x->shortfall < y->shortfall ? 1 : -1)
                                        : (x->place > y->place) - (x->place < y->place);
}

/* In seconds from the start of the recording. */
typedef struct {
    double start, end;
} amt_span;

/* One utterance's alignment. If none was found, its path has no stays. */
typedef struct {
    const amt_corpus *corpus;
    size_t utterance;
    amt_alignment path;
    const amt_span *spans; /* [stay]; zeros that were cut out may leave gaps between words */
    amt_span place;
    double recording_seconds, frame_rate;
} amt_aligned;

/* `take` sees the utterances of one recording together, in order of time. */
typedef struct {
    void *context;
    amt_status (*begin)(void *context, const amt_corpus *corpus, amt_error *error);
    amt_status (*take)(void *context, const amt_aligned *aligned, amt_error *error);
    amt_status (*finish)(void *context, const amt_corpus *corpus, amt_error *error);
} amt_alignment_sink;

#endif
