/* Questions without a phonetician: phones are merged bottom-up, most alike first, and every
 * cluster on the way is a question. A phone's last state is what its right neighbour hears, and
 * its first what its left neighbour does, so each side also gets the clusters of that state. */
#include <math.h>
#include <string.h>

#include "statistic.h"

/* Variances are floored at this share of the corpus's, so that no tiny leaf looks attractive. */
#define RELATIVE_FLOOR 0.01

typedef struct {
    amt_tree_rules *rules;
    int n_phones, n_states;
    double *states; /* [phone][state] statistics */
} phone_statistics;

typedef struct {
    amt_set members;
    bool alive;
    double objective;
    double states[AMT_MAX_STATES][AMT_MAX_ROW];
} cluster;

typedef struct {
    const phone_statistics *phones;
    int first_state, n_states;
    cluster *clusters;
    double *losses; /* [a][b], for a < b */
} clustering;

static double *state_of(const phone_statistics *phones, int phone, int state) {
    return phones->states +
           (size_t)(phone * phones->n_states + state) * statistic_size(phones->rules->n_dims);
}

static void add_question(amt_tree_rules *rules, amt_triphone_part part, const amt_set *set) {
    const amt_question question = {*set, part};
    for (size_t i = 0; i < rules->questions.n; i++)
        if (memcmp(&rules->questions.at[i], &question, sizeof question) == 0)
            return;
    AMT_PUSH(rules->questions, question);
}

/* Of `a` and `b` together, or of `a` alone if `b` is NULL. */
static double objective_of(const clustering *c, const cluster *a, const cluster *b) {
    double objective = 0, merged[AMT_MAX_ROW];
    for (int s = 0; s < c->n_states; s++) {
        memcpy(merged, a->states[s], sizeof merged);
        if (b)
            statistic_add(merged, b->states[s], 1, c->phones->rules->n_dims);
        objective += statistic_objective(merged, c->phones->rules);
    }
    return objective;
}

static void measure_losses(clustering *c, int changed) {
    const int n = c->phones->n_phones;
    cluster *one = &c->clusters[changed];
    one->objective = objective_of(c, one, NULL);
    for (int other = 0; other < n; other++)
        if (other != changed && c->clusters[other].alive)
            c->losses[AMT_MIN(changed, other) * n + AMT_MAX(changed, other)] =
                one->objective + c->clusters[other].objective -
                objective_of(c, one, &c->clusters[other]);
}

/* Every state weighs one frame, or rare phones would be merged first whatever they sound like. */
static void start_cluster(clustering *c, int phone) {
    const int n_dims = c->phones->rules->n_dims;
    cluster *own = &c->clusters[phone];
    amt_set_add(&own->members, phone);
    for (int s = 0; s < c->n_states; s++) {
        const double *statistic = state_of(c->phones, phone, c->first_state + s);
        if (statistic_frames(statistic, n_dims) < 1)
            return;
        statistic_add(own->states[s], statistic, 1 / statistic_frames(statistic, n_dims), n_dims);
    }
    own->alive = true;
    measure_losses(c, phone);
}

/* Merges the nearest pair and returns it; NULL once fewer than three clusters are left. */
static const cluster *merge_nearest(clustering *c) {
    const int n = c->phones->n_phones;
    int nearest = -1, n_pairs = 0;
    for (int a = 0; a < n; a++)
        for (int b = a + 1; b < n && c->clusters[a].alive; b++)
            if (c->clusters[b].alive &&
                (n_pairs++ == 0 || c->losses[a * n + b] < c->losses[nearest]))
                nearest = a * n + b;
    if (n_pairs < 3)
        return NULL;
    cluster *kept = &c->clusters[nearest / n], *gone = &c->clusters[nearest % n];
    for (int s = 0; s < c->n_states; s++)
        statistic_add(kept->states[s], gone->states[s], 1, c->phones->rules->n_dims);
    for (size_t i = 0; i < AMT_COUNT(kept->members.bits); i++)
        kept->members.bits[i] |= gone->members.bits[i];
    gone->alive = false;
    measure_losses(c, nearest / n);
    return kept;
}

static void add_clusters(const phone_statistics *phones, amt_triphone_part side, int first_state,
                         int n_states) {
    const size_t n = (size_t)phones->n_phones;
    clustering c = {phones, first_state, n_states, amt_alloc(n, sizeof(cluster)),
                    amt_alloc(n * n, sizeof(double))};
    for (int phone = 0; phone < phones->n_phones; phone++)
        start_cluster(&c, phone);
    for (const cluster *merged; (merged = merge_nearest(&c));)
        add_question(phones->rules, side, &merged->members);
    free(c.clusters);
    free(c.losses);
}

static void gather(const phone_statistics *phones, const amt_tree_statistics *statistics) {
    const int n_dims = phones->rules->n_dims;
    double row[AMT_MAX_ROW], all[AMT_MAX_ROW] = {0};
    for (int root = 0; root < phones->n_phones * phones->n_states; root++) {
        const int phone = root / phones->n_states, state = root % phones->n_states;
        double *total = state_of(phones, phone, state);
        amt_sums_get(statistics->sums, (size_t)root, total);
        for (size_t i = first_triphone(statistics->untied, phone);
             i < first_triphone(statistics->untied, phone + 1); i++) {
            amt_sums_get(statistics->sums, untied_row(statistics->untied, i, state), row);
            statistic_add(total, row, 1, n_dims);
        }
        statistic_add(all, total, 1, n_dims);
    }
    const double n = fmax(statistic_frames(all, n_dims), 1);
    for (int d = 0; d < n_dims; d++)
        phones->rules->floors[d] =
            fmax(RELATIVE_FLOOR * (all[n_dims + d] - all[d] * all[d] / n) / n, 1e-8);
}

void amt_tree_rules_make(amt_tree_rules *rules, const amt_tree_statistics *statistics) {
    *rules = (amt_tree_rules){.n_dims = statistics->sums->layout.n_dims,
                              .min_frames = statistics->settings->min_frames};
    const int n_phones = statistics->phones->n, n_states = statistics->untied->n_states;
    const phone_statistics phones = {
        rules, n_phones, n_states,
        amt_alloc((size_t)n_phones * n_states * statistic_size(rules->n_dims), sizeof(double))};
    gather(&phones, statistics);
    for (size_t i = 0; statistics->given && i < statistics->given->n; i++)
        add_question(rules, (amt_triphone_part)statistics->given->at[i].part,
                     &statistics->given->at[i].set);
    const bool is_given = rules->questions.n;
    for (amt_triphone_part side = AMT_RIGHT; side <= AMT_LEFT && !is_given; side++) {
        add_clusters(&phones, side, side == AMT_LEFT ? n_states - 1 : 0, 1);
        add_clusters(&phones, side, n_states / 2, 1);
        add_clusters(&phones, side, 0, n_states);
        for (int phone = 0; phone < n_phones; phone++) {
            amt_set alone = {{0}};
            amt_set_add(&alone, phone);
            add_question(rules, side, &alone);
        }
    }
    /* A set and its complement ask the same, so the last position is left out. */
    for (uint64_t positions = 1;
         statistics->settings->word_position && positions < 1U << (AMT_N_POSITIONS - 1);
         positions++)
        add_question(rules, AMT_POSITION, &(amt_set){{positions}});
    free(phones.states);
}

void amt_tree_rules_put(const amt_tree_rules *rules, amt_buffer *buffer) {
    AMT_PUT(buffer, rules->n_dims);
    AMT_PUT(buffer, rules->min_frames);
    AMT_PUT(buffer, rules->floors);
    AMT_PUT_ARRAY(buffer, rules->questions);
}

void amt_tree_rules_get(amt_tree_rules *rules, amt_reader *reader) {
    *rules = (amt_tree_rules){0};
    AMT_GET(reader, rules->n_dims);
    AMT_GET(reader, rules->min_frames);
    AMT_GET(reader, rules->floors);
    AMT_GET_ARRAY(reader, rules->questions);
}
