/* Praat's TextGrid, in its long text form. */
#ifndef AMTRAIN_REPORT_TEXTGRID_H
#define AMTRAIN_REPORT_TEXTGRID_H

#include "intervals.h"

/* One recording's intervals, with a set of tiers for each speaker. Zeroed is empty. */
typedef struct {
    uint32_t speaker;
    amt_intervals tiers[AMT_N_TIERS];
} amt_voice;

typedef struct {
    AMT_ARRAY(amt_voice) voices;
    uint32_t recording;
    int64_t end;
    amt_buffer text, scratch;
    bool *is_written; /* [recording]; NULL until one is */
} amt_textgrid;

/* Utterances come in order of time. Where two of one speaker overlap, the earlier has the overlap.
 */
void amt_textgrid_add(amt_textgrid *grid, const amt_aligned *aligned);

/* Writes it under OUT/textgrid, unless it is empty, and empties it. */
amt_status amt_textgrid_write(amt_textgrid *grid, const amt_corpus *corpus, const char *out,
                              amt_error *error);

/* Removes what an earlier run left for the corpus's recordings that have not been written. */
amt_status amt_textgrid_remove_stale(amt_textgrid *grid, const amt_corpus *corpus, const char *out,
                                     amt_error *error);

void amt_textgrid_free(amt_textgrid *grid);

#endif
