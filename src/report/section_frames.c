/* Frames per phone and per senone, from the fields of a `frames` event. */
#include <string.h>

#include "chart.h"
#include "frames.h"
#include "sections.h"

enum { N_COLUMNS = 4, HEIGHT = 170, TOP = 18, BOTTOM = HEIGHT - 36 };

typedef struct {
    const char *name;
    int frames;
} phone_frames;

static int compare_phones(const void *a, const void *b) {
    const phone_frames *x = a, *y = b;
    return x->frames != y->frames ? y->frames - x->frames : strcmp(x->name, y->name);
}

static void put_phones(const json_t *list, amt_buffer *html) {
    phone_frames phones[AMT_MAX_PHONES];
    const size_t n = AMT_MIN(json_array_size(list), AMT_MAX_PHONES),
                 n_rows = (n + N_COLUMNS - 1) / N_COLUMNS;
    for (size_t i = 0; i < n; i++)
        phones[i] = (phone_frames){amt_json_text(json_array_get(list, i), "phone"),
                                   amt_json_int(json_array_get(list, i), "frames")};
    qsort(phones, n, sizeof *phones, compare_phones);
    /* Silence would dwarf the rest. */
    const double full = n > 1 && strcmp(phones->name, AMT_SILENCE) == 0 ? phones[1].frames
                        : n                                             ? phones->frames
                                                                        : 0;
    amt_html(html, "<div class=columns>\n");
    for (size_t first = 0; first < n; first += n_rows) {
        amt_html(html, "<table>\n");
        for (const phone_frames *phone = phones + first;
             phone < phones + AMT_MIN(first + n_rows, n); phone++) {
            amt_html(html, phone->frames ? "<tr><td>%s" : "<tr class=bad><td>%s", phone->name);
            amt_html(html, "<td class=n>%zu", (size_t)phone->frames);
            amt_html_bar(html, phone->frames / AMT_MAX(full, 1),
                         phone->frames > full ? "plain" : "good");
            amt_html(html, "\n");
        }
        amt_html(html, "</table>\n");
    }
    amt_html(html, "</div>\n");
}

static void put_histogram(const size_t *counts, double least_frames, amt_buffer *html) {
    const amt_axis x = {0, AMT_N_BINS, 8, AMT_CHART_WIDTH - 8};
    amt_axis y = {0, 1, BOTTOM, TOP};
    for (int bin = 0; bin < AMT_N_BINS; bin++)
        y.most = AMT_MAX(y.most, (double)counts[bin]);
    amt_chart_begin(html, HEIGHT, "Senones by their number of frames");
    for (int bin = 0; bin < AMT_N_BINS; bin++) {
        const double left = amt_axis_place(x, bin), right = amt_axis_place(x, bin + 1),
                     top = amt_axis_place(y, (double)counts[bin]) - 1,
                     start = amt_bin_start(bin, least_frames);
        amt_chart_box(html, left + 1, top, right - 1, BOTTOM,
                      !counts[bin]               ? "between"
                      : bin < AMT_N_STARVED_BINS ? "bad"
                                                 : "good",
                      "");
        if (counts[bin])
            amt_chart_text(html, (left + right) / 2, top - 4, "middle",
                           amt_label_count(counts[bin]).text);
        amt_chart_text(html, left, BOTTOM + 14, "middle",
                       (start < 100 ? amt_label_format("%.3g", start)
                                    : amt_label_count((size_t)AMT_MIN(start, 1e15)))
                           .text);
    }
    amt_chart_text(html, AMT_CHART_WIDTH / 2.0, HEIGHT - 4, "middle", "frames in the senone");
    amt_html(html, "</svg>\n");
}

static void put_senones(const json_t *census, amt_buffer *html) {
    const json_t *starved = json_object_get(census, "starved");
    const double least_frames = amt_json_number(census, "least_frames");
    size_t counts[AMT_N_BINS], n = 0, n_starved = 0;
    for (int bin = 0; bin < AMT_N_BINS; bin++) {
        counts[bin] =
            (size_t)json_integer_value(json_array_get(json_object_get(census, "bins"), bin));
        n += counts[bin];
        n_starved += bin < AMT_N_STARVED_BINS ? counts[bin] : 0;
    }
    if (!n)
        return;
    amt_html(html,
             "<h3>Starved senones: %zu of %zu</h3>\n<p class=dim>A starved one has under %g frames "
             "(<code>trees.min_frames</code>)%s.</p>\n",
             n_starved, n, least_frames, n_starved ? ", and needs more speech with its phone" : "");
    put_histogram(counts, least_frames, html);
    if (!n_starved)
        return;
    amt_html_table(html, "Senone|Phone|#State|#Frames|");
    for (size_t i = 0; i < json_array_size(starved); i++) {
        const json_t *each = json_array_get(starved, i);
        amt_html(html, "<tr><td>%d<td>%s<td class=n>%d<td class=n>%.1f",
                 amt_json_int(each, "senone"), amt_json_text(each, "phone"),
                 amt_json_int(each, "state"), amt_json_number(each, "frames"));
        amt_html_bar(html, amt_json_number(each, "frames") / least_frames, "bad");
        amt_html(html, "\n");
    }
    amt_html(html, "</table>\n");
    amt_html_more(html, n_starved, json_array_size(starved), AMT_SENONES_FILE);
}

void amt_section_frames(const amt_view *view, amt_page *page) {
    json_t *fresh = amt_frames_summarise(view->subject->findings);
    const json_t *census = fresh ? fresh : view->history->census;
    if (!census)
        return;
    amt_buffer *html = amt_page_section(page, "frames", "Phones and senones");
    amt_html(html, "<h3>Frames per phone, in pass %d</h3>\n", amt_json_int(census, "pass"));
    put_phones(json_object_get(census, "phones"), html);
    put_senones(census, html);
    json_decref(fresh);
}
