/* How the ranks spent their time: a lane each, whose height is shared out among the uses. */
#include <math.h>
#include <string.h>

#include "chart.h"
#include "sections.h"

enum {
    LEFT = 76,
    RIGHT = AMT_CHART_WIDTH - 8,
    STRIP = 18,
    TOP = STRIP + 6,
    LEAST_COLUMN = 5,
    N_TICKS = 8
};

static const char *const use_names[] = {"compute", "communication", "idle", "between"};

typedef struct {
    const amt_history *history;
    amt_axis x;
    double height;                    /* of all lanes */
    amt_buffer paths[AMT_N_USES + 1]; /* the last is for the time between jobs */
} timeline;

static void put_stages(const timeline *self, amt_buffer *html) {
    AMT_EACH (const amt_past_stage, past, self->history->stages) {
        const double left = amt_axis_place(self->x, past->start),
                     right = amt_axis_place(self->x, past->end) - 1;
        const char *name = past->stage.name;
        if (right - left < 1)
            continue;
        amt_chart_box(
            html, left, 0, right, STRIP, name,
            amt_label_format("%s: %s", name, amt_label_seconds(past->end - past->start).text).text);
        if (right - left > (double)strlen(name) * AMT_LETTER_WIDTH)
            amt_html(html, "<text class=on x='%.1f' y='13' text-anchor='middle'>%s</text>\n",
                     (left + right) / 2, name);
    }
}

static void add_column(timeline *self, const amt_past_load *load) {
    const double left = round(amt_axis_place(self->x, load->start)),
                 width = round(amt_axis_place(self->x, load->end)) - left,
                 pitch = self->height / load->n_lanes, seconds = load->end - load->start;
    for (int lane = 0; width > 0 && lane < load->n_lanes; lane++) {
        const double bottom = TOP + (lane + 1) * pitch - 3;
        double used = 0, level = round(bottom);
        for (int use = 0; use <= AMT_N_USES && !load->is_lost[lane]; use++) {
            used = use < AMT_N_USES ? fmin(used + load->seconds[lane][use], seconds) : seconds;
            const double top = round(2 * (bottom - (pitch - 3) * used / seconds)) / 2;
            if (top < level)
                amt_put_format(&self->paths[use], "M%g %gh%gV%gH%gz", left, level, width, top,
                               left);
            level = fmin(level, top);
        }
    }
}

/* Joins stretches that would be too narrow to see, and so bounds the size of the chart. */
static bool can_join(const timeline *self, const amt_past_load *column, const amt_past_load *next) {
    const double left = amt_axis_place(self->x, column->start),
                 right = amt_axis_place(self->x, column->end);
    return right - left < LEAST_COLUMN && next->n_lanes == column->n_lanes &&
           amt_axis_place(self->x, next->start) - right < 0.5 &&
           amt_axis_place(self->x, next->end) - right < 2 * LEAST_COLUMN;
}

static void put_lanes(timeline *self, amt_buffer *html) {
    const amt_past_load *next = self->history->loads.at, *end = next + self->history->loads.n;
    while (next < end) {
        amt_past_load column = *next++;
        for (; next < end && can_join(self, &column, next); next++) {
            column.end = next->end;
            for (int lane = 0; lane < column.n_lanes; lane++)
                for (int use = 0; use < AMT_N_USES; use++)
                    column.seconds[lane][use] += next->seconds[lane][use];
        }
        add_column(self, &column);
    }
    for (int use = 0; use <= AMT_N_USES; use++) {
        amt_html(html, "<path class='%s' shape-rendering='crispEdges' d='%s'/>\n", use_names[use],
                 amt_buffer_text(&self->paths[use]));
        amt_buffer_free(&self->paths[use]);
    }
}

static void put_lane_names(const timeline *self, int n_ranks, amt_buffer *html) {
    const int n_lanes = AMT_MIN(n_ranks, AMT_MAX_LANES);
    for (int lane = 0; lane < n_lanes; lane++) {
        const int first = amt_lane_first_rank(lane, n_ranks),
                  last = amt_lane_first_rank(lane + 1, n_ranks) - 1;
        const amt_label name = first == last ? amt_label_format("rank %d", first)
                                             : amt_label_format("%d\u2013%d", first, last);
        amt_chart_text(html, LEFT - 6, TOP + (lane + 0.5) * self->height / n_lanes + 2, "end",
                       name.text);
    }
}

static void put_times(const timeline *self, amt_buffer *html) {
    const double wanted = (self->x.most - self->x.least) / N_TICKS,
                 unit = wanted > 1800 ? 3600
                        : wanted > 30 ? 60
                                      : 1,
                 step = unit * amt_round_step(fmax(wanted / unit, unit > 1 ? 1 : 1e-3));
    for (int i = 0; i <= N_TICKS && self->x.least + i * step <= self->x.most; i++) {
        const double x = amt_axis_place(self->x, self->x.least + i * step);
        amt_chart_text(html, x, TOP + self->height + 13, x > RIGHT - 30 ? "end" : "middle",
                       amt_label_seconds(i * step).text);
    }
    double drawn_at = LEFT;
    AMT_EACH (const amt_past_run, run, self->history->runs) {
        const double x = amt_axis_place(self->x, run->start);
        if (x < drawn_at + LEAST_COLUMN)
            continue;
        amt_html(html, "<line class=edge x1='%.1f' x2='%.1f' y2='%.0f'/>\n", x, x,
                 TOP + self->height);
        drawn_at = x;
    }
}

static void put_key(const amt_history *history, amt_buffer *html) {
    const int n_ranks = amt_history_run(history)->n_ranks;
    amt_html(html, "<p>");
    for (int use = 0; use <= AMT_N_USES; use++)
        amt_html(html, "<span class=key><i class='%s'></i>%s</span>\n", use_names[use],
                 use < AMT_N_USES ? use_names[use]
                                  : "between jobs, while rank 0 reads, updates or writes");
    amt_html(html,
             "</p>\n<p class=dim>A lane's height is shared out as its time was, pass by pass.");
    if (n_ranks > AMT_MAX_LANES)
        amt_html(html, " Each shows the mean of its live ranks.");
    if (history->runs.n > 1)
        amt_html(html,
                 " A dashed line marks where a run resumed; the lanes are named for the latest.");
    amt_html(html,
             " Blank time was not measured: the rank was lost, or its pass did not end.</p>\n");
}

void amt_timeline_put(const amt_history *history, amt_buffer *html) {
    const amt_past_run *run = amt_history_run(history);
    int n_lanes = 1;
    AMT_EACH (const amt_past_load, load, history->loads)
        n_lanes = AMT_MAX(n_lanes, load->n_lanes);
    timeline self = {.history = history,
                     .x = {history->runs.at->start, run->end, LEFT, RIGHT},
                     .height = 64 + 24 * n_lanes};
    put_key(history, html);
    amt_chart_begin(html, TOP + (int)self.height + 18,
                    "Compute, communication and idle time of each rank");
    put_stages(&self, html);
    put_lanes(&self, html);
    put_lane_names(&self, run->n_ranks, html);
    put_times(&self, html);
    amt_html(html, "</svg>\n");
}
