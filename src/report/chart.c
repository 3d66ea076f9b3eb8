#include "chart.h"

#include <math.h>

enum { N_GRID_LINES = 6 };

double amt_axis_place(amt_axis axis, double value) {
    const double share = (value - axis.least) / (axis.most - axis.least);
    return axis.from + fmin(fmax(share, 0), 1) * (axis.to - axis.from);
}

double amt_round_step(double wanted) {
    const double power = pow(10, floor(log10(wanted)));
    return power * (wanted <= power ? 1 : wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10);
}

void amt_chart_begin(amt_buffer *html, int height, const char *title) {
    amt_html(html, "<svg class=chart viewBox='0 0 %d %d' role=img aria-label='%s'>\n",
             AMT_CHART_WIDTH, height, title);
}

void amt_chart_text(amt_buffer *html, double x, double y, const char *anchor, const char *text) {
    amt_html(html, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, text);
}

void amt_chart_box(amt_buffer *html, double left, double top, double right, double bottom,
                   const char *colour, const char *tip) {
    amt_html(html, "<rect class='plain %s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'>", colour,
             left, top, fmax(right - left, 0), fmax(bottom - top, 0));
    amt_html(html, *tip ? "<title>%s</title></rect>\n" : "%s</rect>\n", tip);
}

void amt_chart_grid(amt_buffer *html, amt_axis y, double least_step, double left, double right) {
    const double step = amt_round_step(fmax((y.most - y.least) / N_GRID_LINES, least_step)),
                 first = ceil(y.least / step);
    for (int i = 0; i <= N_GRID_LINES && (first + i) * step <= y.most; i++) {
        const double value = (first + i) * step, place = amt_axis_place(y, value);
        amt_html(html, "<line x1='%.1f' x2='%.1f' y1='%.1f' y2='%.1f'/>", left, right, place,
                 place);
        amt_chart_text(html, left - 6, place + 4, "end", amt_label_format("%g", value).text);
    }
}
