/* Paths, whole files and atomic replacement. */
#ifndef AMTRAIN_BASE_FILE_H
#define AMTRAIN_BASE_FILE_H

#include "amtrain/base/buffer.h"

enum { AMT_PATH_SIZE = 4096 };

/* A path by value. One that would not fit stays too long for the system, so using it fails. */
typedef struct {
    char text[AMT_PATH_SIZE + 1];
} amt_path;

amt_path amt_path_format(const char *format, ...) AMT_PRINTF(1);

/* FOLDER/NAME, or NAME if that is absolute. */
amt_path amt_path_join(const char *folder, const char *name);
amt_path amt_path_parent(const char *path);

bool amt_is_folder(const char *path);
bool amt_is_link(const char *path);
bool amt_exists(const char *path);

/* Fails with "cannot VERB PATH", errno's cause and, where there is a usual one, the cure. */
amt_status amt_file_fail(amt_error *error, const char *verb, const char *path);

/* Appends a regular file's bytes. */
amt_status amt_file_read(const char *path, amt_buffer *contents, amt_error *error);

/* Whole transfers at an offset of an open file; false, with errno set, otherwise. */
bool amt_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
bool amt_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);

/* AMT_DURABLE also survives a power cut, at the price of waiting for the disk. */
typedef enum { AMT_VOLATILE, AMT_DURABLE } amt_durability;

/* Readers see the old contents or the new, never a part. A failure leaves the old. */
amt_status amt_file_replace(const char *path, const amt_buffer *contents, amt_durability durability,
                            amt_error *error);

/* The same for a file that is written piece by piece: append to `text`. */
typedef struct {
    amt_path path;
    amt_buffer text;
    int descriptor; /* -1 until something is written */
    uint64_t size;
} amt_file_stream;

amt_file_stream amt_file_stream_to(const char *path);

/* Writes `text` out if there is much of it. */
amt_status amt_file_stream_spill(amt_file_stream *stream, amt_error *error);
amt_status amt_file_stream_commit(amt_file_stream *stream, amt_error *error);

/* Removes what was not committed. */
void amt_file_stream_free(amt_file_stream *stream);

/* Whether two paths lead to one file or folder. */
bool amt_is_same_file(const char *one, const char *other);

/* Makes the folder and any missing parents. */
amt_status amt_folder_make(const char *path, amt_error *error);

/* Removes whatever is there, with all that it holds. Links are not followed. */
amt_status amt_folder_remove(const char *path, amt_error *error);

/* Renames, durably. */
amt_status amt_move(const char *from, const char *to, amt_error *error);

/* Moves the folder `fresh` to `path`, and what was there to `old`, which must not exist. */
amt_status amt_folder_swap(const char *path, const char *fresh, const char *old, amt_error *error);

#endif
