#include "amtrain/evaluate/evaluate.h"

#include <unistd.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "amtrain/report/out.h"
#include "commands.h"
#include "display.h"
#include "stop.h"

typedef struct {
    amt_stopper stopper;
    amt_display display;
} watcher;

static amt_status on_watch(void *context, const char *stage, double fraction, amt_error *error) {
    watcher *self = context;
    const char *reason = amt_reason_to_stop(&self->stopper);
    if (reason) {
        amt_error_set(error, "stopped by %s, with no result; run the same command to start again",
                      reason);
        return AMT_STOPPED;
    }
    amt_progress progress = {.fraction = fraction, .seconds_left = -1};
    snprintf(progress.stage, sizeof progress.stage, "%s", stage);
    amt_display_refresh(&self->display, &progress);
    return AMT_OK;
}

static amt_status evaluate(const amt_options *options, amt_corpus *corpus, amt_buffer *summary,
                           amt_error *error) {
    watcher self = {{.options = options, .began = amt_now()}, amt_display_start()};
    int lock = -1;
    AMT_TRY(amt_out_claim(options->out, NULL, &lock, error));
    const amt_status status =
        amt_evaluate(&(amt_evaluation){&options->settings, corpus, options->model, options->out,
                                       on_watch, &self},
                     summary, error);
    amt_display_end();
    close(lock);
    return status;
}

amt_status amt_command_evaluate(amt_options *options, amt_error *error) {
    amt_problems problems = {0};
    amt_corpus corpus = {0};
    amt_buffer summary = {0};
    amt_status status =
        amt_test_set_read(options->project, &options->settings, &corpus, &problems, error);
    if (status == AMT_OK)
        status = evaluate(options, &corpus, &summary, error);
    amt_display_problems(&problems, NULL);
    amt_corpus_free(&corpus);
    amt_problems_free(&problems);
    AMT_TRY(status);
    amt_log("wrote %s and %s", amt_path_join(options->out, AMT_EVALUATION_FILE).text,
            amt_path_join(options->out, AMT_EVALUATION_JSON).text);
    return amt_command_print(&summary, error);
}
