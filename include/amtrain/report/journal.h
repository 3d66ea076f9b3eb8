/* All that a run over the cluster writes of itself: status.json, events.jsonl and the report. */
#ifndef AMTRAIN_REPORT_JOURNAL_H
#define AMTRAIN_REPORT_JOURNAL_H

#include "amtrain/report/report.h"

typedef struct amt_journal amt_journal;

/* OUT must be claimed. On success, end with amt_journal_close. */
amt_status amt_journal_open(amt_journal **journal, const amt_subject *subject, amt_error *error);

/* A failure to write shows at the next refresh. */
void amt_journal_add(amt_journal *journal, const amt_event *event, const amt_progress *progress);

/* Rewrites status.json and the report, each if it is due. */
amt_status amt_journal_refresh(amt_journal *journal, const amt_progress *progress,
                               amt_error *error);

/* Records how the run ended, and frees the journal. Returns `status`, or fails if that cannot be
 * recorded. */
amt_status amt_journal_close(amt_journal *journal, const amt_progress *progress, amt_status status,
                             amt_error *error);

#endif
