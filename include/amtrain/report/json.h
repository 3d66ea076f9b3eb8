/* What every writer and reader of JSON needs beside jansson. */
#ifndef AMTRAIN_REPORT_JSON_H
#define AMTRAIN_REPORT_JSON_H

#include <jansson.h>

#include "amtrain/base/buffer.h"

/* A string, with escapes for all that is invisible or not UTF-8. */
json_t *amt_json_visible(const char *text);

/* Rounded to a microsecond. */
json_t *amt_json_seconds(double seconds);

/* Appends the value and a newline. `flags` are jansson's. */
void amt_json_put(const json_t *value, size_t flags, amt_buffer *text);

/* These give "" and 0 for what is missing or of another type. */
const char *amt_json_text(const json_t *object, const char *key);
double amt_json_number(const json_t *object, const char *key);
int amt_json_int(const json_t *object, const char *key);

#endif
