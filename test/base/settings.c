#include <string.h>

#include "base/settings_table.h"
#include "support/suite.h"

static amt_settings settings;

static amt_status read_yaml(const char *text) {
    amt_settings_init(&settings);
    write_text("project/p.yaml", text);
    return amt_settings_read(&settings, "project/p.yaml", &test_error);
}

static amt_status set(const char *key, const char *value) {
    return amt_settings_set(&settings, key, value, AMT_FROM_COMMAND, "", &test_error);
}

START_TEST(every_default_is_valid_and_reads_back) {
    amt_settings_init(&settings);
    for (size_t i = 0; i < amt_setting_count; i++) {
        const setting *entry = &amt_setting_table[i];
        ASSERT_OK(set(entry->key, entry->initial));
        amt_buffer shown = {0};
        amt_settings_put_value(&settings, entry->key, &shown);
        if (entry->type == SETTING_NUMBER)
            ck_assert_double_eq(strtod(amt_buffer_text(&shown), NULL),
                                strtod(entry->initial, NULL));
        else
            ck_assert_str_eq(amt_buffer_text(&shown), entry->initial);
        amt_buffer_free(&shown);
    }
}
END_TEST

START_TEST(sections_and_dotted_keys_are_the_same) {
    ASSERT_OK(read_yaml("\xEF\xBB\xBFmodel:\r\n  senones: 300 # many\r\n  skips: true\r\n"
                        "model.densities: 12\r\ntrain:\r\ncorpus: {audio: sound, dictionary: /d}"));
    ck_assert_int_eq(settings.model.senones, 300);
    ck_assert_int_eq(settings.model.densities, 12);
    ck_assert(settings.model.skips);
    ck_assert_str_eq(settings.corpus.audio.text, "project/sound");
    ck_assert_str_eq(settings.corpus.dictionary.text, "/d");
}
END_TEST

START_TEST(errors_give_the_line_and_the_nearest_key) {
    static const char *const cases[][2] = {
        {"\nmodel:\n  senons: 3\n",
         "p.yaml:3: there is no setting 'model.senons'; did you mean 'model.senones'"},
        {"densities: 3\n",
         "p.yaml:1: there is no setting 'densities'; did you mean 'model.densities'"},
        {"modle:\n  states: 3\n",
         "p.yaml:2: there is no setting 'modle.states'; did you mean 'model.states'"},
        {"\n\nmodel.densities: 999\n",
         "p.yaml:3: model.densities cannot be '999'; it takes: auto, or whole numbers 1 to 256"},
        {"model.states: 3.5\n", "p.yaml:1: model.states cannot be '3.5'"},
        {"search.beam: nan\n", "search.beam cannot be 'nan'"},
        {"recipe: quick\n", "it takes: default, fast, best, sphinxtrain"},
        {"model.states: 3\nmodel:\n  states: 5\n", "p.yaml:3: model.states is set twice"},
        {"model.states: [3]\n", "model.states takes one plain value"},
        {"model:\n\tstates: 3\n", "p.yaml:2: this is not valid YAML"},
        {"model: 3\n", "p.yaml:1: model is a section"},
        {"model.states=3\n", "p.yaml:1: settings should stand here"},
        {"recipe: &a fast\nrun.kernel: *a\n", "p.yaml:2: aliases are not supported"},
        {"stages:\n  - {stage: trees, frontend.nfilt: 30}\n",
         "p.yaml:2: frontend.nfilt holds for the whole run"},
    };
    for (size_t i = 0; i < AMT_COUNT(cases); i++)
        ASSERT_FAILS(read_yaml(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(the_command_beats_the_file_which_beats_the_recipe) {
    amt_settings_init(&settings);
    ASSERT_OK(set("model.senones", "11"));
    write_text("p.yaml", "recipe: sphinxtrain\nmodel: {senones: 22, densities: 33}\n");
    ASSERT_OK(amt_settings_read(&settings, "p.yaml", &test_error));
    ASSERT_OK(amt_settings_apply_recipe(&settings, &test_error));
    ck_assert_int_eq(settings.model.senones, 11);
    ck_assert_int_eq(settings.model.densities, 33);
    ck_assert_double_eq(settings.search.beam, 1e-90);
    ck_assert_str_eq(settings.stages[1].name, "untied");
}
END_TEST

START_TEST(a_stage_has_settings_of_its_own) {
    ASSERT_OK(read_yaml("stages:\n  - {stage: monophones, train.max_passes: 3, train.min_passes: "
                        "3}\n  - mixtures\n"));
    ASSERT_OK(set("train.min_passes", "1"));
    ASSERT_OK(amt_settings_apply_recipe(&settings, &test_error));
    ck_assert_int_eq(settings.n_stages, 2);
    amt_settings during;
    amt_settings_for_stage(&settings, 0, &during);
    ck_assert_int_eq(during.train.max_passes, 3);
    ck_assert_int_eq(during.train.min_passes, 1);
    amt_settings_for_stage(&settings, 1, &during);
    ck_assert_int_eq(during.train.max_passes, 10);
}
END_TEST

TESTS(every_default_is_valid_and_reads_back, sections_and_dotted_keys_are_the_same,
      errors_give_the_line_and_the_nearest_key, the_command_beats_the_file_which_beats_the_recipe,
      a_stage_has_settings_of_its_own)
