/* Writing markup in which users' text stays text. */
#ifndef AMTRAIN_REPORT_HTML_H
#define AMTRAIN_REPORT_HTML_H

#include "amtrain/base/buffer.h"

/* Appends markup. As printf, but that %s is always shown as text, in an element or a quoted
 * attribute, and ends in an ellipsis where a precision cuts it; and that %zu groups its digits.
 * The only other conversions are %d, %f and %g. */
void amt_html(amt_buffer *html, const char *format, ...) AMT_PRINTF(2);

/* Starts a table, for the caller to end. "|" parts the headings, and "#" marks one of numbers. */
void amt_html_table(amt_buffer *html, const char *headings);

/* A cell with a bar that fills `share` of it. */
void amt_html_bar(amt_buffer *html, double share, const char *colour);

/* Says where the rest of a list is, if there is more of it than was shown. */
void amt_html_more(amt_buffer *html, size_t n, size_t n_shown, const char *file);

#endif
