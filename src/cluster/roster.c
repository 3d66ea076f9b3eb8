#include "roster.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void amt_roster_init(amt_roster *roster, int n_ranks) {
    *roster = (amt_roster){.n = n_ranks, .ranks = amt_alloc((size_t)n_ranks, sizeof(amt_recruit))};
    for (int rank = 0; rank < n_ranks; rank++) {
        roster->ranks[rank].report.alive = true;
        snprintf(roster->ranks[rank].report.machine.host, sizeof roster->ranks->report.machine.host,
                 "an unknown host");
    }
}

void amt_roster_free(amt_roster *roster) {
    for (int rank = 0; rank < roster->n; rank++)
        amt_buffer_free(&roster->ranks[rank].keeps);
    free(roster->ranks);
}

static void complain(amt_roster *roster, int rank, const char *problem) {
    if (!problem[0] || roster->problem.message[0])
        return;
    amt_error_set(&roster->problem, "%s", problem);
    if (roster->n > 1)
        amt_error_locate(&roster->problem, "rank %d on %s", rank,
                         roster->ranks[rank].report.machine.host);
}

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, from)

void amt_roster_hello(amt_roster *roster, int rank, amt_reader body) {
    amt_recruit *recruit = &roster->ranks[rank];
    const char *build = amt_get_string(&body), *problem = amt_get_string(&body);
    /* The host comes first in `hello`, so that any build can name it. */
    const char *host = (const char *)body.start + body.offset;
    snprintf(recruit->report.machine.host, sizeof recruit->report.machine.host, "%.*s",
             (int)AMT_MIN(amt_reader_left(&body), 63), host);
    hello greeting;
    AMT_GET(&body, greeting);
    recruit->step = STEP_HELLO;
    if (body.failed || strcmp(build, amt_cluster_build()) != 0) {
        amt_error mismatch;
        amt_error_set(&mismatch,
                      "its amtrain is build %.20s, and rank 0's is build %s; install the same one "
                      "on every node",
                      build, amt_cluster_build());
        complain(roster, rank, mismatch.message);
        return;
    }
    amt_machine *machine = &greeting.machine;
    machine->host[sizeof machine->host - 1] = machine->boot[sizeof machine->boot - 1] =
        machine->cpu[sizeof machine->cpu - 1] = 0;
    recruit->report.machine = *machine;
    recruit->own_threads = greeting.threads;
    recruit->own_kernel = greeting.kernel;
    COPY_TEXT(recruit->report.libraries, greeting.libraries);
    complain(roster, rank, problem);
}

void amt_roster_enlisted(amt_roster *roster, int rank, amt_reader body) {
    amt_recruit *recruit = &roster->ranks[rank];
    enlisted answer;
    AMT_GET(&body, answer);
    recruit->step = STEP_ENLISTED;
    recruit->report.speed = answer.speed;
    COPY_TEXT(recruit->report.kernel, answer.kernel);
    complain(roster, rank, amt_get_string(&body));
}

bool amt_roster_reached(const amt_roster *roster, amt_step step) {
    for (int rank = 0; rank < roster->n; rank++)
        if (roster->ranks[rank].report.alive && roster->ranks[rank].step < step)
            return false;
    return true;
}

uint64_t amt_rank_memory(const amt_rank *rank) {
    const amt_machine *machine = &rank->machine;
    return AMT_MIN(machine->available_bytes / (uint64_t)AMT_MAX(rank->n_local, 1),
                   machine->address_space_bytes);
}

static bool is_bound(const amt_machine *machine, int core) {
    return machine->cores[core / 64] >> core % 64 & 1;
}

/* How one machine is used. Host names mean nothing, so machines are told apart by their boot ids.
 */
typedef struct {
    int first_rank, n_ranks, n_cores_used;
    int users[AMT_MAX_CORES];
} machine_use;

static void survey(const amt_roster *roster, const amt_machine *machine, machine_use *use) {
    memset(use, 0, sizeof *use);
    for (int rank = 0; rank < roster->n; rank++) {
        const amt_rank *other = &roster->ranks[rank].report;
        if (!other->alive || strcmp(other->machine.boot, machine->boot) != 0)
            continue;
        use->first_rank = use->n_ranks++ ? use->first_rank : rank;
        for (int core = 0; core < AMT_MAX_CORES; core++)
            if (is_bound(&other->machine, core))
                use->n_cores_used += use->users[core]++ == 0;
    }
}

static int share_of_cores(const amt_machine *machine, const machine_use *use) {
    double cores = 0;
    for (int core = 0; core < AMT_MAX_CORES; core++)
        cores += is_bound(machine, core) ? 1.0 / use->users[core] : 0;
    if (machine->quota_cores > 0)
        cores = fmin(cores, machine->quota_cores / use->n_ranks);
    return (int)fmax(ceil(cores - 1e-6), 1);
}

static void advise(const amt_rank *report, int rank, const machine_use *use, amt_mailbox *notes) {
    static const char cure[] = "to use more, start it with `mpirun --bind-to none` or `srun "
                               "--cpu-bind=none --cpus-per-task=N`";
    const amt_machine *machine = &report->machine;
    if (!amt_cluster_launched() || machine->n_bound >= machine->n_online)
        return;
    if (report->threads > machine->n_bound)
        amt_mailbox_post(
            notes, rank,
            amt_message_text(
                TAG_NOTE, "rank %d on %s has %d threads, but is bound to %d of %d cores; %s", rank,
                machine->host, report->threads, machine->n_bound, machine->n_online, cure));
    else if (rank == use->first_rank && use->n_cores_used < machine->n_online)
        amt_mailbox_post(
            notes, rank,
            amt_message_text(TAG_NOTE,
                             "the ranks on %s, rank %d first, are bound to %d of its %d cores; %s",
                             machine->host, rank, use->n_cores_used, machine->n_online, cure));
}

void amt_roster_assign(amt_roster *roster, const amt_run_settings *settings, amt_mailbox *notes) {
    for (int rank = 0; rank < roster->n; rank++) {
        amt_recruit *recruit = &roster->ranks[rank];
        amt_rank *report = &recruit->report;
        if (!report->alive)
            continue;
        machine_use use;
        survey(roster, &report->machine, &use);
        const int threads =
            recruit->own_threads == AMT_UNSET ? settings->threads : recruit->own_threads;
        report->n_local = use.n_ranks;
        report->cores = share_of_cores(&report->machine, &use);
        report->threads = threads ? threads : report->cores;
        recruit->room_bytes = settings->cache_mb ? settings->cache_mb * INT64_C(1000000)
                                                 : (int64_t)(amt_rank_memory(report) / 4);
        advise(report, rank, &use, notes);
    }
}
