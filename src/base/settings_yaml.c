/* Settings and stages from YAML: users' files, and the recipes of conf/recipes. */
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "amtrain/base/names.h"
#include "amtrain/base/settings.h"

enum { MAX_FILE_BYTES = 1 << 20, KEY_SIZE = 128 };

static const char *const recipes[] = {[AMT_RECIPE_DEFAULT] =
#include "recipes/default.inc"
                                          ,
                                      [AMT_RECIPE_FAST] =
#include "recipes/fast.inc"
                                          ,
                                      [AMT_RECIPE_BEST] =
#include "recipes/best.inc"
                                          , [AMT_RECIPE_SPHINXTRAIN] =
#include "recipes/sphinxtrain.inc"
};

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    size_t line;
    amt_settings *settings;
    amt_origin origin;
    const char *folder;
    amt_names keys;
    amt_error *error;
} yaml_reader;

static amt_status advance(yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        if (reader->parser.error != YAML_READER_ERROR)
            reader->line = reader->parser.problem_mark.line + 1;
        return AMT_FAIL(
            reader->error,
            "this is not valid YAML (%s); write UTF-8 lines of `key: value`, indented with spaces",
            reader->parser.problem);
    }
    reader->line = reader->event.start_mark.line + 1;
    if (reader->event.type == YAML_ALIAS_EVENT)
        return AMT_FAIL(reader->error, "aliases are not supported; write the value out");
    return AMT_OK;
}

static bool at(const yaml_reader *reader, yaml_event_type_t type) {
    return reader->event.type == type;
}

static const char *scalar(const yaml_reader *reader) {
    return (const char *)reader->event.data.scalar.value;
}

/* Reads the next key of a mapping and moves to its value. At the mapping's end the key is "". */
static amt_status next_key(yaml_reader *reader, const char *section, char key[KEY_SIZE]) {
    key[0] = 0;
    AMT_TRY(advance(reader));
    if (at(reader, YAML_MAPPING_END_EVENT))
        return AMT_OK;
    if (!at(reader, YAML_SCALAR_EVENT) || !*scalar(reader))
        return AMT_FAIL(reader->error, "a setting's key should stand here, as in `key: value`");
    snprintf(key, KEY_SIZE, "%.60s%s%.60s", section, *section ? "." : "", scalar(reader));
    const size_t line = reader->line;
    AMT_TRY(advance(reader));
    reader->line = line;
    return AMT_OK;
}

static amt_status expect_scalar(yaml_reader *reader, const char *key) {
    if (!at(reader, YAML_SCALAR_EVENT))
        return AMT_FAIL(reader->error, "%s takes one plain value, as in `key: value`", key);
    return AMT_OK;
}

static amt_status read_stage_setting(yaml_reader *reader, amt_stage *stage, const char *key) {
    /* The value is checked on a copy, to keep it out of the other stages. */
    amt_settings scratch = *reader->settings;
    AMT_TRY(amt_settings_set(&scratch, key, scalar(reader), AMT_FROM_DEFAULT, "", reader->error));
    if (amt_settings_scope(key) < AMT_SHAPES_PASSES)
        return AMT_FAIL(reader->error, "%s holds for the whole run; move it out of the stage", key);
    if (stage->n_settings == AMT_MAX_STAGE_SETTINGS ||
        strlen(scalar(reader)) >= sizeof stage->settings->value)
        return AMT_FAIL(reader->error, "a stage takes at most %d settings of %zu characters each",
                        AMT_MAX_STAGE_SETTINGS, sizeof stage->settings->value - 1);
    snprintf(stage->settings[stage->n_settings].key, sizeof stage->settings->key, "%.47s", key);
    snprintf(stage->settings[stage->n_settings++].value, sizeof stage->settings->value, "%s",
             scalar(reader));
    return AMT_OK;
}

/* Either `- NAME`, or `- {stage: NAME, key: value, ...}`. */
static amt_status read_stage(yaml_reader *reader, amt_stage *stage) {
    memset(stage, 0, sizeof *stage);
    if (at(reader, YAML_SCALAR_EVENT))
        snprintf(stage->name, sizeof stage->name, "%s", scalar(reader));
    for (bool more = at(reader, YAML_MAPPING_START_EVENT); more;) {
        char key[KEY_SIZE];
        AMT_TRY(next_key(reader, "", key));
        more = key[0];
        if (more)
            AMT_TRY(expect_scalar(reader, key));
        if (strcmp(key, "stage") == 0)
            snprintf(stage->name, sizeof stage->name, "%s", scalar(reader));
        else if (more)
            AMT_TRY(read_stage_setting(reader, stage, key));
    }
    if (!stage->name[0])
        return AMT_FAIL(reader->error, "this stage has no name; write `- NAME` or `- stage: NAME`");
    return AMT_OK;
}

static amt_status read_stages(yaml_reader *reader) {
    if (!at(reader, YAML_SEQUENCE_START_EVENT))
        return AMT_FAIL(reader->error, "stages takes a list, with a line `- NAME` for each");
    amt_settings *settings = reader->settings;
    for (int n = 0;; n++) {
        AMT_TRY(advance(reader));
        if (at(reader, YAML_SEQUENCE_END_EVENT))
            return AMT_OK;
        if (n == AMT_MAX_STAGES)
            return AMT_FAIL(reader->error, "a recipe has at most %d stages", AMT_MAX_STAGES);
        amt_stage stage;
        AMT_TRY(read_stage(reader, &stage));
        if (reader->origin >= settings->stages_origin) {
            settings->stages[n] = stage;
            settings->n_stages = n + 1;
            settings->stages_origin = reader->origin;
        }
    }
}

static amt_status read_value(yaml_reader *reader, const char *key) {
    if (amt_names_find(&reader->keys, key) >= 0)
        return AMT_FAIL(reader->error, "%s is set twice; keep one", key);
    amt_names_add(&reader->keys, key);
    if (strcmp(key, "stages") == 0)
        return read_stages(reader);
    if (amt_settings_has(key))
        AMT_TRY(expect_scalar(reader, key));
    const char *value = at(reader, YAML_SCALAR_EVENT) ? scalar(reader) : "";
    if (at(reader, YAML_SCALAR_EVENT) && !*value && amt_settings_has_section(key))
        return AMT_OK; /* all its lines are commented out */
    if (amt_settings_has_section(key))
        return AMT_FAIL(reader->error,
                        "%s is a section; end this line at its colon, and indent its settings "
                        "below with plain spaces",
                        key);
    return amt_settings_set(reader->settings, key, value, reader->origin, reader->folder,
                            reader->error);
}

/* Sections do not nest, so this needs no recursion. */
static amt_status read_mapping(yaml_reader *reader) {
    char section[KEY_SIZE] = "", key[KEY_SIZE];
    for (;;) {
        AMT_TRY(next_key(reader, section, key));
        if (!key[0] && !section[0])
            return AMT_OK;
        const bool opens_section =
            at(reader, YAML_MAPPING_START_EVENT) && !section[0] && !amt_settings_has(key);
        if (!key[0] || opens_section)
            memcpy(section, key, strlen(key) + 1);
        else
            AMT_TRY(read_value(reader, key));
    }
}

static amt_status read_stream(yaml_reader *reader) {
    do {
        AMT_TRY(advance(reader));
        if (at(reader, YAML_MAPPING_START_EVENT))
            AMT_TRY(read_mapping(reader));
        else if (at(reader, YAML_SEQUENCE_START_EVENT) ||
                 (at(reader, YAML_SCALAR_EVENT) && *scalar(reader)))
            return AMT_FAIL(
                reader->error,
                "settings should stand here, as `key: value` with a space after the colon");
    } while (!at(reader, YAML_STREAM_END_EVENT));
    return AMT_OK;
}

static amt_status read_text(amt_settings *settings, const char *name, amt_reader text,
                            amt_origin origin, amt_error *error) {
    const amt_path folder = amt_path_parent(name);
    yaml_reader reader = {
        .line = 1, .settings = settings, .origin = origin, .folder = folder.text, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, text.start, text.size);
    const amt_status status = read_stream(&reader);
    if (status != AMT_OK)
        amt_error_locate(error, "%s:%zu", name, reader.line);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    amt_names_free(&reader.keys);
    return status;
}

amt_status amt_settings_read(amt_settings *settings, const char *path, amt_error *error) {
    amt_buffer text = {0};
    amt_status status = amt_file_read(path, &text, error);
    if (status == AMT_OK && text.n > MAX_FILE_BYTES)
        status = AMT_FAIL(
            error,
            "%s is over the limit of %d bytes for settings; name a YAML file or a project's folder",
            path, MAX_FILE_BYTES);
    if (status == AMT_OK)
        status = read_text(settings, path, amt_reader_of(text.at, text.n), AMT_FROM_FILE, error);
    amt_buffer_free(&text);
    return status;
}

amt_status amt_settings_apply_recipe(amt_settings *settings, amt_error *error) {
    const char *text = recipes[settings->recipe];
    return read_text(settings, "the recipe", amt_reader_of(text, strlen(text)), AMT_FROM_RECIPE,
                     error);
}
