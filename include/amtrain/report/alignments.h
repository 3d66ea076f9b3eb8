/* The files of `amtrain align`; docs/alignment.md gives their forms. */
#ifndef AMTRAIN_REPORT_ALIGNMENTS_H
#define AMTRAIN_REPORT_ALIGNMENTS_H

#include "amtrain/train/alignment.h"
#include "amtrain/train/findings.h"

typedef struct amt_alignment_files amt_alignment_files;

/* The suspects are listed among the findings too. */
amt_alignment_files *amt_alignment_files_new(const char *out, amt_findings *findings);
amt_alignment_sink amt_alignment_files_sink(amt_alignment_files *files);

/* Returns the number of utterances that were listed as suspect. */
size_t amt_alignment_files_free(amt_alignment_files *files);

#endif
