/* The sections of a report. Each adds itself to the page, unless it has nothing to show. */
#ifndef AMTRAIN_REPORT_SECTIONS_H
#define AMTRAIN_REPORT_SECTIONS_H

#include "amtrain/report/report.h"
#include "history.h"

/* The state of affairs when a page is written. */
typedef struct {
    const amt_subject *subject;
    const amt_history *history;
    const amt_progress *progress;
    const char *state; /* as in status.json */
} amt_view;

void amt_section_summary(const amt_view *view, amt_page *page);
void amt_section_likelihood(const amt_view *view, amt_page *page);
void amt_section_stages(const amt_view *view, amt_page *page);
void amt_section_ranks(const amt_view *view, amt_page *page);
void amt_section_frames(const amt_view *view, amt_page *page);
void amt_section_input(const amt_view *view, amt_page *page);
void amt_section_runs(const amt_view *view, amt_page *page);
void amt_section_setup(const amt_view *view, amt_page *page);

/* The chart of amt_section_ranks. */
void amt_timeline_put(const amt_history *history, amt_buffer *html);

/* A table of the latest warnings, or of the latest other notes. */
void amt_notes_put(const amt_history *history, bool faults, amt_buffer *html);

#endif
