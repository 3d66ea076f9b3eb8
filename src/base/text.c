#include "amtrain/base/text.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>
#include <zlib.h>

#include "amtrain/base/file.h"

enum { BYTE_ORDER_MARK = 0xFEFF, BLOCK_BYTES = 1 << 16 };

static bool is_space(utf8proc_int32_t code) {
    if (code < 0x80)
        return code == ' ' || (code >= '\t' && code <= '\r');
    const utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

/* Folds spaces and drops byte-order marks in place. False if the line is not UTF-8 text. */
static bool tidy(amt_buffer *line, bool *is_ascii) {
    size_t kept = 0;
    for (size_t at = 0; at < line->n;) {
        utf8proc_int32_t code = line->at[at];
        utf8proc_ssize_t size = 1;
        if (code >= 0x80) {
            *is_ascii = false;
            size = utf8proc_iterate(line->at + at, (utf8proc_ssize_t)(line->n - at), &code);
        }
        if (size < 0 || code == 0)
            return false;
        if (is_space(code)) {
            if (kept && line->at[kept - 1] != ' ')
                line->at[kept++] = ' ';
        } else if (code != BYTE_ORDER_MARK) {
            for (utf8proc_ssize_t i = 0; i < size; i++)
                line->at[kept++] = line->at[at + (size_t)i];
        }
        at += (size_t)size;
    }
    line->n = kept - (kept && line->at[kept - 1] == ' ');
    return true;
}

typedef struct {
    amt_line_visitor *visit;
    void *context;
    amt_buffer line;
    size_t number;
    bool after_return;
} line_splitter;

static amt_status end_line(line_splitter *splitter, amt_error *error) {
    bool is_ascii = true;
    if (!tidy(&splitter->line, &is_ascii))
        return AMT_FAIL(error,
                        "this is not UTF-8 text; save the file as UTF-8, or convert it with iconv");
    if (splitter->line.n) {
        amt_buffer_text(&splitter->line);
        uint8_t *composed = is_ascii ? NULL : utf8proc_NFC(splitter->line.at);
        char *line = (char *)(composed ? composed : splitter->line.at);
        const amt_status status = splitter->visit(splitter->context, line, splitter->number, error);
        free(composed);
        AMT_TRY(status);
    }
    splitter->line.n = 0;
    splitter->number++;
    return AMT_OK;
}

static amt_status split_block(line_splitter *splitter, const char *block, size_t size,
                              amt_error *error) {
    for (size_t at = 0; at < size;) {
        if (splitter->after_return && block[at] == '\n')
            at++;
        size_t end = at;
        while (end < size && block[end] != '\n' && block[end] != '\r')
            end++;
        amt_put(&splitter->line, block + at, end - at);
        if (splitter->line.n > AMT_MAX_LINE_BYTES)
            return AMT_FAIL(error, "the line is longer than the limit of %d bytes; split it",
                            AMT_MAX_LINE_BYTES);
        splitter->after_return = end < size && block[end] == '\r';
        if (end < size)
            AMT_TRY(end_line(splitter, error));
        at = end + 1;
    }
    return AMT_OK;
}

static amt_status split_file(line_splitter *splitter, gzFile file, amt_error *error) {
    char block[BLOCK_BYTES];
    int size = 0;
    while ((size = gzread(file, block, sizeof block)) > 0)
        AMT_TRY(split_block(splitter, block, (size_t)size, error));
    int code = Z_OK;
    const char *cause = gzerror(file, &code);
    if (code != Z_OK)
        return AMT_FAIL(
            error, "cannot read on from here (%s); the file is damaged or is no text file", cause);
    return end_line(splitter, error);
}

amt_status amt_text_read(const char *path, amt_line_visitor *visit, void *context,
                         amt_error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return amt_file_fail(error, "read", path);
    line_splitter splitter = {.visit = visit, .context = context, .number = 1};
    const amt_status status = split_file(&splitter, file, error);
    if (status != AMT_OK)
        amt_error_locate(error, "%s:%zu", path, splitter.number);
    amt_buffer_free(&splitter.line);
    gzclose(file);
    return status;
}

char *amt_text_field(char **rest) {
    char *field = *rest, *end = field;
    if (!field || !*field)
        return NULL;
    while (*end && *end != ' ') /* fields are too short for strsep to pay */
        end++;
    *rest = *end ? end + 1 : NULL;
    *end = 0;
    return field;
}

static bool is_invisible(utf8proc_int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           (code != ' ' && is_space(code));
}

/* Whether it can act on a terminal, end a line, or reorder the text beside it. */
static bool is_active(utf8proc_int32_t code) {
    const utf8proc_property_t *property = utf8proc_get_property(code);
    const int bidi = property->bidi_class;
    return property->category == UTF8PROC_CATEGORY_CC || (code != ' ' && is_space(code)) ||
           bidi == UTF8PROC_BIDI_CLASS_LRE || bidi == UTF8PROC_BIDI_CLASS_LRO ||
           bidi == UTF8PROC_BIDI_CLASS_RLE || bidi == UTF8PROC_BIDI_CLASS_RLO ||
           bidi == UTF8PROC_BIDI_CLASS_PDF || bidi >= UTF8PROC_BIDI_CLASS_LRI;
}

typedef bool code_test(utf8proc_int32_t code);

/* The bytes of UTF-8 before the first character that needs an escape. */
static size_t span_before(const char *text, code_test *needs_escape) {
    const uint8_t *at = (const uint8_t *)text;
    for (;;) {
        while (*at >= ' ' && *at <= '~')
            at++;
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t size = *at ? utf8proc_iterate(at, -1, &code) : -1;
        if (size < 0 || needs_escape(code))
            return (size_t)(at - (const uint8_t *)text);
        at += size;
    }
}

static void put_escaped(amt_buffer *buffer, const char *text, code_test *needs_escape) {
    for (;;) {
        const size_t n_plain = span_before(text, needs_escape);
        amt_put(buffer, text, n_plain);
        text += n_plain;
        if (!*text)
            return;
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, -1, &code);
        if (size < 0)
            amt_put_format(buffer, "\\x%02X", (uint8_t)*text);
        else
            amt_put_format(buffer, "\\u%04X", (unsigned)code);
        text += AMT_MAX(size, 1);
    }
}

void amt_put_visible(amt_buffer *buffer, const char *text) {
    put_escaped(buffer, text, is_invisible);
}

void amt_put_inert(amt_buffer *buffer, const char *text) {
    put_escaped(buffer, text, is_active);
}

size_t amt_visible_span(const char *text) {
    return span_before(text, is_invisible);
}

size_t amt_text_distance(const char *a, const char *b) {
    const size_t n = strlen(b);
    size_t *row = amt_alloc(n + 1, sizeof *row);
    for (size_t j = 0; j <= n; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= n; j++) {
            const size_t change = diagonal + (tolower((uint8_t)*a) != tolower((uint8_t)b[j - 1]));
            const size_t gap = AMT_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = AMT_MIN(change, gap);
        }
    }
    const size_t distance = row[n];
    free(row);
    return distance;
}

bool amt_is_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

bool amt_ends_with(const char *text, const char *ending) {
    return strlen(text) >= strlen(ending) &&
           strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}
