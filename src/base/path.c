/* Paths, and what is at them. */
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "amtrain/base/file.h"

amt_path amt_path_format(const char *format, ...) {
    amt_path path;
    AMT_FORMAT_INTO(path.text, format);
    return path;
}

amt_path amt_path_join(const char *folder, const char *name) {
    const size_t length = strlen(folder);
    if (name[0] == '/' || length == 0 || strcmp(folder, ".") == 0)
        return amt_path_format("%s", name);
    return amt_path_format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

amt_path amt_path_parent(const char *path) {
    amt_path copy = amt_path_format("%s", path);
    return amt_path_format("%s", dirname(copy.text));
}

bool amt_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool amt_is_link(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

bool amt_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool amt_is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
