#include "checkpoint.h"

#include <string.h>

#include "amtrain/base/threads.h"

#define MAGIC "amtrain checkpoint\n"
#define SAVING_INTERVAL 0.25

enum { FORMAT_VERSION = 1 };

void amt_checkpoint_put(const amt_training *training, uint64_t fingerprint, amt_buffer *bytes) {
    amt_put_string(bytes, MAGIC);
    amt_put_u32(bytes, FORMAT_VERSION);
    amt_put_u64(bytes, fingerprint);
    AMT_PUT(bytes, training->position);
    AMT_PUT_ARRAY(bytes, training->failures);
    amt_model_put(&training->model, bytes);
}

void amt_checkpoint_seal(amt_buffer *bytes) {
    amt_put_u64(bytes, amt_digest(0, bytes->at, bytes->n));
}

amt_status amt_checkpoint_get(amt_reader bytes, amt_training *training, uint64_t *fingerprint,
                              amt_error *error) {
    const size_t size = bytes.size - AMT_MIN(bytes.size, sizeof(uint64_t));
    amt_reader body = amt_reader_of(amt_get_view(&bytes, size, 1), size);
    if (amt_get_u64(&bytes) != amt_digest(0, body.start, size) ||
        strcmp(amt_get_string(&body), MAGIC) != 0)
        return AMT_FAIL(error, "it is damaged");
    const uint32_t version = amt_get_u32(&body);
    if (version != FORMAT_VERSION) {
        amt_error_set(error,
                      "it has format %u, and this amtrain reads format %d; use the newer amtrain "
                      "that wrote it, or another OUT",
                      version, FORMAT_VERSION);
        return AMT_USAGE;
    }
    *fingerprint = amt_get_u64(&body);
    AMT_GET(&body, training->position);
    AMT_GET_ARRAY(&body, training->failures);
    amt_model_get(&training->model, &body);
    return body.failed || amt_reader_left(&body) ? AMT_FAIL(error, "it is damaged") : AMT_OK;
}

static amt_path path_of(const amt_checkpoints *checkpoints, const char *name) {
    return amt_path_join(checkpoints->folder.text, name);
}

static amt_path stage_name(uint32_t stage) {
    return amt_path_format("stage-%u", stage + 1);
}

static bool is_further(amt_position a, amt_position b) {
    const uint32_t first[] = {a.stage, a.done, a.width, a.pass},
                   second[] = {b.stage, b.done, b.width, b.pass};
    size_t i = 0;
    while (i + 1 < AMT_COUNT(first) && first[i] == second[i])
        i++;
    return first[i] > second[i];
}

typedef struct {
    amt_session *session;
    amt_training *best;
    bool saw_stale;
} search;

static amt_status consider(const amt_checkpoints *checkpoints, const char *name, search *state,
                           amt_error *error) {
    const amt_path path = path_of(checkpoints, name);
    if (!amt_exists(path.text))
        return AMT_OK;
    amt_buffer bytes = {0};
    AMT_TRY(amt_file_read(path.text, &bytes, error));
    amt_training found = {0};
    uint64_t fingerprint = 0;
    const amt_status status =
        amt_checkpoint_get(amt_reader_of(bytes.at, bytes.n), &found, &fingerprint, error);
    amt_buffer_free(&bytes);
    const bool current = found.position.stage < (uint32_t)checkpoints->n_stages &&
                         fingerprint == checkpoints->fingerprints[found.position.stage];
    if (status == AMT_FAILED)
        amt_session_tell(state->session, AMT_EVENT_FAULT, "passing over %s: %s", path.text,
                         error->message);
    state->saw_stale |= status == AMT_OK && !current;
    if (status == AMT_OK && current && is_further(found.position, state->best->position)) {
        const amt_training beaten = *state->best;
        *state->best = found;
        found = beaten;
    }
    amt_training_free(&found);
    return status == AMT_USAGE ? AMT_FAIL_AT(error, "%s", path.text) : AMT_OK;
}

amt_status amt_checkpoints_resume(amt_checkpoints *checkpoints, amt_session *session,
                                  amt_training *training, amt_error *error) {
    checkpoints->folder = amt_path_join(session->run->out, "checkpoints");
    AMT_TRY(amt_folder_make(checkpoints->folder.text, error));
    search state = {session, training, false};
    AMT_TRY(consider(checkpoints, "latest", &state, error));
    AMT_TRY(consider(checkpoints, "previous", &state, error));
    for (uint32_t stage = (uint32_t)checkpoints->n_stages; stage-- > training->position.stage;)
        AMT_TRY(consider(checkpoints, stage_name(stage).text, &state, error));
    checkpoints->saved = training->position;
    checkpoints->saved_at = amt_now();
    const amt_position *at = &training->position;
    if (at->width || at->done)
        amt_session_tell(session, AMT_EVENT_NOTE, "resuming after pass %u, %s stage %u (%s)",
                         at->passes, at->done ? "at the end of" : "in", at->stage + 1,
                         session->settings.stages[at->stage].name);
    else if (state.saw_stale)
        amt_session_tell(session, AMT_EVENT_NOTE,
                         "the corpus or the settings have changed, so training starts afresh");
    return AMT_OK;
}

/* `latest` becomes `previous` only once its successor is safely on disk. */
static amt_status write_checkpoint(amt_checkpoints *checkpoints, amt_error *error) {
    amt_checkpoint_seal(&checkpoints->bytes);
    if (checkpoints->saved.done)
        return amt_file_replace(
            path_of(checkpoints, stage_name(checkpoints->saved.stage).text).text,
            &checkpoints->bytes, AMT_DURABLE, error);
    const amt_path next = path_of(checkpoints, "next"), latest = path_of(checkpoints, "latest");
    AMT_TRY(amt_file_replace(next.text, &checkpoints->bytes, AMT_DURABLE, error));
    if (amt_exists(latest.text))
        AMT_TRY(amt_move(latest.text, path_of(checkpoints, "previous").text, error));
    return amt_move(next.text, latest.text, error);
}

static void *run_writer(void *argument) {
    amt_checkpoints *checkpoints = argument;
    checkpoints->status = write_checkpoint(checkpoints, &checkpoints->error);
    amt_buffer_free(&checkpoints->bytes);
    checkpoints->written = true;
    return NULL;
}

amt_status amt_checkpoints_finish(amt_checkpoints *checkpoints, amt_error *error) {
    if (checkpoints->writing)
        pthread_join(checkpoints->writer, NULL);
    checkpoints->writing = false;
    return checkpoints->status == AMT_OK ? AMT_OK
                                         : AMT_FAIL(error, "%s", checkpoints->error.message);
}

amt_status amt_checkpoints_save(amt_checkpoints *checkpoints, const amt_training *training,
                                bool must, amt_error *error) {
    const amt_position *position = &training->position;
    if (!must && checkpoints->writing && !checkpoints->written)
        return AMT_OK;
    AMT_TRY(amt_checkpoints_finish(checkpoints, error));
    const bool has_news =
        (position->width || position->done) && is_further(*position, checkpoints->saved);
    if (!has_news || (!must && amt_now() - checkpoints->saved_at < SAVING_INTERVAL))
        return AMT_OK;
    checkpoints->saved = *position;
    checkpoints->saved_at = amt_now();
    amt_checkpoint_put(training, checkpoints->fingerprints[position->stage], &checkpoints->bytes);
    checkpoints->written = false;
    checkpoints->writing = true;
    checkpoints->writer = amt_thread_start(run_writer, checkpoints);
    return AMT_OK;
}
