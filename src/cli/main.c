#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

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

amt_status amt_command_print(amt_buffer *text, amt_error *error) {
    const bool written = amt_print(amt_buffer_text(text));
    amt_buffer_free(text);
    return written ? AMT_OK : amt_file_fail(error, "write", "the standard output");
}

static amt_status conclude(amt_status status, const amt_error *error) {
    if (status != AMT_OK)
        amt_log("amtrain: %s", error->message);
    return status;
}

static amt_status lead(amt_cluster *cluster, void *context) {
    invocation *self = context;
    amt_error error;
    if (self->status != AMT_OK)
        return conclude(self->status, &self->error);
    if (self->options.command == COMMAND_DOCTOR)
        return conclude(amt_command_doctor(cluster, &self->options, &error), &error);
    if (self->options.command == COMMAND_CHECK)
        return conclude(amt_command_check(cluster, &self->options, &error), &error);
    if (self->options.command == COMMAND_EVALUATE)
        return conclude(amt_command_evaluate(&self->options, &error), &error);
    return conclude(amt_command_run(cluster, &self->options, &error), &error);
}

/* A bad command line goes through the cluster too, so that one rank reports it, not all. */
static amt_status run_on_cluster(invocation *self) {
    const amt_settings *settings = &self->options.settings;
    amt_program program = {.threads =
                               amt_settings_origin(settings, "run.threads") == AMT_FROM_COMMAND
                                   ? settings->run.threads
                                   : AMT_UNSET,
                           .kernel = amt_settings_origin(settings, "run.kernel") == AMT_FROM_COMMAND
                                         ? settings->run.kernel
                                         : AMT_UNSET,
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

/* A script needs the path's own bytes, so they are escaped only for a terminal. */
static amt_status print_out(const amt_options *options, amt_error *error) {
    const amt_path line =
        amt_path_format("%s\n", amt_command_is_run(options->command) ? options->out : "");
    const bool written = isatty(STDOUT_FILENO)
                             ? amt_print(line.text)
                             : fputs(line.text, stdout) >= 0 && fflush(stdout) == 0;
    return written ? AMT_OK : amt_file_fail(error, "write", "the standard output");
}

static amt_status run_alone(amt_options *options, amt_error *error) {
    amt_buffer text = {0};
    if (options->command == COMMAND_HELP)
        amt_options_put_help(&text);
    else if (options->command == COMMAND_VERSION)
        amt_put_format(&text, "amtrain " AMT_VERSION ", build %s\n", amt_cluster_build());
    else if (options->command == COMMAND_REFERENCE)
        amt_settings_put_reference(&text);
    else if (options->print_out)
        return print_out(options, error);
    else if (options->command == COMMAND_INIT)
        return amt_command_init(options, error);
    else
        return options->command == COMMAND_STATUS ? amt_command_status(options->out, error)
                                                  : amt_command_stop(options->out, error);
    return amt_command_print(&text, error);
}

int main(int argc, char **argv) {
    static invocation self;
    self.status = amt_options_parse(&self.options, argc, argv, &self.error);
    const amt_command command = self.options.command;
    const bool needs_cluster = amt_command_is_run(command) || command == COMMAND_CHECK ||
                               command == COMMAND_DOCTOR || command == COMMAND_EVALUATE;
    if (self.status != AMT_OK || (needs_cluster && !self.options.print_out))
        return (int)run_on_cluster(&self);
    return (int)conclude(run_alone(&self.options, &self.error), &self.error);
}
