/* The parts that a report's page is made of. */
#ifndef AMTRAIN_REPORT_PAGE_H
#define AMTRAIN_REPORT_PAGE_H

#include "amtrain/report/html.h"
#include "amtrain/report/label.h"

/* Zeroed is empty. */
typedef struct {
    amt_buffer tiles, contents, body;
} amt_page;

void amt_page_free(amt_page *page);

/* A figure for the top of the page. */
void amt_page_tile(amt_page *page, const char *name, amt_label value, amt_label remark);

/* Starts a section, and returns the buffer to write it in. */
amt_buffer *amt_page_section(amt_page *page, const char *id, const char *title);

void amt_page_append(amt_page *page, const amt_page *more);

#endif
