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

static amt_status write_folder(const amt_session *session, const amt_model *model,
                               bool keeps_params, const char *folder, amt_error *error) {
    AMT_TRY(amt_folder_make(folder, error));
    AMT_TRY(amt_model_write(model, &session->corpus.dictionary, folder, error));
    amt_buffer params = {0}, fillers = {0};
    amt_params_put(&session->settings.frontend, &model->space, session->mean_cepstrum, &params);
    const amt_path inherited =
        amt_path_join(session->run->model ? session->run->model : "", "noisedict");
    amt_status status = AMT_OK;
    if (session->run->model && amt_exists(inherited.text))
        status = amt_file_read(inherited.text, &fillers, error);
    else
        amt_dictionary_put(&session->corpus.dictionary, true, &fillers);
    if (status == AMT_OK && keeps_params) {
        params.n = 0;
        status =
            amt_file_read(amt_path_join(session->run->model, "feat.params").text, &params, error);
    }
    if (status == AMT_OK)
        status = amt_file_replace(amt_path_join(folder, "feat.params").text, &params, AMT_DURABLE,
                                  error);
    if (status == AMT_OK)
        status =
            amt_file_replace(amt_path_join(folder, "noisedict").text, &fillers, AMT_DURABLE, error);
    amt_buffer_free(&params);
    amt_buffer_free(&fillers);
    return status;
}

amt_status amt_publish(const amt_session *session, const amt_model *model, bool keeps_params,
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
    AMT_TRY(write_folder(session, model, keeps_params, fresh.text, error));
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
