/* From grown trees to a tied model. */
#include <string.h>

#include "amtrain/base/tally.h"
#include "amtrain/estimate/update.h"
#include "statistic.h"

/* How many splits each tree gets when the best of all is always taken next. */
static size_t *choose_splits(const amt_tree_splits *trees, int n_roots, int n_splits) {
    size_t *taken = amt_alloc((size_t)n_roots, sizeof *taken);
    for (int i = 0; i < n_splits; i++) {
        int best = -1;
        for (int root = 0; root < n_roots; root++)
            if (taken[root] < trees[root].n &&
                (best < 0 || trees[root].at[taken[root]].gain > trees[best].at[taken[best]].gain))
                best = root;
        if (best < 0)
            break;
        taken[best]++;
    }
    return taken;
}

/* Adds one tree's nodes, and numbers its leaves from *n_senones on. */
static void plant(amt_forest *forest, int root, const amt_tree_split *splits, size_t n_splits,
                  uint32_t *n_senones) {
    const size_t before = forest->nodes.n - 1; /* a tree's node i > 0 is the forest's before + i */
    for (size_t i = 0; i < n_splits; i++) {
        const size_t parent = splits[i].node ? before + splits[i].node : (size_t)root;
        forest->nodes.at[parent] =
            (amt_tree_node){.question = splits[i].question, .yes = (uint32_t)forest->nodes.n};
        AMT_PUSH(forest->nodes, (amt_tree_node){.yes = 0});
        AMT_PUSH(forest->nodes, (amt_tree_node){.yes = 0});
    }
    if (n_splits == 0)
        forest->nodes.at[root].senone = (*n_senones)++;
    for (size_t node = before + 1; node < forest->nodes.n; node++)
        if (!forest->nodes.at[node].yes)
            forest->nodes.at[node].senone = (*n_senones)++;
}

static void make_forest(amt_forest *forest, const amt_tree_statistics *statistics,
                        const amt_tree_splits *trees, int n_leaves) {
    const int n_states = statistics->untied->n_states, n_roots = statistics->phones->n * n_states;
    forest->nodes.n = 0;
    forest->one_phone_words = statistics->settings->one_phone_words;
    for (int root = 0; root < n_roots; root++) {
        AMT_PUSH(forest->nodes, (amt_tree_node){.senone = (uint32_t)root});
        n_leaves -= !statistics->phones->is_filler[root / n_states];
    }
    size_t *taken = choose_splits(trees, n_roots, n_leaves);
    uint32_t n_senones = (uint32_t)n_roots;
    for (int root = 0; root < n_roots; root++)
        if (!statistics->phones->is_filler[root / n_states])
            plant(forest, root, trees[root].at, taken[root], &n_senones);
    free(taken);
}

static void add_row(amt_sums *to, size_t to_row, const amt_sums *from, size_t from_row) {
    amt_tally_add(to->values + amt_layout_row(&to->layout, to_row),
                  from->values + amt_layout_row(&from->layout, from_row),
                  (size_t)from->layout.row_size);
}

/* The sums that a pass with the tied model would have given, from the same alignments. */
static amt_sums tie_sums(const amt_tree_statistics *statistics, const amt_tying *tied) {
    const amt_sums *sums = statistics->sums;
    amt_sums result = {
        sums->layout,
        amt_alloc(amt_layout_row(&sums->layout, (size_t)tied->n_senones), sizeof(int64_t))};
    memcpy(result.values, sums->values,
           amt_layout_row(&sums->layout, (size_t)tied->n_phones * tied->n_states) *
               sizeof(int64_t));
    for (size_t i = 0; i < tied->triphones.n; i++) {
        for (int state = 0; state < tied->n_states; state++) {
            const size_t row = untied_row(statistics->untied, i, state);
            add_row(&result, amt_tying_senones(tied, tied->units.at[i])[state], sums, row);
            add_row(&result,
                    (size_t)amt_triphone_get(tied->triphones.at[i], AMT_BASE) * tied->n_states +
                        state,
                    sums, row);
        }
    }
    return result;
}

void amt_trees_apply(amt_model *model, const amt_tree_statistics *statistics,
                     const amt_tree_splits *trees, int n_leaves, const amt_train_settings *settings,
                     int n_threads) {
    make_forest(&model->forest, statistics, trees, n_leaves);
    amt_tying tied;
    amt_forest_tie(&model->forest, &model->phones, model->tying.n_states,
                   &statistics->untied->triphones, &tied);
    const amt_sums sums = tie_sums(statistics, &tied);
    amt_model_retie(model, &tied);
    amt_update(model, &sums, settings, n_threads);
    free(sums.values);
}
