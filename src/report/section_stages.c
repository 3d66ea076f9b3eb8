/* The time that each stage took, over all runs. */
#include "sections.h"

typedef AMT_ARRAY(amt_past_stage) stage_totals; /* each from 0 to its `end` */

/* In the recipe's order, and otherwise in that of their first appearance. */
static void add_up(const amt_history *history, stage_totals *totals) {
    AMT_EACH (const amt_past_stage, past, history->stages) {
        size_t i = 0;
        while (i < totals->n && !amt_is_same_stage(&totals->at[i].stage, &past->stage))
            i++;
        if (i == totals->n) {
            AMT_RESIZE(*totals, i + 1);
            for (; i > 0 && totals->at[i - 1].stage.step > past->stage.step; i--)
                totals->at[i] = totals->at[i - 1];
            totals->at[i] = (amt_past_stage){.stage = past->stage};
        }
        totals->at[i].end += past->end - past->start;
    }
}

static void put_passes(const amt_history *history, const amt_stage_id *stage, amt_buffer *html) {
    const amt_past_pass *last = NULL;
    size_t n = 0;
    AMT_EACH (const amt_past_pass, pass, history->passes) {
        if (amt_is_same_stage(&pass->stage, stage)) {
            last = pass;
            n++;
        }
    }
    if (last)
        amt_html(html, "<td class=n>%zu<td class=n>%.3f\n", n, last->loglik_per_frame);
    else
        amt_html(html, "<td><td>\n");
}

void amt_section_stages(const amt_view *view, amt_page *page) {
    const amt_history *history = view->history;
    stage_totals totals = {0};
    add_up(history, &totals);
    double longest = 1e-9, whole = 1e-9;
    AMT_EACH (const amt_past_stage, total, totals) {
        longest = AMT_MAX(longest, total->end);
        whole += total->end;
    }
    amt_buffer *html = amt_page_section(page, "stages", "Time per stage");
    amt_html_table(html, history->passes.n ? "Stage|#Time|#Share||#Passes|#Last log-likelihood"
                                           : "Stage|#Time|#Share|");
    AMT_EACH (const amt_past_stage, total, totals) {
        amt_html(html, "<tr><td>%s<td class=n>%s<td class=n>%.0f%%", total->stage.name,
                 amt_label_seconds(total->end).text, 100 * total->end / whole);
        amt_html_bar(html, total->end / longest,
                     amt_label_format("plain %s", total->stage.name).text);
        if (history->passes.n)
            put_passes(history, &total->stage, html);
    }
    amt_html(html, "</table>\n");
    free(totals.at);
}
