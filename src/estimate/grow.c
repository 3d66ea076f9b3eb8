/* Growing one tree. Its seed holds the limit on splits, the contexts and their statistics. */
#include <string.h>

#include "statistic.h"

double amt_tree_occupancy(const amt_tree_statistics *statistics, int root, size_t *n_contexts) {
    const amt_tying *untied = statistics->untied;
    const int phone = root / untied->n_states;
    double total = 0;
    *n_contexts = 0;
    for (size_t i = first_triphone(untied, phone); i < first_triphone(untied, phone + 1); i++) {
        const double occupancy =
            amt_sums_occupancy(statistics->sums, untied_row(untied, i, root % untied->n_states));
        total += occupancy;
        *n_contexts += occupancy > 0;
    }
    return total;
}

void amt_tree_put_seed(const amt_tree_statistics *statistics, int root, int max_splits,
                       amt_buffer *seed) {
    const amt_tying *untied = statistics->untied;
    const int phone = root / untied->n_states;
    const size_t size = statistic_size(statistics->sums->layout.n_dims);
    amt_put_u64(seed, (uint64_t)max_splits);
    for (size_t i = first_triphone(untied, phone); i < first_triphone(untied, phone + 1); i++) {
        const size_t row = untied_row(untied, i, root % untied->n_states);
        if (amt_sums_occupancy(statistics->sums, row) > 0) {
            amt_put_u64(seed,
                        amt_forest_view(statistics->settings->one_phone_words,
                                        statistics->phones->silence, untied->triphones.at[i]));
            amt_sums_get(statistics->sums, row, amt_buffer_extend(seed, size * sizeof(double)));
        }
    }
}

typedef struct {
    amt_triphone triphone;
    const double *statistic;
} context;

/* Its contexts are first..end of the grower's. */
typedef struct {
    size_t first, end;
    amt_tree_split best;
} leaf;

typedef struct {
    const amt_tree_rules *rules;
    AMT_ARRAY(context) contexts;
    AMT_ARRAY(leaf) leaves;
    double *margins; /* [part][value]: the statistics of a leaf's contexts with that value */
    amt_set present[AMT_BASE];
    double total[AMT_MAX_ROW];
} grower;

static double *margin_of(const grower *g, size_t part, int value) {
    return g->margins + (part * AMT_MAX_PHONES + (size_t)value) * statistic_size(g->rules->n_dims);
}

static void find_margins(grower *g, size_t first, size_t end) {
    const int n_dims = g->rules->n_dims;
    memset(g->present, 0, sizeof g->present);
    memset(g->total, 0, sizeof g->total);
    for (size_t i = first; i < end; i++) {
        const context *c = &g->contexts.at[i];
        for (amt_triphone_part part = AMT_POSITION; part < AMT_BASE; part++) {
            const int value = amt_triphone_get(c->triphone, part);
            if (!amt_set_has(&g->present[part], value))
                memset(margin_of(g, part, value), 0, statistic_size(n_dims) * sizeof(double));
            amt_set_add(&g->present[part], value);
            statistic_add(margin_of(g, part, value), c->statistic, 1, n_dims);
        }
    }
    for (int position = 0; position < AMT_N_POSITIONS; position++)
        if (amt_set_has(&g->present[AMT_POSITION], position))
            statistic_add(g->total, margin_of(g, AMT_POSITION, position), 1, n_dims);
}

/* The objective of the two halves; false if either has too few frames. */
static bool try_question(const grower *g, const amt_question *question, double *objective) {
    const int n_dims = g->rules->n_dims;
    double yes[AMT_MAX_ROW], no[AMT_MAX_ROW];
    memset(yes, 0, statistic_size(n_dims) * sizeof *yes);
    for (int word = 0; word < (int)AMT_COUNT(question->set.bits); word++)
        for (uint64_t bits = question->set.bits[word] & g->present[question->part].bits[word]; bits;
             bits &= bits - 1)
            statistic_add(yes, margin_of(g, question->part, 64 * word + __builtin_ctzll(bits)), 1,
                          n_dims);
    const double n_yes = statistic_frames(yes, n_dims);
    if (n_yes < g->rules->min_frames ||
        statistic_frames(g->total, n_dims) - n_yes < g->rules->min_frames)
        return false;
    for (size_t i = 0; i < statistic_size(n_dims); i++)
        no[i] = g->total[i] - yes[i];
    *objective = statistic_objective(yes, g->rules) + statistic_objective(no, g->rules);
    return true;
}

static leaf make_leaf(grower *g, size_t first, size_t end, size_t node) {
    leaf fresh = {first, end, {.node = node}};
    find_margins(g, first, end);
    if (statistic_frames(g->total, g->rules->n_dims) < 2 * g->rules->min_frames)
        return fresh;
    const double whole = statistic_objective(g->total, g->rules);
    for (size_t q = 0; q < g->rules->questions.n; q++) {
        double objective = 0;
        if (try_question(g, &g->rules->questions.at[q], &objective) &&
            objective - whole > fresh.best.gain)
            fresh.best = (amt_tree_split){g->rules->questions.at[q], objective - whole, node};
    }
    return fresh;
}

/* Moves the contexts for which the leaf's question holds to the front, and returns their end. */
static size_t partition(grower *g, const leaf *parent) {
    size_t middle = parent->first;
    for (size_t i = parent->first; i < parent->end; i++) {
        const context moved = g->contexts.at[i];
        if (amt_question_holds(&parent->best.question, moved.triphone)) {
            g->contexts.at[i] = g->contexts.at[middle];
            g->contexts.at[middle++] = moved;
        }
    }
    return middle;
}

void amt_tree_grow(const amt_tree_rules *rules, amt_reader seed, amt_tree_splits *splits) {
    const size_t size = statistic_size(rules->n_dims), max_splits = amt_get_u64(&seed);
    grower g = {.rules = rules,
                .margins = amt_alloc((size_t)AMT_BASE * AMT_MAX_PHONES * size, sizeof(double))};
    while (amt_reader_left(&seed)) {
        const amt_triphone triphone = (amt_triphone)amt_get_u64(&seed);
        AMT_PUSH(g.contexts, (context){triphone, amt_get_view(&seed, size, sizeof(double))});
    }
    AMT_PUSH(g.leaves, make_leaf(&g, 0, g.contexts.n, 0));
    for (splits->n = 0; splits->n < max_splits;) {
        size_t best = 0;
        for (size_t i = 1; i < g.leaves.n; i++)
            best = g.leaves.at[i].best.gain > g.leaves.at[best].best.gain ? i : best;
        const leaf parent = g.leaves.at[best];
        if (parent.best.gain <= 0)
            break;
        AMT_PUSH(*splits, parent.best);
        const size_t middle = partition(&g, &parent);
        g.leaves.at[best] = make_leaf(&g, parent.first, middle, 2 * splits->n - 1);
        AMT_PUSH(g.leaves, make_leaf(&g, middle, parent.end, 2 * splits->n));
    }
    free(g.contexts.at);
    free(g.leaves.at);
    free(g.margins);
}
