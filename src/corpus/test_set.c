/* Finding a project's test set, and the language model or grammar to decode it with. */
#include <fnmatch.h>
#include <string.h>

#include "project.h"

#define TEST_ENDING "_test.fileids"

static void unset(amt_path *path) {
    path->text[0] = 0;
}

/* What was named later wins. Transcripts that were named for an earlier list go with it. */
static void drop_overridden(amt_settings *settings) {
    amt_corpus_settings *files = &settings->corpus;
    const amt_origin list = amt_settings_origin(settings, "corpus.test_fileids"),
                     folder = amt_settings_origin(settings, "corpus.test_folder");
    if (list > folder)
        unset(&files->test_folder);
    if (files->test_folder.text[0])
        unset(&files->test_fileids);
    if (amt_settings_origin(settings, "corpus.test_transcripts") <
        (files->test_folder.text[0] ? folder : list))
        unset(&files->test_transcripts);
}

/* Beside the training data; but of several, the one that was given as the project. */
static amt_status search_kaldi(const char *folder, amt_corpus_settings *files, amt_error *error) {
    AMT_TRY(FILL(files, fileids, folder, KALDI_LISTS, error));
    AMT_TRY(FILL(files, test_folder, folder, TEST_FOLDERS, error));
    const amt_path data = amt_path_parent(files->fileids.text);
    if (!files->test_folder.text[0] &&
        fnmatch("?(*[-_])test?([-_]*)", basename(data.text), FNM_EXTMATCH) == 0)
        files->test_folder = data;
    return FILL(files, test_folder, amt_path_join(data.text, "..").text,
                "test/ test[-_]*/ *[-_]test/", error);
}

static amt_status search(const char *folder, amt_corpus_settings *files, amt_error *error) {
    if (files->layout == AMT_LAYOUT_SPHINX) {
        amt_fill_by_name(&files->test_fileids, files->fileids.text, LIST_ENDING, TEST_ENDING);
        AMT_TRY(FILL(files, test_fileids, folder, "etc/*" TEST_ENDING, error));
    }
    if (files->layout == AMT_LAYOUT_KALDI)
        AMT_TRY(search_kaldi(folder, files, error));
    if (!files->test_fileids.text[0])
        AMT_TRY(FILL(files, test_folder, folder, TEST_FOLDERS, error));
    if (!files->test_fileids.text[0] && !files->test_folder.text[0])
        return AMT_FAIL(error,
                        "%s has no test set (etc/NAME" TEST_ENDING ", or a folder test or "
                        "data/test); name a folder of recordings or a Kaldi data folder with --set "
                        "corpus.test_folder=FOLDER, or a list with corpus.test_fileids and "
                        "corpus.test_transcripts",
                        folder);
    return AMT_OK;
}

static amt_status find_test_set(const char *folder, amt_settings *settings, amt_error *error) {
    amt_corpus_settings *files = &settings->corpus;
    drop_overridden(settings);
    if (!files->test_fileids.text[0] && !files->test_folder.text[0])
        AMT_TRY(search(folder, files, error));
    if (!files->test_folder.text[0])
        return AMT_OK;
    if (!amt_is_folder(files->test_folder.text))
        return AMT_FAIL(error, "there is no folder %s; correct corpus.test_folder",
                        files->test_folder.text);
    return FILL(files, test_fileids, files->test_folder.text, "wav.scp", error);
}

/* Dictionaries are found from the training list. Where there is none, the test list stands in. */
static amt_status find_dictionaries(const char *folder, amt_corpus_settings *files,
                                    amt_error *error) {
    const char *list = files->test_fileids.text, *ending = strstr(list, TEST_ENDING);
    if (files->layout == AMT_LAYOUT_SPHINX && !files->fileids.text[0] && ending) {
        files->fileids = amt_path_format("%.*s" LIST_ENDING, (int)(ending - list), list);
        amt_fill_by_name(&files->transcripts, list, TEST_ENDING, "_train.transcription");
    }
    AMT_TRY(amt_find_parts(folder, files, error));
    if (!files->dictionary.text[0] && amt_is_kaldi_list(list)) {
        amt_corpus_settings kaldi = {.layout = AMT_LAYOUT_KALDI, .fileids = files->test_fileids};
        AMT_TRY(amt_find_parts(folder, &kaldi, error));
        files->dictionary = kaldi.dictionary;
        files->layout = kaldi.dictionary.text[0] ? AMT_LAYOUT_KALDI : files->layout;
    }
    unset(&files->phones); /* the model's are the ones that count */
    if (!files->dictionary.text[0] && files->unknown_words != AMT_UNKNOWN_SPELL)
        return AMT_FAIL(error,
                        "%s has no dictionary (*.dic, *.dict or lexicon.txt); name one with "
                        "corpus.dictionary, such as the " AMT_DECODING_DICTIONARY
                        " that training wrote",
                        folder);
    return AMT_OK;
}

/* Settings that name the test set's files where the readers expect the training set's. */
static amt_status describe(const char *folder, const amt_settings *settings,
                           amt_corpus_settings *test, amt_error *error) {
    const amt_corpus_settings *files = &settings->corpus;
    *test = (amt_corpus_settings){
        .layout = !files->test_fileids.text[0]                  ? AMT_LAYOUT_FOLDER
                  : amt_is_kaldi_list(files->test_fileids.text) ? AMT_LAYOUT_KALDI
                                                                : AMT_LAYOUT_SPHINX,
        .fileids = files->test_fileids,
        .transcripts = files->test_transcripts,
        .dictionary = files->dictionary,
        .audio = files->test_fileids.text[0] ? files->audio : files->test_folder,
        .audio_extension = files->audio_extension,
        .raw = files->raw,
        .raw_rate = files->raw_rate ? files->raw_rate : settings->frontend.samprate};
    if (test->layout == AMT_LAYOUT_KALDI)
        AMT_TRY(amt_find_kaldi_data(test, error));
    amt_fill_by_name(&test->transcripts, test->fileids.text, ".fileids", ".transcription");
    if (test->layout != AMT_LAYOUT_FOLDER && !test->transcripts.text[0])
        return AMT_FAIL(error,
                        "%s has no transcripts beside it; name them with corpus.test_transcripts",
                        test->fileids.text);
    if (test->layout == AMT_LAYOUT_SPHINX && !amt_is_folder(test->audio.text))
        return AMT_FAIL(error,
                        "%s has no folder %s, and `evaluate` decodes audio, never .mfc files; set "
                        "corpus.audio to the folder of recordings",
                        folder, test->audio.text);
    return AMT_OK;
}

/* Sets the part to a file with the first of the endings that has one, by the project's NAME if so.
 */
static amt_status find_by_ending(const char *folder, const amt_corpus_settings *files,
                                 const char *key, const char *const *endings, amt_path *part,
                                 amt_error *error) {
    static const char *const places[] = {"etc/", "", "lm/", "local/lm/", "data/local/lm/"};
    for (const char *const *ending = endings; *ending; ending++)
        amt_fill_by_name(part, files->test_fileids.text, TEST_ENDING, *ending);
    for (size_t i = 0; i < AMT_COUNT(places); i++)
        for (const char *const *ending = endings; *ending; ending++)
            AMT_TRY(amt_fill(part, key, folder, amt_path_format("%s*%s", places[i], *ending).text,
                             error));
    return AMT_OK;
}

static amt_status find_language(const char *folder, amt_settings *settings, amt_error *error) {
    static const char *const models[] = {".lm", ".arpa", ".lm.bin", ".lm.DMP", ".lm.dmp", NULL},
                             *const grammars[] = {".jsgf", ".gram", NULL};
    amt_evaluate_settings *chosen = &settings->evaluate;
    const amt_origin model = amt_settings_origin(settings, "evaluate.language_model"),
                     grammar = amt_settings_origin(settings, "evaluate.grammar");
    if (model == AMT_FROM_DEFAULT && grammar == AMT_FROM_DEFAULT) {
        AMT_TRY(find_by_ending(folder, &settings->corpus, "evaluate.language_model", models,
                               &chosen->language_model, error));
        return chosen->language_model.text[0]
                   ? AMT_OK
                   : find_by_ending(folder, &settings->corpus, "evaluate.grammar", grammars,
                                    &chosen->grammar, error);
    }
    /* SphinxTrain's template always names a language model, so a grammar there is the choice. */
    if (model != grammar || model == AMT_FROM_CFG)
        unset(model > grammar ? &chosen->grammar : &chosen->language_model);
    if (chosen->language_model.text[0] && chosen->grammar.text[0])
        return AMT_FAIL(error,
                        "evaluate.language_model and evaluate.grammar are both set; keep one");
    return AMT_OK;
}

amt_status amt_test_set_read(const char *project, amt_settings *settings, amt_corpus *corpus,
                             amt_problems *problems, amt_error *error) {
    amt_path folder;
    AMT_TRY(amt_project_open(project, settings, &folder, error));
    if (settings->corpus.layout == AMT_LAYOUT_SPHINX)
        amt_apply_decoding_cfg(folder.text, settings, problems);
    AMT_TRY(amt_problems_judge(problems, error));
    AMT_TRY(find_test_set(folder.text, settings, error));
    AMT_TRY(find_dictionaries(folder.text, &settings->corpus, error));
    AMT_TRY(describe(folder.text, settings, &corpus->files, error));
    AMT_TRY(find_language(folder.text, settings, error));
    corpus->problems = problems;
    amt_read_test_set(corpus, &settings->corpus);
    return amt_problems_judge(problems, error);
}
