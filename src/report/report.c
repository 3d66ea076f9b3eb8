/* Puts the sections together, and decides when. */
#include "amtrain/report/report.h"

#include <string.h>

#include "amtrain/base/log.h"
#include "events.h"
#include "pace.h"
#include "sections.h"
#include "status_file.h"
#include "style.h"

static const amt_pace pace = {.least_seconds = 2, .most_seconds = 60, .share = 0.005};

enum { RELOAD_SECONDS = 5 };

struct amt_report {
    amt_subject subject;
    amt_history history;
    double due_at;
    bool has_warned;
};

static void put_head(const amt_view *view, amt_buffer *html) {
    const amt_subject *subject = view->subject;
    amt_html(html, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                   "<meta http-equiv=Content-Security-Policy "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=viewport content='width=device-width,initial-scale=1'>\n");
    if (strcmp(view->state, "running") == 0)
        amt_html(html, "<meta http-equiv=refresh content=%d>\n", RELOAD_SECONDS);
    amt_html(html, "<title>amtrain %s: %s, %.200s</title>\n", subject->command, view->state,
             subject->out);
    amt_put_format(html, "<style>\n%s</style>\n", amt_page_style);
}

static void put_state(const amt_view *view, amt_buffer *html) {
    const amt_subject *subject = view->subject;
    const amt_progress *progress = view->progress;
    const char *message = amt_history_text(view->history, amt_history_run(view->history)->message);
    amt_html(html,
             "<h1>amtrain %s <span class='state %s'>%s</span></h1>\n"
             "<p class=dim><code>%s</code> &rarr; <code>%s</code> &middot; as of %s</p>\n",
             subject->command, view->state, view->state, subject->project, subject->out,
             amt_label_date(amt_wall_clock()).text);
    if (*message)
        amt_html(html, "<p class='message %s'><b>In the stage %s:</b> <bdi>%s</bdi></p>\n",
                 view->state, progress->stage, message);
    if (strcmp(view->state, "running") != 0)
        return;
    amt_html(html, "<p>In the stage <b>%s</b>", progress->stage);
    if (progress->seconds_left >= 0)
        amt_html(html, ", with about %s left", amt_label_seconds(progress->seconds_left).text);
    amt_html(html, ". <span class=dim>This page reloads itself. If its time stands still, the run "
                   "may have been killed.</span></p>\n");
}

static void put_page(const amt_view *view, amt_buffer *html) {
    static void (*const sections[])(const amt_view *, amt_page *) = {
        amt_section_summary, amt_section_likelihood, amt_section_stages, amt_section_ranks,
        amt_section_frames,  amt_section_input,      amt_section_runs,   amt_section_setup};
    amt_page page = {0};
    if (view->subject->results)
        amt_page_append(&page, view->subject->results);
    for (size_t i = 0; i < AMT_COUNT(sections); i++)
        sections[i](view, &page);
    put_head(view, html);
    put_state(view, html);
    amt_put_format(html, "<div class=tiles>\n%s</div>\n<nav>\n%s</nav>\n%s</html>\n",
                   amt_buffer_text(&page.tiles), amt_buffer_text(&page.contents),
                   amt_buffer_text(&page.body));
    amt_page_free(&page);
}

static void write_page(amt_report *report, const amt_progress *progress, const char *state) {
    const amt_subject *subject = &report->subject;
    const double began = amt_now();
    amt_buffer html = {0};
    amt_error error;
    put_page(&(amt_view){subject, &report->history, progress, state}, &html);
    if (amt_file_replace(amt_path_join(subject->out, subject->file).text, &html, AMT_VOLATILE,
                         &error) != AMT_OK &&
        !report->has_warned) {
        amt_log("warning: %s", error.message);
        report->has_warned = true;
    }
    amt_buffer_free(&html);
    report->due_at = amt_pace_next(pace, began);
}

static void catch_up(amt_report *report, const amt_progress *progress) {
    amt_history_reach(&report->history, progress->stage, progress->step,
                      amt_now() - report->subject.began);
}

amt_report *amt_report_open(const amt_subject *subject) {
    amt_report *report = amt_alloc(1, sizeof *report);
    report->subject = *subject;
    if (subject->resumes)
        amt_history_read(&report->history, amt_path_join(subject->out, AMT_EVENTS_FILE).text,
                         subject->command);
    amt_history_begin_run(&report->history, amt_wall_clock(),
                          subject->cluster ? amt_cluster_size(subject->cluster) : 1);
    amt_report_refresh(report, &AMT_PROGRESS_AT_START);
    return report;
}

void amt_report_add(amt_report *report, json_t *event) {
    amt_history_add(&report->history, event);
}

void amt_report_refresh(amt_report *report, const amt_progress *progress) {
    catch_up(report, progress);
    if (amt_now() >= report->due_at)
        write_page(report, progress, "running");
}

void amt_report_close(amt_report *report, const amt_progress *progress, amt_status status,
                      const amt_error *error) {
    catch_up(report, progress);
    amt_history_end_run(&report->history, amt_state_after(status),
                        status == AMT_OK ? "" : error->message);
    write_page(report, progress, amt_state_after(status));
    amt_history_free(&report->history);
    free(report);
}
