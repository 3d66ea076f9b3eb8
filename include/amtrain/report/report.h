/* OUT/report.html: one page, without scripts, that loads nothing. */
#ifndef AMTRAIN_REPORT_REPORT_H
#define AMTRAIN_REPORT_REPORT_H

#include "amtrain/report/json.h"
#include "amtrain/report/page.h"
#include "amtrain/train/findings.h"
#include "amtrain/train/observer.h"

#define AMT_REPORT_FILE "report.html"

/* What a report is about. All that it points to outlives the report, and may change meanwhile. */
typedef struct {
    const char *command, *project, *model, *out; /* as given; `model` may be NULL */
    const char *file;                            /* the page's name in OUT */
    const char *details; /* a file there with all problems and words; NULL for the usual ones */
    double began;        /* by amt_now */
    bool resumes;        /* whether it goes on from the same command's runs in events.jsonl */
    const amt_settings *settings;
    const amt_problems *problems;
    const amt_findings *findings;
    amt_cluster *cluster;    /* NULL if it runs no jobs */
    const amt_page *results; /* the command's own, which come first; or NULL */
} amt_subject;

typedef struct amt_report amt_report;

/* Writes the first page. One that cannot be written gets a warning, and never ends the run. */
amt_report *amt_report_open(const amt_subject *subject);

/* Takes in a line of events.jsonl. */
void amt_report_add(amt_report *report, json_t *event);

/* Notes the stage, and rewrites the page if that is due. Call it often. */
void amt_report_refresh(amt_report *report, const amt_progress *progress);

/* Writes the last page, and frees the report. `error` is read unless `status` is AMT_OK. */
void amt_report_close(amt_report *report, const amt_progress *progress, amt_status status,
                      const amt_error *error);

#endif
