/* From PROJECT to settings that name every file of the corpus. */
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

#include "reading.h"

#define LIST_ENDING "_train.fileids"

/* Counts the files that match a pattern such as etc/?*.dic, gzipped or not, and gives the first. */
static int find_matches(const char *folder, const char *pattern, amt_path *found) {
    const amt_path inside = amt_path_join(folder, amt_path_parent(pattern).text);
    const char *name = strrchr(pattern, '/') ? strrchr(pattern, '/') + 1 : pattern;
    const amt_path parent = strrchr(pattern, '/') ? inside : amt_path_format("%s", folder);
    DIR *listing = opendir(parent.text);
    int n = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const amt_path path = amt_path_join(parent.text, entry->d_name);
        const bool is_plain = fnmatch(name, entry->d_name, FNM_PERIOD) == 0;
        const bool is_zipped =
            fnmatch(amt_path_format("%s.gz", name).text, entry->d_name, FNM_PERIOD) == 0 &&
            !amt_exists(amt_path_format("%.*s", (int)strlen(path.text) - 3, path.text).text);
        if ((is_plain || is_zipped) && strcmp(entry->d_name, AMT_DECODING_DICTIONARY) != 0 &&
            !amt_is_folder(path.text) && (n++ == 0 || strcmp(path.text, found->text) < 0))
            *found = path;
    }
    if (listing)
        closedir(listing);
    return n;
}

/* Unless it is set, sets a part to what the first fruitful pattern finds. Spaces part the patterns.
 */
static amt_status fill(amt_path *part, const char *key, const char *folder, const char *patterns,
                       amt_error *error) {
    amt_path list = amt_path_format("%s", patterns);
    char *rest = list.text;
    for (const char *pattern; !part->text[0] && (pattern = amt_text_field(&rest));) {
        const int n = find_matches(folder, pattern, part);
        if (n > 1)
            return AMT_FAIL(error, "%d files match %s; choose one with --set corpus.%s=FILE", n,
                            amt_path_join(folder, pattern).text, key);
    }
    return AMT_OK;
}

#define FILL(files, part, folder, patterns, error)                                                 \
    fill(&(files)->part, #part, folder, patterns, error)

/* The parts that share the list's NAME come before any others. */
static void fill_by_name(amt_corpus_settings *files) {
    const char *ending = strstr(files->fileids.text, LIST_ENDING);
    const struct {
        amt_path *part;
        const char *ending;
    } parts[] = {{&files->transcripts, "_train.transcription"},
                 {&files->dictionary, ".dic"},
                 {&files->fillers, ".filler"},
                 {&files->phones, ".phone"}};
    for (size_t i = 0; ending && i < 2 * AMT_COUNT(parts); i++) {
        const amt_path path =
            amt_path_format("%.*s%s%s", (int)(ending - files->fileids.text), files->fileids.text,
                            parts[i / 2].ending, i % 2 ? ".gz" : "");
        if (!parts[i / 2].part->text[0] && amt_exists(path.text))
            *parts[i / 2].part = path;
    }
}

void amt_choose_sources(const char *folder, const char *features, amt_corpus_settings *files) {
    if (!files->audio.text[0])
        files->audio = amt_path_join(folder, "wav");
    if (!files->features.text[0] && amt_is_folder(features) && !amt_has_recordings(files))
        files->features = amt_path_format("%s", features);
}

static amt_status find_sphinx_parts(const char *folder, amt_settings *settings,
                                    amt_problems *problems, amt_error *error) {
    amt_corpus_settings *files = &settings->corpus;
    amt_apply_sphinx_cfg(folder, settings, problems);
    amt_choose_sources(folder, amt_path_join(folder, "feat").text, files);
    AMT_TRY(FILL(files, fileids, folder, "etc/*" LIST_ENDING, error));
    fill_by_name(files);
    AMT_TRY(FILL(files, transcripts, folder, "etc/*_train.transcription", error));
    AMT_TRY(FILL(files, dictionary, folder, "etc/*.dic etc/*.dict", error));
    const bool has_features = files->features.text[0];
    const char *sources = has_features ? files->features.text : files->audio.text;
    if (!amt_is_folder(sources))
        amt_problem_add(problems, AMT_BAD_FILE,
                        "there is no folder %s; set corpus.%s to the folder of %s", sources,
                        has_features ? "features" : "audio",
                        has_features ? ".mfc files" : "recordings");
    return AMT_OK;
}

#define KALDI_LISTS "wav.scp train/wav.scp data/train/wav.scp"

static amt_status find_kaldi_parts(const char *folder, amt_corpus_settings *files,
                                   amt_error *error) {
    static const char *const places[] = {".",       "dict",          "local/dict",        "..",
                                         "../dict", "../local/dict", "../local/dict_nosp"};
    AMT_TRY(FILL(files, fileids, folder, KALDI_LISTS, error));
    const amt_path data = amt_path_parent(files->fileids.text);
    AMT_TRY(FILL(files, transcripts, data.text, "text", error));
    AMT_TRY(FILL(files, segments, data.text, "segments", error));
    AMT_TRY(FILL(files, speakers, data.text, "utt2spk", error));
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

static int guess_layout(const char *folder, const amt_corpus_settings *files) {
    amt_path found = {""};
    amt_error unused;
    if (files->fileids.text[0])
        return amt_ends_with(files->fileids.text, ".scp") ||
                       amt_ends_with(files->fileids.text, ".scp.gz")
                   ? AMT_LAYOUT_KALDI
                   : AMT_LAYOUT_SPHINX;
    fill(&found, "", folder, "etc/sphinx_train.cfg etc/*.fileids", &unused);
    if (found.text[0])
        return AMT_LAYOUT_SPHINX;
    fill(&found, "", folder, KALDI_LISTS, &unused);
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
            "%s has no dictionary (*.dic, *.dict or lexicon.txt)%s; name one with "
            "corpus.dictionary, or set corpus.unknown_words=spell to spell words by their letters",
            folder, has_lists ? "" : ", and no etc/NAME" LIST_ENDING " or wav.scp");
    return AMT_OK;
}

amt_status amt_project_read(const char *project, amt_settings *settings, amt_problems *problems,
                            amt_error *error) {
    const bool is_folder = amt_is_folder(project);
    const amt_path folder = is_folder ? amt_path_format("%s", project) : amt_path_parent(project),
                   yaml = amt_path_join(is_folder ? project : "",
                                        is_folder ? "amtrain.yaml" : project);
    if (amt_ends_with(project, "sphinx_train.cfg") ||
        amt_exists(amt_path_join(project, "sphinx_train.cfg").text))
        return AMT_FAIL(
            error,
            "%s is inside a SphinxTrain project; give the project's own folder, which holds etc",
            project);
    if (!is_folder || amt_exists(yaml.text))
        AMT_TRY(amt_settings_read(settings, yaml.text, error));
    AMT_TRY(amt_settings_apply_recipe(settings, error));
    amt_corpus_settings *files = &settings->corpus;
    if (files->layout == AMT_LAYOUT_AUTO)
        files->layout = guess_layout(folder.text, files);
    AMT_TRY(files->layout == AMT_LAYOUT_SPHINX
                ? find_sphinx_parts(folder.text, settings, problems, error)
            : files->layout == AMT_LAYOUT_KALDI ? find_kaldi_parts(folder.text, files, error)
                                                : find_folder_parts(folder.text, files, error));
    const amt_status status = check_parts(folder.text, files, error);
    /* A part may be missing only because the configuration could not be read. */
    return status != AMT_OK && problems->n_errors ? amt_problems_judge(problems, error) : status;
}
