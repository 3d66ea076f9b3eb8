/* The rivals of a transcript in discriminative training: a loop over all tied triphones, where each
 * leads to those that follow it in the corpus, as often as they do there. That is about a phone
 * trigram, and its size is bounded by the model's, whatever the vocabulary. */
#ifndef AMTRAIN_HMM_LOOP_H
#define AMTRAIN_HMM_LOOP_H

#include "amtrain/hmm/network.h"
#include "amtrain/hmm/trellis.h"

/* Zeroed is empty. Triphones share a state for as long as their senones are the same. */
typedef struct {
    amt_names states, arcs; /* keyed by their senones so far; and by their two states */
    amt_indexes paths;      /* [unit][state]: its state plus one, or 0 */
    amt_doubles counts;     /* [arc] */
    amt_doubles before, after;
} amt_loop_counts;

/* Counts every path through an utterance's network, by its prior. */
void amt_loop_count(amt_loop_counts *counts, const amt_network *network, const amt_tying *tying);

/* Appends the loop, and frees the counts. */
void amt_loop_put(amt_loop_counts *counts, const amt_model *model, amt_buffer *buffer);

typedef struct {
    uint32_t senone, phone, first_arc;
} amt_loop_state;

/* A state's arcs are padded to whole groups with ones that cannot be taken. Most states then have
 * one group, which spares the walk a mispredicted branch. */
enum { AMT_ARC_GROUP = 4 };

typedef struct {
    uint32_t to;
    float probability;
} amt_loop_arc;

typedef struct {
    uint32_t state;
    float alpha, gain; /* its forward probability, and that over what came into it */
} amt_loop_token;

/* A view of the loop's bytes, with one thread's scratch space. State 0 is the start. */
typedef struct {
    const amt_loop_state *states;
    const amt_loop_arc *arcs;
    size_t n_states;
    AMT_ARRAY(amt_loop_token) tokens;
    amt_indexes frame_starts;
    uint32_t *touched, *stale;
    float *values, *posteriors;
} amt_loop;

void amt_loop_open(amt_loop *loop, amt_reader *reader, int n_senones);
void amt_loop_close(amt_loop *loop);

typedef struct {
    int first_frame, n_frames;
    float beam, least; /* of a state's share of the best, and of a posterior worth telling */
    void *context;
    /* Fills a factor for each phone's likelihood in the frame. */
    void (*weigh)(void *context, int frame, float *factors);
    void (*visit)(void *context, int frame, uint32_t senone, uint32_t phone, float posterior);
} amt_loop_walk;

/* Forward-backward over the loop. The emissions must be freshly started. */
void amt_loop_run(amt_loop *loop, amt_emissions *emissions, const amt_loop_walk *walk);

#endif
