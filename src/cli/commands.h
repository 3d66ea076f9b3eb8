/* The subcommands. Each fills `error` unless it returns AMT_OK. */
#ifndef AMTRAIN_CLI_COMMANDS_H
#define AMTRAIN_CLI_COMMANDS_H

#include "amtrain/cluster/cluster.h"
#include "options.h"

/* On rank 0's control thread: train, accumulate, align or adapt; check; doctor; and evaluate. */
amt_status amt_command_run(amt_cluster *cluster, amt_options *options, amt_error *error);
amt_status amt_command_check(amt_cluster *cluster, amt_options *options, amt_error *error);
amt_status amt_command_doctor(amt_cluster *cluster, const amt_options *options, amt_error *error);
amt_status amt_command_evaluate(amt_options *options, amt_error *error);

amt_status amt_command_init(amt_options *options, amt_error *error);
amt_status amt_command_status(const char *out, amt_error *error);
amt_status amt_command_stop(const char *out, amt_error *error);

/* Writes the text to standard output, and frees it. */
amt_status amt_command_print(amt_buffer *text, amt_error *error);

/* The same for a line that a script reads, and so needs the path's own bytes. */
amt_status amt_command_print_path(const char *path, amt_error *error);

#endif
