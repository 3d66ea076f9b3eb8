/* A first amtrain.yaml: the parts that were found, and the settings that are most often changed. */
#include <jansson.h>
#include <string.h>

#include "amtrain/base/log.h"
#include "amtrain/corpus/corpus.h"
#include "commands.h"

static const char *const usual_keys[] = {
    "recipe",          "corpus.unknown_words", "frontend.samprate", "model.senones",
    "model.densities", "model.states",         "train.max_skipped", "run.threads"};

/* Paths are kept relative, so that the folder can be moved. */
static const char *relative_path(const char *folder, const char *path) {
    const amt_path prefix = amt_path_join(folder, "");
    if (strcmp(path, folder) == 0)
        return ".";
    if (!prefix.text[0])
        return path[0] == '/' ? NULL : path;
    return strncmp(path, prefix.text, strlen(prefix.text)) == 0 ? path + strlen(prefix.text) : NULL;
}

static amt_status put_setting(const amt_settings *settings, const char *folder, const char *key,
                              bool in_force, amt_buffer *text, amt_error *error) {
    amt_buffer value = {0};
    amt_settings_put_value(settings, key, &value);
    const char *plain = amt_buffer_text(&value);
    char *absolute = NULL;
    if (amt_settings_is_path(key) && *plain) {
        const char *relative = relative_path(folder, plain);
        absolute = relative ? NULL : realpath(plain, NULL);
        plain = relative ? relative : absolute ? absolute : plain;
    }
    /* A JSON string is also a YAML one. */
    json_t *string = json_string(plain);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    const bool is_simple =
        *plain &&
        !plain[strspn(plain, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./")];
    amt_put_format(text, "\n");
    amt_settings_put_comment(key, text);
    amt_put_format(text, "%s%s: %s\n", in_force ? "" : "# ", key,
                   is_simple || !quoted ? plain : quoted);
    const amt_status status =
        quoted ? AMT_OK
               : AMT_FAIL(error, "the name %s is not UTF-8, which YAML needs; rename it", plain);
    json_decref(string);
    free(quoted);
    free(absolute);
    amt_buffer_free(&value);
    return status;
}

static bool is_usual(const char *key) {
    for (size_t i = 0; i < AMT_COUNT(usual_keys); i++)
        if (strcmp(usual_keys[i], key) == 0)
            return true;
    return false;
}

static amt_status put_settings(const amt_settings *settings, const char *folder, amt_buffer *text,
                               amt_error *error) {
    amt_put_format(text, "# Settings for amtrain. Paths start from this folder. Take the # off a "
                         "setting to change it;\n# `amtrain --help` lists them all.\n");
    for (size_t i = 0; amt_settings_key(i); i++) {
        const char *key = amt_settings_key(i);
        amt_buffer value = {0};
        amt_settings_put_value(settings, key, &value);
        const bool is_found =
            strcmp(key, "corpus.layout") == 0 || (amt_settings_is_path(key) && value.n);
        const bool in_force = is_found || amt_settings_origin(settings, key) == AMT_FROM_COMMAND;
        amt_buffer_free(&value);
        if (in_force || is_usual(key))
            AMT_TRY(put_setting(settings, folder, key, in_force, text, error));
    }
    return AMT_OK;
}

amt_status amt_command_init(amt_options *options, amt_error *error) {
    const amt_path path = amt_path_join(options->project, "amtrain.yaml");
    if (!amt_is_folder(options->project))
        return AMT_FAIL(error, "%s is not a folder; give the folder that holds the corpus",
                        options->project);
    if (amt_exists(path.text) || amt_is_link(path.text))
        return AMT_FAIL(error, "%s is there already; edit it, or remove it to have a new one",
                        path.text);
    amt_problems problems = {0};
    amt_buffer text = {0};
    amt_status status = amt_project_read(options->project, &options->settings, &problems, error);
    if (status == AMT_OK)
        status = amt_problems_judge(&problems, error);
    if (status == AMT_OK)
        status = put_settings(&options->settings, options->project, &text, error);
    if (status == AMT_OK)
        status = amt_file_replace(path.text, &text, AMT_DURABLE, error);
    if (status == AMT_OK)
        amt_log("wrote %s; `amtrain check` on the same folder looks the corpus over", path.text);
    amt_problems_free(&problems);
    amt_buffer_free(&text);
    return status;
}
