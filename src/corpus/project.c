/* From PROJECT to settings that name every file of the corpus. */
#include <dirent.h>
#include <string.h>

#include "amtrain/corpus/corpus.h"

#define LIST_ENDING "_train.fileids"

/* Finds the NAME of etc/NAME_train.fileids, and gives FOLDER/etc/NAME; or "" if there is none. */
static amt_status find_stem(const char *folder, amt_path *stem, amt_error *error) {
    const amt_path etc = amt_path_join(folder, "etc");
    DIR *listing = opendir(etc.text);
    int n_found = 0;
    stem->text[0] = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const int length = (int)strlen(entry->d_name) - (int)strlen(LIST_ENDING);
        if (length > 0 && entry->d_name[0] != '.' &&
            strcmp(entry->d_name + length, LIST_ENDING) == 0) {
            *stem = amt_path_format("%s/%.*s", etc.text, length, entry->d_name);
            n_found++;
        }
    }
    if (listing)
        closedir(listing);
    if (n_found > 1)
        return AMT_FAIL(error,
                        "%s has %d lists named *" LIST_ENDING
                        "; choose one with --set corpus.fileids=FILE",
                        etc.text, n_found);
    return AMT_OK;
}

static void fill(amt_path *part, const amt_path *stem, const char *ending, bool required) {
    const amt_path usual = amt_path_format("%s%s", stem->text, ending);
    if (!part->text[0] && stem->text[0] && (required || amt_exists(usual.text)))
        *part = usual;
}

static amt_status find_parts(const char *folder, amt_corpus_settings *files, amt_error *error) {
    amt_path stem = files->fileids;
    const size_t length = strlen(stem.text), ending = strlen(LIST_ENDING);
    if (length > ending && strcmp(stem.text + length - ending, LIST_ENDING) == 0)
        stem.text[length - ending] = 0;
    else
        AMT_TRY(find_stem(folder, &stem, error));
    fill(&files->fileids, &stem, LIST_ENDING, true);
    fill(&files->transcripts, &stem, "_train.transcription", true);
    fill(&files->dictionary, &stem, ".dic", true);
    fill(&files->fillers, &stem, ".filler", false);
    fill(&files->phones, &stem, ".phone", false);
    if (!files->audio.text[0])
        files->audio = amt_path_join(folder, "wav");

    const char *missing = !files->fileids.text[0]       ? "fileids"
                          : !files->transcripts.text[0] ? "transcripts"
                          : !files->dictionary.text[0]  ? "dictionary"
                                                        : NULL;
    if (missing)
        return AMT_FAIL(error,
                        "%s has no etc/NAME" LIST_ENDING
                        ", and corpus.%s is not set; give a SphinxTrain project's folder, "
                        "or a YAML file that sets corpus.fileids, corpus.transcripts, "
                        "corpus.dictionary and corpus.audio",
                        folder, missing);
    const bool has_features = files->features.text[0];
    const char *sources = has_features ? files->features.text : files->audio.text;
    if (!amt_is_folder(sources))
        return AMT_FAIL(error, "there is no folder %s; set corpus.%s to the folder of %s", sources,
                        has_features ? "features" : "audio",
                        has_features ? ".mfc files" : "recordings");
    return AMT_OK;
}

amt_status amt_project_read(const char *project, amt_settings *settings, amt_error *error) {
    const bool is_folder = amt_is_folder(project);
    const amt_path folder = is_folder ? amt_path_format("%s", project) : amt_path_parent(project);
    const amt_path yaml =
        amt_path_join(is_folder ? project : "", is_folder ? "amtrain.yaml" : project);
    if (!is_folder || amt_exists(yaml.text))
        AMT_TRY(amt_settings_read(settings, yaml.text, error));
    AMT_TRY(amt_settings_apply_recipe(settings, error));
    return find_parts(folder.text, &settings->corpus, error);
}
