/* The parts that a report's page is made of. */
#ifndef AMTRAIN_REPORT_PAGE_H
#define AMTRAIN_REPORT_PAGE_H

#include "amtrain/base/buffer.h"

/* Appends markup. As printf, but that %s is always shown as text, in an element or a quoted
 * attribute, and ends in an ellipsis where a precision cuts it; and that %zu groups its digits.
 * The only other conversions are %d, %f and %g. */
void amt_html(amt_buffer *html, const char *format, ...) AMT_PRINTF(2);

/* Starts a table, for the caller to end. Headings are apart by "|", and "#" marks one of numbers.
 */
void amt_html_table(amt_buffer *html, const char *headings);

/* A cell with a bar that fills `share` of it. */
void amt_html_bar(amt_buffer *html, double share, const char *colour);

/* Says where the rest of a list is, if there is more of it than was shown. */
void amt_html_more(amt_buffer *html, size_t n, size_t n_shown, const char *file);

/* A short text by value. */
typedef struct {
    char text[96];
} amt_label;

amt_label amt_label_format(const char *format, ...) AMT_PRINTF(1);
amt_label amt_label_count(size_t count);     /* 12,345 */
amt_label amt_label_seconds(double seconds); /* 85 ms, 1.2 s, 3 min 20 s, 2 h 5 min */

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
