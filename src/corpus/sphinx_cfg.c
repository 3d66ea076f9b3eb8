/* What etc/sphinx_train.cfg means for amtrain's settings. */
#include <string.h>

#include "amtrain/frontend/params.h"
#include "cfg_variables.h"
#include "perl.h"
#include "project.h"

/* Stands for the project's folder in the script's values. */
#define HERE "\x01"

enum { MAX_CFG_BYTES = 1 << 20 };

typedef struct {
    const char *folder;
    amt_path path;
    amt_perl script;
    amt_settings *settings;
    amt_problems *problems;
    amt_buffer applied, unset;
    size_t last_doubt;
} translator;

/* The decoder's variables are given in full. */
static amt_path full_name(const char *name) {
    return amt_path_format(strncmp(name, "DEC_", 4) == 0 ? "%s" : "CFG_%s", name);
}

static const amt_perl_variable *find(const translator *self, const char *name) {
    return amt_perl_find(&self->script, full_name(name).text);
}

/* NULL if it is not assigned, or is in doubt, which is reported. */
static const char *value_of(translator *self, const char *name) {
    const amt_perl_variable *variable = find(self, name);
    if (variable && variable->doubt && variable->doubt != self->last_doubt)
        amt_problem_add(self->problems, AMT_BAD_PERL, "%s:%zu: $%s depends on this line",
                        self->path.text, self->last_doubt = variable->doubt, full_name(name).text);
    return variable && !variable->doubt ? amt_names_get(&self->script.values, variable->value)
                                        : NULL;
}

static bool is(translator *self, const char *name, const char *wanted) {
    const char *value = value_of(self, name);
    return strcmp(value ? value : amt_cfg_by_name(name)->template, wanted) == 0;
}

/* The folder given replaces CFG_BASE_DIR, also where a path spells that out. */
static amt_path path_of(translator *self, const char *name) {
    const char *value = value_of(self, name);
    const amt_perl_variable *variable = find(self, "BASE_DIR");
    const char *base =
        variable && !variable->doubt ? amt_names_get(&self->script.values, variable->value) : "";
    if (!value)
        return amt_path_format("%s", "");
    size_t skipped = value[0] == HERE[0];
    if (*base && strncmp(value, base, strlen(base)) == 0 &&
        (strchr("/\\", value[strlen(base)]) || strchr("/\\", base[strlen(base) - 1])))
        skipped = strlen(base);
    amt_path rest =
        amt_path_format("%s", value + skipped + (skipped ? strspn(value + skipped, "/\\") : 0));
    amt_turn_backslashes(rest.text);
    return amt_path_join(self->folder, rest.text);
}

static size_t line_of(const translator *self, const char *name) {
    return find(self, name) ? find(self, name)->line : 0;
}

static amt_path key_of(const char *key) {
    return amt_path_format(key[0] == '-' ? "frontend.%s" : "%s", key + (key[0] == '-'));
}

static void set(translator *self, const char *name, const char *key, const char *value) {
    amt_error error;
    const amt_status status =
        key[0] == '-' ? amt_params_apply(self->settings, key + 1, value, AMT_FROM_CFG, &error)
                      : amt_settings_set(self->settings, key, value, AMT_FROM_CFG, "", &error);
    const amt_path full = key_of(key);
    amt_buffer held = {0};
    amt_settings_put_value(self->settings, full.text, &held);
    if (status != AMT_OK)
        amt_problem_add(self->problems, AMT_BAD_SETTING, "%s:%zu: $%s: %s", self->path.text,
                        line_of(self, name), full_name(name).text, error.message);
    else if (held.n && amt_settings_origin(self->settings, full.text) > AMT_FROM_CFG &&
             strcmp(amt_buffer_text(&held), value) != 0)
        amt_problem_add(self->problems, AMT_NOTE_NO_EFFECT, "%s:%zu: $%s, as %s is set to %s",
                        self->path.text, line_of(self, name), full_name(name).text, full.text,
                        amt_buffer_text(&held));
    else if (!amt_settings_is_path(full.text))
        amt_put_format(&self->applied, " %s=%.40s", name, value);
    amt_buffer_free(&held);
}

/* A value that the user left as it was counts as unset, unless SphinxTrain is to be imitated, or it
 * tells how .mfc files were made. */
static bool counts(translator *self, const amt_cfg_variable *mapping) {
    const char *value = value_of(self, mapping->name);
    const bool is_fact = mapping->key[0] == '-' && self->settings->corpus.features.text[0];
    return value && (self->settings->recipe == AMT_RECIPE_SPHINXTRAIN || is_fact ||
                     !amt_cfg_is_template(mapping, value));
}

static bool takes(translator *self, const amt_cfg_variable *mapping) {
    const bool applied = counts(self, mapping);
    if (!applied && value_of(self, mapping->name))
        amt_put_format(&self->unset, " %s", mapping->name);
    return applied;
}

static bool applies(translator *self, const char *name) {
    return takes(self, amt_cfg_by_name(name));
}

/* The template names a filler dictionary, a phone list and the decoder's files whether or not the
 * project has them. */
static void apply_path(translator *self, const amt_cfg_variable *mapping) {
    amt_path path = path_of(self, mapping->name);
    const bool is_optional = strncmp(mapping->name, "DEC_", 4) == 0 ||
                             strcmp(mapping->key, "corpus.fillers") == 0 ||
                             strcmp(mapping->key, "corpus.phones") == 0 ||
                             (strcmp(mapping->key, "corpus.dictionary") == 0 &&
                              self->settings->corpus.unknown_words == AMT_UNKNOWN_SPELL);
    if (path.text[0] && (amt_find_plain_or_zipped(&path) || !is_optional))
        set(self, mapping->name, mapping->key, path.text);
    else if (path.text[0])
        amt_problem_add(self->problems, AMT_NOTE_NO_EFFECT, "%s:%zu: $%s, as there is no file %s",
                        self->path.text, line_of(self, mapping->name),
                        full_name(mapping->name).text, path.text);
}

/* The template has a size and features for each type of model. They mean nothing for another. */
static void apply_shape(translator *self) {
    const int type = self->settings->model.type;
    const amt_cfg_variable size = {"FINAL_NUM_DENSITIES",
                                   type == AMT_MODEL_SEMI  ? "256"
                                   : type == AMT_MODEL_PTM ? "64"
                                                           : "8",
                                   "model.densities"},
                           features = {"FEATURE",
                                       type == AMT_MODEL_CONTINUOUS ? "1s_c_d_dd" : "s2_4x", "*"};
    if (!is(self, "HMM_TYPE",
            type == AMT_MODEL_SEMI  ? ".semi."
            : type == AMT_MODEL_PTM ? ".ptm."
                                    : ".cont."))
        return;
    if (takes(self, &size))
        set(self, size.name, size.key, value_of(self, size.name));
    if (takes(self, &features))
        set(self, features.name, "-feat", value_of(self, features.name));
    if (type != AMT_MODEL_CONTINUOUS && applies(self, "SVSPEC"))
        set(self, "SVSPEC", "model.streams", value_of(self, "SVSPEC"));
}

/* If the variable says yes, and the recipe's own stages lack this one. */
static void need_stage(translator *self, const char *variable, const char *name, int place) {
    amt_settings *settings = self->settings;
    bool is_there = false;
    for (int i = 0; i < settings->n_stages; i++)
        is_there |= strcmp(settings->stages[i].name, name) == 0;
    if (!is(self, variable, "yes") || is_there || settings->stages_origin > AMT_FROM_CFG)
        return;
    memmove(settings->stages + place + 1, settings->stages + place,
            (size_t)(settings->n_stages++ - place) * sizeof *settings->stages);
    settings->stages[place] = (amt_stage){.n_settings = 0};
    snprintf(settings->stages[place].name, sizeof settings->stages->name, "%s", name);
    amt_put_format(&self->applied, " %s=yes (%s)", variable, name);
}

static void apply_model(translator *self) {
    if (applies(self, "HMM_TYPE"))
        set(self, "HMM_TYPE", "model.type",
            is(self, "HMM_TYPE", ".semi.")   ? "semi"
            : is(self, "HMM_TYPE", ".ptm.")  ? "ptm"
            : is(self, "HMM_TYPE", ".cont.") ? "continuous"
                                             : value_of(self, "HMM_TYPE"));
    apply_shape(self);
    if (is(self, "FULLVAR", "yes"))
        amt_problem_add(
            self->problems, AMT_BAD_SETTING,
            "%s:%zu: PocketSphinx cannot load full covariances; set $CFG_FULLVAR = 'no'",
            self->path.text, line_of(self, "FULLVAR"));

    if (is(self, "CD_TRAIN", "no") && applies(self, "CD_TRAIN")) {
        set(self, "CD_TRAIN", "model.triphones", "no");
        if (applies(self, "CI_MGAU") && is(self, "CI_MGAU", "no") &&
            self->settings->model.type == AMT_MODEL_CONTINUOUS)
            set(self, "CI_MGAU", "model.densities", "1");
    } else if (is(self, "CI_MGAU", "yes")) {
        amt_problem_add(self->problems, AMT_NOTE_NO_EFFECT, "%s:%zu: $CFG_CI_MGAU", self->path.text,
                        line_of(self, "CI_MGAU"));
    }
    if (is(self, "MAKE_QUESTS", "no"))
        set(self, "QUESTION_SET", "trees.questions", path_of(self, "QUESTION_SET").text);
    if (is(self, "LDA_MLLT", "yes") && applies(self, "LDA_DIMENSION"))
        set(self, "LDA_DIMENSION", "model.dimensions", value_of(self, "LDA_DIMENSION"));
    /* Each goes right after the monophones, and so before the one above it. */
    need_stage(self, "LDA_MLLT", "mllt", 1);
    need_stage(self, "LDA_MLLT", "lda", 1);
    need_stage(self, "FORCEDALIGN", "align", 1);
    need_stage(self, "MMIE", "mmi", self->settings->n_stages);
}

static void list_inert(translator *self) {
    for (size_t i = 0; i < self->script.variables.n; i++) {
        const char *name = amt_names_get(&self->script.names, i),
                   *value = amt_names_get(&self->script.values, self->script.variables.at[i].value);
        if (strncmp(name, "CFG_", 4) != 0 || amt_cfg_is_plumbing(name + 4))
            continue;
        const amt_cfg_variable *mapping = amt_cfg_by_name(name + 4);
        if (!mapping || (!mapping->key && !amt_cfg_is_template(mapping, value)))
            amt_problem_add(self->problems, AMT_NOTE_NO_EFFECT, "%s:%zu: $%.100s = %.100s",
                            self->path.text, self->script.variables.at[i].line, name, value);
    }
}

/* Older projects keep their front end here. In newer ones it holds names for the script to fill. */
static void read_param(void *context, char *line, amt_place place) {
    translator *self = context;
    const char *name = amt_text_field(&line), *value = amt_text_field(&line);
    if (name[0] != '-' || !value || strncmp(value, "__", 2) == 0)
        return;
    /* The same setting in the script, which wins if it counts. */
    const amt_cfg_variable *twin = amt_cfg_by_key(name);
    const bool is_beaten = twin && counts(self, twin),
               is_fact = self->settings->corpus.features.text[0];
    if (is_beaten ? strcmp(value_of(self, twin->name), value) == 0
                  : twin && !is_fact && amt_cfg_is_template(twin, value))
        return;
    amt_error error;
    if (is_beaten || strcmp(name, "-feat") == 0 || !amt_settings_has(key_of(name).text))
        amt_problem_add(self->problems, AMT_NOTE_NO_EFFECT, AMT_PLACE "%.100s", AMT_AT(place),
                        name);
    else if (amt_params_apply(self->settings, name + 1, value, AMT_FROM_CFG, &error) != AMT_OK)
        amt_problem_add(self->problems, AMT_BAD_SETTING, AMT_PLACE "%s", AMT_AT(place),
                        error.message);
    else
        amt_put_format(&self->applied, " %s=%.40s", name, value);
}

/* What neither file names, an older project's sphinx_fe took from its own defaults. */
static void apply_params(translator *self) {
    static const char *const defaults[][3] = {{"NUM_FILT", "nfilt", "40"},
                                              {"LO_FILT", "lowerf", "133.33334"},
                                              {"HI_FILT", "upperf", "6855.4976"},
                                              {"TRANSFORM", "transform", "legacy"},
                                              {"LIFTER", "lifter", "0"}};
    const amt_path params = path_of(self, "FEATPARAMS");
    amt_error unused;
    if (!amt_exists(params.text))
        return;
    for (size_t i = 0; i < AMT_COUNT(defaults) && self->settings->corpus.features.text[0]; i++)
        if (!find(self, defaults[i][0]))
            amt_params_apply(self->settings, defaults[i][1], defaults[i][2], AMT_FROM_CFG, &unused);
    amt_read_entries(params.text, read_param, self, self->problems);
}

/* Those that become `corpus` settings, or the others. */
static void apply_mappings(translator *self, bool of_corpus) {
    for (const amt_cfg_variable *mapping = amt_cfg_training; mapping->name; mapping++) {
        if (!mapping->key || mapping->key[0] == '*' ||
            (strncmp(mapping->key, "corpus.", strlen("corpus.")) == 0) != of_corpus)
            continue;
        if (!mapping->template)
            apply_path(self, mapping);
        else if (applies(self, mapping->name))
            set(self, mapping->name, mapping->key, value_of(self, mapping->name));
    }
}

static void apply_corpus(translator *self) {
    if (self->script.doubt)
        amt_problem_add(self->problems, AMT_BAD_PERL,
                        "%s:%zu: this line loads other code, or leaves a quote or a brace open",
                        self->path.text, self->script.doubt);
    apply_mappings(self, true);
    if (is(self, "WAVFILE_TYPE", "raw") && applies(self, "WAVFILE_TYPE"))
        set(self, "WAVFILE_TYPE", "corpus.raw", "yes");
}

static void translate_decoding(translator *self) {
    apply_corpus(self);
    for (const amt_cfg_variable *mapping = amt_cfg_decoding; mapping->name; mapping++) {
        if (!mapping->template)
            apply_path(self, mapping);
        else if (counts(self, mapping))
            set(self, mapping->name, mapping->key, value_of(self, mapping->name));
    }
}

static void translate_training(translator *self) {
    apply_corpus(self);
    const amt_path features = find(self, "FEATFILES_DIR") ? path_of(self, "FEATFILES_DIR")
                                                          : amt_path_join(self->folder, "feat");
    amt_choose_sources(self->folder, features.text, &self->settings->corpus);
    apply_mappings(self, false);
    apply_model(self);
    apply_params(self);
    list_inert(self);
    amt_problem_add(self->problems, AMT_NOTE_SETTINGS, "%s gives the files' places%s%s",
                    self->path.text, self->applied.n ? ", and" : "",
                    amt_buffer_text(&self->applied));
    if (self->unset.n)
        amt_problem_add(self->problems, AMT_NOTE_SETTINGS,
                        "amtrain's defaults apply where it equals SphinxTrain's template "
                        "(recipe=sphinxtrain would take these too):%s",
                        amt_buffer_text(&self->unset));
}

static void apply_cfg(const char *folder, void (*translate)(translator *), amt_settings *settings,
                      amt_problems *problems) {
    translator self = {.folder = folder,
                       .path = amt_path_join(folder, "etc/sphinx_train.cfg"),
                       .script = {.pinned = "CFG_BASE_DIR", .pinned_value = HERE},
                       .settings = settings,
                       .problems = problems};
    if (!amt_exists(self.path.text))
        return;
    amt_buffer source = {0};
    amt_error error;
    if (amt_file_read(self.path.text, &source, &error) != AMT_OK) {
        amt_problem_add(problems, AMT_BAD_FILE, "%s", error.message);
    } else if (source.n > MAX_CFG_BYTES || strlen(amt_buffer_text(&source)) != source.n) {
        amt_problem_add(problems, AMT_BAD_FILE,
                        "%s is not UTF-8 text of at most %d bytes; save it as UTF-8",
                        self.path.text, MAX_CFG_BYTES);
    } else {
        amt_perl_read(&self.script, amt_buffer_text(&source));
        translate(&self);
    }
    amt_buffer_free(&source);
    amt_buffer_free(&self.applied);
    amt_buffer_free(&self.unset);
    amt_perl_free(&self.script);
}

void amt_apply_sphinx_cfg(const char *folder, amt_settings *settings, amt_problems *problems) {
    apply_cfg(folder, translate_training, settings, problems);
}

void amt_apply_decoding_cfg(const char *folder, amt_settings *settings, amt_problems *problems) {
    apply_cfg(folder, translate_decoding, settings, problems);
}
