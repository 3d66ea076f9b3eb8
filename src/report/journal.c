#include "amtrain/report/journal.h"

#include "events.h"
#include "frames.h"
#include "heartbeat.h"
#include "pace.h"
#include "status_file.h"

static const amt_pace status_pace = {.least_seconds = 0.1, .most_seconds = 1, .share = 0.02};

struct amt_journal {
    amt_subject subject;
    amt_events events;
    amt_heartbeat *heartbeat;
    amt_report *report;
    double started; /* in seconds since 1970 */
    double due_at;  /* by amt_now */
};

static amt_status write_status(amt_journal *journal, const amt_progress *progress,
                               const char *state, const char *message, amt_error *error) {
    const double now = amt_now();
    json_t *status = json_pack("{ss ss so}", "state", state, "command", journal->subject.command,
                               "stage", amt_json_visible(progress->stage));
    if (message)
        json_object_set_new(status, "message", amt_json_visible(message));
    amt_status_set_figures(status, progress);
    json_object_update_new(
        status, json_pack("{so so sf sn so}", "seconds",
                          amt_json_seconds(now - journal->subject.began), "seconds_left",
                          progress->seconds_left < 0 ? json_null()
                                                     : amt_json_seconds(progress->seconds_left),
                          "started", journal->started, "updated", "ranks",
                          amt_status_ranks(journal->subject.cluster)));
    AMT_TRY(amt_heartbeat_write(journal->heartbeat, status, error));
    journal->due_at = amt_pace_next(status_pace, now);
    return AMT_OK;
}

/* Takes the reference. */
static void record(amt_journal *journal, json_t *line) {
    amt_events_append(&journal->events, line);
    amt_report_add(journal->report, line);
    json_decref(line);
}

static amt_status begin(amt_journal *journal, amt_error *error) {
    const amt_subject *subject = &journal->subject;
    AMT_TRY(write_status(journal, &AMT_PROGRESS_AT_START, "running", NULL, error));
    AMT_TRY(
        amt_events_open(&journal->events, subject->out, subject->cluster, subject->began, error));
    journal->report = amt_report_open(subject);
    json_t *line = amt_events_start_line(&journal->events, "start", &AMT_PROGRESS_AT_START);
    json_object_update_new(line, json_pack("{ss sf si}", "command", subject->command, "started",
                                           journal->started, "ranks",
                                           amt_cluster_size(subject->cluster)));
    record(journal, line);
    return AMT_OK;
}

amt_status amt_journal_open(amt_journal **journal, const amt_subject *subject, amt_error *error) {
    amt_journal *self = amt_alloc(1, sizeof *self);
    self->subject = *subject;
    self->started = amt_wall_clock();
    self->heartbeat = amt_heartbeat_start(subject->out);
    if (begin(self, error) != AMT_OK) {
        amt_heartbeat_stop(self->heartbeat);
        free(self);
        return AMT_FAILED;
    }
    *journal = self;
    return AMT_OK;
}

void amt_journal_add(amt_journal *journal, const amt_event *event, const amt_progress *progress) {
    record(journal, amt_events_line_for(&journal->events, event, progress));
}

amt_status amt_journal_refresh(amt_journal *journal, const amt_progress *progress,
                               amt_error *error) {
    if (amt_now() < journal->due_at)
        return AMT_OK;
    amt_report_refresh(journal->report, progress);
    AMT_TRY(write_status(journal, progress, "running", NULL, error));
    return amt_events_check(&journal->events, error);
}

/* A later run that has no pass left to do takes the census from here. */
static amt_status record_frames(amt_journal *journal, const amt_progress *progress,
                                amt_error *error) {
    const amt_subject *subject = &journal->subject;
    json_t *summary = amt_frames_summarise(subject->findings);
    if (!summary)
        return AMT_OK;
    json_t *line = amt_events_start_line(&journal->events, "frames", progress);
    json_object_update_new(line, summary);
    record(journal, line);
    return amt_frames_write_senones(&subject->findings->census, subject->out, error);
}

static void record_end(amt_journal *journal, const amt_progress *progress, amt_status status,
                       const amt_error *error) {
    json_t *line = amt_events_start_line(&journal->events, "end", progress);
    json_object_set_new(line, "state", json_string(amt_state_after(status)));
    if (status == AMT_OK)
        amt_events_set_lanes(&journal->events, line);
    else
        json_object_set_new(line, "message", amt_json_visible(error->message));
    record(journal, line);
}

/* The status comes last, so that whoever waits for it finds the rest. */
amt_status amt_journal_close(amt_journal *journal, const amt_progress *progress, amt_status status,
                             amt_error *error) {
    amt_error later;
    if (record_frames(journal, progress, status == AMT_FAILED ? &later : error) != AMT_OK)
        status = AMT_FAILED;
    record_end(journal, progress, status, error);
    amt_events_close(&journal->events);
    amt_report_close(journal->report, progress, status, error);
    amt_progress last = *progress;
    last.seconds_left = status == AMT_OK ? 0 : -1;
    const amt_status written = write_status(journal, &last, amt_state_after(status),
                                            status == AMT_OK ? NULL : error->message,
                                            status == AMT_FAILED ? &later : error);
    amt_heartbeat_stop(journal->heartbeat);
    free(journal);
    return written == AMT_OK ? status : AMT_FAILED;
}
