/* A census of frames, in the forms that outlast a run. */
#ifndef AMTRAIN_REPORT_FRAMES_H
#define AMTRAIN_REPORT_FRAMES_H

#include "amtrain/report/json.h"
#include "amtrain/train/findings.h"

#define AMT_SENONES_FILE "senones.tsv"

/* Senones are counted in bins that double. Those in the first few are starved. */
enum { AMT_N_BINS = 16, AMT_N_STARVED_BINS = 4 };

/* The fewest frames in a bin. */
double amt_bin_start(int bin, double least_frames);

/* The fields of a `frames` event; NULL if no pass has been counted. */
json_t *amt_frames_summarise(const amt_findings *findings);

/* Writes AMT_SENONES_FILE, if there are any. */
amt_status amt_frames_write_senones(const amt_census *census, const char *out, amt_error *error);

#endif
