/* Finding recordings on disk. */
#include <ctype.h>
#include <fts.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <utf8proc.h>

#include "reading.h"

/* By rank: lossless first. */
static const char *const endings[] = {"wav", "flac", "sph",  "nist", "aiff", "aif", "au",
                                      "raw", "pcm",  "opus", "ogg",  "mp3",  NULL};

size_t amt_audio_rank(const char *name) {
    const char *dot = strrchr(name, '.');
    size_t rank = 0;
    while (endings[rank] && !(dot && strcasecmp(dot + 1, endings[rank]) == 0))
        rank++;
    return rank;
}

const char *amt_audio_ending(const char *name) {
    return endings[amt_audio_rank(name)] ? strrchr(name, '.') : NULL;
}

void amt_cut_audio_ending(char *name) {
    const char *ending = amt_audio_ending(name);
    if (ending)
        name[ending - name] = 0;
}

static bool is_regular(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* Lists are read in composed form, and some systems store names decomposed. */
bool amt_find_file(amt_path *path) {
    if (is_regular(path->text))
        return true;
    for (const char *part = path->text; part && !amt_is_ascii(part); part = strchr(part + 1, '/')) {
        char *decomposed = (char *)utf8proc_NFD((const uint8_t *)part);
        const amt_path other = amt_path_format("%.*s%s", (int)(part - path->text), path->text,
                                               decomposed ? decomposed : part);
        free(decomposed);
        if (is_regular(other.text)) {
            *path = other;
            return true;
        }
    }
    return false;
}

static bool try_ending(const char *stem, const char *ending, amt_path *path) {
    *path = amt_path_format("%s%s%s", stem, *ending && *ending != '.' ? "." : "", ending);
    /* As it is, then with one more capital each time: wav, Wav, WAv, WAV. */
    char *letter = path->text + strlen(path->text) - AMT_MIN(strlen(ending), strlen(path->text));
    for (; !amt_find_file(path); letter++) {
        if (!*letter)
            return false;
        *letter = (char)toupper((uint8_t)*letter);
    }
    return true;
}

bool amt_find_listed(const amt_corpus_settings *files, const char *name, bool is_rooted,
                     amt_path *path) {
    const bool has_features = files->features.text[0];
    const amt_path stem =
        amt_path_join(has_features ? files->features.text : files->audio.text, name);
    const char *usual = has_features ? files->features_extension.text : files->audio_extension.text;
    bool found = try_ending(stem.text, usual, path);
    amt_path other;
    for (size_t i = 0; !found && !has_features && endings[i]; i++)
        found = try_ending(stem.text, endings[i], path);
    if (!found && (try_ending(stem.text, "", &other) ||
                   (is_rooted && try_ending(amt_path_format("/%s", name).text, usual, &other)))) {
        *path = other;
        return true;
    }
    if (!found)
        *path = amt_path_format("%s.%s", stem.text, usual + (*usual == '.'));
    return found;
}

static bool has_recordings(const amt_corpus_settings *files) {
    amt_path root = files->audio;
    FTS *walk = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOSTAT, NULL);
    const FTSENT *entry = NULL;
    while (
        walk && (entry = fts_read(walk)) && !amt_audio_ending(entry->fts_name) &&
        !amt_ends_with(entry->fts_name, amt_path_format(".%s", files->audio_extension.text).text))
        ;
    if (walk)
        fts_close(walk);
    return entry;
}

void amt_choose_sources(const char *folder, const char *features, amt_corpus_settings *files) {
    if (!files->audio.text[0])
        files->audio = amt_path_join(folder, "wav");
    if (!files->features.text[0] && amt_is_folder(features) && !has_recordings(files))
        files->features = amt_path_format("%s", features);
}
