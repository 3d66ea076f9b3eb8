/* An utterance as a network of phones in context: every way to say its script. */
#ifndef AMTRAIN_HMM_NETWORK_H
#define AMTRAIN_HMM_NETWORK_H

#include "amtrain/base/settings.h"
#include "amtrain/corpus/script.h"
#include "amtrain/model/tying.h"

enum { AMT_NETWORK_START = -1 };

typedef struct {
    int32_t from; /* an earlier node, or AMT_NETWORK_START */
    float probability;
} amt_link;

typedef struct {
    uint32_t phone, unit;
    uint32_t first_link;   /* its links run up to the next node's first */
    int32_t word;          /* its place in the script; -1 in an optional silence */
    uint8_t pronunciation; /* as the script lists them */
} amt_node;

/* What a network depends on besides its script. Contexts with the same unit share a node. */
typedef struct {
    const amt_phones *phones;
    const amt_search_settings *search;
    uint32_t (*find_unit)(void *context, amt_triphone triphone); /* never called for a filler */
    void *context;
} amt_network_rules;

/* The rules by which a tying gives the units. */
amt_network_rules amt_network_rules_for(const amt_phones *phones, const amt_search_settings *search,
                                        const amt_tying *tying);

/* The last node is the end, and has only links. Zeroed is empty, and it can be reused. */
typedef struct {
    AMT_ARRAY(amt_node) nodes;
    AMT_ARRAY(amt_link) links;
    struct amt_network_scratch *scratch;
} amt_network;

static inline size_t amt_network_links_end(const amt_network *network, size_t node) {
    return node + 1 < network->nodes.n ? network->nodes.at[node + 1].first_link : network->links.n;
}

/* Moves `script` past its end. Each way to say the script is exactly one path. */
void amt_network_build(amt_network *network, amt_reader *script, const amt_network_rules *rules);
void amt_network_free(amt_network *network);

#endif
