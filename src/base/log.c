#include "amtrain/base/log.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "amtrain/base/text.h"

#define ERASE_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char status_line[512];

void amt_log(const char *format, ...) {
    char text[2 * sizeof(amt_error)];
    AMT_FORMAT_INTO(text, format);

    amt_buffer line = {0};
    amt_put_visible(&line, text);
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%s\n%s", status_line[0] ? ERASE_LINE : "", amt_buffer_text(&line),
            status_line);
    pthread_mutex_unlock(&lock);
    amt_buffer_free(&line);
}

void amt_log_status(const char *line) {
    pthread_mutex_lock(&lock);
    const bool was_shown = status_line[0];
    snprintf(status_line, sizeof status_line, "%.*s", (int)amt_visible_span(line), line);
    if (was_shown || status_line[0])
        fprintf(stderr, ERASE_LINE "%s", status_line);
    pthread_mutex_unlock(&lock);
}

bool amt_print(const char *text) {
    amt_buffer copy = {0}, lines = {0};
    amt_put_string(&copy, text);
    for (char *rest = (char *)copy.at; rest;) {
        amt_put_visible(&lines, strsep(&rest, "\n"));
        amt_put(&lines, "\n", rest != NULL);
    }
    const bool written = fputs(amt_buffer_text(&lines), stdout) >= 0 && fflush(stdout) == 0;
    amt_buffer_free(&copy);
    amt_buffer_free(&lines);
    return written;
}
