/* The lines and fields of a corpus's text files. */
#include <math.h>
#include <string.h>

#include "reading.h"

typedef struct {
    amt_entry_visitor *visit;
    void *context;
    const char *path;
} entry_reader;

static amt_status pass_entry(void *context, char *line, size_t number, amt_error *error) {
    (void)error;
    const entry_reader *reader = context;
    reader->visit(reader->context, line, (amt_place){reader->path, number});
    return AMT_OK;
}

bool amt_read_entries(const char *path, amt_entry_visitor *visit, void *context,
                      amt_problems *problems) {
    amt_error error;
    if (amt_text_read(path, pass_entry, &(entry_reader){visit, context, path}, &error) == AMT_OK)
        return true;
    amt_problem_add(problems, AMT_BAD_FILE, "%s", error.message);
    return false;
}

bool amt_parse_number(const char *field, double *number) {
    char *end = NULL;
    *number = field ? strtod(field, &end) : 0;
    return field && end != field && !*end && isfinite(*number);
}

void amt_turn_backslashes(char *path) {
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
}
