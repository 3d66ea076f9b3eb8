/* Audio, model files and checkpoints. */
#include "amtrain/frontend/params.h"
#include "amtrain/model/s3.h"
#include "amtrain/model/scorer.h"
#include "fuzz.h"
#include "model/mdef.h"
#include "train/checkpoint.h"

enum { N_STATES = 2, N_DIMS = 3 };

static void seed_audio(amt_buffer *input) {
    static const char wav[] =
        "RIFF\x64\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1F\0\0\x80\x3E\0\0\2\0\x10\0data\x40\0\0\0";
    amt_put(input, wav, sizeof wav - 1);
    amt_put_format(input,
                   "%64s" FUZZ_BREAK
                   "NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i 8\nsample_rate -i "
                   "16000\nsample_n_bytes -i 2\nend_head\n%1000s" FUZZ_BREAK,
                   "", "");
    amt_put(input, (uint32_t[]){4, 1, 2, 3, 4}, 5 * sizeof(uint32_t));
}

/* Other formats' headers are libsndfile's alone to read. */
static bool run_audio(amt_reader input) {
    static amt_cuts cuts;
    amt_floats samples = {0}, kept = {0};
    amt_audio_facts facts;
    amt_error error;
    bool accepted = true;
    for (int i = 0; i < 2; i++) {
        const amt_audio_fault fault = amt_audio_decode(
            fuzz_next_part(&input), (amt_audio_request){AMT_USUAL_RATE, AMT_USUAL_RATE, 0},
            &samples, &facts, &error);
        accepted &= !fault;
        if (!fault)
            amt_audio_cut_zeros(samples.at, samples.n, AMT_USUAL_RATE, &kept, &cuts);
    }
    accepted &= !amt_mfc_decode(fuzz_next_part(&input), 2, &samples, &error);
    free(samples.at);
    free(kept.at);
    return accepted;
}

const fuzz_target fuzz_audio = {"audio", seed_audio, run_audio};

static void make_model(amt_model *model) {
    static const amt_phones phones = {.names = {"SIL", "a"}, .is_filler = {true}, .n = 2};
    amt_model_init(model, &phones, &(amt_model_settings){.states = N_STATES},
                   amt_space_raw(AMT_FEAT_STATIC, N_DIMS));
    for (uint32_t node = 0; node < 6; node++)
        AMT_PUSH(model->forest.nodes, (amt_tree_node){.question = {{{1}}, AMT_LEFT},
                                                      .yes = node == 2 ? 4 : 0,
                                                      .senone = node});
    amt_tying_free(&model->tying);
    amt_forest_tie(
        &model->forest, &phones, N_STATES,
        &(amt_indexes){(uint32_t[]){amt_triphone_of(1, 0, 1, 0), amt_triphone_of(1, 1, 0, 1)}, 2,
                       2},
        &model->tying);
    for (int senone = 0; senone < model->tying.n_senones; senone++) {
        amt_mixtures_add(&model->mixtures, 1, 5);
        model->mixtures.weights.at[senone] = 1;
        for (int d = 0; d < N_DIMS; d++)
            model->mixtures.means.at[senone * N_DIMS + d] =
                model->mixtures.variances.at[senone * N_DIMS + d] = 1;
    }
}

/* What a pass and the writing of a model would do with it. */
static void use_model(const amt_model *model) {
    amt_buffer bytes = {0};
    amt_senones_put(model, 1, &bytes);
    amt_mdef_put(&model->phones, &model->tying, &bytes);
    amt_tying_find(&model->tying, amt_triphone_of(model->phones.n - 1, 0, 0, AMT_END));
    amt_tying tied = {0};
    if (model->forest.nodes.n)
        amt_forest_tie(&model->forest, &model->phones, model->tying.n_states,
                       &model->tying.triphones, &tied);
    amt_tying_free(&tied);
    amt_buffer_free(&bytes);
}

/* Without checksums, which no mutation would get past. */
static void seed_model(amt_buffer *input) {
    amt_model model;
    make_model(&model);
    amt_mdef_put(&model.phones, &model.tying, input);
    const uint32_t sizes[] = {(uint32_t)model.tying.n_senones, 1, 1, N_DIMS},
                   transition_sizes[] = {2, N_STATES, N_STATES + 1};
    const float *arrays[] = {model.mixtures.means.at, model.mixtures.variances.at,
                             model.mixtures.weights.at, model.transitions.at};
    for (int i = 0; i < 4; i++) {
        amt_put_format(input, FUZZ_BREAK "s3\nendhdr\n\x44\x33\x22\x11");
        amt_s3_put_array(input, i == 3 ? transition_sizes : sizes, i < 2 ? 4 : 3, arrays[i]);
    }
    amt_put_format(input, FUZZ_BREAK
                   "-feat 1s_c -ncep 3 -svspec 0-2\n-nfilt 25 -cmn live\n-upperf 6800\n-nfft 0\n");
    amt_model_free(&model);
}

static bool read_model(amt_reader input, const char *const *paths) {
    static amt_model model;
    amt_error unused;
    amt_folder_remove("m", &unused);
    fuzz_write_parts(&input, paths);
    amt_error error;
    static amt_settings settings;
    amt_settings_init(&settings);
    const bool has_frontend = amt_params_read("m/feat.params", &settings, &error) == AMT_OK &&
                              amt_frontend_resolve(&settings.frontend, &error) == AMT_OK;
    if (has_frontend)
        amt_frontend_silence(&settings.frontend, (float[AMT_MAX_CEPSTRA]){0});
    const bool has_model = amt_model_read(&model, "m", &settings, &error) == AMT_OK;
    if (has_model)
        use_model(&model);
    amt_model_free(&model);
    return has_frontend && has_model;
}

static bool run_model(amt_reader input) {
    return read_model(input,
                      (const char *[]){"m/mdef", "m/means", "m/variances", "m/mixture_weights",
                                       "m/transition_matrices", "m/feat.params", NULL});
}

const fuzz_target fuzz_model = {"model", seed_model, run_model};

/* A semi-continuous model of one phone with one state, after a transform. */
static void seed_tied_model(amt_buffer *input) {
    static const uint32_t mdef[] = {0x46444D42, 1, 0,        1, 2, 1, 1, 2, 1, 2, 3,
                                    0,          0, 0x4C4953, 0, 0, 1, 1, 0, 0, 2, 0x10000},
                          shape[] = {1, 1, 4, 2, 8}, dump[] = {2, 't', 0, 4, 2, 1, 2};
    static const float ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
    AMT_PUT(input, mdef);
    for (int i = 0; i < 4; i++) {
        amt_put_format(input, FUZZ_BREAK "s3\nendhdr\n\x44\x33\x22\x11");
        if (i < 2) {
            AMT_PUT(input, shape);
            AMT_PUT(input, ones);
        } else {
            amt_s3_put_array(input, (uint32_t[]){1, (uint32_t)i - 1, 2}, 3, ones);
        }
    }
    amt_put_format(input, FUZZ_BREAK);
    amt_put(input, dump, 6);
    amt_put(input, dump + 2, sizeof dump - 2 * sizeof *dump);
    amt_put_format(input, FUZZ_BREAK "-feat 1s_c -ncep 2 -svspec 1,0 -ldadim 2\n");
}

static bool run_tied_model(amt_reader input) {
    return read_model(input,
                      (const char *[]){"m/mdef", "m/means", "m/variances", "m/transition_matrices",
                                       "m/feature_transform", "m/sendump", "m/feat.params", NULL});
}

const fuzz_target fuzz_tied_model = {"tied_model", seed_tied_model, run_tied_model};

static void seed_checkpoint(amt_buffer *input) {
    amt_training training = {.position = {.width = 1}};
    make_model(&training.model);
    AMT_PUSH(training.failures, (amt_failure){1, 2});
    amt_checkpoint_put(&training, 7, input);
    amt_training_free(&training);
}

/* The checksum is added afterwards, so that mutations reach the parser. */
static bool run_checkpoint(amt_reader input) {
    static amt_training training;
    amt_buffer bytes = {0};
    amt_put(&bytes, input.start, input.size);
    amt_checkpoint_seal(&bytes);
    uint64_t fingerprint = 0;
    amt_error error;
    const bool accepted = amt_checkpoint_get(amt_reader_of(bytes.at, bytes.n), &training,
                                             &fingerprint, &error) == AMT_OK;
    if (accepted)
        use_model(&training.model);
    amt_training_free(&training);
    amt_buffer_free(&bytes);
    return accepted;
}

const fuzz_target fuzz_checkpoint = {"checkpoint", seed_checkpoint, run_checkpoint};
