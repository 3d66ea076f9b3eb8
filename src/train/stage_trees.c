/* The `trees` stage: a pass for the statistics of every triphone, a job that grows the trees, and
 * the tying. */
#include <math.h>
#include <stdio.h>

#include "amtrain/estimate/trees.h"
#include "jobs.h"
#include "pass.h"
#include "stages.h"
#include "transcripts.h"

enum { BATCH_COST = 20000 };

typedef struct {
    amt_session *session;
    amt_tree_statistics statistics;
    struct root {
        char name[AMT_PHONE_NAME_SIZE + 32];
        int max_splits;
    } * roots;
    uint32_t *costs;
    amt_tree_splits *trees;
} nursery;

static const char *name_tree(void *context, size_t root) {
    return ((nursery *)context)->roots[root].name;
}

static amt_status load_seed(void *context, size_t root, amt_buffer *bytes, amt_error *error) {
    (void)error;
    const nursery *self = context;
    amt_tree_put_seed(&self->statistics, (int)root, self->roots[root].max_splits, bytes);
    return AMT_OK;
}

static amt_status collect_tree(void *context, size_t root, amt_reader result, amt_error *error) {
    (void)error;
    AMT_GET_ARRAY(&result, ((nursery *)context)->trees[root]);
    return AMT_OK;
}

/* No tree is grown far past its share of the leaves: those splits would only be cut off again. */
static void plan_trees(nursery *self, int n_roots, int n_leaves) {
    enum { HEADROOM = 3, LEAST_SPLITS = 16 };
    const int n_states = self->statistics.untied->n_states;
    size_t n_contexts = 0;
    double total = 0;
    for (int root = 0; root < n_roots; root++)
        total += amt_tree_occupancy(&self->statistics, root, &n_contexts);
    for (int root = 0; root < n_roots; root++) {
        const double share =
            amt_tree_occupancy(&self->statistics, root, &n_contexts) / fmax(total, 1);
        self->roots[root].max_splits = (int)(HEADROOM * share * n_leaves) + LEAST_SPLITS;
        self->costs[root] = n_contexts > 1 ? (uint32_t)n_contexts : 0;
        snprintf(self->roots[root].name, sizeof self->roots->name, "the tree of %s, state %d",
                 self->statistics.phones->names[root / n_states], root % n_states);
    }
}

static amt_status grow_trees(nursery *self, int n_roots, amt_error *error) {
    amt_job job = {.type = &amt_tree_job,
                   .n_items = (size_t)n_roots,
                   .costs = self->costs,
                   .batch_cost = BATCH_COST,
                   .context = self,
                   .name = name_tree,
                   .load = load_seed,
                   .collect = collect_tree,
                   .watch = amt_job_watch};
    amt_tree_rules rules;
    amt_tree_rules_make(&rules, &self->statistics);
    amt_tree_rules_put(&rules, &job.shared);
    free(rules.questions.at);
    amt_job_result result;
    const amt_status status = amt_cluster_run(self->session->run->cluster, &job, &result, error);
    amt_buffer_free(&job.shared);
    return status;
}

static amt_status tie_states(amt_session *session, const amt_settings *settings,
                             const amt_tree_statistics *statistics, amt_model *model,
                             amt_error *error) {
    const int n_roots = model->phones.n * model->tying.n_states, wanted = settings->model.senones;
    nursery self = {session, *statistics, amt_alloc(n_roots, sizeof(struct root)),
                    amt_alloc(n_roots, sizeof(uint32_t)),
                    amt_alloc(n_roots, sizeof(amt_tree_splits))};
    plan_trees(&self, n_roots, wanted);
    const amt_status status = grow_trees(&self, n_roots, error);
    if (status == AMT_OK) {
        amt_trees_apply(model, statistics, self.trees, wanted, &settings->train,
                        session->n_threads);
        const int made = model->tying.n_senones - n_roots;
        if (made != wanted)
            amt_session_tell(session, AMT_EVENT_NOTE, "the trees have %d senones, not %d: %s", made,
                             wanted,
                             made < wanted ? "the corpus has too few frames or contexts for more"
                                           : "each state of each phone needs one");
    }
    for (int root = 0; root < n_roots; root++)
        free(self.trees[root].at);
    free(self.roots);
    free(self.costs);
    free(self.trees);
    return status;
}

static amt_status step_trees(amt_session *session, const amt_settings *settings,
                             amt_training *training, amt_error *error) {
    amt_model *model = &training->model;
    amt_tying untied;
    amt_transcripts_untied(session, &settings->search, model->tying.n_states, &untied);
    amt_pass pass = {.model = model, .untied = &untied};
    session->progress->pass = 1;
    amt_status status = amt_pass_run(session, settings, &pass, &training->failures, error);
    session->progress->pass = 0;
    if (status == AMT_OK)
        status = tie_states(session, settings,
                            &(amt_tree_statistics){&model->phones, &untied, pass.sums,
                                                   &settings->trees, &session->questions},
                            model, error);
    training->position.done = status == AMT_OK;
    free(pass.sums->values);
    amt_tying_free(&untied);
    return status;
}

static double work_of_trees(const amt_settings *settings, amt_position position) {
    (void)settings, (void)position;
    return 3;
}

const amt_stage_kind amt_stage_trees = {"trees", AMT_SHAPES_PASSES | AMT_SHAPES_TREES, step_trees,
                                        work_of_trees};
