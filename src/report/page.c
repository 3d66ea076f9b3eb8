#include "amtrain/report/page.h"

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
