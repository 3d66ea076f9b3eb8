/* The script becomes a row of slots, each a choice among pronunciations ("forms"); an optional
 * silence is a slot that may be passed over. A form's first phone gets a node for each distinct
 * unit that its left contexts give, and its last phone one for each of the right contexts'. */
#include "amtrain/hmm/network.h"

#define EDGE_SILENCE_PROBABILITY 0.9F

typedef struct {
    const uint8_t *phones;
    int n_phones;
    float probability;
    uint32_t first_exit, end_exit;
    int32_t word;
    uint8_t pronunciation;
} form;

typedef struct {
    uint32_t first_form, end_form;
    float skip_probability; /* 0 unless it is optional; two optional slots never touch */
} slot;

/* A node that ends a form when `context` follows. */
typedef struct {
    int32_t node, context;
} form_exit;

/* A form in a slot nearby, or the edge of the utterance if NULL. */
typedef struct {
    const form *form;
    int context;
    float probability; /* of passing over the slot between, if there is one */
    uint32_t unit;     /* what this neighbour makes of the phone being placed */
    bool placed;
} neighbour;

typedef AMT_ARRAY(neighbour) neighbours;

struct amt_network_scratch {
    AMT_ARRAY(form) forms;
    AMT_ARRAY(slot) slots;
    AMT_ARRAY(form_exit) exits;
    AMT_ARRAY(amt_link) incoming;
    neighbours lefts, rights;
    uint8_t silence;
};

typedef struct {
    amt_network *network;
    struct amt_network_scratch *scratch;
    const amt_network_rules *rules;
    const form *form; /* that is being added */
} builder;

static uint32_t find_tied(void *tying, amt_triphone triphone) {
    return amt_tying_find(tying, triphone);
}

amt_network_rules amt_network_rules_for(const amt_phones *phones, const amt_search_settings *search,
                                        const amt_tying *tying) {
    return (amt_network_rules){phones, search, find_tied, (void *)tying};
}

void amt_network_free(amt_network *network) {
    if (network->scratch) {
        free(network->scratch->forms.at);
        free(network->scratch->slots.at);
        free(network->scratch->exits.at);
        free(network->scratch->incoming.at);
        free(network->scratch->lefts.at);
        free(network->scratch->rights.at);
    }
    free(network->scratch);
    free(network->nodes.at);
    free(network->links.at);
}

static void add_optional_silence(struct amt_network_scratch *scratch, float probability) {
    const uint32_t at = (uint32_t)scratch->forms.n;
    AMT_PUSH(
        scratch->forms,
        (form){.phones = &scratch->silence, .n_phones = 1, .probability = probability, .word = -1});
    AMT_PUSH(scratch->slots, (slot){at, at + 1, 1 - probability});
}

static void read_slots(builder *b, amt_reader *script) {
    struct amt_network_scratch *scratch = b->scratch;
    const amt_search_settings *search = b->rules->search;
    bool after_silence = false;
    int32_t place = 0;
    for (amt_script_word word; amt_script_next(script, &word); place++) {
        if (!search->all_pronunciations) {
            word.pronunciations[0] = word.pronunciations[word.primary];
            word.n_pronunciations = 1;
        }
        const bool is_silence = word.pronunciations[0].n_phones == 1 &&
                                word.pronunciations[0].phones[0] == scratch->silence;
        if (search->optional_silence && is_silence && word.is_edge)
            continue;
        if (search->optional_silence && !is_silence && !after_silence)
            add_optional_silence(scratch, scratch->slots.n ? (float)search->silence_probability
                                                           : EDGE_SILENCE_PROBABILITY);
        const int n = word.n_pronunciations;
        const uint32_t first = (uint32_t)scratch->forms.n;
        for (int p = 0; p < n; p++)
            AMT_PUSH(
                scratch->forms,
                (form){.phones = word.pronunciations[p].phones,
                       .n_phones = word.pronunciations[p].n_phones,
                       .probability = 1 / (float)n,
                       .word = place,
                       .pronunciation = (uint8_t)(search->all_pronunciations ? p : word.primary)});
        AMT_PUSH(scratch->slots, (slot){first, first + (uint32_t)n, 0});
        after_silence = is_silence;
    }
    if (scratch->slots.n == 0 || (search->optional_silence && !after_silence))
        add_optional_silence(scratch, scratch->slots.n ? EDGE_SILENCE_PROBABILITY : 1);
}

static int as_context(const builder *b, int phone) {
    return b->rules->phones->is_filler[phone] ? b->scratch->silence : phone;
}

/* Lists what can stand next to slot `at`, on the side that `step` points to. */
static void find_neighbours(const builder *b, ptrdiff_t at, int step, neighbours *found) {
    const struct amt_network_scratch *scratch = b->scratch;
    found->n = 0;
    float probability = 1;
    while (probability > 0) {
        at += step;
        if (at < 0 || at >= (ptrdiff_t)scratch->slots.n) {
            AMT_PUSH(*found, (neighbour){.context = scratch->silence, .probability = probability});
            return;
        }
        for (uint32_t f = scratch->slots.at[at].first_form; f < scratch->slots.at[at].end_form;
             f++) {
            const form *other = &scratch->forms.at[f];
            const int context = as_context(b, other->phones[step < 0 ? other->n_phones - 1 : 0]);
            AMT_PUSH(*found,
                     (neighbour){.form = other, .context = context, .probability = probability});
        }
        probability *= scratch->slots.at[at].skip_probability;
    }
}

/* The unit of a form's phone; `left` and `right` count only at the form's ends. */
static uint32_t unit_of(const builder *b, const form *word, int at, int left, int right) {
    const int phone = word->phones[at], last = word->n_phones - 1;
    if (b->rules->phones->is_filler[phone])
        return (uint32_t)phone;
    const int position = last == 0    ? AMT_SINGLE
                         : at == 0    ? AMT_BEGIN
                         : at == last ? AMT_END
                                      : AMT_INTERNAL;
    return b->rules->find_unit(
        b->rules->context,
        amt_triphone_of(phone, at > 0 ? as_context(b, word->phones[at - 1]) : left,
                        at < last ? as_context(b, word->phones[at + 1]) : right, position));
}

/* Notes the links by which `left` leads into a form that starts with `context`. */
static void link_from(builder *b, const neighbour *left, int context, float probability) {
    struct amt_network_scratch *scratch = b->scratch;
    const amt_link start = {AMT_NETWORK_START, left->probability * probability};
    if (!left->form)
        AMT_PUSH(scratch->incoming, start);
    for (uint32_t e = left->form ? left->form->first_exit : 0;
         left->form && e < left->form->end_exit; e++)
        if (scratch->exits.at[e].context == context)
            AMT_PUSH(scratch->incoming, (amt_link){scratch->exits.at[e].node, start.probability});
}

/* Adds a node with the links noted so far. */
static int32_t add_node(builder *b, int phone, uint32_t unit) {
    AMT_PUSH(b->network->nodes, (amt_node){(uint32_t)phone, unit, (uint32_t)b->network->links.n,
                                           b->form->word, b->form->pronunciation});
    for (size_t i = 0; i < b->scratch->incoming.n; i++)
        AMT_PUSH(b->network->links, b->scratch->incoming.at[i]);
    return (int32_t)b->network->nodes.n - 1;
}

/* Notes links from every node since `first`, in place of those noted before. */
static void link_from_nodes(builder *b, size_t first) {
    b->scratch->incoming.n = 0;
    for (size_t node = first; node < b->network->nodes.n; node++)
        AMT_PUSH(b->scratch->incoming, (amt_link){(int32_t)node, 1});
}

static void add_last_phone(builder *b, const form *word, int left) {
    const neighbours *rights = &b->scratch->rights;
    const size_t first_node = b->network->nodes.n;
    for (size_t r = 0; r < rights->n; r++) {
        const int context = rights->at[r].context;
        bool repeated = false;
        for (size_t before = 0; before < r; before++)
            repeated |= rights->at[before].context == context;
        if (repeated)
            continue;
        const uint32_t unit = unit_of(b, word, word->n_phones - 1, left, context);
        size_t node = first_node;
        while (node < b->network->nodes.n && b->network->nodes.at[node].unit != unit)
            node++;
        if (node == b->network->nodes.n)
            add_node(b, word->phones[word->n_phones - 1], unit);
        AMT_PUSH(b->scratch->exits, (form_exit){(int32_t)node, context});
    }
}

/* Whether two left neighbours give the form's first phone the same unit, whatever follows. */
static bool lead_alike(const builder *b, const form *word, const neighbour *one,
                       const neighbour *other) {
    const neighbours *rights = &b->scratch->rights;
    bool alike = one->unit == other->unit;
    for (size_t r = 1;
         alike && word->n_phones == 1 && one->context != other->context && r < rights->n; r++)
        alike = unit_of(b, word, 0, one->context, rights->at[r].context) ==
                unit_of(b, word, 0, other->context, rights->at[r].context);
    return alike;
}

static void add_first_phone(builder *b, const form *word) {
    const neighbours *lefts = &b->scratch->lefts;
    AMT_EACH (neighbour, left, *lefts) {
        left->unit = unit_of(b, word, 0, left->context, b->scratch->rights.at[0].context);
        left->placed = false;
    }
    AMT_EACH (neighbour, left, *lefts) {
        if (left->placed)
            continue;
        b->scratch->incoming.n = 0;
        for (neighbour *other = left; other < lefts->at + lefts->n; other++) {
            if (!other->placed && lead_alike(b, word, left, other)) {
                link_from(b, other, as_context(b, word->phones[0]), word->probability);
                other->placed = true;
            }
        }
        if (word->n_phones == 1)
            add_last_phone(b, word, left->context);
        else
            add_node(b, word->phones[0], left->unit);
    }
}

static void add_form(builder *b, form *word) {
    size_t previous = b->network->nodes.n;
    b->form = word;
    word->first_exit = (uint32_t)b->scratch->exits.n;
    add_first_phone(b, word);
    for (int at = 1; at < word->n_phones; at++) {
        link_from_nodes(b, previous);
        previous = b->network->nodes.n;
        if (at + 1 < word->n_phones)
            add_node(b, word->phones[at], unit_of(b, word, at, 0, 0));
        else
            add_last_phone(b, word, 0);
    }
    word->end_exit = (uint32_t)b->scratch->exits.n;
}

void amt_network_build(amt_network *network, amt_reader *script, const amt_network_rules *rules) {
    if (!network->scratch)
        network->scratch = amt_alloc(1, sizeof *network->scratch);
    struct amt_network_scratch *scratch = network->scratch;
    builder b = {network, scratch, rules, &(form){0}};
    network->nodes.n = network->links.n = scratch->forms.n = scratch->slots.n = scratch->exits.n =
        0;
    scratch->silence = (uint8_t)rules->phones->silence;
    read_slots(&b, script);

    for (ptrdiff_t at = 0; at < (ptrdiff_t)scratch->slots.n; at++) {
        find_neighbours(&b, at, -1, &scratch->lefts);
        find_neighbours(&b, at, 1, &scratch->rights);
        for (uint32_t f = scratch->slots.at[at].first_form; f < scratch->slots.at[at].end_form; f++)
            add_form(&b, &scratch->forms.at[f]);
    }
    find_neighbours(&b, (ptrdiff_t)scratch->slots.n, -1, &scratch->lefts);
    scratch->incoming.n = 0;
    for (size_t i = 0; i < scratch->lefts.n; i++)
        link_from(&b, &scratch->lefts.at[i], scratch->silence, 1);
    add_node(&b, 0, 0);
}
