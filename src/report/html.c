#include "amtrain/report/html.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/text.h"
#include "amtrain/report/label.h"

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
