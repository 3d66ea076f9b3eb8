/* Making, removing and exchanging folders. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

#include "amtrain/base/file.h"

amt_status amt_folder_make(const char *path, amt_error *error) {
    amt_path prefix = amt_path_format("%s/", path);
    for (char *slash = strchr(prefix.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (!amt_is_folder(prefix.text) && mkdir(prefix.text, 0777) != 0 && errno != EEXIST)
            return amt_file_fail(error, "make the folder", path);
        *slash = '/';
    }
    if (!amt_is_folder(path))
        return AMT_FAIL(error, "cannot make the folder %s: a file has that name; choose another",
                        path);
    return AMT_OK;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

amt_status amt_folder_remove(const char *path, amt_error *error) {
    enum { MAX_OPEN_FOLDERS = 8 };
    return nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT
               ? AMT_OK
               : amt_file_fail(error, "remove", path);
}

amt_status amt_folder_swap(const char *path, const char *fresh, const char *old, amt_error *error) {
    if (renameat2(AT_FDCWD, fresh, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return amt_move(fresh, old, error);
    /* There is nothing to exchange with, or the file system (NFS) cannot exchange. */
    if (amt_exists(path))
        AMT_TRY(amt_move(path, old, error));
    return amt_move(fresh, path, error);
}
