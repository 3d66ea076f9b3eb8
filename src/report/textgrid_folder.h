/* OUT/textgrid: where each recording's file goes, and which files there are ours. */
#ifndef AMTRAIN_REPORT_TEXTGRID_FOLDER_H
#define AMTRAIN_REPORT_TEXTGRID_FOLDER_H

#include "amtrain/base/file.h"
#include "amtrain/base/names.h"

/* Removes the files that the last run may have written, and no others. Then lists `recordings` as
 * those that this run may write, so that the next can do the same even if this one is killed. */
amt_status amt_textgrid_folder_renew(const char *out, const amt_names *recordings,
                                     amt_error *error);

amt_status amt_textgrid_folder_write(const char *out, const char *recording, const amt_buffer *text,
                                     amt_error *error);

#endif
