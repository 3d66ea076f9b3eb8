/* OUT/status.json and OUT/events.jsonl; docs/files.md lists their fields. */
#ifndef AMTRAIN_REPORT_JOURNAL_H
#define AMTRAIN_REPORT_JOURNAL_H

#include <stdio.h>

#include "amtrain/train/observer.h"

typedef struct amt_heartbeat amt_heartbeat;

typedef struct {
    amt_path out;
    const char *command;
    amt_cluster *cluster;
    FILE *events;
    amt_heartbeat *heartbeat;
    double started;             /* in seconds since 1970 */
    double began, refreshed_at; /* by amt_now */
} amt_journal;

/* OUT must be claimed. On success, end with amt_journal_close. */
amt_status amt_journal_open(amt_journal *journal, const char *out, const char *command,
                            amt_cluster *cluster, amt_error *error);

/* A failure to write shows at the next refresh. */
void amt_journal_add(amt_journal *journal, const amt_event *event, const amt_progress *progress);

/* Rewrites status.json, if a moment has passed. */
amt_status amt_journal_refresh(amt_journal *journal, const amt_progress *progress,
                               amt_error *error);

/* Records how the run ended. Returns `status`, or fails if that cannot be recorded. */
amt_status amt_journal_close(amt_journal *journal, const amt_progress *progress, amt_status status,
                             amt_error *error);

/* Appends a description of the run in OUT, for people. Its state is that of status.json; or, in
 * place of "running", "dead" if the master is gone and "silent" if its heartbeat has stopped. */
amt_status amt_status_describe(const char *out, amt_buffer *text, amt_error *error);

/* As 1:02:03 or 2:03. */
void amt_put_duration(amt_buffer *text, double seconds);

#endif
