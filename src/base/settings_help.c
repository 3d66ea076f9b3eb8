/* The table of settings, written out for people. */
#include <string.h>

#include "settings_table.h"

static void put_wrapped(amt_buffer *text, const char *prefix, const char *words) {
    enum { WIDTH = 74 };
    while (*words) {
        size_t length = strlen(words);
        if (length > WIDTH)
            for (length = WIDTH; length > 1 && words[length] != ' ';)
                length--;
        amt_put_format(text, "%s%.*s\n", prefix, (int)length, words);
        words += length + (words[length] == ' ');
    }
}

void amt_settings_put_help(amt_buffer *text) {
    for (size_t i = 0; i < amt_setting_count; i++) {
        const setting *entry = &amt_setting_table[i];
        amt_put_format(text, "  %s=%s  (", entry->key, entry->initial);
        amt_setting_put_range(entry, text);
        amt_put_format(text, ")\n");
        put_wrapped(text, "      ", entry->help);
    }
}

void amt_settings_put_comment(const char *key, amt_buffer *text) {
    put_wrapped(text, "# ", amt_setting_find(key)->help);
}

void amt_settings_put_reference(amt_buffer *text) {
    for (size_t i = 0; i < amt_setting_count; i++) {
        const setting *entry = &amt_setting_table[i];
        const size_t section = strcspn(entry->key, ".");
        if (i == 0 || strncmp(entry->key, entry[-1].key, section + 1) != 0)
            amt_put_format(
                text, "\n### %.*s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n",
                (int)section, entry->key);
        amt_put_format(text, "| `%s` | %s | ", entry->key, entry->initial);
        amt_setting_put_range(entry, text);
        amt_put_format(text, " | %s |\n", entry->help);
    }
}
