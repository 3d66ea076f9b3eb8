/* The commands that claim OUT, keep its journal and can be stopped. */
#include <unistd.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "amtrain/corpus/corpus.h"
#include "amtrain/report/alignments.h"
#include "amtrain/report/journal.h"
#include "amtrain/report/out.h"
#include "amtrain/train/train.h"
#include "commands.h"
#include "display.h"
#include "stop.h"

typedef struct {
    const amt_options *options;
    amt_journal *journal;
    amt_display display;
    amt_problems problems;
    amt_findings findings;
    amt_stopper stopper;
    size_t n_suspect;
} watcher;

static void on_event(void *context, const amt_event *event, const amt_progress *progress) {
    watcher *self = context;
    amt_journal_add(self->journal, event, progress);
    amt_display_event(&self->display, event, progress);
    if (event->kind == AMT_EVENT_INPUT)
        amt_display_problems(&self->problems, self->options->out);
}

static amt_status on_watch(void *context, const amt_progress *progress, amt_error *error) {
    watcher *self = context;
    const char *reason = amt_reason_to_stop(&self->stopper);
    if (reason) {
        amt_error_set(error, "stopped by %s; run the same command to go on", reason);
        return AMT_STOPPED;
    }
    amt_display_refresh(&self->display, progress);
    return amt_journal_refresh(self->journal, progress, error);
}

/* What in OUT shows that this command made OUT/model; NULL if it makes none. */
static const char *maker_of(amt_command command) {
    return command == COMMAND_TRAIN   ? "checkpoints"
           : command == COMMAND_ADAPT ? AMT_ADAPTATION_FILE
                                      : NULL;
}

static void announce(const watcher *self, const amt_progress *progress) {
    const amt_command command = self->options->command;
    amt_log("the report is %s", amt_path_join(self->options->out, AMT_REPORT_FILE).text);
    amt_log("wrote %s%s in %.2f s: %d senones of %d densities, log-likelihood %.5f per frame, %zu "
            "utterances used, %zu skipped%s",
            command == COMMAND_ACCUMULATE ? "the counts in "
            : command == COMMAND_ALIGN    ? "the alignments in "
                                          : "",
            maker_of(command) ? amt_path_join(self->options->out, "model").text
                              : self->options->out,
            amt_now() - self->stopper.began, progress->senones, progress->densities,
            progress->loglik_per_frame, progress->utterances_used, progress->utterances_skipped,
            progress->utterances_skipped ? " (see " AMT_SKIPPED_FILE ")" : "");
    if (self->n_suspect)
        amt_log("%zu transcript%s not fit the speech; " AMT_SUSPECTS_FILE " gives the places",
                self->n_suspect, self->n_suspect == 1 ? " does" : "s do");
}

static amt_status perform(watcher *self, const amt_run *run, amt_error *error) {
    const amt_command command = self->options->command;
    if (command != COMMAND_ALIGN)
        return (command == COMMAND_TRAIN   ? amt_train
                : command == COMMAND_ADAPT ? amt_adapt
                                           : amt_accumulate)(run, error);
    amt_alignment_files *files = amt_alignment_files_new(run->out, run->findings);
    const amt_alignment_sink sink = amt_alignment_files_sink(files);
    const amt_status status = amt_align(run, &sink, error);
    self->n_suspect = amt_alignment_files_free(files);
    return status;
}

static amt_status run_journalled(amt_cluster *cluster, amt_options *options, amt_error *error) {
    watcher self = {.options = options,
                    .display = amt_display_start(),
                    .stopper = {.options = options, .began = amt_now()}};
    const amt_subject subject = {.command = options->name,
                                 .project = options->project,
                                 .model = options->model,
                                 .out = options->out,
                                 .file = AMT_REPORT_FILE,
                                 .began = self.stopper.began,
                                 .resumes = options->command == COMMAND_TRAIN,
                                 .settings = &options->settings,
                                 .problems = &self.problems,
                                 .findings = &self.findings,
                                 .cluster = cluster};
    AMT_TRY(amt_journal_open(&self.journal, &subject, error));
    amt_progress progress = AMT_PROGRESS_AT_START;
    const amt_run run = {cluster,        &options->settings,          options->out, options->model,
                         &self.problems, {&self, on_event, on_watch}, &progress,    &self.findings};
    amt_status status =
        amt_project_read(options->project, &options->settings, &self.problems, error);
    if (status == AMT_OK)
        status = perform(&self, &run, error);
    amt_display_end();
    status = amt_journal_close(self.journal, &progress, status, error);
    amt_problems_free(&self.problems);
    amt_findings_free(&self.findings);
    AMT_TRY(status);
    announce(&self, &progress);
    return AMT_OK;
}

amt_status amt_command_run(amt_cluster *cluster, amt_options *options, amt_error *error) {
    int lock = -1;
    const char *maker = maker_of(options->command);
    if (maker && options->model &&
        amt_is_same_file(options->model, amt_path_join(options->out, "model").text))
        return AMT_FAIL(
            error, "%s would be replaced by the model that is made from it; choose another OUT",
            options->model);
    AMT_TRY(amt_out_claim(options->out, maker, &lock, error));
    const amt_status status = run_journalled(cluster, options, error);
    close(lock);
    return status;
}
