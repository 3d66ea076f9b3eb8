#include "amtrain/estimate/trees.h"
#include "jobs.h"

static void *open_rules(amt_reader shared, const void *kernel) {
    (void)kernel;
    amt_tree_rules *rules = amt_alloc(1, sizeof *rules);
    amt_tree_rules_get(rules, &shared);
    return rules;
}

static void close_rules(void *rules) {
    free(((amt_tree_rules *)rules)->questions.at);
    free(rules);
}

static void grow(void *rules, amt_reader seed, const amt_tally *tally, amt_buffer *result) {
    (void)tally;
    amt_tree_splits splits = {0};
    amt_tree_grow(rules, seed, &splits);
    AMT_PUT_ARRAY(result, splits);
    free(splits.at);
}

const amt_job_type amt_tree_job = {open_rules, grow, close_rules};
