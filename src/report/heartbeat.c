#include "heartbeat.h"

#include "amtrain/base/file.h"
#include "amtrain/base/threads.h"
#include "status_file.h"

#define RENEWAL_SECONDS 2.0

struct amt_heartbeat {
    amt_path path;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t told_to_stop;
    bool stopping;
    json_t *status;
};

/* Called with the lock held. scripts/amtrain-job counts on one key a line. */
static amt_status renew(amt_heartbeat *self, amt_error *error) {
    json_object_set_new(self->status, "updated", json_real(amt_wall_clock()));
    amt_buffer text = {0};
    amt_json_put(self->status, JSON_INDENT(2) | JSON_REAL_PRECISION(15), &text);
    const amt_status written = amt_file_replace(self->path.text, &text, AMT_VOLATILE, error);
    amt_buffer_free(&text);
    return written;
}

static void *beat(void *argument) {
    amt_heartbeat *self = argument;
    amt_error ignored; /* the control thread's next write meets it too */
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (self->status)
            renew(self, &ignored);
        amt_condition_wait(&self->told_to_stop, &self->lock, RENEWAL_SECONDS);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

amt_heartbeat *amt_heartbeat_start(const char *out) {
    amt_heartbeat *self = amt_alloc(1, sizeof *self);
    self->path = amt_path_join(out, AMT_STATUS_FILE);
    pthread_mutex_init(&self->lock, NULL);
    amt_condition_init(&self->told_to_stop);
    self->thread = amt_thread_start(beat, self);
    return self;
}

void amt_heartbeat_stop(amt_heartbeat *self) {
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_signal(&self->told_to_stop);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    json_decref(self->status);
    free(self);
}

amt_status amt_heartbeat_write(amt_heartbeat *self, json_t *status, amt_error *error) {
    pthread_mutex_lock(&self->lock);
    json_decref(self->status);
    self->status = status;
    const amt_status written = renew(self, error);
    pthread_mutex_unlock(&self->lock);
    return written;
}
