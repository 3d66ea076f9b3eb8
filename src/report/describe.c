#include "amtrain/report/describe.h"

#include <string.h>

#include "amtrain/base/text.h"
#include "amtrain/report/out.h"
#include "status_file.h"

void amt_put_duration(amt_buffer *text, double seconds) {
    const long whole = (long)(AMT_MIN(AMT_MAX(seconds, 0), 1e9) + 0.5);
    if (whole >= 3600)
        amt_put_format(text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    else
        amt_put_format(text, "%ld:%02ld", whole / 60, whole % 60);
}

static void put_column(amt_buffer *text, const char *value, int width) {
    const size_t before = text->n;
    amt_put_visible(text, value);
    amt_put_format(text, "%*s", AMT_MAX(width - (int)(text->n - before), 1), "");
}

static void put_ranks(const json_t *ranks, amt_buffer *text) {
    if (json_array_size(ranks))
        amt_put_format(text, "\nrank  host            state  kernel    threads     items  compute  "
                             "communication  idle\n");
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        const double compute = amt_json_number(rank, "compute_seconds"),
                     talk = amt_json_number(rank, "communication_seconds"),
                     idle = amt_json_number(rank, "idle_seconds");
        const double percent = 100 / AMT_MAX(compute + talk + idle, 1e-9);
        amt_put_format(text, "%4zu  ", i);
        put_column(text, amt_json_text(rank, "host"), 16);
        put_column(text, json_is_true(json_object_get(rank, "alive")) ? "in" : "lost", 7);
        put_column(text, amt_json_text(rank, "kernel"), 10);
        amt_put_format(text, "%7.0f %9.0f %7.0f%% %13.0f%% %4.0f%%\n",
                       amt_json_number(rank, "threads"), amt_json_number(rank, "items"),
                       compute * percent, talk * percent, idle * percent);
    }
}

static void put_state(const json_t *status, const char *state, amt_buffer *text) {
    amt_put_format(text, "state:      ");
    amt_put_visible(text, state);
    if (strcmp(state, "dead") == 0)
        amt_put_format(text, "; the master ended without a word. Run the same command to resume");
    if (strcmp(state, "silent") == 0)
        amt_put_format(text, "; the master exists, but has not written for %.0f s",
                       amt_status_age(status));
    if (*amt_json_text(status, "message")) {
        amt_put_format(text, "; ");
        amt_put_visible(text, amt_json_text(status, "message"));
    }
    amt_put_format(text, "\nstage:      ");
    amt_put_visible(text, amt_json_text(status, "stage"));
    amt_put_format(text,
                   ", %.0f passes done, log-likelihood per frame %.4f\nmodel:      %.0f senones of "
                   "%.0f densities\nutterances: %.0f used, %.0f skipped\ntime:       ",
                   amt_json_number(status, "passes"), amt_json_number(status, "loglik_per_frame"),
                   amt_json_number(status, "senones"), amt_json_number(status, "densities"),
                   amt_json_number(status, "utterances_used"),
                   amt_json_number(status, "utterances_skipped"));
    amt_put_duration(text, amt_json_number(status, "seconds"));
    if (strcmp(state, "running") == 0 && json_is_number(json_object_get(status, "seconds_left"))) {
        amt_put_format(text, " so far, about ");
        amt_put_duration(text, amt_json_number(status, "seconds_left"));
        amt_put_format(text, " left");
    }
    amt_put_format(text, "\n");
}

amt_status amt_status_describe(const char *out, amt_buffer *text, amt_error *error) {
    /* Looking before and after, a master that starts or ends meanwhile is not taken for dead. */
    const bool had_master = amt_out_has_master(out);
    json_t *status = amt_status_load(out, error);
    if (!status)
        return AMT_FAILED;
    const char *found = amt_json_text(status, "state");
    if (amt_status_is_running(status) && !had_master && !amt_out_has_master(out))
        found = "dead";
    else if (amt_status_is_running(status) && amt_status_age(status) > AMT_HEARTBEAT_SECONDS)
        found = "silent";
    put_state(status, found, text);
    put_ranks(json_object_get(status, "ranks"), text);
    json_decref(status);
    return AMT_OK;
}
