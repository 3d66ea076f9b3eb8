/* Standard output. */
#include <stdio.h>
#include <unistd.h>

#include "amtrain/base/log.h"
#include "commands.h"

static amt_status judge(bool written, amt_error *error) {
    return written ? AMT_OK : amt_file_fail(error, "write", "the standard output");
}

amt_status amt_command_print(amt_buffer *text, amt_error *error) {
    const amt_status status = judge(amt_print(amt_buffer_text(text)), error);
    amt_buffer_free(text);
    return status;
}

amt_status amt_command_print_path(const char *path, amt_error *error) {
    const amt_path line = amt_path_format("%s\n", path);
    return judge(isatty(STDOUT_FILENO) ? amt_print(line.text)
                                       : fputs(line.text, stdout) >= 0 && fflush(stdout) == 0,
                 error);
}
