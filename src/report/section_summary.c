/* The figures at the top of the page, and the run's warnings. */
#include "sections.h"

static void put_corpus(const amt_view *view, amt_page *page) {
    const amt_progress *progress = view->progress;
    const double seconds = view->subject->findings->speech_seconds;
    if (progress->utterances_used + progress->utterances_skipped)
        amt_page_tile(
            page, "Utterances used", amt_label_count(progress->utterances_used),
            amt_label_format("%s skipped", amt_label_count(progress->utterances_skipped).text));
    if (seconds > 0)
        amt_page_tile(page, "Audio", amt_label_seconds(seconds), (amt_label){"that could be read"});
}

static void put_model(const amt_progress *progress, amt_page *page) {
    if (!progress->passes)
        return;
    amt_page_tile(page, "Log-likelihood per frame",
                  amt_label_format("%.3f", progress->loglik_per_frame),
                  amt_label_format("in pass %d", progress->passes));
    if (progress->senones)
        amt_page_tile(page, "Model",
                      amt_label_format("%s \u00D7 %d",
                                       amt_label_count((size_t)progress->senones).text,
                                       progress->densities),
                      (amt_label){"senones \u00D7 densities"});
    else
        amt_page_tile(page, "Densities", amt_label_count((size_t)progress->densities),
                      (amt_label){"context-independent"});
}

static void put_time(const amt_view *view, amt_page *page) {
    const amt_history *history = view->history;
    const amt_past_run *run = amt_history_run(history);
    amt_page_tile(page, "Time", amt_label_seconds(run->end - history->runs.at->start),
                  history->runs.n > 1 ? amt_label_format("over %zu runs", history->runs.n)
                  : run->n_ranks > 1
                      ? amt_label_format("on %s ranks", amt_label_count((size_t)run->n_ranks).text)
                      : (amt_label){"on one rank"});
}

void amt_section_summary(const amt_view *view, amt_page *page) {
    put_model(view->progress, page);
    put_corpus(view, page);
    put_time(view, page);
    size_t n_faults = 0;
    AMT_EACH (const amt_past_note, note, view->history->notes)
        n_faults += note->is_fault;
    if (n_faults)
        amt_notes_put(view->history, true, amt_page_section(page, "warnings", "Warnings"));
}
