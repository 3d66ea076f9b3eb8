/* Linked around amtrain's own objects with --wrap, this makes an amtrain that goes wrong at an
 * exact moment. SABOTAGE is "WHEN N [DEED]":
 *
 *     item N     as it starts its Nth item
 *     poison N   the same, and again on whichever rank takes that item later; with 0, only then
 *     share N    before it passes on its Nth chunk of shared bytes
 *     sums N     before it sends its Nth chunk of sums that is not a transfer's first
 *     relay N    before it sends its Nth chunk of sums to another worker
 *     probe N    inside its Nth probe for messages
 *     slow N     every item takes N times as long
 *     memory N   its address space has N MB left
 *     build N    it claims to be another build
 *
 * DEED is "crash", for a bus error, or a shell command, in which $PPID is the rank. Except when
 * slow, it pauses before each item, so that even a tiny corpus lasts long enough to reach every
 * rank. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "amtrain/base/threads.h"
#include "cluster/crash.h"
#include "cluster/link.h"
#include "cluster/protocol.h"

#define PAUSE_SECONDS 5e-4

/* Declares real_NAME and wrap_NAME under the linker's names for them. */
#define WRAP(name)                                                                                 \
    __typeof__(name) real_##name __asm__("__real_" #name), wrap_##name __asm__("__wrap_" #name)

WRAP(amt_crash_working_on);
WRAP(amt_link_send);
WRAP(amt_machine_inspect);
WRAP(amt_cluster_build);
WRAP(MPI_Improbe);

static char when[16];
static long number;
static const char *deed;
static atomic_long n_seen;

__attribute__((constructor)) static void read_plan(void) {
    const char *plan = getenv("SABOTAGE");
    if (!plan)
        return;
    const size_t length = strcspn(plan, " ");
    char *rest = NULL;
    snprintf(when, sizeof when, "%.*s", (int)length, plan);
    number = strtol(plan + length, &rest, 10);
    deed = rest + strspn(rest, " ");
}

static bool planned(const char *kind) {
    return strcmp(when, kind) == 0;
}

static bool is_due(const char *kind) {
    return planned(kind) && ++n_seen == number;
}

static void strike(void) {
    fprintf(stderr, "sabotage: %s\n", when);
    if (strcmp(deed, "crash") == 0)
        raise(SIGBUS);
    else if (system(deed) != 0)
        fprintf(stderr, "sabotage failed: %s\n", deed);
}

/* The link ./poison names the item for all ranks. */
static bool is_poison(const char *name) {
    char poison[256] = "";
    if (is_due("poison") && symlink(name, "poison") == 0)
        return true;
    return readlink("poison", poison, sizeof poison - 1) > 0 && strcmp(poison, name) == 0;
}

/* Spins, as a slow core is no less busy than a fast one. */
static void drag(bool starting) {
    static _Thread_local double began;
    const double end = starting ? 0 : began + (double)number * (amt_now() - began);
    do
        began = amt_now();
    while (began < end);
}

void wrap_amt_crash_working_on(uint32_t item, const char *name) {
    real_amt_crash_working_on(item, name);
    if (planned("slow"))
        drag(name);
    else if (name)
        amt_sleep(PAUSE_SECONDS);
    if (name && (is_due("item") || (planned("poison") && is_poison(name))))
        strike();
}

void wrap_amt_link_send(amt_link *link, amt_letter letter) {
    amt_reader body = amt_message_reader(letter.message);
    sums_header header;
    AMT_GET(&body, header);
    const amt_tag tag = letter.message->tag;
    if ((tag == TAG_SHARE && is_due("share")) ||
        (tag == TAG_SUMS && header.chunk > 0 && is_due("sums")) ||
        (tag == TAG_SUMS && letter.peer != 0 && is_due("relay")))
        strike();
    real_amt_link_send(link, letter);
}

int wrap_MPI_Improbe(int source, int tag, MPI_Comm group, int *found, MPI_Message *message,
                     MPI_Status *status) {
    if (is_due("probe"))
        strike();
    return real_MPI_Improbe(source, tag, group, found, message, status);
}

amt_machine wrap_amt_machine_inspect(void) {
    if (planned("memory")) {
        const rlim_t ample = (rlim_t)1 << 44;
        setrlimit(RLIMIT_AS, &(struct rlimit){ample, ample});
        const rlim_t used = ample - real_amt_machine_inspect().address_space_bytes;
        setrlimit(RLIMIT_AS, &(struct rlimit){used + (rlim_t)number * 1000000, ample});
    }
    return real_amt_machine_inspect();
}

const char *wrap_amt_cluster_build(void) {
    return planned("build") ? "other" : real_amt_cluster_build();
}
