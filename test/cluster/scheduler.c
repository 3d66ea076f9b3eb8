/* The scheduler and the plan, under the simulator. */
#include "amtrain/base/numeric.h"
#include "support/simulator.h"
#include "support/suite.h"

enum { MAX_ITEMS = 100000 };

static uint32_t costs[MAX_ITEMS];

static sim_cluster make_cluster(uint64_t seed, int n_ranks) {
    return (sim_cluster){.seed = seed,
                         .n_ranks = n_ranks,
                         .threads = 1 + (int)(seed % 4),
                         .speed = 1e4,
                         .spread = 4,
                         .latency = 1e-4,
                         .bytes_per_second = 1e9,
                         .service_seconds = 1e-6,
                         .timeout = 2};
}

/* One item in fifty is left out. */
static sim_job make_job(uint64_t seed, size_t n_items) {
    for (size_t i = 0; i < n_items; i++)
        costs[i] = amt_random(&seed) % 50 ? 100 + (uint32_t)(amt_random(&seed) % 1500) : 0;
    return (sim_job){.work = {costs, n_items, 100000, true, true},
                     .shared_bytes = 4e6,
                     .sums_bytes = 8e6,
                     .bytes_per_cost = 52};
}

static sim_outcome run(simulator *sim, const sim_job *job, uint64_t seed) {
    const sim_outcome outcome = sim_run(sim, job);
    ck_assert_msg(!outcome.violation, "seed %d: %s", (int)seed, outcome.violation);
    return outcome;
}

typedef struct {
    int n_jobs, n_dropped, n_replanned, n_flattened, n_blamed;
} totals;

/* Two unrelated deaths on one item are rare, but cannot be told from poison. */
static void run_with_faults(uint64_t seed, int n_ranks, size_t n_items, int n_faults, totals *sum) {
    const sim_cluster cluster = make_cluster(seed, n_ranks);
    simulator *sim = sim_new(&cluster);
    sim_job job = make_job(seed, n_items);
    job.n_faults = n_faults;
    for (int i = 0; i < 4; i++) {
        job.work.keep = job.work.has_sums = i != 1;
        const sim_outcome outcome = run(sim, &job, seed);
        sum->n_dropped += outcome.n_dropped;
        sum->n_replanned += outcome.n_reductions > 1;
        sum->n_flattened += outcome.flattened;
        sum->n_blamed += outcome.end == AMT_ACTION_POISON;
        ck_assert_msg(outcome.end != AMT_ACTION_STUCK, "seed %d: stuck", (int)seed);
        if (outcome.end != AMT_ACTION_FINISH)
            break;
        sum->n_jobs++;
    }
    sim_free(sim);
}

START_TEST(small_clusters_count_every_item_once_through_faults) {
    totals sum = {0};
    for (uint64_t seed = 0; seed < 3000; seed++)
        run_with_faults(seed, 1 + (int)(seed % 23), seed * 7 % 400, (int)(seed % 5), &sum);
    ck_assert_int_gt(sum.n_jobs, 11000);
    ck_assert_int_lt(sum.n_blamed, sum.n_jobs / 100);
    ck_assert_int_gt(sum.n_dropped, 3000);
    ck_assert_int_gt(sum.n_replanned, 1000);
    ck_assert_int_gt(sum.n_flattened, 100);
}
END_TEST

START_TEST(large_clusters_count_every_item_once_through_faults) {
    for (int n_ranks = 64; n_ranks <= 4096; n_ranks *= 4) {
        totals sum = {0};
        for (uint64_t seed = 0; seed < 4; seed++)
            run_with_faults(seed, n_ranks, (size_t)n_ranks * 20, 12, &sum);
        ck_assert_int_gt(sum.n_jobs, 11);
        ck_assert_int_gt(sum.n_dropped, 20);
        ck_assert_int_gt(sum.n_replanned, 0);
    }
}
END_TEST

START_TEST(poison_kills_or_wedges_two_workers_and_is_named) {
    int n_named = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        const sim_cluster cluster = make_cluster(seed, 3 + (int)(seed % 30));
        simulator *sim = sim_new(&cluster);
        sim_job job = make_job(seed, 500);
        const uint32_t poison = (uint32_t)seed;
        costs[poison] = 500;
        job.poison = &poison;
        job.poison_hangs = seed % 2;
        const sim_outcome outcome = run(sim, &job, seed);
        /* Otherwise rank 0 happened to be the first to take it. */
        if (outcome.n_dropped) {
            ck_assert_int_eq(outcome.end, AMT_ACTION_POISON);
            ck_assert_int_eq(outcome.blamed, poison);
            ck_assert_int_eq(outcome.n_poisoned, 2);
            n_named++;
        }
        sim_free(sim);
    }
    ck_assert_int_gt(n_named, 200);
}
END_TEST

START_TEST(uneven_ranks_finish_together_and_keep_their_items) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        const sim_cluster cluster = make_cluster(seed, 2 + (int)seed);
        simulator *sim = sim_new(&cluster);
        const sim_job job = make_job(seed, 20000);
        double ideal = 0;
        for (size_t i = 0; i < job.work.n_items; i++)
            ideal += costs[i] / sim_total_speed(sim);
        for (int pass = 0; pass < 3; pass++) {
            const sim_outcome outcome = run(sim, &job, seed);
            ck_assert_int_eq(outcome.end, AMT_ACTION_FINISH);
            ck_assert_double_ge(outcome.seconds, ideal);
            ck_assert_double_lt(outcome.seconds, 1.05 * ideal);
            ck_assert(pass == 0 || outcome.n_sent < job.work.n_items / 20);
        }
        sim_free(sim);
    }
}
END_TEST

static double transfer_seconds(int n_ranks) {
    const sim_cluster cluster = make_cluster(0, n_ranks);
    simulator *sim = sim_new(&cluster);
    sim_job job = make_job(0, (size_t)n_ranks * 20);
    job.sums_bytes = 1e11;
    const double seconds = run(sim, &job, 0).seconds;
    sim_free(sim);
    return seconds;
}

START_TEST(reduction_takes_no_longer_with_more_ranks) {
    ck_assert_double_lt(transfer_seconds(1024), 1.1 * transfer_seconds(4));
}
END_TEST

TESTS(small_clusters_count_every_item_once_through_faults,
      large_clusters_count_every_item_once_through_faults,
      poison_kills_or_wedges_two_workers_and_is_named,
      uneven_ranks_finish_together_and_keep_their_items, reduction_takes_no_longer_with_more_ranks)
