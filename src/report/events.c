#include "events.h"

#include <unistd.h>

#include "amtrain/base/threads.h"
#include "history.h"
#include "status_file.h"

/* A killed run may have left half a line, which would spoil the next. */
static bool drop_partial_line(FILE *file) {
    if (fseeko(file, 0, SEEK_END) != 0)
        return false;
    off_t end = ftello(file);
    while (end > 0 && fseeko(file, end - 1, SEEK_SET) == 0 && fgetc(file) != '\n')
        end--;
    return ftruncate(fileno(file), end) == 0 && fseeko(file, 0, SEEK_END) == 0;
}

amt_status amt_events_open(amt_events *events, const char *out, amt_cluster *cluster, double began,
                           amt_error *error) {
    *events = (amt_events){
        .path = amt_path_join(out, AMT_EVENTS_FILE), .cluster = cluster, .began = began};
    events->file = fopen(events->path.text, "a+e");
    if (!events->file || !drop_partial_line(events->file)) {
        amt_file_fail(error, "write", events->path.text);
        if (events->file)
            fclose(events->file);
        return AMT_FAILED;
    }
    events->totals = amt_alloc((size_t)amt_cluster_size(cluster), AMT_N_USES * sizeof(double));
    return AMT_OK;
}

void amt_events_close(amt_events *events) {
    fclose(events->file);
    free(events->totals);
}

json_t *amt_events_start_line(const amt_events *events, const char *kind,
                              const amt_progress *progress) {
    return json_pack("{ss so so si}", "event", kind, "seconds",
                     amt_json_seconds(amt_now() - events->began), "stage",
                     amt_json_visible(progress->stage), "step", progress->step);
}

static json_t *make_lane(amt_events *events, int first, int end) {
    double sums[AMT_N_USES] = {0};
    int n_alive = 0;
    for (int i = first; i < end; i++) {
        const amt_rank rank = amt_cluster_rank(events->cluster, i);
        const double now[] = {rank.compute_seconds, rank.communication_seconds, rank.idle_seconds};
        double *before = events->totals + (size_t)i * AMT_N_USES;
        n_alive += rank.alive;
        for (int use = 0; rank.alive && use < AMT_N_USES; use++) {
            sums[use] += now[use] - before[use];
            before[use] = now[use];
        }
    }
    json_t *lane = n_alive ? json_array() : json_null();
    for (int use = 0; n_alive && use < AMT_N_USES; use++)
        json_array_append_new(lane, amt_json_seconds(sums[use] / n_alive));
    return lane;
}

void amt_events_set_lanes(amt_events *events, json_t *line) {
    const int n_ranks = amt_cluster_size(events->cluster);
    json_t *lanes = json_array();
    for (int lane = 0; lane < AMT_MIN(n_ranks, AMT_MAX_LANES); lane++)
        json_array_append_new(lanes, make_lane(events, amt_lane_first_rank(lane, n_ranks),
                                               amt_lane_first_rank(lane + 1, n_ranks)));
    json_object_set_new(line, "lanes", lanes);
}

json_t *amt_events_line_for(amt_events *events, const amt_event *event,
                            const amt_progress *progress) {
    static const char *const names[] = {
        [AMT_EVENT_STAGE] = "stage",   [AMT_EVENT_PASS] = "pass",   [AMT_EVENT_INPUT] = "input",
        [AMT_EVENT_RESUME] = "resume", [AMT_EVENT_REJECT] = "skip", [AMT_EVENT_SKIP] = "skip",
        [AMT_EVENT_FAULT] = "fault",   [AMT_EVENT_NOTE] = "note"};
    const amt_job_times *times = &progress->times;
    json_t *line = amt_events_start_line(events, names[event->kind], progress);
    if (event->kind == AMT_EVENT_PASS || event->kind == AMT_EVENT_RESUME)
        amt_status_set_figures(line, progress);
    if (event->kind == AMT_EVENT_PASS) {
        json_object_set_new(line, "pass", json_integer(progress->pass));
        json_object_set_new(line, "pass_seconds", amt_json_seconds(times->seconds));
        json_object_set_new(line, "model_bytes", json_integer((json_int_t)progress->model_bytes));
        json_object_set_new(line, "sums_bytes", json_integer((json_int_t)progress->sums_bytes));
        amt_status_set_times(line, times->compute_seconds, times->communication_seconds,
                             times->idle_seconds);
    }
    if (event->kind == AMT_EVENT_PASS || event->kind == AMT_EVENT_STAGE)
        amt_events_set_lanes(events, line);
    if (event->utterance)
        json_object_set_new(line, "utterance", amt_json_visible(event->utterance));
    if (event->text && *event->text)
        json_object_set_new(line, "message", amt_json_visible(event->text));
    return line;
}

void amt_events_append(amt_events *events, const json_t *line) {
    json_dumpf(line, events->file, JSON_REAL_PRECISION(15));
    fputc('\n', events->file);
    fflush(events->file);
}

amt_status amt_events_check(const amt_events *events, amt_error *error) {
    if (ferror(events->file))
        return AMT_FAIL(
            error,
            "cannot write %s; if the disk is full, free some space and run the same command again",
            events->path.text);
    return AMT_OK;
}
