/* Reading files whole, and replacing them atomically. */
#include "amtrain/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

amt_status amt_move(const char *from, const char *to, amt_error *error) {
    return rename(from, to) == 0 ? sync_parent(to, error) : amt_file_fail(error, "move", from);
}
