/* What is wrong with the input: utterances, words, and all other problems. */
#include <string.h>

#include "amtrain/corpus/corpus.h"
#include "events.h"
#include "sections.h"

enum { PROBLEMS_PER_KIND = 5 };

static void put_listing(const amt_listing *listing, const char *headings, const char *file,
                        amt_buffer *html) {
    amt_buffer copy = {0};
    amt_put(&copy, listing->rows.at, listing->rows.n);
    amt_html_table(html, headings);
    for (char *rows = (char *)amt_buffer_text(&copy), *row; (row = strsep(&rows, "\n")) && rows;) {
        amt_html(html, "<tr>");
        for (const char *heading = headings, *cell; *heading && (cell = strsep(&row, "\t"));) {
            amt_html(html, *heading == '#' ? "<td class=n>%.500s" : "<td>%.500s", cell);
            heading += strcspn(heading, "|");
            heading += *heading == '|';
        }
        amt_html(html, "\n");
    }
    amt_html(html, "</table>\n");
    amt_html_more(html, listing->n, AMT_MAX_LISTED, file);
    amt_buffer_free(&copy);
}

/* Each cause has a table, so that a common one cannot hide a rare one. */
static void put_skipped(const amt_view *view, amt_buffer *html) {
    const amt_listing *listings = view->subject->findings->skipped;
    const char *file = strcmp(view->state, "finished") == 0 ? AMT_SKIPPED_FILE : AMT_EVENTS_FILE;
    size_t n = 0;
    for (int cause = 0; cause < AMT_N_SKIP_CAUSES; cause++)
        n += listings[cause].n;
    amt_html(html, "<h3>Skipped utterances: %zu</h3>\n<div class=list>\n", n);
    for (int cause = 0; cause < AMT_N_SKIP_CAUSES; cause++)
        if (listings[cause].n)
            put_listing(&listings[cause], "Utterance|Reason", file, html);
    amt_html(html, "</div>\n");
}

static void put_suspects(const amt_listing *suspects, amt_buffer *html) {
    amt_html(html, "<h3>Suspect places in transcripts: %zu</h3>\n", suspects->n);
    if (!suspects->n)
        return;
    amt_html(html, "<p class=dim>Here the words do not fit the speech, worst first. A shortfall of "
                   "<code>inf</code> means that the utterance does not align at all.</p>\n");
    put_listing(suspects, "Utterance|Recording|#Start|#End|#Shortfall|Transcript|Words",
                AMT_SUSPECTS_FILE, html);
}

/* In the text, each kind has a title, and indented lines under it. */
static void put_problems(const amt_subject *subject, amt_buffer *html) {
    const amt_problems *problems = subject->problems;
    const char *file = subject->details ? subject->details : AMT_PROBLEMS_FILE;
    amt_buffer text = {0};
    amt_problems_put(problems, PROBLEMS_PER_KIND, &text);
    amt_html(html, "<details%s><summary>Problems and notes by kind: %zu</summary>\n<dl>\n",
             problems->n_errors || subject->details ? " open" : "", problems->all.n);
    for (char *rest = (char *)amt_buffer_text(&text), *line; (line = strsep(&rest, "\n")) && rest;)
        amt_html(html, *line == ' ' ? "<dd>%.600s\n" : "<dt>%s\n", line);
    amt_html(html, "</dl>\n");
    if (subject->findings->has_input)
        amt_html(html, "<p class=more>All are in <a href='%s'>%s</a>.</p>\n", file, file);
    amt_html(html, "</details>\n");
    amt_buffer_free(&text);
}

void amt_section_input(const amt_view *view, amt_page *page) {
    const amt_subject *subject = view->subject;
    const amt_findings *findings = subject->findings;
    if (!findings->has_input && !subject->problems->all.n)
        return;
    amt_buffer *html = amt_page_section(page, "input", "Utterances and words");
    if (findings->has_suspects)
        put_suspects(&findings->suspects, html);
    if (view->progress->utterances_used + view->progress->utterances_skipped)
        put_skipped(view, html);
    if (findings->has_input)
        amt_html(html, "<h3>Unknown words: %zu</h3>\n", findings->unknown_words.n);
    if (findings->unknown_words.n)
        put_listing(&findings->unknown_words, "Word|#Count|Nearest entry",
                    subject->details ? subject->details : AMT_UNKNOWN_WORDS_FILE, html);
    if (subject->problems->all.n)
        put_problems(subject, html);
}
