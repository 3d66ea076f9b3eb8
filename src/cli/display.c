#include "display.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "amtrain/report/describe.h"

#define REDRAW_SECONDS 0.05

enum { MAX_SKIPS_SHOWN = 20, MAX_PROBLEMS_SHOWN = 10, BAR_WIDTH = 20, USUAL_COLUMNS = 80 };

/* mpirun hands its ranks pipes, so under a launcher it is the launcher's own output that counts. */
static bool on_terminal(void) {
    if (!amt_cluster_launched())
        return isatty(STDERR_FILENO);
    char target[64] = "";
    const ssize_t size =
        readlink(amt_path_format("/proc/%d/fd/%d", (int)getppid(), STDERR_FILENO).text, target,
                 sizeof target - 1);
    return size > 0 &&
           (strncmp(target, "/dev/pts/", 9) == 0 || strncmp(target, "/dev/tty", 8) == 0);
}

amt_display amt_display_start(void) {
    const char *terminal = getenv("TERM");
    return (amt_display){.on_terminal =
                             on_terminal() && !(terminal && strcmp(terminal, "dumb") == 0),
                         .began = amt_now()};
}

static void log_timed(const amt_display *display, const char *text) {
    amt_log("[%7.2f s] %s", amt_now() - display->began, text);
}

static void put_pass(const amt_progress *progress, amt_buffer *line) {
    amt_put_format(line, "%s pass %d, ", progress->stage, progress->pass);
    if (progress->senones)
        amt_put_format(line, "%d senones", progress->senones);
    else
        amt_put_format(line, "phones");
    amt_put_format(line, " x %d: log-likelihood %.5f per frame", progress->densities,
                   progress->loglik_per_frame);
    if (progress->utterances_skipped)
        amt_put_format(line, ", %zu skipped", progress->utterances_skipped);
    if (progress->seconds_left >= 1) {
        amt_put_format(line, ", about ");
        amt_put_duration(line, progress->seconds_left);
        amt_put_format(line, " left");
    }
}

void amt_display_event(amt_display *display, const amt_event *event, const amt_progress *progress) {
    amt_buffer line = {0};
    if (event->kind == AMT_EVENT_STAGE && !display->on_terminal)
        amt_put_format(&line, "stage %s", progress->stage);
    else if (event->kind == AMT_EVENT_PASS && !display->on_terminal)
        put_pass(progress, &line);
    else if (event->kind == AMT_EVENT_SKIP && ++display->n_skips <= MAX_SKIPS_SHOWN)
        amt_put_format(&line, "skipping %s: %s", event->utterance, event->text);
    else if (event->kind == AMT_EVENT_SKIP && display->n_skips == MAX_SKIPS_SHOWN + 1)
        amt_put_format(&line, "more utterances are skipped; events.jsonl names them all");
    else if (event->kind == AMT_EVENT_FAULT || event->kind == AMT_EVENT_NOTE)
        amt_put_format(&line, "%s%s", event->kind == AMT_EVENT_FAULT ? "warning: " : "",
                       event->text);
    if (line.n)
        log_timed(display, amt_buffer_text(&line));
    amt_buffer_free(&line);
}

void amt_display_problems(const amt_problems *problems, const char *out) {
    amt_buffer report = {0};
    amt_problems_put(problems, MAX_PROBLEMS_SHOWN, &report);
    char *rest = (char *)amt_buffer_text(&report);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        amt_log("%s", line);
    amt_buffer_free(&report);
    if (out && problems->all.n > MAX_PROBLEMS_SHOWN)
        amt_log("The whole list is in %s", amt_path_join(out, AMT_PROBLEMS_FILE).text);
}

void amt_display_refresh(amt_display *display, const amt_progress *progress) {
    if (!display->on_terminal || amt_now() - display->drawn_at < REDRAW_SECONDS)
        return;
    display->drawn_at = amt_now();
    amt_buffer line = {0};
    amt_put(&line, "[", 1);
    for (int i = 0; i < BAR_WIDTH; i++)
        amt_put(&line, i + 0.5 < progress->fraction * BAR_WIDTH ? "#" : "-", 1);
    amt_put_format(&line, "] %2.0f%% %s", 100 * progress->fraction, progress->stage);
    if (progress->pass)
        amt_put_format(&line, " x%d pass %d", progress->densities, progress->pass);
    if (progress->passes)
        amt_put_format(&line, "  loglik %.3f", progress->loglik_per_frame);
    if (progress->seconds_left >= 0) {
        amt_put_format(&line, "  ");
        amt_put_duration(&line, progress->seconds_left);
        amt_put_format(&line, " left");
    }
    struct winsize window = {0};
    const size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col
                               ? window.ws_col
                               : USUAL_COLUMNS;
    line.n = AMT_MIN(line.n, columns - 1); /* a line that wraps cannot be erased */
    amt_log_status(amt_buffer_text(&line));
    amt_buffer_free(&line);
}

void amt_display_end(void) {
    amt_log_status("");
}
