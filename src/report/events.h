/* events.jsonl: making its lines, and appending them. docs/files.md lists their fields. */
#ifndef AMTRAIN_REPORT_EVENTS_H
#define AMTRAIN_REPORT_EVENTS_H

#include "amtrain/report/json.h"
#include "amtrain/train/observer.h"

#define AMT_EVENTS_FILE "events.jsonl"

typedef struct {
    amt_path path;
    FILE *file;
    amt_cluster *cluster;
    double began;   /* by amt_now */
    double *totals; /* [rank][use]: its seconds, as of the last line with lanes */
} amt_events;

amt_status amt_events_open(amt_events *events, const char *out, amt_cluster *cluster, double began,
                           amt_error *error);
void amt_events_close(amt_events *events);

/* A line with only the fields that all have. */
json_t *amt_events_start_line(const amt_events *events, const char *kind,
                              const amt_progress *progress);
json_t *amt_events_line_for(amt_events *events, const amt_event *event,
                            const amt_progress *progress);

/* Adds how the ranks have spent their time since the last such line. No job may be under way. */
void amt_events_set_lanes(amt_events *events, json_t *line);

/* A failure shows in amt_events_check. */
void amt_events_append(amt_events *events, const json_t *line);
amt_status amt_events_check(const amt_events *events, amt_error *error);

#endif
