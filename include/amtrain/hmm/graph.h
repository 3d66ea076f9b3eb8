/* An utterance's HMM: its network of phones, expanded to emitting states. */
#ifndef AMTRAIN_HMM_GRAPH_H
#define AMTRAIN_HMM_GRAPH_H

#include "amtrain/hmm/network.h"

typedef struct {
    double probability;
    uint32_t state;      /* where it comes from */
    uint32_t transition; /* the place in the model's transitions that it counts for */
} amt_arc;

/* A state's arcs in are its own loop, one from the state before it (perhaps of probability 0),
 * and then any others, up to the next state's first. No arc goes back. */
typedef struct {
    uint32_t senone, ci_senone;
    uint32_t first_arc;
    uint32_t reach; /* the furthest state that this or an earlier one leads to */
} amt_state;

typedef AMT_ARRAY(amt_arc) amt_arcs;

/* Zeroed is empty, and it can be reused. */
typedef struct {
    int n_states, min_frames;
    AMT_ARRAY(amt_state) states; /* with one more, to end the last one's arcs */
    amt_arcs arcs;
    amt_arcs entries; /* here `state` is where it leads; ascending */
    amt_arcs exits;
    amt_indexes distances;
} amt_graph;

/* `transitions` is laid out as the model's. */
void amt_graph_build(amt_graph *graph, const amt_network *network, const amt_tying *tying,
                     const float *transitions);
void amt_graph_free(amt_graph *graph);

#endif
