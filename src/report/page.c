#include "amtrain/report/page.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/text.h"

static void put_text(amt_buffer *html, const char *text, size_t limit) {
    size_t size = strnlen(text, limit);
    while (size && (text[size] & 0xC0) == 0x80) /* within a character */
        size--;
    amt_buffer cut = {0}, visible = {0};
    amt_put(&cut, text, size);
    amt_put_visible(&visible, amt_buffer_text(&cut));
    for (const char *at = amt_buffer_text(&visible); *at;) {
        const size_t n_plain = strcspn(at, "<>&\"'");
        amt_put(html, at, n_plain);
        at += n_plain;
        if (*at)
            amt_put_format(html, "&#%d;", *at++);
    }
    if (text[size])
        amt_put_format(html, "&hellip;");
    amt_buffer_free(&cut);
    amt_buffer_free(&visible);
}

/* `spec` is what follows a "%". Returns what follows the conversion. */
static const char *convert(amt_buffer *html, const char *spec, va_list *arguments) {
    int precision = -1;
    if (spec[0] == '.' && spec[1] == '*')
        precision = va_arg(*arguments, int);
    else if (spec[0] == '.')
        precision = (int)strtol(spec + 1, NULL, 10);
    spec += strspn(spec, ".*0123456789z");
    if (*spec == 's')
        put_text(html, va_arg(*arguments, const char *), (size_t)(ptrdiff_t)precision);
    else if (*spec == 'u')
        amt_put_format(html, "%s", amt_label_count(va_arg(*arguments, size_t)).text);
    else if (*spec == 'd')
        amt_put_format(html, "%d", va_arg(*arguments, int));
    else if (*spec == '%')
        amt_put(html, spec, 1);
    else
        amt_put_format(html, *spec == 'f' ? "%.*f" : "%.*g", precision, va_arg(*arguments, double));
    return spec + 1;
}

void amt_html(amt_buffer *html, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        const size_t n_plain = strcspn(format, "%");
        amt_put(html, format, n_plain);
        format += n_plain;
        if (*format)
            format = convert(html, format + 1, &arguments);
    }
    va_end(arguments);
}

void amt_html_table(amt_buffer *html, const char *headings) {
    amt_label copy = amt_label_format("%s", headings);
    amt_html(html, "<table>\n<tr>");
    for (char *rest = copy.text, *heading; (heading = strsep(&rest, "|"));)
        amt_html(html, *heading == '#' ? "<th class=n>%s" : "<th>%s", heading + (*heading == '#'));
    amt_html(html, "\n");
}

void amt_html_bar(amt_buffer *html, double share, const char *colour) {
    amt_html(html,
             "<td class=bar><svg><rect class='%s' width='%.1f%%' height='100%%' rx='2'/></svg>",
             colour, 100 * fmin(fmax(share, 0), 1));
}

void amt_html_more(amt_buffer *html, size_t n, size_t n_shown, const char *file) {
    if (n > n_shown)
        amt_html(html, "<p class=more>%zu more in <a href='%s'>%s</a>.</p>\n", n - n_shown, file,
                 file);
}

amt_label amt_label_format(const char *format, ...) {
    amt_label label;
    AMT_FORMAT_INTO(label.text, format);
    return label;
}

amt_label amt_label_count(size_t count) {
    const amt_label digits = amt_label_format("%zu", count);
    amt_label label = {""};
    char *to = label.text;
    for (const char *digit = digits.text; *digit; *to++ = *digit++)
        if (digit > digits.text && strlen(digit) % 3 == 0)
            *to++ = ',';
    return label;
}

amt_label amt_label_seconds(double seconds) {
    if (seconds < 0.9995)
        return amt_label_format(seconds > 0 ? "%.0f ms" : "0", 1e3 * seconds);
    if (seconds < 59.95)
        return amt_label_format("%.3g s", seconds);
    const bool has_hours = seconds >= 3599.5;
    const double small = round(has_hours ? seconds / 60 : seconds);
    const amt_label large = amt_label_format("%.0f %s", floor(small / 60), has_hours ? "h" : "min");
    return fmod(small, 60) == 0 ? large
                                : amt_label_format("%s %.0f %s", large.text, fmod(small, 60),
                                                   has_hours ? "min" : "s");
}

void amt_page_free(amt_page *page) {
    amt_buffer_free(&page->tiles);
    amt_buffer_free(&page->contents);
    amt_buffer_free(&page->body);
}

void amt_page_tile(amt_page *page, const char *name, amt_label value, amt_label remark) {
    amt_html(&page->tiles, "<div>%s<b>%s</b>%s</div>\n", name, value.text, remark.text);
}

amt_buffer *amt_page_section(amt_page *page, const char *id, const char *title) {
    amt_html(&page->contents, "<a href='#%s'>%s</a>\n", id, title);
    amt_html(&page->body, "<h2 id='%s'>%s</h2>\n", id, title);
    return &page->body;
}

void amt_page_append(amt_page *page, const amt_page *more) {
    amt_put(&page->tiles, more->tiles.at, more->tiles.n);
    amt_put(&page->contents, more->contents.at, more->contents.n);
    amt_put(&page->body, more->body.at, more->body.n);
}
