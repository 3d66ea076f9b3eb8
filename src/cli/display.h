/* What people see of a run: a progress bar on a terminal, and a line per pass in a batch log. */
#ifndef AMTRAIN_CLI_DISPLAY_H
#define AMTRAIN_CLI_DISPLAY_H

#include "amtrain/train/train.h"

typedef struct {
    bool on_terminal;
    double began, drawn_at;
    size_t n_skips;
} amt_display;

amt_display amt_display_start(void);
void amt_display_event(amt_display *display, const amt_event *event, const amt_progress *progress);
void amt_display_refresh(amt_display *display, const amt_progress *progress);

/* The first few of each kind; all are in problems.txt in `out`, unless that is NULL. */
void amt_display_problems(const amt_problems *problems, const char *out);

/* Takes the bar away. */
void amt_display_end(void);

#endif
