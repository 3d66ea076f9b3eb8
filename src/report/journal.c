#include "amtrain/report/journal.h"

#include <math.h>
#include <unistd.h>

#include "amtrain/base/text.h"
#include "amtrain/base/threads.h"
#include "heartbeat.h"
#include "status_file.h"

#define REFRESH_SECONDS 0.1

/* JSON must be UTF-8, which a path need not be. */
static json_t *make_text(const char *text) {
    amt_buffer visible = {0};
    amt_put_visible(&visible, text);
    json_t *string = json_string(amt_buffer_text(&visible));
    amt_buffer_free(&visible);
    return string;
}

static json_t *make_seconds(double seconds) {
    return json_real(round(seconds * 1e6) / 1e6);
}

static void set_times(json_t *object, double compute, double communication, double idle) {
    json_object_set_new(object, "compute_seconds", make_seconds(compute));
    json_object_set_new(object, "communication_seconds", make_seconds(communication));
    json_object_set_new(object, "idle_seconds", make_seconds(idle));
}

static void set_figures(json_t *object, const amt_progress *progress) {
    json_object_update_new(object,
                           json_pack("{si sI sI sI si si sf}", "passes", progress->passes, "frames",
                                     (json_int_t)progress->frames, "utterances_used",
                                     (json_int_t)progress->utterances_used, "utterances_skipped",
                                     (json_int_t)progress->utterances_skipped, "senones",
                                     progress->senones, "densities", progress->densities,
                                     "loglik_per_frame", progress->loglik_per_frame));
}

static json_t *make_ranks(amt_cluster *cluster) {
    json_t *ranks = json_array();
    for (int i = 0; i < amt_cluster_size(cluster); i++) {
        const amt_rank rank = amt_cluster_rank(cluster, i);
        json_t *row =
            json_pack("{si so sb so si si sI}", "rank", i, "host", make_text(rank.machine.host),
                      "alive", rank.alive, "kernel", make_text(rank.kernel), "threads",
                      rank.threads, "cores", rank.cores, "items", (json_int_t)rank.items);
        set_times(row, rank.compute_seconds, rank.communication_seconds, rank.idle_seconds);
        json_array_append_new(ranks, row);
    }
    return ranks;
}

static amt_status write_status(amt_journal *journal, const amt_progress *progress,
                               const char *state, const char *message, amt_error *error) {
    journal->refreshed_at = amt_now();
    json_t *status = json_pack("{ss ss so}", "state", state, "command", journal->command, "stage",
                               make_text(progress->stage));
    if (message)
        json_object_set_new(status, "message", make_text(message));
    set_figures(status, progress);
    json_object_update_new(
        status,
        json_pack("{so so sf sn so}", "seconds",
                  make_seconds(journal->refreshed_at - journal->began), "seconds_left",
                  progress->seconds_left < 0 ? json_null() : make_seconds(progress->seconds_left),
                  "started", journal->started, "updated", "ranks", make_ranks(journal->cluster)));
    return amt_heartbeat_write(journal->heartbeat, status, error);
}

static json_t *start_line(const amt_journal *journal, const char *kind, const char *stage) {
    return json_pack("{ss so so}", "event", kind, "seconds",
                     make_seconds(amt_now() - journal->began), "stage", make_text(stage));
}

static void end_line(amt_journal *journal, json_t *line) {
    json_dumpf(line, journal->events, JSON_REAL_PRECISION(15));
    fputc('\n', journal->events);
    fflush(journal->events);
    json_decref(line);
}

/* A killed run may have left half a line, which would spoil the next. */
static bool drop_partial_line(FILE *events) {
    if (fseeko(events, 0, SEEK_END) != 0)
        return false;
    off_t end = ftello(events);
    while (end > 0 && fseeko(events, end - 1, SEEK_SET) == 0 && fgetc(events) != '\n')
        end--;
    return ftruncate(fileno(events), end) == 0 && fseeko(events, 0, SEEK_END) == 0;
}

static amt_status begin(amt_journal *journal, amt_error *error) {
    AMT_TRY(write_status(journal, &(amt_progress){.stage = "reading", .seconds_left = -1},
                         "running", NULL, error));
    const amt_path path = amt_path_join(journal->out.text, "events.jsonl");
    journal->events = fopen(path.text, "a+e");
    if (!journal->events || !drop_partial_line(journal->events)) {
        amt_file_fail(error, "write", path.text);
        if (journal->events)
            fclose(journal->events);
        return AMT_FAILED;
    }
    json_t *line = start_line(journal, "start", "reading");
    json_object_update_new(line, json_pack("{ss sf si}", "command", journal->command, "started",
                                           journal->started, "ranks",
                                           amt_cluster_size(journal->cluster)));
    end_line(journal, line);
    return AMT_OK;
}

amt_status amt_journal_open(amt_journal *journal, const char *out, const char *command,
                            amt_cluster *cluster, amt_error *error) {
    *journal = (amt_journal){.out = amt_path_format("%s", out),
                             .command = command,
                             .cluster = cluster,
                             .heartbeat = amt_heartbeat_start(out),
                             .started = amt_wall_clock(),
                             .began = amt_now()};
    const amt_status status = begin(journal, error);
    if (status != AMT_OK)
        amt_heartbeat_stop(journal->heartbeat);
    return status;
}

void amt_journal_add(amt_journal *journal, const amt_event *event, const amt_progress *progress) {
    static const char *const names[] = {
        [AMT_EVENT_STAGE] = "stage", [AMT_EVENT_PASS] = "pass", [AMT_EVENT_INPUT] = "input",
        [AMT_EVENT_REJECT] = "skip", [AMT_EVENT_SKIP] = "skip", [AMT_EVENT_FAULT] = "fault",
        [AMT_EVENT_NOTE] = "note"};
    json_t *line = start_line(journal, names[event->kind], progress->stage);
    if (event->kind == AMT_EVENT_PASS) {
        json_object_set_new(line, "pass", json_integer(progress->pass));
        set_figures(line, progress);
        json_object_set_new(line, "pass_seconds", make_seconds(progress->times.seconds));
        set_times(line, progress->times.compute_seconds, progress->times.communication_seconds,
                  progress->times.idle_seconds);
    }
    if (event->utterance)
        json_object_set_new(line, "utterance", make_text(event->utterance));
    if (event->text && *event->text)
        json_object_set_new(line, "message", make_text(event->text));
    end_line(journal, line);
}

static amt_status check_events(const amt_journal *journal, amt_error *error) {
    if (ferror(journal->events))
        return AMT_FAIL(
            error,
            "cannot write %s; if the disk is full, free some space and run the same command again",
            amt_path_join(journal->out.text, "events.jsonl").text);
    return AMT_OK;
}

amt_status amt_journal_refresh(amt_journal *journal, const amt_progress *progress,
                               amt_error *error) {
    if (amt_now() - journal->refreshed_at < REFRESH_SECONDS)
        return AMT_OK;
    AMT_TRY(write_status(journal, progress, "running", NULL, error));
    return check_events(journal, error);
}

amt_status amt_journal_close(amt_journal *journal, const amt_progress *progress, amt_status status,
                             amt_error *error) {
    const char *state = status == AMT_OK        ? "finished"
                        : status == AMT_STOPPED ? "stopped"
                                                : "failed";
    const char *message = status == AMT_OK ? NULL : error->message;
    json_t *line = start_line(journal, "end", progress->stage);
    json_object_set_new(line, "state", json_string(state));
    if (message)
        json_object_set_new(line, "message", make_text(message));
    end_line(journal, line);
    fclose(journal->events);
    amt_progress last = *progress;
    last.seconds_left = status == AMT_OK ? 0 : -1;
    amt_error later;
    const amt_status written =
        write_status(journal, &last, state, message, status == AMT_FAILED ? &later : error);
    amt_heartbeat_stop(journal->heartbeat);
    return written == AMT_OK ? status : AMT_FAILED;
}
