/* Setting and showing values, as the table directs. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "amtrain/base/text.h"
#include "settings_table.h"

const setting *amt_setting_find(const char *key) {
    for (size_t i = 0; i < amt_setting_count; i++)
        if (strcmp(amt_setting_table[i].key, key) == 0)
            return &amt_setting_table[i];
    return NULL;
}

/* A key given without its section, or in the wrong one, is nearly as near as a misspelt one. */
static const char *nearest_key(const char *key) {
    const char *name = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < amt_setting_count; i++) {
        const char *known = amt_setting_table[i].key, *dot = strchr(known, '.');
        const size_t whole = amt_text_distance(key, known);
        const size_t last = 2 * amt_text_distance(name, dot ? dot + 1 : known) + 1;
        if (AMT_MIN(whole, last) < least) {
            least = AMT_MIN(whole, last);
            nearest = known;
        }
    }
    return nearest;
}

/* The place of `word` in a list apart by ", ", or -1. */
static int place_in(const char *list, const char *word) {
    for (int place = 0;; place++) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return place;
        if (!list[length])
            return -1;
        list += length + 2;
    }
}

static void put_choice(const char *list, int place, amt_buffer *text) {
    while (place--)
        list += strcspn(list, ",") + 2;
    amt_put(text, list, strcspn(list, ","));
}

static bool parse_number(const setting *entry, const char *value, double *number) {
    if (entry->words && strcasecmp(value, entry->words) == 0) {
        *number = 0;
        return true;
    }
    char *end = NULL;
    *number = strtod(value, &end);
    return end != value && !*end && *number >= entry->least && *number <= entry->most &&
           (entry->type == SETTING_NUMBER || *number == floor(*number));
}

typedef union {
    bool flag;
    int integer;
    double number;
    amt_path path;
} setting_value;

/* Returns the size of the parsed value, or 0 if it is bad. */
static size_t parse(const setting *entry, const char *value, const char *folder,
                    setting_value *parsed) {
    double number = 0;
    switch (entry->type) {
    case SETTING_FLAG:
        parsed->flag = place_in("yes, true, on, 1", value) >= 0;
        return parsed->flag || place_in("no, false, off, 0", value) >= 0 ? sizeof(bool) : 0;
    case SETTING_CHOICE:
        parsed->integer = place_in(entry->words, value);
        return parsed->integer >= 0 ? sizeof(int) : 0;
    case SETTING_INTEGER:
        if (!parse_number(entry, value, &number))
            return 0;
        parsed->integer = (int)number;
        return sizeof(int);
    case SETTING_NUMBER:
        return parse_number(entry, value, &parsed->number) ? sizeof(double) : 0;
    default:
        parsed->path = amt_path_join(entry->type == SETTING_PATH && *value ? folder : "", value);
        return strlen(parsed->path.text) < AMT_PATH_SIZE ? strlen(parsed->path.text) + 1 : 0;
    }
}

void amt_setting_put_range(const setting *entry, amt_buffer *text) {
    switch (entry->type) {
    case SETTING_FLAG:
        amt_put_format(text, "yes, no");
        break;
    case SETTING_CHOICE:
        amt_put_format(text, "%s", entry->words);
        break;
    case SETTING_INTEGER:
    case SETTING_NUMBER:
        amt_put_format(text, "%s%s%s%.9g to %.9g", entry->words ? entry->words : "",
                       entry->words ? ", or " : "",
                       entry->type == SETTING_INTEGER ? "whole numbers " : "", entry->least,
                       entry->most);
        break;
    default:
        amt_put_format(text, entry->type == SETTING_PATH ? "a path" : "text");
    }
}

amt_status amt_settings_set(amt_settings *settings, const char *key, const char *value,
                            amt_origin origin, const char *folder, amt_error *error) {
    const setting *entry = amt_setting_find(key);
    if (!entry)
        return AMT_FAIL(
            error,
            "there is no setting '%.100s'; did you mean '%s'? `amtrain --help` lists them all", key,
            nearest_key(key));
    setting_value parsed;
    const size_t size = parse(entry, value, folder, &parsed);
    if (!size) {
        amt_buffer range = {0};
        amt_setting_put_range(entry, &range);
        amt_error_set(error, "%s cannot be '%.100s'; it takes: %s", key, value,
                      amt_buffer_text(&range));
        amt_buffer_free(&range);
        return AMT_FAILED;
    }
    uint8_t *given = &settings->origins[entry - amt_setting_table];
    if (origin >= *given) {
        memcpy((char *)settings + entry->offset, &parsed, size);
        *given = (uint8_t)origin;
    }
    return AMT_OK;
}

void amt_settings_init(amt_settings *settings) {
    memset(settings, 0, sizeof *settings);
    amt_error unused;
    for (size_t i = 0; i < amt_setting_count; i++)
        amt_settings_set(settings, amt_setting_table[i].key, amt_setting_table[i].initial,
                         AMT_FROM_DEFAULT, "", &unused);
}

bool amt_settings_has(const char *key) {
    return amt_setting_find(key);
}

const char *amt_settings_key(size_t index) {
    return index < amt_setting_count ? amt_setting_table[index].key : NULL;
}

bool amt_settings_is_path(const char *key) {
    const setting *entry = amt_setting_find(key);
    return entry && entry->type == SETTING_PATH;
}

bool amt_settings_has_section(const char *name) {
    for (size_t i = 0; i < amt_setting_count; i++)
        if (strncmp(amt_setting_table[i].key, name, strlen(name)) == 0 &&
            amt_setting_table[i].key[strlen(name)] == '.')
            return true;
    return false;
}

amt_origin amt_settings_origin(const amt_settings *settings, const char *key) {
    return settings->origins[amt_setting_find(key) - amt_setting_table];
}

amt_scope amt_settings_scope(const char *key) {
    const setting *entry = amt_setting_find(key);
    return entry ? entry->scope : AMT_SHAPES_NOTHING;
}

static void put_number(const setting *entry, double number, amt_buffer *text) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, NULL) != number)
        snprintf(digits, sizeof digits, "%.17g", number);
    amt_put_format(text, "%s", number == 0 && entry->words ? entry->words : digits);
}

void amt_settings_put_value(const amt_settings *settings, const char *key, amt_buffer *text) {
    const setting *entry = amt_setting_find(key);
    if (!entry)
        return;
    const void *field = (const char *)settings + entry->offset;
    switch (entry->type) {
    case SETTING_FLAG:
        amt_put_format(text, *(const bool *)field ? "yes" : "no");
        break;
    case SETTING_CHOICE:
        put_choice(entry->words, *(const int *)field, text);
        break;
    case SETTING_INTEGER:
        put_number(entry, *(const int *)field, text);
        break;
    case SETTING_NUMBER:
        put_number(entry, *(const double *)field, text);
        break;
    default:
        amt_put_format(text, "%s", (const char *)field);
    }
}

void amt_settings_put_values(const amt_settings *settings, unsigned scopes, amt_buffer *text) {
    for (size_t i = 0; i < amt_setting_count; i++) {
        if (amt_setting_table[i].scope & scopes) {
            amt_put_format(text, "%s: ", amt_setting_table[i].key);
            amt_settings_put_value(settings, amt_setting_table[i].key, text);
            amt_put_format(text, "\n");
        }
    }
}

void amt_settings_for_stage(const amt_settings *settings, int stage, amt_settings *during) {
    const amt_stage *step = &settings->stages[stage];
    amt_error unused; /* the values were checked when the stage was read */
    *during = *settings;
    for (int i = 0; i < step->n_settings; i++)
        amt_settings_set(during, step->settings[i].key, step->settings[i].value,
                         settings->stages_origin, "", &unused);
}
