#include "status_file.h"

#include <string.h>
#include <time.h>

double amt_wall_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *amt_state_after(amt_status status) {
    return status == AMT_OK ? "finished" : status == AMT_STOPPED ? "stopped" : "failed";
}

void amt_status_set_times(json_t *object, double compute, double communication, double idle) {
    json_object_set_new(object, "compute_seconds", amt_json_seconds(compute));
    json_object_set_new(object, "communication_seconds", amt_json_seconds(communication));
    json_object_set_new(object, "idle_seconds", amt_json_seconds(idle));
}

void amt_status_set_figures(json_t *object, const amt_progress *progress) {
    json_object_update_new(object,
                           json_pack("{si sI sI sI si si sf}", "passes", progress->passes, "frames",
                                     (json_int_t)progress->frames, "utterances_used",
                                     (json_int_t)progress->utterances_used, "utterances_skipped",
                                     (json_int_t)progress->utterances_skipped, "senones",
                                     progress->senones, "densities", progress->densities,
                                     "loglik_per_frame", progress->loglik_per_frame));
}

json_t *amt_status_ranks(amt_cluster *cluster) {
    json_t *ranks = json_array();
    for (int i = 0; i < amt_cluster_size(cluster); i++) {
        const amt_rank rank = amt_cluster_rank(cluster, i);
        json_t *row = json_pack("{si so sb so si si sI}", "rank", i, "host",
                                amt_json_visible(rank.machine.host), "alive", rank.alive, "kernel",
                                amt_json_visible(rank.kernel), "threads", rank.threads, "cores",
                                rank.cores, "items", (json_int_t)rank.items);
        amt_status_set_times(row, rank.compute_seconds, rank.communication_seconds,
                             rank.idle_seconds);
        json_array_append_new(ranks, row);
    }
    return ranks;
}

json_t *amt_status_load(const char *out, amt_error *error) {
    const amt_path path = amt_path_join(out, AMT_STATUS_FILE);
    json_t *status = json_load_file(path.text, 0, NULL);
    if (*amt_json_text(status, "state"))
        return status;
    json_decref(status);
    amt_error_set(error, "%s is missing or is not amtrain's; give the folder that followed -o",
                  path.text);
    return NULL;
}

bool amt_status_is_running(const json_t *status) {
    return strcmp(amt_json_text(status, "state"), "running") == 0;
}

double amt_status_age(const json_t *status) {
    return amt_wall_clock() - amt_json_number(status, "updated");
}
