/* Filling in the parts of a project that its settings do not name. */
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

#include "project.h"

/* Counts the files that match a pattern such as etc/?*.dic, gzipped or not, and gives the first. */
static int find_matches(const char *folder, const char *pattern, amt_path *found) {
    const amt_path parent = amt_path_parent(pattern);
    const bool is_inside = strcmp(parent.text, ".") != 0,
               wants_folder = amt_ends_with(pattern, "/");
    const char *last = pattern + (is_inside ? strlen(parent.text) + 1 : 0);
    const amt_path name = amt_path_format("%.*s", (int)strcspn(last, "/"), last),
                   place = is_inside ? amt_path_join(folder, parent.text)
                                     : amt_path_format("%s", folder);
    DIR *listing = opendir(place.text);
    int n = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const amt_path path = amt_path_join(place.text, entry->d_name);
        const bool is_plain = fnmatch(name.text, entry->d_name, FNM_PERIOD) == 0;
        const bool is_zipped =
            fnmatch(amt_path_format("%s.gz", name.text).text, entry->d_name, FNM_PERIOD) == 0 &&
            !amt_exists(amt_path_format("%.*s", (int)strlen(path.text) - 3, path.text).text);
        if ((is_plain || is_zipped) && strcmp(entry->d_name, AMT_DECODING_DICTIONARY) != 0 &&
            amt_is_folder(path.text) == wants_folder &&
            (n++ == 0 || strcmp(path.text, found->text) < 0))
            *found = path;
    }
    if (listing)
        closedir(listing);
    return n;
}

amt_status amt_fill(amt_path *part, const char *key, const char *folder, const char *patterns,
                    amt_error *error) {
    amt_path list = amt_path_format("%s", patterns);
    char *rest = list.text;
    for (const char *pattern; !part->text[0] && (pattern = amt_text_field(&rest));) {
        const int n = find_matches(folder, pattern, part);
        const bool is_folder = amt_ends_with(pattern, "/");
        if (n > 1)
            return AMT_FAIL(error, "%d %s match %s; choose one with --set %s=%s", n,
                            is_folder ? "folders" : "files", amt_path_join(folder, pattern).text,
                            key, is_folder ? "FOLDER" : "FILE");
    }
    return AMT_OK;
}

bool amt_find_plain_or_zipped(amt_path *path) {
    const amt_path zipped = amt_path_format("%s.gz", path->text);
    if (!amt_exists(path->text) && amt_exists(zipped.text))
        *path = zipped;
    return amt_exists(path->text);
}

void amt_fill_by_name(amt_path *part, const char *known, const char *known_ending,
                      const char *ending) {
    const char *end = strstr(known, known_ending);
    if (!end || part->text[0])
        return;
    amt_path path = amt_path_format("%.*s%s", (int)(end - known), known, ending);
    if (amt_find_plain_or_zipped(&path))
        *part = path;
}
