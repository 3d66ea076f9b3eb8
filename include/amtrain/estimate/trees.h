/* Growing decision trees from the statistics of untied states.
 *
 * A statistic is a row of the sums in real values: 2 n_dims + 1 doubles. Statistics add, and the
 * objective of a set of frames is their log-likelihood under one diagonal Gaussian. */
#ifndef AMTRAIN_ESTIMATE_TREES_H
#define AMTRAIN_ESTIMATE_TREES_H

#include "amtrain/estimate/sums.h"
#include "amtrain/model/model.h"

typedef AMT_ARRAY(amt_question) amt_questions;

/* Reads a user's questions: on each line a name and its phones. `unknown` tells of the first phone
 * that is not among `phones`, or is empty. Free the array either way. */
amt_status amt_questions_read(amt_questions *questions, const char *path, const amt_phones *phones,
                              amt_error *unknown, amt_error *error);

/* The statistics of every seen triphone state, with rows numbered as the untied senones. */
typedef struct {
    const amt_phones *phones;
    const amt_tying *untied;
    const amt_sums *sums;
    const amt_tree_settings *settings;
    const amt_questions *given; /* the user's; NULL or empty for none */
} amt_tree_statistics;

/* What all trees grow by. */
typedef struct {
    amt_questions questions;
    int32_t n_dims;
    double min_frames;
    double floors[AMT_MAX_DIMS]; /* of the variances */
} amt_tree_rules;

/* Makes the questions by clustering the phones, unless they are given. Free `rules->questions.at`
 * afterwards. */
void amt_tree_rules_make(amt_tree_rules *rules, const amt_tree_statistics *statistics);
void amt_tree_rules_put(const amt_tree_rules *rules, amt_buffer *buffer);
void amt_tree_rules_get(amt_tree_rules *rules, amt_reader *reader);

/* The frames of one root, which is numbered as its CI senone, and its number of contexts. */
double amt_tree_occupancy(const amt_tree_statistics *statistics, int root, size_t *n_contexts);

/* Appends all that amt_tree_grow needs for one root. */
void amt_tree_put_seed(const amt_tree_statistics *statistics, int root, int max_splits,
                       amt_buffer *seed);

/* Split i of a tree makes its nodes 2i + 1 (yes) and 2i + 2. Plain data. */
typedef struct {
    amt_question question;
    double gain;
    uint64_t node;
} amt_tree_split;

typedef AMT_ARRAY(amt_tree_split) amt_tree_splits;

/* Always splits the leaf that gains most. `seed` must be aligned for doubles. */
void amt_tree_grow(const amt_tree_rules *rules, amt_reader seed, amt_tree_splits *splits);

/* Takes the best splits of all `trees`, one per root, until there are `n_leaves`; ties the model's
 * states by them; and estimates one Gaussian for each. */
void amt_trees_apply(amt_model *model, const amt_tree_statistics *statistics,
                     const amt_tree_splits *trees, int n_leaves, const amt_train_settings *settings,
                     int n_threads);

#endif
