/* The runs that led to the model, and what they said on the way. */
#include "events.h"
#include "sections.h"

void amt_notes_put(const amt_history *history, bool faults, amt_buffer *html) {
    size_t n = 0, n_seen = 0;
    AMT_EACH (const amt_past_note, note, history->notes)
        n += note->is_fault == faults;
    if (!n)
        return;
    amt_html_table(html, faults ? "After|Warning" : "After|Note");
    AMT_EACH (const amt_past_note, note, history->notes)
        if (note->is_fault == faults && ++n_seen + AMT_MAX_LISTED > n)
            amt_html(html, "<tr><td>%s<td>%.600s\n",
                     amt_label_seconds(note->start - history->runs.at->start).text,
                     amt_history_text(history, note->text));
    amt_html(html, "</table>\n");
    amt_html_more(html, n, AMT_MAX_LISTED, AMT_EVENTS_FILE);
}

static void put_runs(const amt_history *history, amt_buffer *html) {
    const size_t n = history->runs.n;
    amt_html_table(html, "Started|#Ranks|#Time|#Passes|Ended");
    for (size_t i = n - AMT_MIN(n, AMT_MAX_LISTED); i < n; i++) {
        const amt_past_run *run = &history->runs.at[i];
        const char *message = amt_history_text(history, run->message);
        amt_html(html, "<tr><td>%s<td class=n>%d<td class=n>%s<td class=n>%d<td>%s%s%.300s\n",
                 amt_label_date(run->started).text, run->n_ranks,
                 amt_label_seconds(run->end - run->start).text, run->n_passes,
                 *run->state ? run->state
                 : i + 1 < n ? "killed"
                             : "not yet",
                 *message ? ": " : "", message);
    }
    amt_html(html, "</table>\n");
    amt_html_more(html, n, AMT_MAX_LISTED, AMT_EVENTS_FILE);
}

void amt_section_runs(const amt_view *view, amt_page *page) {
    const amt_history *history = view->history;
    if (history->runs.n == 1 && !history->notes.n)
        return;
    amt_buffer *html = amt_page_section(page, "log", "Log");
    if (history->runs.n > 1)
        put_runs(history, html);
    amt_notes_put(history, false, html);
}
