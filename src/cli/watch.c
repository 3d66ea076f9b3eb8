/* The commands that look at another process's run. */
#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "amtrain/report/describe.h"
#include "amtrain/report/out.h"
#include "commands.h"

#define STOP_PATIENCE 60.0

amt_status amt_command_status(const char *out, amt_error *error) {
    amt_buffer text = {0};
    AMT_TRY(amt_status_describe(out, &text, error));
    return amt_command_print(&text, error);
}

amt_status amt_command_stop(const char *out, amt_error *error) {
    if (!amt_out_has_master(out))
        return AMT_FAIL(
            error, "no amtrain is running in %s; `amtrain status` shows how the last run ended",
            out);
    AMT_TRY(amt_out_request_stop(out, error));
    for (const double deadline = amt_now() + STOP_PATIENCE; amt_out_has_master(out);
         amt_sleep(0.02))
        if (amt_now() > deadline)
            return AMT_FAIL(error,
                            "the run in %s has not stopped within %.0f s; the request stands, and "
                            "`amtrain status` shows what it is doing",
                            out, STOP_PATIENCE);
    amt_log("the run in %s has ended; the same command takes it up again", out);
    return AMT_OK;
}
