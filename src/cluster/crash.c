#include "crash.h"

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "amtrain/base/text.h"
#include "deck.h"

enum { MAX_FRAMES = 48, NAME_SIZE = 256 };

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {{SIGSEGV, "a segmentation fault"},
                     {SIGBUS, "a bus error"},
                     {SIGILL, "an illegal instruction"},
                     {SIGFPE, "an arithmetic fault"},
                     {SIGABRT, "an abort"}};

/* A signal handler can be given nothing but globals. */
static char identity[128];
static bool is_worker;
static _Atomic uint32_t culprit = AMT_NO_ITEM;
static _Thread_local uint32_t own_item;
static _Thread_local const char *own_name;
static _Atomic char latest_name[NAME_SIZE]; /* for a signal that lands on another thread */

void amt_crash_working_on(uint32_t item, const char *name) {
    own_item = item;
    own_name = name;
    for (size_t i = 0, n = name ? strnlen(name, NAME_SIZE - 1) : 0; name && i <= n; i++)
        atomic_store_explicit(&latest_name[i], i < n ? name[i] : 0, memory_order_relaxed);
}

uint32_t amt_crash_take_culprit(void) {
    return atomic_exchange(&culprit, AMT_NO_ITEM);
}

static char *append(char *to, const char *text) {
    for (const char *end = text + strnlen(text, NAME_SIZE); text < end;) {
        const size_t n_visible = amt_visible_span(text);
        to = mempcpy(to, n_visible ? text : "?",
                     AMT_MAX(AMT_MIN(n_visible, (size_t)(end - text)), 1));
        text += AMT_MAX(n_visible, 1);
    }
    return to;
}

static void report(int number) {
    char line[4 * NAME_SIZE], latest[NAME_SIZE] = "", *end = append(line, identity);
    for (size_t i = 0; i < AMT_COUNT(fatal_signals); i++)
        end = append(end, fatal_signals[i].number == number ? fatal_signals[i].name : "");
    for (size_t i = 0; i < NAME_SIZE - 1; i++)
        latest[i] = latest_name[i];
    if (own_name || latest[0])
        end = append(append(end, own_name ? " while working on " : "; its latest work was "),
                     own_name ? own_name : latest);
    *end++ = '\n';
    void *frames[MAX_FRAMES];
    if (write(STDERR_FILENO, line, (size_t)(end - line)) > 0)
        backtrace_symbols_fd(frames, backtrace(frames, MAX_FRAMES), STDERR_FILENO);
}

static void on_crash(int number, siginfo_t *info, void *unused) {
    (void)unused;
    report(number);
    const bool from_outside = info->si_code <= 0 && info->si_pid != getpid();
    if (is_worker && own_name && !from_outside) {
        culprit = own_item;
        nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void amt_crash_install(int rank, const char *host) {
    snprintf(identity, sizeof identity, "amtrain: rank %d on %.63s crashed with ", rank, host);
    is_worker = rank != 0;
    void *frame = NULL;
    backtrace(&frame, 1); /* its first call loads a library, which a handler must not do */
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < AMT_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i].number, &action, NULL);
}
