/* Dividing cores and memory among ranks. */
#include "cluster/roster.h"

#include <stdio.h>

#include "support/suite.h"

static void place(amt_roster *roster, int rank, const char *boot, uint64_t cores, double quota) {
    amt_machine *machine = &roster->ranks[rank].report.machine;
    *machine = (amt_machine){.host = "localhost",
                             .cores = {cores},
                             .n_bound = __builtin_popcountll(cores),
                             .n_online = 16,
                             .quota_cores = quota,
                             .available_bytes = 6000,
                             .address_space_bytes = UINT64_MAX};
    snprintf(machine->boot, sizeof machine->boot, "%s", boot);
    roster->ranks[rank].own_threads = AMT_UNSET;
}

START_TEST(ranks_share_a_machine_whatever_its_name) {
    amt_roster roster;
    amt_roster_init(&roster, 6);
    place(&roster, 0, "alone", 0xffff, 0);
    place(&roster, 1, "shared", 0xffff, 0);
    place(&roster, 2, "shared", 0xffff, 0);
    place(&roster, 3, "with a quota", 0xffff, 3);
    place(&roster, 4, "bound", 0x3, 0);
    place(&roster, 5, "told", 0xffff, 0);
    roster.ranks[5].own_threads = 5;
    amt_mailbox notes;
    amt_mailbox_init(&notes);
    amt_roster_assign(&roster, &(amt_run_settings){0}, &notes);
    const int threads[] = {16, 8, 8, 3, 2, 5};
    for (int rank = 0; rank < roster.n; rank++) {
        ck_assert_int_eq(roster.ranks[rank].report.threads, threads[rank]);
        ck_assert_uint_eq(amt_rank_memory(&roster.ranks[rank].report),
                          threads[rank] == 8 ? 3000 : 6000);
    }
    amt_mailbox_free(&notes);
    amt_roster_free(&roster);
}
END_TEST

TESTS(ranks_share_a_machine_whatever_its_name)
