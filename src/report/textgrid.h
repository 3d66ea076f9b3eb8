/* Praat's TextGrid, in its long text form. */
#ifndef AMTRAIN_REPORT_TEXTGRID_H
#define AMTRAIN_REPORT_TEXTGRID_H

#include "intervals.h"

typedef struct {
    uint32_t speaker;
    amt_intervals tiers[AMT_N_TIERS];
} amt_voice;

/* One recording's intervals, with a set of tiers for each speaker. Zeroed is empty. */
typedef struct {
    AMT_ARRAY(amt_voice) voices;
    uint32_t recording;
    int64_t end;
    amt_buffer scratch;
} amt_textgrid;

/* Utterances come in order of time. Where two of one speaker overlap, the earlier has the overlap.
 */
void amt_textgrid_add(amt_textgrid *grid, const amt_aligned *aligned);

/* Appends the file's text, and empties the grid. */
void amt_textgrid_flush(amt_textgrid *grid, const amt_corpus *corpus, amt_buffer *text);

void amt_textgrid_free(amt_textgrid *grid);

#endif
