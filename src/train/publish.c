#include "publish.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "amtrain/frontend/params.h"
#include "amtrain/model/sphinx.h"

/* The last three act on the decoder just by being present, so they must not outlive their model. */
static const char *const model_files[] = {
    "mdef",        "means",     "variances",         "mixture_weights", "transition_matrices",
    "feat.params", "noisedict", "feature_transform", "sendump",         "senmgau"};

/* Removes a model's own files, moves any others into `heir`, and removes the folder. */
static amt_status dissolve(const char *folder, const char *heir, amt_error *error) {
    for (size_t i = 0; i < AMT_COUNT(model_files); i++) {
        unlink(amt_path_format("%s/%s", folder, model_files[i]).text);
        unlink(amt_path_format("%s/%s.part", folder, model_files[i]).text);
    }
    DIR *listing = opendir(folder);
    if (!listing)
        return AMT_OK;
    amt_status status = AMT_OK;
    for (const struct dirent *entry; status == AMT_OK && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        status = amt_folder_make(heir, error);
        if (status == AMT_OK)
            status = amt_move(amt_path_join(folder, entry->d_name).text,
                              amt_path_join(heir, entry->d_name).text, error);
    }
    closedir(listing);
    AMT_TRY(status);
    return rmdir(folder) == 0 ? AMT_OK : amt_file_fail(error, "remove", folder);
}

/* Writes the given model's file of that name if `inherits` and it has one, and otherwise any `own`.
 */
static amt_status write_file(const amt_session *session, const char *folder, const char *name,
                             bool inherits, amt_buffer own, amt_error *error) {
    const amt_path given = amt_path_join(session->run->model ? session->run->model : "", name);
    amt_status status = AMT_OK;
    if (inherits && session->run->model && amt_exists(given.text)) {
        own.n = 0;
        status = amt_file_read(given.text, &own, error);
    }
    if (status == AMT_OK && own.at)
        status = amt_file_replace(amt_path_join(folder, name).text, &own, AMT_DURABLE, error);
    amt_buffer_free(&own);
    return status;
}

static amt_status write_folder(const amt_session *session, const amt_model *model,
                               amt_heritage kept, const char *folder, amt_error *error) {
    AMT_TRY(amt_folder_make(folder, error));
    AMT_TRY(amt_model_write(model, &session->corpus.dictionary, folder, error));
    amt_buffer params = {0}, fillers = {0};
    amt_params_put(&session->settings.frontend, &model->space, session->mean_cepstrum, &params);
    AMT_TRY(write_file(session, folder, "feat.params", kept.params, params, error));
    amt_dictionary_put(&session->corpus.dictionary, true, &fillers);
    AMT_TRY(write_file(session, folder, "noisedict", true, fillers, error));
    return write_file(session, folder, "sendump", kept.weights, (amt_buffer){0}, error);
}

amt_status amt_publish(const amt_session *session, const amt_model *model, amt_heritage kept,
                       amt_error *error) {
    const char *out = session->run->out;
    const amt_path folder = amt_path_join(out, "model"), fresh = amt_path_join(out, "model.part"),
                   old = amt_path_join(out, "model.old");
    if (amt_is_link(folder.text))
        return AMT_FAIL(error,
                        "%s is a link, and what it leads to is not amtrain's to replace; remove "
                        "the link and run the same command again",
                        folder.text);
    /* A run may have been killed at any point below. */
    if (!amt_exists(folder.text) && amt_exists(old.text))
        AMT_TRY(amt_move(old.text, folder.text, error));
    AMT_TRY(dissolve(old.text, folder.text, error));
    AMT_TRY(dissolve(fresh.text, folder.text, error));
    AMT_TRY(write_folder(session, model, kept, fresh.text, error));
    AMT_TRY(amt_folder_swap(folder.text, fresh.text, old.text, error));
    return dissolve(old.text, folder.text, error);
}

amt_status amt_publish_dictionary(const amt_session *session, const char *name, amt_error *error) {
    amt_buffer text = {0};
    amt_dictionary_put(&session->corpus.dictionary, false, &text);
    const amt_status status =
        amt_file_replace(amt_path_join(session->run->out, name).text, &text, AMT_DURABLE, error);
    amt_buffer_free(&text);
    return status;
}
