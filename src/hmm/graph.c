#include "amtrain/hmm/graph.h"

#include "amtrain/model/model.h"

typedef struct {
    amt_graph *graph;
    const amt_network *network;
    const float *transitions;
    uint32_t n_states; /* per phone */
} expansion;

void amt_graph_free(amt_graph *graph) {
    free(graph->states.at);
    free(graph->arcs.at);
    free(graph->entries.at);
    free(graph->exits.at);
    free(graph->distances.at);
}

/* The arc from one state of a node to another, or to its exit. */
static amt_arc arc_in(const expansion *e, uint32_t node, uint32_t from, uint32_t to,
                      double weight) {
    const uint32_t transition =
        (e->network->nodes.at[node].phone * e->n_states + from) * (e->n_states + 1) + to;
    return (amt_arc){e->transitions[transition] * weight, node * e->n_states + from, transition};
}

/* Appends the arcs that leave the phones before a node, and notes those from the start. */
static void add_links(const expansion *e, uint32_t node, amt_arcs *arcs) {
    const amt_network *network = e->network;
    const size_t end = amt_network_links_end(network, node);
    for (size_t i = network->nodes.at[node].first_link; i < end; i++) {
        const amt_link link = network->links.at[i];
        if (link.from == AMT_NETWORK_START) {
            AMT_PUSH(e->graph->entries, (amt_arc){link.probability, node * e->n_states, 0});
            continue;
        }
        for (uint32_t back = 1; back <= AMT_MIN(2, e->n_states); back++) {
            const amt_arc arc =
                arc_in(e, (uint32_t)link.from, e->n_states - back, e->n_states, link.probability);
            if (arc.probability > 0)
                AMT_PUSH(*arcs, arc);
        }
    }
}

static void add_arcs(const expansion *e, uint32_t node, uint32_t state) {
    amt_arcs *arcs = &e->graph->arcs;
    const uint32_t number = node * e->n_states + state;
    AMT_PUSH(*arcs, arc_in(e, node, state, state, 1));
    if (state > 0) {
        AMT_PUSH(*arcs, arc_in(e, node, state - 1, state, 1));
        if (state > 1 && arc_in(e, node, state - 2, state, 1).probability > 0)
            AMT_PUSH(*arcs, arc_in(e, node, state - 2, state, 1));
        return;
    }
    const size_t step = arcs->n;
    AMT_PUSH(*arcs, (amt_arc){.state = number});
    add_links(e, node, arcs);
    for (size_t i = step + 1; i < arcs->n; i++) {
        if (arcs->at[i].state + 1 == number) {
            arcs->at[step] = arcs->at[i];
            arcs->at[i] = arcs->at[--arcs->n];
            break;
        }
    }
}

/* Finds each state's reach, and the fewest frames that any path takes. */
static void measure(amt_graph *graph) {
    enum { FAR = INT32_MAX };
    amt_state *states = graph->states.at;
    uint32_t *distances = AMT_RESIZE(graph->distances, (size_t)graph->n_states);
    for (int j = 0; j < graph->n_states; j++)
        distances[j] = FAR;
    for (size_t i = 0; i < graph->entries.n; i++)
        distances[graph->entries.at[i].state] = 1;
    for (uint32_t j = 0; j < (uint32_t)graph->n_states; j++) {
        for (const amt_arc *arc = graph->arcs.at + states[j].first_arc;
             arc < graph->arcs.at + states[j + 1].first_arc; arc++) {
            states[arc->state].reach = j;
            distances[j] = AMT_MIN(distances[j], distances[arc->state] + 1);
        }
    }
    for (int j = 1; j < graph->n_states; j++)
        states[j].reach = AMT_MAX(states[j].reach, states[j - 1].reach);
    graph->min_frames = FAR;
    for (size_t i = 0; i < graph->exits.n; i++)
        graph->min_frames = AMT_MIN(graph->min_frames, (int)distances[graph->exits.at[i].state]);
}

void amt_graph_build(amt_graph *graph, const amt_network *network, const amt_tying *tying,
                     const float *transitions) {
    const expansion e = {graph, network, transitions, (uint32_t)tying->n_states};
    const uint32_t n_nodes = (uint32_t)network->nodes.n - 1;
    graph->n_states = (int)(n_nodes * e.n_states);
    graph->arcs.n = graph->entries.n = graph->exits.n = 0;
    amt_state *state = AMT_RESIZE(graph->states, (size_t)graph->n_states + 1);
    for (uint32_t node = 0; node < n_nodes; node++) {
        const amt_node *phone = &network->nodes.at[node];
        for (uint32_t s = 0; s < e.n_states; s++) {
            *state++ = (amt_state){amt_tying_senones(tying, phone->unit)[s],
                                   phone->phone * e.n_states + s, (uint32_t)graph->arcs.n, 0};
            add_arcs(&e, node, s);
        }
    }
    *state = (amt_state){.first_arc = (uint32_t)graph->arcs.n};
    add_links(&e, n_nodes, &graph->exits);
    measure(graph);
}
