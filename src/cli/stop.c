#include "stop.h"

#include <signal.h>
#include <stdatomic.h>

#include "amtrain/base/threads.h"
#include "amtrain/cluster/cluster.h"
#include "amtrain/report/out.h"

#define STOP_FILE_SECONDS 0.05

static atomic_int stop_signal;

static void on_signal(int number) {
    stop_signal = number;
}

void amt_catch_signals(bool stops_at_once) {
    const struct sigaction always = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    const struct sigaction once = {.sa_handler = on_signal,
                                   .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGUSR1, &always, NULL);
    sigaction(SIGUSR2, &always, NULL);
    if (stops_at_once || !amt_cluster_launched()) {
        sigaction(SIGINT, &once, NULL);
        sigaction(SIGTERM, &once, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
}

const char *amt_reason_to_stop(amt_stopper *stopper) {
    const double now = amt_now(), budget = stopper->options->settings.run.max_seconds;
    if (stop_signal)
        return "a signal";
    if (budget > 0 && now - stopper->began > budget)
        return "run.max_seconds";
    if (now - stopper->looked_at < STOP_FILE_SECONDS)
        return NULL;
    stopper->looked_at = now;
    return amt_out_take_stop(stopper->options->out) ? "`amtrain stop`" : NULL;
}
