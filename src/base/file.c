#include "amtrain/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

amt_status amt_file_fail(amt_error *error, const char *verb, const char *path) {
    const int cause = errno;
    const char *cure = "";
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        cure = "; free some space there and run the same command again";
    else if (cause == EACCES || cause == EPERM || cause == EROFS)
        cure = "; change its permissions or choose another place";
    else if (cause == ENOENT || cause == ENOTDIR || cause == EISDIR)
        cure = "; check the path";
    return AMT_FAIL(error, "cannot %s %.1024s: %s%s", verb, path, strerror(cause), cure);
}

bool amt_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0 && errno != EINTR)
            return false;
        done += (size_t)AMT_MAX(got, 0);
    }
    return true;
}

bool amt_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (put < 0 && errno != EINTR)
            return false;
        done += (size_t)AMT_MAX(put, 0);
    }
    return true;
}

amt_status amt_file_read(const char *path, amt_buffer *contents, amt_error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer for ever. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return amt_file_fail(error, "read", path);
    const size_t before = contents->n;
    struct stat info;
    amt_status status = AMT_OK;
    if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode))
        status = AMT_FAIL(error, "cannot read %s: it is not a regular file; check the path", path);
    else if (!amt_read_at(descriptor, amt_buffer_extend(contents, (size_t)info.st_size),
                          (size_t)info.st_size, 0))
        status = amt_file_fail(error, "read", path);
    if (status != AMT_OK)
        contents->n = before;
    close(descriptor);
    return status;
}

static amt_status sync_parent(const char *path, amt_error *error) {
    const amt_path parent = amt_path_parent(path);
    const int descriptor = open(parent.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return amt_file_fail(error, "open", parent.text);
    /* EINVAL: this file system does not sync folders. */
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
    const amt_status status = synced ? AMT_OK : amt_file_fail(error, "write", parent.text);
    close(descriptor);
    return status;
}

amt_file_stream amt_file_stream_to(const char *path) {
    return (amt_file_stream){.path = amt_path_format("%s", path), .descriptor = -1};
}

static amt_path part_of(const amt_file_stream *stream) {
    return amt_path_format("%s.part", stream->path.text);
}

static amt_status append(amt_file_stream *stream, const amt_buffer *bytes, amt_error *error) {
    if (stream->descriptor < 0)
        stream->descriptor =
            open(part_of(stream).text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (stream->descriptor < 0 ||
        !amt_write_at(stream->descriptor, bytes->at, bytes->n, stream->size))
        return amt_file_fail(error, "write", stream->path.text);
    stream->size += bytes->n;
    return AMT_OK;
}

static amt_status conclude(amt_file_stream *stream, const amt_buffer *rest,
                           amt_durability durability, amt_error *error) {
    AMT_TRY(append(stream, rest, error));
    bool good = durability == AMT_VOLATILE || fsync(stream->descriptor) == 0;
    good = close(stream->descriptor) == 0 && good;
    stream->descriptor = -1;
    if (!good || rename(part_of(stream).text, stream->path.text) != 0) {
        amt_file_fail(error, "write", stream->path.text);
        unlink(part_of(stream).text);
        return AMT_FAILED;
    }
    return durability == AMT_DURABLE ? sync_parent(stream->path.text, error) : AMT_OK;
}

amt_status amt_file_stream_spill(amt_file_stream *stream, amt_error *error) {
    enum { ENOUGH = 1 << 18 };
    if (stream->text.n < ENOUGH)
        return AMT_OK;
    AMT_TRY(append(stream, &stream->text, error));
    stream->text.n = 0;
    return AMT_OK;
}

amt_status amt_file_stream_commit(amt_file_stream *stream, amt_error *error) {
    return conclude(stream, &stream->text, AMT_VOLATILE, error);
}

void amt_file_stream_free(amt_file_stream *stream) {
    if (stream->descriptor >= 0) {
        close(stream->descriptor);
        unlink(part_of(stream).text);
    }
    amt_buffer_free(&stream->text);
}

amt_status amt_file_replace(const char *path, const amt_buffer *contents, amt_durability durability,
                            amt_error *error) {
    amt_file_stream stream = amt_file_stream_to(path);
    const amt_status status = conclude(&stream, contents, durability, error);
    amt_file_stream_free(&stream);
    return status;
}

bool amt_is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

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

amt_status amt_move(const char *from, const char *to, amt_error *error) {
    return rename(from, to) == 0 ? sync_parent(to, error) : amt_file_fail(error, "move", from);
}

amt_status amt_folder_swap(const char *path, const char *fresh, const char *old, amt_error *error) {
    if (renameat2(AT_FDCWD, fresh, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return amt_move(fresh, old, error);
    /* There is nothing to exchange with, or the file system (NFS) cannot exchange. */
    if (amt_exists(path))
        AMT_TRY(amt_move(path, old, error));
    return amt_move(fresh, path, error);
}
