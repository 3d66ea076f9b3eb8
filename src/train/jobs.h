/* The workers' side of every job, and the bytes that it exchanges with rank 0's side. */
#ifndef AMTRAIN_TRAIN_JOBS_H
#define AMTRAIN_TRAIN_JOBS_H

#include "amtrain/cluster/cluster.h"
#include "amtrain/estimate/sums.h"
#include "amtrain/model/model.h"

/* Shared: amt_cepstra_terms. Item: an amt_audio_request, an array of excerpts and a file's bytes.
 * Result, for each excerpt: a u32 amt_audio_fault; then its message, or else a u64 digest, a u32
 * size and a cache record's body. */
extern const amt_job_type amt_cepstra_job;

/* Unused cepstra are not made, where the summary's number of frames can be had without. */
typedef enum { AMT_CEPSTRA_UNUSED, AMT_CEPSTRA_USED_ONCE, AMT_CEPSTRA_KEPT } amt_cepstra_use;

typedef struct {
    amt_frontend_settings frontend;
    amt_cepstra_use use;
    bool from_mfc, cut_zeros;
} amt_cepstra_terms;

/* The next two take utterances: a u64 number of frames, the normalised cepstra, and the script.
 * Their shared bytes start with amt_pass_terms, and their result is an amt_pass_result. */
typedef struct {
    amt_frontend_settings frontend;
    amt_search_settings search;
    amt_layout layout;
    double quiet_share;
} amt_pass_terms;

typedef struct {
    double log_likelihood;
    uint64_t outcome;
} amt_pass_result;

/* Sums all frames in AMT_ROW_ALL, and the quietest in AMT_ROW_QUIET. */
extern const amt_job_type amt_moments_job;

/* Baum-Welch. The sums have a row for each of the model's densities; or, if `untied` is given, for
 * each of its senones. */
extern const amt_job_type amt_pass_job;
void amt_pass_job_put(const amt_pass_terms *terms, const amt_model *model, const amt_tying *untied,
                      int n_threads, amt_buffer *shared);

/* Shared: amt_tree_rules. Item: a tree's seed. Result: its array of splits. */
extern const amt_job_type amt_tree_job;

#endif
