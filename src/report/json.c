#include "amtrain/report/json.h"

#include <limits.h>
#include <math.h>

#include "amtrain/base/text.h"

json_t *amt_json_visible(const char *text) {
    amt_buffer visible = {0};
    amt_put_visible(&visible, text);
    json_t *string = json_string(amt_buffer_text(&visible));
    amt_buffer_free(&visible);
    return string;
}

json_t *amt_json_seconds(double seconds) {
    return json_real(round(seconds * 1e6) / 1e6);
}

static int append(const char *bytes, size_t size, void *text) {
    amt_put(text, bytes, size);
    return 0;
}

void amt_json_put(const json_t *value, size_t flags, amt_buffer *text) {
    json_dump_callback(value, append, text, flags);
    amt_put(text, "\n", 1);
}

const char *amt_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double amt_json_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

int amt_json_int(const json_t *object, const char *key) {
    return (int)fmin(fmax(amt_json_number(object, key), 0), INT_MAX);
}
