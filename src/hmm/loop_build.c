/* Making the loop from the corpus's transcripts. */
#include <string.h>

#include "amtrain/hmm/loop.h"

enum { START = 0 };

typedef struct {
    uint32_t phone, depth, senones[AMT_MAX_STATES];
} state_key;

static uint32_t state_of(amt_loop_counts *counts, const amt_tying *tying, const amt_node *node,
                         int depth) {
    uint32_t *known = &counts->paths.at[node->unit * (size_t)tying->n_states + (size_t)depth];
    if (!*known) {
        state_key key = {node->phone, (uint32_t)depth, {0}};
        memcpy(key.senones, amt_tying_senones(tying, node->unit),
               (size_t)(depth + 1) * sizeof *key.senones);
        *known = (uint32_t)amt_names_add_key(&counts->states, &key, sizeof key) + 1;
    }
    return *known;
}

static void count_arc(amt_loop_counts *counts, uint32_t from, uint32_t to, double count) {
    const size_t arc =
        (size_t)amt_names_add_key(&counts->arcs, (uint32_t[]){from, to}, 2 * sizeof from);
    if (arc == counts->counts.n)
        AMT_PUSH(counts->counts, 0);
    counts->counts.at[arc] += count;
}

/* The probability of the paths up to each node, and on from it. Element 0 is the start's. */
static void weigh_nodes(amt_loop_counts *counts, const amt_network *network) {
    const size_t n = network->nodes.n;
    double *before = memset(AMT_RESIZE(counts->before, n + 1), 0, (n + 1) * sizeof *before);
    double *after = memset(AMT_RESIZE(counts->after, n + 1), 0, (n + 1) * sizeof *after);
    before[0] = after[n] = 1;
    for (size_t node = 0; node < n; node++)
        for (size_t i = network->nodes.at[node].first_link;
             i < amt_network_links_end(network, node); i++)
            before[node + 1] +=
                before[network->links.at[i].from + 1] * network->links.at[i].probability;
    for (size_t node = n; node-- > 0;)
        for (size_t i = network->nodes.at[node].first_link;
             i < amt_network_links_end(network, node); i++)
            after[network->links.at[i].from + 1] +=
                after[node + 1] * network->links.at[i].probability;
}

void amt_loop_count(amt_loop_counts *counts, const amt_network *network, const amt_tying *tying) {
    const int last = tying->n_states - 1;
    while (counts->paths.n < tying->senones.n)
        AMT_PUSH(counts->paths, 0);
    weigh_nodes(counts, network);
    for (size_t n = 0; n + 1 < network->nodes.n; n++) {
        const amt_node *node = &network->nodes.at[n];
        const double after = counts->after.at[n + 1];
        for (size_t i = node->first_link; i < amt_network_links_end(network, n); i++) {
            const amt_link link = network->links.at[i];
            const uint32_t from =
                link.from == AMT_NETWORK_START
                    ? START
                    : state_of(counts, tying, &network->nodes.at[link.from], last);
            count_arc(counts, from, state_of(counts, tying, node, 0),
                      counts->before.at[link.from + 1] * link.probability * after);
        }
        for (int depth = 0; depth < last; depth++) {
            const uint32_t from = state_of(counts, tying, node, depth);
            count_arc(counts, from, state_of(counts, tying, node, depth + 1),
                      counts->before.at[n + 1] * after);
        }
    }
}

static const uint32_t *ends_of(const amt_loop_counts *counts, size_t arc, uint32_t ends[2]) {
    return memcpy(ends, amt_names_get(&counts->arcs, arc), 2 * sizeof *ends);
}

static float stay_probability(const amt_model *model, const state_key *key) {
    const size_t n = (size_t)model->tying.n_states;
    return model->transitions.at[(key->phone * n + key->depth) * (n + 1) + key->depth];
}

/* A state's first arc is its own loop. */
static void lay_out(const amt_loop_counts *counts, const amt_model *model, size_t n_states,
                    amt_loop_state *states, amt_loop_arc *arcs) {
    double *totals = amt_alloc(n_states, sizeof *totals);
    uint32_t *n_arcs = amt_alloc(n_states, sizeof *n_arcs), ends[2];
    for (size_t arc = 0; arc < counts->counts.n; arc++) {
        totals[*ends_of(counts, arc, ends)] += counts->counts.at[arc];
        n_arcs[ends[0]]++;
    }
    uint32_t next = 0;
    for (uint32_t state = 0; state < n_states; state++) {
        state_key key = {0};
        if (state != START)
            memcpy(&key, amt_names_get(&counts->states, state - 1), sizeof key);
        states[state] = (amt_loop_state){key.senones[key.depth], key.phone, next};
        arcs[next] = (amt_loop_arc){state, state == START ? 0 : stay_probability(model, &key)};
        for (next += n_arcs[state] + 1; next % AMT_ARC_GROUP; next++)
            arcs[next] = (amt_loop_arc){state, 0};
    }
    states[n_states] = (amt_loop_state){.first_arc = next};
    for (size_t arc = 0; arc < counts->counts.n; arc++) {
        amt_loop_arc *own = arcs + states[*ends_of(counts, arc, ends)].first_arc;
        own[n_arcs[ends[0]]--] = (amt_loop_arc){
            ends[1], (float)((1 - own->probability) * counts->counts.at[arc] / totals[ends[0]])};
    }
    free(totals);
    free(n_arcs);
}

void amt_loop_put(amt_loop_counts *counts, const amt_model *model, amt_buffer *buffer) {
    const size_t n_states = amt_names_count(&counts->states) + 1,
                 n_arcs = counts->counts.n + AMT_ARC_GROUP * n_states;
    amt_put_u32(buffer, (uint32_t)n_states);
    amt_loop_state *states =
        amt_buffer_extend(buffer, (n_states + 1) * sizeof *states + n_arcs * sizeof(amt_loop_arc));
    lay_out(counts, model, n_states, states, (amt_loop_arc *)(states + n_states + 1));
    buffer->n -= (n_arcs - states[n_states].first_arc) * sizeof(amt_loop_arc);
    amt_names_free(&counts->states);
    amt_names_free(&counts->arcs);
    free(counts->paths.at);
    free(counts->counts.at);
    free(counts->before.at);
    free(counts->after.at);
}
