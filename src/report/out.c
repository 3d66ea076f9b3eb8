#include "amtrain/report/out.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "amtrain/base/threads.h"
#include "status_file.h"

/* A killed master's lock can outlive its launcher by a moment. */
#define LOCK_PATIENCE 1.0

static bool heartbeat_is_fresh(const char *out) {
    amt_error unused;
    json_t *status = amt_status_load(out, &unused);
    const bool fresh =
        status && amt_status_is_running(status) && amt_status_age(status) < AMT_HEARTBEAT_SECONDS;
    json_decref(status);
    return fresh;
}

bool amt_out_has_master(const char *out) {
    const int descriptor = open(amt_path_join(out, "lock").text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct flock range = {.l_type = F_WRLCK};
    const bool known = fcntl(descriptor, F_OFD_GETLK, &range) == 0;
    close(descriptor);
    return known ? range.l_type != F_UNLCK : heartbeat_is_fresh(out);
}

bool amt_out_has_journal(const char *out) {
    return amt_exists(amt_path_join(out, AMT_STATUS_FILE).text);
}

static bool try_lock(int descriptor, const char *out) {
    if (fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return true;
    /* Any other error means a file system without locks, as Lustre often is. */
    return errno != EAGAIN && errno != EACCES && !heartbeat_is_fresh(out);
}

amt_status amt_out_claim(const char *out, const char *maker, int *lock, amt_error *error) {
    const amt_path path = amt_path_join(out, "lock"), model = amt_path_join(out, "model");
    if (maker && !amt_exists(amt_path_join(out, maker).text) &&
        amt_exists(amt_path_join(model.text, "means").text))
        return AMT_FAIL(error,
                        "%s holds a model that this command did not make there; move it away, or "
                        "choose another OUT",
                        model.text);
    AMT_TRY(amt_folder_make(out, error));
    *lock = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (*lock < 0)
        return amt_file_fail(error, "write", path.text);
    for (const double deadline = amt_now() + LOCK_PATIENCE; !try_lock(*lock, out);
         amt_sleep(0.02)) {
        if (amt_now() > deadline) {
            close(*lock);
            return AMT_FAIL(error,
                            "another amtrain is already running in %s; wait for it, end it with "
                            "`amtrain stop`, or choose another OUT",
                            out);
        }
    }
    amt_out_take_stop(out); /* one meant for an earlier run */
    return AMT_OK;
}

amt_status amt_out_request_stop(const char *out, amt_error *error) {
    return amt_file_replace(amt_path_join(out, "stop").text, &(amt_buffer){0}, AMT_VOLATILE, error);
}

bool amt_out_take_stop(const char *out) {
    return unlink(amt_path_join(out, "stop").text) == 0;
}
