/* What a run writes of more ranks than a test could start. */
#include "amtrain/report/journal.h"

#include <string.h>

#include "amtrain/base/threads.h"
#include "cluster/master.h"
#include "support/suite.h"

enum { N_RANKS = 800, N_PASSES = 300, SLOW_RANK = 623, LOST_RANK = 77 };

static void spend_a_pass(amt_cluster *cluster) {
    for (int i = 0; i < N_RANKS; i++) {
        amt_rank *rank = &cluster->roster.ranks[i].report;
        rank->compute_seconds += i == SLOW_RANK ? 0 : 4e-4;
        rank->communication_seconds += 2e-6;
        rank->idle_seconds += i == SLOW_RANK ? 1e-4 : 0;
    }
}

static void keep_journal(amt_cluster *cluster) {
    static amt_settings settings;
    static amt_findings findings;
    static amt_problems problems;
    amt_settings_init(&settings);
    const amt_subject subject = {.command = "train",
                                 .project = "p",
                                 .out = ".",
                                 .file = AMT_REPORT_FILE,
                                 .began = amt_now(),
                                 .settings = &settings,
                                 .problems = &problems,
                                 .findings = &findings,
                                 .cluster = cluster};
    amt_journal *journal = NULL;
    ASSERT_OK(amt_journal_open(&journal, &subject, &test_error));
    amt_progress progress = {.stage = "mixtures", .step = 1};
    while (progress.passes++ < N_PASSES) {
        spend_a_pass(cluster);
        amt_journal_add(journal, &(amt_event){.kind = AMT_EVENT_PASS}, &progress);
    }
    ASSERT_OK(amt_journal_close(journal, &progress, AMT_OK, &test_error));
}

START_TEST(many_ranks_share_lanes_and_the_worst_are_named) {
    amt_cluster cluster;
    amt_master_init(&cluster, &(amt_worker){0}, N_RANKS);
    cluster.roster.ranks[LOST_RANK].report.alive = false;
    keep_journal(&cluster);
    amt_master_free(&cluster);

    amt_buffer html = {0}, events = {0};
    ASSERT_OK(amt_file_read(AMT_REPORT_FILE, &html, &test_error));
    ck_assert_uint_lt(html.n, 300000);
    const char *lost = strstr(amt_buffer_text(&html), "<td>77, lost<td>");
    ck_assert_ptr_nonnull(lost);
    ck_assert_ptr_eq(strstr(lost, "<tr><td>623<td>"), strchr(lost, '\n') + 1);
    ck_assert_ptr_nonnull(strstr(amt_buffer_text(&html), ">750\u2013799<"));
    ck_assert_ptr_nonnull(strstr(lost, "784 more in"));

    /* The lost rank does not lower its lane's mean, and the slow one is a fiftieth of its own. */
    ASSERT_OK(amt_file_read("events.jsonl", &events, &test_error));
    json_t *pass = json_loads(strchr(amt_buffer_text(&events), '\n'), JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *lanes = json_object_get(pass, "lanes");
    ck_assert_uint_eq(json_array_size(lanes), 16);
    ck_assert_double_eq(json_number_value(json_array_get(json_array_get(lanes, 1), 0)), 4e-4);
    ck_assert_double_eq(json_number_value(json_array_get(json_array_get(lanes, 12), 2)), 2e-6);
    json_decref(pass);
    amt_buffer_free(&html);
    amt_buffer_free(&events);
}
END_TEST

TESTS(many_ranks_share_lanes_and_the_worst_are_named)
