/* Every setting. One table gives each its key, type, default, range and help; docs/settings.md is
 * printed from it. */
#ifndef AMTRAIN_BASE_SETTINGS_H
#define AMTRAIN_BASE_SETTINGS_H

#include "amtrain/base/file.h"

/* A setting of a choice holds the choice's place in these lists. A number set to `auto` holds 0. */
enum { AMT_RECIPE_DEFAULT, AMT_RECIPE_FAST, AMT_RECIPE_BEST, AMT_RECIPE_SPHINXTRAIN };
enum { AMT_LAYOUT_AUTO, AMT_LAYOUT_SPHINX, AMT_LAYOUT_KALDI, AMT_LAYOUT_FOLDER };
enum { AMT_UNKNOWN_GARBAGE, AMT_UNKNOWN_SKIP, AMT_UNKNOWN_REFUSE, AMT_UNKNOWN_SPELL };
enum { AMT_MODEL_CONTINUOUS, AMT_MODEL_PTM, AMT_MODEL_SEMI };
enum { AMT_TRANSFORM_DCT, AMT_TRANSFORM_LEGACY, AMT_TRANSFORM_HTK };
enum { AMT_CMN_BATCH, AMT_CMN_NONE };
enum {
    AMT_FEAT_AUTO,
    AMT_FEAT_DELTAS,
    AMT_FEAT_SPLICE_3,
    AMT_FEAT_SPLICE_4,
    AMT_FEAT_S2_4X,
    AMT_FEAT_S3_1X39,
    AMT_FEAT_LONG_DELTAS,
    AMT_FEAT_FIRST_DELTAS,
    AMT_FEAT_STATIC,
    AMT_N_FEATS
};
enum { AMT_ADAPT_AUTO, AMT_ADAPT_MLLR, AMT_ADAPT_MAP, AMT_ADAPT_BOTH };
enum { AMT_KERNEL_AUTO, AMT_KERNEL_AVX512, AMT_KERNEL_AVX2, AMT_KERNEL_NEON, AMT_KERNEL_PORTABLE };

enum {
    AMT_MAX_DENSITIES = 256,
    AMT_MAX_STATES = 5,
    AMT_MAX_CEPSTRA = 32,
    AMT_MAX_FILTERS = 128,
    AMT_MAX_DIMS = 4 * AMT_MAX_CEPSTRA
};

enum { AMT_USUAL_CEPSTRA = 13 };

/* What an `lda` stage transforms. */
static inline int amt_feat_for_lda(int feat) {
    return feat == AMT_FEAT_AUTO ? AMT_FEAT_SPLICE_3 : feat;
}

static inline bool amt_feat_is_spliced(int feat) {
    return feat == AMT_FEAT_SPLICE_3 || feat == AMT_FEAT_SPLICE_4;
}

/* What the stages before it use. */
static inline int amt_feat_at_start(int feat) {
    return amt_feat_is_spliced(feat) ? AMT_FEAT_DELTAS : feat;
}

typedef struct {
    int layout, unknown_words, raw_rate;
    bool raw, cut_zeros;
    bool keeps_unknown; /* no setting: alignment gives each unknown word a place of its own */

    double speed_change;
    amt_path fileids, transcripts, segments, speakers, dictionary, fillers, phones;
    amt_path audio, audio_extension, features, features_extension;
    amt_path test_fileids, test_transcripts, test_folder;

} amt_corpus_settings;

/* The names are those of PocketSphinx's feat.params. */
typedef struct {
    double wlen, alpha, lowerf, upperf;
    int samprate, frate, nfft, nfilt, ncep, lifter, transform, cmn, feat;
    bool remove_noise, remove_dc, dither, round_filters, unit_area, doublebw, varnorm;
} amt_frontend_settings;

typedef struct {
    int type, senones, densities, states, dimensions;
    bool skips, triphones;
    amt_path streams;
} amt_model_settings;

typedef struct {
    double beam, retry_beam, backward_beam, min_posterior, silence_probability, misfit;
    bool all_pronunciations, optional_silence, viterbi;
} amt_search_settings;

typedef struct {
    int min_passes, max_passes, max_densities;
    double convergence, max_skipped;
    double variance_floor, weight_floor, transition_floor;
    double variance_smoothing, frames_per_density, quiet_share;
    double weight_smoothing;
    bool copies;
} amt_train_settings;

typedef struct {
    double min_frames;
    bool word_position, one_phone_words;
    amt_path questions;
} amt_tree_settings;

typedef struct {
    int passes;
    double acoustic_scale, boost, damping, smoothing, beam, held_out;
} amt_mmi_settings;

typedef struct {
    int method;
    double inertia;
} amt_adapt_settings;

typedef struct {
    amt_path decoder, language_model, grammar;
    double language_weight, insertion_penalty, beam, word_beam;
} amt_evaluate_settings;

typedef struct {
    int threads, kernel, cache_mb;
    double worker_timeout, max_seconds;
} amt_run_settings;

/* Who gave a value. A later origin wins, whatever the order of the calls. */
typedef enum {
    AMT_FROM_DEFAULT,
    AMT_FROM_RECIPE,
    AMT_FROM_CFG,
    AMT_FROM_FILE,
    AMT_FROM_COMMAND
} amt_origin;

enum { AMT_MAX_SETTINGS = 128, AMT_MAX_STAGES = 24, AMT_MAX_STAGE_SETTINGS = 12 };

/* One step of a recipe, and the settings that differ while it runs. */
typedef struct {
    char name[32];
    int n_settings;
    struct {
        char key[48], value[32];
    } settings[AMT_MAX_STAGE_SETTINGS];
} amt_stage;

/* Plain data: copy it freely. */
typedef struct {
    int recipe;
    amt_corpus_settings corpus;
    amt_frontend_settings frontend;
    amt_model_settings model;
    amt_search_settings search;
    amt_train_settings train;
    amt_tree_settings trees;
    amt_mmi_settings mmi;
    amt_adapt_settings adapt;
    amt_evaluate_settings evaluate;
    amt_run_settings run;

    amt_stage stages[AMT_MAX_STAGES];
    int n_stages;
    amt_origin stages_origin;
    uint8_t origins[AMT_MAX_SETTINGS];
} amt_settings;

void amt_settings_init(amt_settings *settings);

/* Checks the value, and stores it unless a later origin has given one. A relative path is taken
 * from `folder`. An unknown key's error names the nearest known one. */
amt_status amt_settings_set(amt_settings *settings, const char *key, const char *value,
                            amt_origin origin, const char *folder, amt_error *error);

/* The keys in the table's order; NULL after the last. */
const char *amt_settings_key(size_t index);

bool amt_settings_has(const char *key);
bool amt_settings_is_path(const char *key);
bool amt_settings_has_section(const char *name);
amt_origin amt_settings_origin(const amt_settings *settings, const char *key);

/* Appends a known key's value, in a form that amt_settings_set reads back exactly. */
void amt_settings_put_value(const amt_settings *settings, const char *key, amt_buffer *text);

/* What a setting shapes. Stages may override those from AMT_SHAPES_PASSES on. */
typedef enum {
    AMT_SHAPES_NOTHING = 1,
    AMT_SHAPES_FEATURES = 2,
    AMT_SHAPES_TOPOLOGY = 4,
    AMT_SHAPES_PASSES = 8,
    AMT_SHAPES_TREES = 16,
    AMT_SHAPES_MIXTURES = 32,
    AMT_SHAPES_TRANSFORM = 64,
    AMT_SHAPES_MMI = 128,
} amt_scope;

amt_scope amt_settings_scope(const char *key);

/* Appends a setting's help as YAML comments. */
void amt_settings_put_comment(const char *key, amt_buffer *text);

/* Appends "key: value" lines for the settings in `scopes`. */
void amt_settings_put_values(const amt_settings *settings, unsigned scopes, amt_buffer *text);

/* Appends the description of every setting, for a terminal or as Markdown tables. */
void amt_settings_put_help(amt_buffer *text);
void amt_settings_put_reference(amt_buffer *text);

/* Reads a YAML file. Errors give the line. */
amt_status amt_settings_read(amt_settings *settings, const char *path, amt_error *error);

/* Applies the chosen recipe beneath what the user gave. */
amt_status amt_settings_apply_recipe(amt_settings *settings, amt_error *error);

/* The settings in force during one stage. */
void amt_settings_for_stage(const amt_settings *settings, int stage, amt_settings *during);

#endif
