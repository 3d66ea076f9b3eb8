/* Passes over the corpus, from rank 0's side. */
#ifndef AMTRAIN_TRAIN_PASS_H
#define AMTRAIN_TRAIN_PASS_H

#include "jobs.h"
#include "session.h"

/* Is given what amt_alignment_of reads, for each utterance that aligns, in no set order. */
typedef amt_status amt_alignment_taker(void *context, size_t utterance, amt_reader rest,
                                       amt_error *error);

/* A job whose shared bytes start with an aligner. */
typedef struct {
    const amt_job_type *type;
    const amt_model *model;
    const amt_tying *untied; /* see amt_aligner_put; may be NULL */
    const bool *chosen;      /* [utterance]: whether it takes part; NULL for all */
    amt_reader more;         /* the rest of the shared bytes */
    size_t n_sums;
    float power;               /* as in amt_pass_terms; 0 for one */
    uint32_t horizon;          /* as there */
    amt_alignment_taker *take; /* these two are for amt_align_job */
    void *context;
    bool is_quiet; /* it is no pass of training, and is not reported */

    /* These are filled in. The sums are the caller's to free, whatever the status. */
    amt_sums sums[AMT_MAX_STREAMS];
    amt_pass_result totals;
    uint64_t n_frames;
} amt_pass;

/* Fills the layouts of the model's own sums, and returns their length. */
size_t amt_pass_lay_out(const amt_session *session, amt_pass *pass);

/* Updates `failures` for the utterances that take part. Those that are there as misfits never do.
 */
amt_status amt_pass_deal(amt_session *session, const amt_settings *settings, amt_pass *pass,
                         amt_failures *failures, amt_error *error);

/* The same with amt_pass_job, whose sums it lays out. */
amt_status amt_pass_run(amt_session *session, const amt_settings *settings, amt_pass *pass,
                        amt_failures *failures, amt_error *error);

/* The same with amt_align_job. */
amt_status amt_pass_align(amt_session *session, const amt_settings *settings,
                          const amt_model *model, amt_alignment_taker *take, void *context,
                          amt_failures *failures, amt_error *error);

/* The rows that amt_flat_start needs, for the caller to free. */
amt_status amt_pass_moments(amt_session *session, const amt_settings *settings,
                            const amt_space *space, amt_sums *sums, amt_error *error);

#endif
