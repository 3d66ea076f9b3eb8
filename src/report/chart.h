/* Charts in SVG. Their coordinates are pixels at the page's full width. */
#ifndef AMTRAIN_REPORT_CHART_H
#define AMTRAIN_REPORT_CHART_H

#include "amtrain/report/page.h"

enum { AMT_CHART_WIDTH = 960, AMT_CHART_MARGIN = 56, AMT_LETTER_WIDTH = 7 };

/* Takes the values from `least` to `most` to the places from `from` to `to`. */
typedef struct {
    double least, most, from, to;
} amt_axis;

double amt_axis_place(amt_axis axis, double value);

/* 1, 2 or 5 times a power of ten: the least that is `wanted` or more. */
double amt_round_step(double wanted);

/* Starts a chart, for the caller to end. `title` is for those who cannot see it. */
void amt_chart_begin(amt_buffer *html, int height, const char *title);

/* `anchor` is "start", "middle" or "end". */
void amt_chart_text(amt_buffer *html, double x, double y, const char *anchor, const char *text);

/* `tip` shows under the pointer, unless it is empty. */
void amt_chart_box(amt_buffer *html, double left, double top, double right, double bottom,
                   const char *colour, const char *tip);

/* Level lines at round values, at least `least_step` apart, with their numbers on the left. */
void amt_chart_grid(amt_buffer *html, amt_axis y, double least_step, double left, double right);

#endif
