/* From PROJECT to settings that name every file of the corpus. */
#include "project.h"

/* The parts that share the list's NAME come before any others. */
static amt_status find_sphinx_parts(const char *folder, amt_corpus_settings *files,
                                    amt_error *error) {
    amt_choose_sources(folder, amt_path_join(folder, "feat").text, files);
    AMT_TRY(FILL(files, fileids, folder, "etc/*" LIST_ENDING, error));
    amt_fill_by_name(&files->transcripts, files->fileids.text, LIST_ENDING, "_train.transcription");
    amt_fill_by_name(&files->dictionary, files->fileids.text, LIST_ENDING, ".dic");
    amt_fill_by_name(&files->fillers, files->fileids.text, LIST_ENDING, ".filler");
    amt_fill_by_name(&files->phones, files->fileids.text, LIST_ENDING, ".phone");
    AMT_TRY(FILL(files, transcripts, folder, "etc/*_train.transcription", error));
    return FILL(files, dictionary, folder, "etc/*.dic etc/*.dict", error);
}

static void check_sources(const amt_corpus_settings *files, amt_problems *problems) {
    const bool has_features = files->features.text[0];
    const char *sources = has_features ? files->features.text : files->audio.text;
    if (!amt_is_folder(sources))
        amt_problem_add(problems, AMT_BAD_FILE,
                        "there is no folder %s; set corpus.%s to the folder of %s", sources,
                        has_features ? "features" : "audio",
                        has_features ? ".mfc files" : "recordings");
}

amt_status amt_find_kaldi_data(amt_corpus_settings *files, amt_error *error) {
    const amt_path data = amt_path_parent(files->fileids.text);
    AMT_TRY(FILL(files, transcripts, data.text, "text", error));
    AMT_TRY(FILL(files, segments, data.text, "segments", error));
    return FILL(files, speakers, data.text, "utt2spk", error);
}

static amt_status find_kaldi_parts(const char *folder, amt_corpus_settings *files,
                                   amt_error *error) {
    static const char *const places[] = {".",       "dict",          "local/dict",        "..",
                                         "../dict", "../local/dict", "../local/dict_nosp"};
    AMT_TRY(FILL(files, fileids, folder, KALDI_LISTS, error));
    const amt_path data = amt_path_parent(files->fileids.text);
    AMT_TRY(amt_find_kaldi_data(files, error));
    for (size_t i = 0; i < AMT_COUNT(places); i++)
        AMT_TRY(FILL(files, dictionary, i ? amt_path_join(data.text, places[i]).text : data.text,
                     "lexicon.txt lexiconp.txt", error));
    if (!files->audio.text[0])
        files->audio = amt_path_format("%s", folder);
    return FILL(files, dictionary, folder,
                "lexicon.txt lexiconp.txt dict/lexicon.txt dict/lexiconp.txt *.dic *.dict", error);
}

static amt_status find_folder_parts(const char *folder, amt_corpus_settings *files,
                                    amt_error *error) {
    if (!files->audio.text[0])
        files->audio = amt_path_format("%s", folder);
    AMT_TRY(FILL(files, fillers, folder, "*.filler noisedict", error));
    AMT_TRY(FILL(files, phones, folder, "*.phone", error));
    return FILL(
        files, dictionary, folder,
        "*.dic *.dict *lexicon.txt lexiconp.txt dictionary.txt dict.txt cmudict-* etc/*.dic",
        error);
}

bool amt_is_kaldi_list(const char *path) {
    return amt_ends_with(path, ".scp") || amt_ends_with(path, ".scp.gz");
}

static int guess_layout(const char *folder, const amt_corpus_settings *files) {
    amt_path found = {""};
    amt_error unused;
    if (files->fileids.text[0])
        return amt_is_kaldi_list(files->fileids.text) ? AMT_LAYOUT_KALDI : AMT_LAYOUT_SPHINX;
    amt_fill(&found, "", folder, "etc/sphinx_train.cfg etc/*.fileids", &unused);
    if (found.text[0])
        return AMT_LAYOUT_SPHINX;
    amt_fill(&found, "", folder, KALDI_LISTS, &unused);
    return found.text[0]                ? AMT_LAYOUT_KALDI
           : files->transcripts.text[0] ? AMT_LAYOUT_SPHINX
                                        : AMT_LAYOUT_FOLDER;
}

static amt_status check_parts(const char *folder, const amt_corpus_settings *files,
                              amt_error *error) {
    const bool has_lists = files->layout != AMT_LAYOUT_FOLDER,
               is_sphinx = files->layout == AMT_LAYOUT_SPHINX;
    if (has_lists && !files->fileids.text[0])
        return AMT_FAIL(error, "%s has no %s; name the list of recordings with corpus.fileids",
                        folder, is_sphinx ? "etc/NAME" LIST_ENDING : "wav.scp");
    if (has_lists && !files->transcripts.text[0])
        return AMT_FAIL(error, "%s has no %s; name the transcripts with corpus.transcripts", folder,
                        is_sphinx ? "etc/NAME_train.transcription" : "file `text` beside wav.scp");
    if (!is_sphinx && files->features.text[0])
        return AMT_FAIL(error, "corpus.features needs a SphinxTrain list of recordings; unset it, "
                               "or set corpus.fileids");
    if (!files->dictionary.text[0] && files->unknown_words != AMT_UNKNOWN_SPELL)
        return AMT_FAIL(
            error,
            "%s has no dictionary (*.dic, *.dict or lexicon.txt)%s; name one with --set "
            "corpus.dictionary=FILE, or spell words by their letters with --set "
            "corpus.unknown_words=spell",
            folder, has_lists ? "" : ", and no etc/NAME" LIST_ENDING " or wav.scp");
    return AMT_OK;
}

amt_status amt_project_open(const char *project, amt_settings *settings, amt_path *folder,
                            amt_error *error) {
    const bool is_folder = amt_is_folder(project);
    *folder = is_folder ? amt_path_format("%s", project) : amt_path_parent(project);
    const amt_path yaml =
        amt_path_join(is_folder ? project : "", is_folder ? "amtrain.yaml" : project);
    if (amt_ends_with(project, "sphinx_train.cfg") ||
        amt_exists(amt_path_join(project, "sphinx_train.cfg").text))
        return AMT_FAIL(
            error,
            "%s is inside a SphinxTrain project; give the project's own folder, which holds etc",
            project);
    if ((!is_folder || amt_exists(yaml.text)) &&
        amt_settings_read(settings, yaml.text, error) != AMT_OK)
        return amt_ends_with(yaml.text, ".yaml") || amt_ends_with(yaml.text, ".yml")
                   ? AMT_FAILED
                   : AMT_FAIL_AT(error, "PROJECT should be the corpus's folder, or a YAML file");
    AMT_TRY(amt_settings_apply_recipe(settings, error));
    if (settings->corpus.layout == AMT_LAYOUT_AUTO)
        settings->corpus.layout = guess_layout(folder->text, &settings->corpus);
    return AMT_OK;
}

amt_status amt_find_parts(const char *folder, amt_corpus_settings *files, amt_error *error) {
    return files->layout == AMT_LAYOUT_SPHINX  ? find_sphinx_parts(folder, files, error)
           : files->layout == AMT_LAYOUT_KALDI ? find_kaldi_parts(folder, files, error)
                                               : find_folder_parts(folder, files, error);
}

amt_status amt_project_read(const char *project, amt_settings *settings, amt_problems *problems,
                            amt_error *error) {
    amt_path folder;
    AMT_TRY(amt_project_open(project, settings, &folder, error));
    amt_corpus_settings *files = &settings->corpus;
    if (files->layout == AMT_LAYOUT_SPHINX)
        amt_apply_sphinx_cfg(folder.text, settings, problems);
    AMT_TRY(amt_find_parts(folder.text, files, error));
    if (files->layout == AMT_LAYOUT_SPHINX)
        check_sources(files, problems);
    if (files->layout == AMT_LAYOUT_FOLDER &&
        amt_settings_origin(settings, "corpus.test_folder") == AMT_FROM_DEFAULT)
        AMT_TRY(FILL(files, test_folder, folder.text, TEST_FOLDERS, error));
    const amt_status status = check_parts(folder.text, files, error);
    /* A part may be missing only because the configuration could not be read. */
    return status != AMT_OK && problems->n_errors ? amt_problems_judge(problems, error) : status;
}
