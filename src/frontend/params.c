#include "amtrain/frontend/params.h"

#include <string.h>

#include "amtrain/base/text.h"

static const char *const keys[] = {
    "samprate",      "frate",     "wlen",     "nfft", "alpha",        "nfilt",     "lowerf",
    "upperf",        "transform", "lifter",   "ncep", "remove_noise", "remove_dc", "dither",
    "round_filters", "unit_area", "doublebw", "feat", "cmn",          "varnorm"};

void amt_params_put(const amt_frontend_settings *frontend, const amt_space *space,
                    const float *mean_cepstrum, amt_buffer *text) {
    amt_settings settings = {.frontend = *frontend};
    settings.frontend.feat = space->feat;
    for (size_t i = 0; i < AMT_COUNT(keys); i++) {
        amt_put_format(text, "-%s ", keys[i]);
        amt_settings_put_value(&settings, amt_path_format("frontend.%s", keys[i]).text, text);
        amt_put_format(text, "\n");
    }
    amt_buffer svspec = {0};
    amt_space_put_svspec(space, &svspec);
    if (svspec.n)
        amt_put_format(text, "-svspec %s\n", amt_buffer_text(&svspec));
    amt_buffer_free(&svspec);
    amt_put_format(text, "-ceplen %d\n-remove_silence no\n-agc none\n-cmninit ", frontend->ncep);
    for (int c = 0; c < frontend->ncep; c++)
        amt_put_format(text, "%.2f%s", mean_cepstrum[c], c + 1 < frontend->ncep ? "," : "\n");
}

amt_status amt_params_apply(amt_settings *settings, const char *name, const char *value,
                            amt_origin origin, amt_error *error) {
    if (strcmp(name, "svspec") == 0)
        return amt_settings_set(settings, "model.streams", value, origin, "", error);
    if (strcmp(name, "ldadim") == 0 && strcmp(value, "0") != 0)
        return amt_settings_set(settings, "model.dimensions", value, origin, "", error);
    if (strcmp(name, "agc") == 0 && strcmp(value, "none") != 0)
        return AMT_FAIL(error, "agc %.100s is not supported; only none is", value);
    if (strcmp(name, "cmn") == 0 && strcmp(value, "none") != 0)
        value = "batch"; /* the other kinds differ only in decoding a stream */
    if (strcmp(name, "nfft") == 0 && strcmp(value, "0") == 0)
        value = "auto";
    const amt_path key =
        amt_path_format("frontend.%s", strcmp(name, "ceplen") == 0 ? "ncep" : name);
    return amt_settings_has(key.text)
               ? amt_settings_set(settings, key.text, value, origin, "", error)
               : AMT_OK;
}

static amt_status read_param_line(void *settings, char *line, size_t number, amt_error *error) {
    (void)number;
    for (const char *name; (name = amt_text_field(&line)) && name[0] != '#';) {
        const char *value = amt_text_field(&line);
        if (name[0] != '-' || !value)
            return AMT_FAIL(error, "the line should read `-key value`");
        AMT_TRY(amt_params_apply(settings, name + 1, value, AMT_FROM_FILE, error));
    }
    return AMT_OK;
}

amt_status amt_params_read(const char *path, amt_settings *settings, amt_error *error) {
    amt_settings found;
    amt_settings_init(&found);
    found.frontend.nfilt = 40;
    found.frontend.lowerf = 133.33334;
    found.frontend.upperf = 6855.4976;
    found.frontend.transform = AMT_TRANSFORM_LEGACY;
    found.frontend.lifter = 0;
    found.frontend.remove_noise = true;
    found.model.dimensions = AMT_MAX_DIMS;
    AMT_TRY(amt_text_read(path, read_param_line, &found, error));
    settings->frontend = found.frontend;
    settings->model.streams = found.model.streams;
    settings->model.dimensions = found.model.dimensions;
    return AMT_OK;
}
