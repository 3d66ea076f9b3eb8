/* The command line. */
#ifndef AMTRAIN_CLI_OPTIONS_H
#define AMTRAIN_CLI_OPTIONS_H

#include "amtrain/base/settings.h"

typedef enum {
    COMMAND_TRAIN,
    COMMAND_CHECK,
    COMMAND_INIT,
    COMMAND_ACCUMULATE,
    COMMAND_ALIGN,
    COMMAND_ADAPT,
    COMMAND_EVALUATE,
    COMMAND_STATUS,
    COMMAND_STOP,
    COMMAND_DOCTOR,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_REFERENCE,
    COMMAND_PRINT_OUT /* `out` is "" unless the command line is that of a run */
} amt_command;

/* Its strings point into the arguments. */
typedef struct {
    amt_command command;
    const char *name;
    const char *project, *out, *model;
    amt_settings settings; /* the defaults, and what --set gave */
} amt_options;

/* AMT_USAGE for a command line of the wrong shape; AMT_FAILED for a bad setting. */
amt_status amt_options_parse(amt_options *options, int argc, char **argv, amt_error *error);

/* Whether it claims OUT and keeps a journal there, so that it can be watched and stopped. */
static inline bool amt_command_is_run(amt_command command) {
    return command == COMMAND_TRAIN || command == COMMAND_ACCUMULATE || command == COMMAND_ALIGN ||
           command == COMMAND_ADAPT;
}

void amt_options_put_help(amt_buffer *text);

#endif
