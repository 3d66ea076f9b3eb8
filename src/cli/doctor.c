/* What each rank and link is like, and what differs or is slow. */
#include <math.h>
#include <string.h>

#include "amtrain/base/text.h"
#include "commands.h"

/* A rank or link this many times worse than the best is worth a word. */
#define NOTABLY_WORSE 2.0
#define SLOW_LINK_BYTES_PER_SECOND 5e7
#define SLOW_LINK_LATENCY 2e-3
#define LITTLE_MEMORY_BYTES 5e8

enum { LATENCY_TRIPS = 50, BANDWIDTH_TRIPS = 4, BANDWIDTH_BYTES = 4 << 20 };

typedef struct {
    amt_rank rank;
    double latency, bytes_per_second; /* of its link with rank 0 */
} patient;

typedef struct {
    int n;
    patient *patients;
    double best_speed, best_bandwidth;
    amt_buffer findings;
} examination;

static void note_finding(void *context, const char *text) {
    examination *self = context;
    amt_put_format(&self->findings, "- ");
    amt_put_visible(&self->findings, text);
    amt_put_format(&self->findings, "\n");
}

#define FIND(self, number, format, ...)                                                            \
    note_finding(self, amt_path_format("rank %d on %s " format, number,                            \
                                       (self)->patients[number].rank.machine.host, __VA_ARGS__)    \
                           .text)

static void measure(examination *self, amt_cluster *cluster) {
    for (int i = 0; i < self->n; i++) {
        patient *each = &self->patients[i];
        each->rank = amt_cluster_rank(cluster, i);
        /* The first exchange may have to open a connection. */
        if (i > 0 && each->rank.alive && amt_cluster_echo(cluster, i, BANDWIDTH_BYTES, 1) > 0) {
            each->latency = amt_cluster_echo(cluster, i, 0, LATENCY_TRIPS);
            const double seconds = amt_cluster_echo(cluster, i, BANDWIDTH_BYTES, BANDWIDTH_TRIPS);
            each->bytes_per_second = seconds > 0 ? BANDWIDTH_BYTES / seconds : 0;
        }
        self->best_speed = fmax(self->best_speed, each->rank.speed);
        self->best_bandwidth =
            fmax(self->best_bandwidth, each->rank.n_local > 1 ? 0 : each->bytes_per_second);
    }
}

static void examine_rank(examination *self, int i) {
    const amt_rank *rank = &self->patients[i].rank, *first = &self->patients[0].rank;
    const double memory = (double)amt_rank_memory(rank);
    if (strcmp(rank->libraries, first->libraries) != 0)
        FIND(self, i,
             "has other libraries than rank 0 (%s); install the same versions on every node",
             rank->libraries);
    if (rank->speed * NOTABLY_WORSE < self->best_speed)
        FIND(self, i,
             "computes %.1f times slower per thread than the fastest, with the %s kernel. It will "
             "get less work; if its CPU is as good, set run.kernel=auto and look for other load on "
             "it",
             self->best_speed / rank->speed, rank->kernel);
    if (rank->n_local > rank->machine.n_online)
        FIND(self, i,
             "is one of %d ranks on %d cores; start one rank per node, with `mpirun --map-by "
             "ppr:1:node --bind-to none`",
             rank->n_local, rank->machine.n_online);
    if (memory < LITTLE_MEMORY_BYTES)
        FIND(self, i,
             "may use only %.0f MB, and would be left out of large models; ask the scheduler for "
             "more memory, or raise `ulimit -v`",
             memory / 1e6);
}

static void examine_link(examination *self, int i) {
    static const char cure[] =
        "if there is a faster network, name it with `mpirun --mca btl_tcp_if_include INTERFACE`";
    const patient *each = &self->patients[i];
    if (each->bytes_per_second == 0)
        FIND(self, i, "does not return large messages; check the firewall and the MTU, and %s",
             cure);
    else if (each->bytes_per_second <
                 fmax(SLOW_LINK_BYTES_PER_SECOND, self->best_bandwidth / (2 * NOTABLY_WORSE)) ||
             each->latency > SLOW_LINK_LATENCY)
        FIND(self, i, "has a slow link, of %.0f MB/s and %.0f us; %s", each->bytes_per_second / 1e6,
             each->latency * 1e6, cure);
}

static void put_patient(const patient *each, int i, amt_buffer *text) {
    const amt_rank *rank = &each->rank;
    const amt_machine *machine = &rank->machine;
    amt_put_format(text, "rank %d on ", i);
    amt_put_visible(text, machine->host);
    if (!rank->alive) {
        amt_put_format(text, ": lost\n");
        return;
    }
    amt_put_format(text,
                   "\n  cpu:     %s; %s kernel, %.1f billion multiply-adds per second and thread\n",
                   machine->cpu, rank->kernel, rank->speed);
    amt_put_format(text,
                   "  cores:   %d usable; bound to %d of %d; %d ranks on the machine; %d threads",
                   rank->cores, machine->n_bound, machine->n_online, rank->n_local, rank->threads);
    if (machine->quota_cores > 0)
        amt_put_format(text, "; quota of %.1f", machine->quota_cores);
    amt_put_format(text, "\n  memory:  %.0f MB available; address space ",
                   (double)machine->available_bytes / 1e6);
    if (machine->address_space_bytes == UINT64_MAX)
        amt_put_format(text, "unlimited");
    else
        amt_put_format(text, "%.0f MB", (double)machine->address_space_bytes / 1e6);
    amt_put_format(text, "\n  build:   %s; %s\n", amt_cluster_build(), rank->libraries);
    if (i > 0)
        amt_put_format(text, "  link:    latency %.1f us, bandwidth %.0f MB/s, with rank 0\n",
                       each->latency * 1e6, each->bytes_per_second / 1e6);
}

amt_status amt_command_doctor(amt_cluster *cluster, const amt_options *options, amt_error *error) {
    examination self = {.n = amt_cluster_size(cluster)};
    amt_status status = amt_cluster_enlist(cluster, &options->settings.run,
                                           &(amt_enlistment){note_finding, &self, true}, error);
    if (status == AMT_OK) {
        self.patients = amt_alloc((size_t)self.n, sizeof *self.patients);
        measure(&self, cluster);
        amt_buffer text = {0};
        for (int i = 0; i < self.n; i++) {
            put_patient(&self.patients[i], i, &text);
            if (self.patients[i].rank.alive)
                examine_rank(&self, i);
            if (self.patients[i].rank.alive && i > 0)
                examine_link(&self, i);
        }
        amt_put_format(&text, "\n%s\n%s", self.findings.n ? "Findings:" : "Nothing is amiss.",
                       amt_buffer_text(&self.findings));
        status = amt_command_print(&text, error);
    }
    free(self.patients);
    amt_buffer_free(&self.findings);
    return status;
}
