#include "textgrid_folder.h"

#include <string.h>
#include <unistd.h>

/* In OUT. It has the recordings' ids, each ended by a NUL. */
#define LIST_FILE ".textgrids"

/* An id's slashes make folders. What would lead elsewhere is written as in a URL, and so is %. */
static amt_path path_for(const char *out, const char *id) {
    amt_buffer name = {0};
    for (const char *at = id; *at; at++) {
        const bool starts_part = at == id || at[-1] == '/';
        if (*at == '%' || (starts_part && (*at == '/' || *at == '.')))
            amt_put_format(&name, "%%%02X", *at);
        else
            amt_put(&name, at, 1);
    }
    const amt_path path = amt_path_format("%s/textgrid/%s.TextGrid", out, amt_buffer_text(&name));
    amt_buffer_free(&name);
    return path;
}

/* The folders that its id made go too, if they are now empty. */
static amt_status remove_one(const char *out, const char *id, amt_error *error) {
    amt_path path = path_for(out, id);
    if (unlink(path.text) != 0 && amt_exists(path.text))
        return amt_file_fail(error, "remove", path.text);
    const char *name = path.text + strlen(out) + strlen("/textgrid/");
    for (char *slash; (slash = strrchr(name, '/'));) {
        *slash = 0;
        rmdir(path.text);
    }
    return AMT_OK;
}

amt_status amt_textgrid_folder_renew(const char *out, const amt_names *recordings,
                                     amt_error *error) {
    const amt_path path = amt_path_join(out, LIST_FILE);
    amt_buffer list = {0};
    amt_status status = amt_exists(path.text) ? amt_file_read(path.text, &list, error) : AMT_OK;
    for (amt_reader ids = amt_reader_of(list.at, list.n);
         status == AMT_OK && !ids.failed && amt_reader_left(&ids);)
        status = remove_one(out, amt_get_string(&ids), error);
    list.n = 0;
    for (size_t i = 0; i < amt_names_count(recordings); i++)
        amt_put_string(&list, amt_names_get(recordings, i));
    if (status == AMT_OK)
        status = amt_file_replace(path.text, &list, AMT_VOLATILE, error);
    amt_buffer_free(&list);
    return status;
}

amt_status amt_textgrid_folder_write(const char *out, const char *recording, const amt_buffer *text,
                                     amt_error *error) {
    const amt_path path = path_for(out, recording), folder = amt_path_parent(path.text);
    if (!amt_is_folder(folder.text))
        AMT_TRY(amt_folder_make(folder.text, error));
    return amt_file_replace(path.text, text, AMT_VOLATILE, error);
}
