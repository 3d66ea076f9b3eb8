#include <malloc.h>

#include "amtrain/base/log.h"
#include "amtrain/base/version.h"
#include "amtrain/train/train.h"
#include "commands.h"
#include "stop.h"

/* What this rank made of its command line. */
typedef struct {
    amt_options options;
    amt_status status;
    amt_error error;
} invocation;

static amt_status conclude(amt_status status, const amt_error *error) {
    if (status != AMT_OK)
        amt_log("amtrain: %s", error->message);
    return status;
}

static bool needs_cluster(amt_command command) {
    return amt_command_is_run(command) || command == COMMAND_CHECK || command == COMMAND_DOCTOR ||
           command == COMMAND_EVALUATE || command == COMMAND_INIT;
}

/* `cluster` is NULL unless the command needs one. */
static amt_status perform(amt_cluster *cluster, amt_options *options, amt_error *error) {
    amt_buffer text = {0};
    switch (options->command) {
    case COMMAND_TRAIN:
    case COMMAND_ACCUMULATE:
    case COMMAND_ALIGN:
    case COMMAND_ADAPT:
        return amt_command_run(cluster, options, error);
    case COMMAND_CHECK:
        return amt_command_check(cluster, options, error);
    case COMMAND_DOCTOR:
        return amt_command_doctor(cluster, options, error);
    case COMMAND_EVALUATE:
        return amt_command_evaluate(options, error);
    case COMMAND_INIT:
        return amt_command_init(options, error);
    case COMMAND_STATUS:
        return amt_command_status(options->out, error);
    case COMMAND_STOP:
        return amt_command_stop(options->out, error);
    case COMMAND_HELP:
        amt_options_put_help(&text);
        break;
    case COMMAND_VERSION:
        amt_put_format(&text, "amtrain " AMT_VERSION ", build %s\n", amt_cluster_build());
        break;
    case COMMAND_REFERENCE:
        amt_settings_put_reference(&text);
        break;
    case COMMAND_PRINT_OUT:
        return amt_command_print_path(options->out, error);
    }
    return amt_command_print(&text, error);
}

static amt_status lead(amt_cluster *cluster, void *context) {
    invocation *self = context;
    amt_error error;
    return self->status == AMT_OK ? conclude(perform(cluster, &self->options, &error), &error)
                                  : conclude(self->status, &self->error);
}

/* What a rank's own command line gives wins over rank 0's settings. */
static int own_setting(const amt_settings *settings, const char *key, int value) {
    return amt_settings_origin(settings, key) == AMT_FROM_COMMAND ? value : AMT_UNSET;
}

/* A bad command line goes through the cluster too, so that one rank reports it, not all. */
static amt_status run_on_cluster(invocation *self) {
    const amt_settings *settings = &self->options.settings;
    amt_program program = {.threads = own_setting(settings, "run.threads", settings->run.threads),
                           .kernel = own_setting(settings, "run.kernel", settings->run.kernel),
                           .problem = self->status == AMT_OK ? "" : self->error.message,
                           .lead = lead,
                           .context = self};
    amt_train_equip(&program);
    const amt_command command = self->options.command;
    if (amt_command_is_run(command) || command == COMMAND_EVALUATE)
        amt_catch_signals(command == COMMAND_EVALUATE);
#ifdef M_TRIM_THRESHOLD
    /* Every pass frees and takes the same large blocks; fresh pages would cost more than their use.
     */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
    return amt_cluster_main(&program);
}

int main(int argc, char **argv) {
    static invocation self;
    self.status = amt_options_parse(&self.options, argc, argv, &self.error);
    if (self.status != AMT_OK || needs_cluster(self.options.command))
        return (int)run_on_cluster(&self);
    return (int)lead(NULL, &self);
}
