#ifndef AMTRAIN_BASE_SETTINGS_TABLE_H
#define AMTRAIN_BASE_SETTINGS_TABLE_H

#include "amtrain/base/settings.h"

typedef enum {
    SETTING_FLAG,    /* bool */
    SETTING_INTEGER, /* int */
    SETTING_NUMBER,  /* double */
    SETTING_CHOICE,  /* int */
    SETTING_PATH,    /* amt_path */
    SETTING_TEXT,    /* amt_path */
} setting_type;

typedef struct {
    const char *key;
    size_t offset;
    amt_scope scope;
    setting_type type;
    double least, most;
    const char *words; /* a choice's names, apart by ", "; or a number's name for 0 */
    const char *initial;
    const char *help;
} setting;

extern const setting amt_setting_table[];
extern const size_t amt_setting_count;

/* NULL if there is no such key. */
const setting *amt_setting_find(const char *key);

/* Appends the values that the setting takes, in words. */
void amt_setting_put_range(const setting *entry, amt_buffer *text);

#endif
