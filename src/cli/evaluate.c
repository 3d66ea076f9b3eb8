#include "amtrain/evaluate/evaluate.h"

#include <unistd.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "amtrain/report/out.h"
#include "amtrain/report/report.h"
#include "commands.h"
#include "display.h"
#include "stop.h"

typedef struct {
    amt_stopper stopper;
    amt_display display;
    amt_progress progress;
    amt_report *report;
    amt_problems problems;
    amt_findings findings;
    amt_corpus corpus;
    amt_page results;
} watcher;

static amt_status on_watch(void *context, const char *stage, double fraction, amt_error *error) {
    watcher *self = context;
    const char *reason = amt_reason_to_stop(&self->stopper);
    if (reason) {
        amt_error_set(error, "stopped by %s, with no result; run the same command to start again",
                      reason);
        return AMT_STOPPED;
    }
    self->progress.fraction = fraction;
    snprintf(self->progress.stage, sizeof self->progress.stage, "%s", stage);
    amt_display_refresh(&self->display, &self->progress);
    amt_report_refresh(self->report, &self->progress);
    return AMT_OK;
}

static amt_status evaluate(watcher *self, amt_options *options, amt_buffer *summary,
                           amt_error *error) {
    AMT_TRY(amt_test_set_read(options->project, &options->settings, &self->corpus, &self->problems,
                              error));
    amt_findings_note_input(&self->findings, &options->settings, &self->corpus);
    return amt_evaluate(&(amt_evaluation){&options->settings, &self->corpus, options->model,
                                          options->out, on_watch, self},
                        summary, &self->results, error);
}

static amt_status evaluate_and_report(amt_options *options, const char *page_name,
                                      amt_buffer *summary, amt_error *error) {
    watcher self = {.stopper = {.options = options, .began = amt_now()},
                    .display = amt_display_start(),
                    .progress = AMT_PROGRESS_AT_START};
    self.report = amt_report_open(&(amt_subject){.command = options->name,
                                                 .project = options->project,
                                                 .model = options->model,
                                                 .out = options->out,
                                                 .file = page_name,
                                                 .details = AMT_EVALUATION_FILE,
                                                 .began = self.stopper.began,
                                                 .settings = &options->settings,
                                                 .problems = &self.problems,
                                                 .findings = &self.findings,
                                                 .results = &self.results});
    const amt_status status = evaluate(&self, options, summary, error);
    amt_display_end();
    amt_report_close(self.report, &self.progress, status, error);
    amt_display_problems(&self.problems, NULL);
    amt_page_free(&self.results);
    amt_corpus_free(&self.corpus);
    amt_findings_free(&self.findings);
    amt_problems_free(&self.problems);
    return status;
}

amt_status amt_command_evaluate(amt_options *options, amt_error *error) {
    int lock = -1;
    AMT_TRY(amt_out_claim(options->out, NULL, &lock, error));
    const char *page_name =
        amt_out_has_journal(options->out) ? AMT_EVALUATION_PAGE : AMT_REPORT_FILE;
    amt_buffer summary = {0};
    const amt_status status = evaluate_and_report(options, page_name, &summary, error);
    close(lock);
    AMT_TRY(status);
    amt_log("wrote %s, %s and %s", amt_path_join(options->out, AMT_EVALUATION_FILE).text,
            amt_path_join(options->out, AMT_EVALUATION_JSON).text,
            amt_path_join(options->out, page_name).text);
    return amt_command_print(&summary, error);
}
