/* The likelihood of each pass. */
#include <math.h>
#include <string.h>

#include "chart.h"
#include "events.h"
#include "sections.h"

enum { HEIGHT = 300, TOP = 4, BOTTOM = HEIGHT - 22, MAX_POINTS = 200, MAX_ROWS = 200 };

/* Passes that share an axis. */
typedef struct {
    const amt_past_pass *first, *end;
    double left, pitch;
    amt_axis y;
    ptrdiff_t stride; /* of the passes that are drawn */
} panel;

static double x_of(const panel *self, const amt_past_pass *pass) {
    return self->left + ((double)(pass - self->first) + 0.5) * self->pitch;
}

/* LDA changes the features, and likelihoods of different features cannot be compared. */
static bool ends_panel(const amt_past_pass *pass) {
    return strcmp(pass->stage.name, "lda") == 0;
}

static void put_band(const panel *self, const amt_past_pass *first, const amt_past_pass *last,
                     amt_buffer *html) {
    const double left = x_of(self, first) - self->pitch / 2,
                 right = x_of(self, last) + self->pitch / 2, middle = (left + right) / 2;
    const char *name = first->stage.name;
    amt_chart_box(html, left + 1, TOP, right - 1, BOTTOM, "wash", name);
    amt_chart_box(html, left + 1, BOTTOM - 3, right - 1, BOTTOM, name, name);
    if (right - left > (double)strlen(name) * AMT_LETTER_WIDTH + 4)
        amt_html(html, "<text class='named %s' x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
                 name, middle, BOTTOM - 9, name);
    else if (right - left > 11)
        amt_html(html,
                 "<text class='named %s' transform='translate(%.1f %d)rotate(-90)'>%s</text>\n",
                 name, middle + 4, BOTTOM - 9, name);
}

static void put_curve(const panel *self, const amt_past_pass *first, const amt_past_pass *last,
                      amt_buffer *html) {
    amt_buffer points = {0};
    double labelled_at = -INFINITY;
    amt_html(html, "<g class='plain %s'>", first->stage.name);
    for (const amt_past_pass *pass = first; pass <= last; pass++) {
        const bool has_split = pass > first && pass->densities > pass[-1].densities;
        if ((pass - first) % self->stride && pass != last && !has_split)
            continue;
        const double x = x_of(self, pass), y = amt_axis_place(self->y, pass->loglik_per_frame);
        amt_put_format(&points, "%.1f,%.1f ", x, y);
        amt_html(html,
                 "<circle cx='%.1f' cy='%.1f' r='%.1f'><title>pass %d: %.4f, at %d &times; "
                 "%d</title></circle>\n",
                 x, y, fmin(fmax(self->pitch / 3, 1.5), 3.5), pass->number, pass->loglik_per_frame,
                 pass->senones, pass->densities);
        if (has_split && x > labelled_at + 4 * AMT_LETTER_WIDTH) {
            amt_chart_text(html, x, y + 17, "middle",
                           amt_label_format("\u00D7%d", pass->densities).text);
            labelled_at = x;
        }
    }
    amt_html(html, "<polyline points='%s'/></g>\n", amt_buffer_text(&points));
    amt_buffer_free(&points);
}

typedef void stage_painter(const panel *self, const amt_past_pass *first, const amt_past_pass *last,
                           amt_buffer *html);

static void put_each_stage(const panel *self, stage_painter *paint, amt_buffer *html) {
    for (const amt_past_pass *first = self->first, *last = first; last < self->end; last++) {
        if (last + 1 == self->end || !amt_is_same_stage(&last[1].stage, &first->stage)) {
            paint(self, first, last, html);
            first = last + 1;
        }
    }
}

static void put_panel(panel *self, amt_buffer *html) {
    double least = INFINITY, most = -INFINITY;
    for (const amt_past_pass *pass = self->first; pass < self->end; pass++) {
        least = fmin(least, pass->loglik_per_frame);
        most = fmax(most, pass->loglik_per_frame);
    }
    const double range = fmax(most - least, 0.1); /* there is room below for the stages' names */
    self->y = (amt_axis){least - 0.2 * range, most + 0.07 * range, BOTTOM, TOP};
    put_each_stage(self, put_band, html);
    amt_chart_grid(html, self->y, 0, self->left, x_of(self, self->end) - self->pitch / 2);
    put_each_stage(self, put_curve, html);
    const int step = (int)amt_round_step(fmax(5 * AMT_LETTER_WIDTH / self->pitch, 1));
    for (const amt_past_pass *pass = self->first; pass < self->end; pass++)
        if (pass->number % step == 0)
            amt_chart_text(html, x_of(self, pass), HEIGHT - 6, "middle",
                           amt_label_format("%d", pass->number).text);
}

static void put_chart(const amt_past_pass *passes, size_t n, amt_buffer *html) {
    int n_panels = 1;
    for (size_t i = 0; i + 1 < n; i++)
        n_panels += ends_panel(&passes[i]);
    panel self = {.first = passes,
                  .left = AMT_CHART_MARGIN,
                  .pitch = fmax(AMT_CHART_WIDTH - n_panels * AMT_CHART_MARGIN - 8, 1) / (double)n,
                  .stride = (ptrdiff_t)(n / MAX_POINTS + 1)};
    amt_chart_begin(html, HEIGHT, "Log-likelihood per frame in each pass");
    amt_chart_text(html, AMT_CHART_MARGIN - 18, HEIGHT - 6, "end", "pass");
    for (size_t i = 0; i < n; i++) {
        if (i + 1 < n && !ends_panel(&passes[i]))
            continue;
        self.end = passes + i + 1;
        put_panel(&self, html);
        self.left += (double)(self.end - self.first) * self.pitch + AMT_CHART_MARGIN;
        self.first = self.end;
    }
    amt_html(html, "</svg>\n");
}

static void put_remarks(const amt_past_pass *passes, size_t n, amt_buffer *html) {
    bool has_panels = false, has_splits = false, has_mmi = false;
    for (size_t i = 1; i < n; i++) {
        has_panels |= ends_panel(&passes[i - 1]);
        has_splits |= passes[i].densities > passes[i - 1].densities;
        has_mmi |= strcmp(passes[i].stage.name, "mmi") == 0;
    }
    amt_html(
        html,
        "<p class=dim>The natural logarithm per frame, of the model that each pass starts with.");
    if (has_splits)
        amt_html(html, " &times;2 marks a split into two densities, after which a dip is normal.");
    if (has_panels)
        amt_html(html, " LDA changes the features, and so the scale.");
    if (has_mmi)
        amt_html(html, " MMI leaves some speech out, and does not aim at likelihood.");
    if (passes->number > 1)
        amt_html(html, " The first %d passes are missing from " AMT_EVENTS_FILE ".",
                 passes->number - 1);
    amt_html(html, "</p>\n");
}

static void put_table(const amt_past_pass *passes, size_t n, amt_buffer *html) {
    amt_html(html, "<details><summary>Each pass</summary>\n");
    amt_html_table(html, "Pass|Stage|#Senones|#Densities|#Log-likelihood|#Time");
    for (const amt_past_pass *pass = passes + n - AMT_MIN(n, MAX_ROWS); pass < passes + n; pass++)
        amt_html(html,
                 "<tr><td>%d<td>%s<td class=n>%d<td class=n>%d<td class=n>%.5f<td class=n>%s\n",
                 pass->number, pass->stage.name, pass->senones, pass->densities,
                 pass->loglik_per_frame, amt_label_seconds(pass->seconds).text);
    amt_html(html, "</table>\n");
    amt_html_more(html, n, MAX_ROWS, AMT_EVENTS_FILE);
    amt_html(html, "</details>\n");
}

void amt_section_likelihood(const amt_view *view, amt_page *page) {
    const amt_past_pass *passes = view->history->passes.at;
    const size_t n = view->history->passes.n;
    if (n < 2)
        return;
    amt_buffer *html = amt_page_section(page, "likelihood", "Likelihood");
    put_remarks(passes, n, html);
    put_chart(passes, n, html);
    put_table(passes, n, html);
}
