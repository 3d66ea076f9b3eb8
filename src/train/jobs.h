/* The workers' side of every job, and the bytes that it exchanges with rank 0's side. */
#ifndef AMTRAIN_TRAIN_JOBS_H
#define AMTRAIN_TRAIN_JOBS_H

#include "amtrain/cluster/cluster.h"
#include "amtrain/estimate/sums.h"
#include "amtrain/train/alignment.h"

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
    double speed_change;
} amt_cepstra_terms;

/* The next five take utterances, as amt_spoken reads them, and their result is this. */
typedef struct {
    double log_likelihood;
    double right_frames; /* of amt_mmi_job alone */
    uint32_t n_frames, outcome;
} amt_pass_result;

/* Shared: these and a space. Sums all frames in AMT_ROW_ALL, and the quietest in AMT_ROW_QUIET. */
extern const amt_job_type amt_moments_job;

typedef struct {
    amt_layout layout;
    double quiet_share;
} amt_moments_terms;

/* A flat start holds a recording of this many frames with ease, and fails at five times as many. */
enum { AMT_LONG_FRAMES = 6000 };

/* The shared bytes of the other four start with an aligner, which works by these. */
typedef struct {
    amt_search_settings search;
    amt_layout layouts[AMT_MAX_STREAMS];
    float power;      /* that the likelihoods are raised to for the visits */
    float misfit;     /* the least shortfall of one */
    uint32_t horizon; /* unless 0, a long recording is cut off after this many frames */
    bool copies;
    bool is_guarded; /* as long recordings always are */
} amt_pass_terms;

/* Baum-Welch or Viterbi training. The sums are the model's; or, with untied senones, a row for
 * each. */
extern const amt_job_type amt_pass_job;

/* Shared, besides: an amt_scatter_layout and its space. */
extern const amt_job_type amt_scatter_job;

/* Shared, besides: these and a loop. The model's sums are there twice: wanted, then unwanted. */
extern const amt_job_type amt_mmi_job;

typedef struct {
    amt_mmi_settings settings;
    uint64_t n_sums; /* in each half; 0 only to measure */
} amt_mmi_terms;

/* It has no sums. After an aligned utterance's result come its arrays of amt_misfit and amt_stay.
 */
extern const amt_job_type amt_align_job;

/* Shared: amt_tree_rules. Item: a tree's seed. Result: its array of splits. */
extern const amt_job_type amt_tree_job;

#endif
