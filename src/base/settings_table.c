#include "settings_table.h"

#define KEY(field, scope) #field, offsetof(amt_settings, field), AMT_SHAPES_##scope
#define FLAG SETTING_FLAG, 0, 0, NULL
#define PATH SETTING_PATH, 0, 0, NULL
#define TEXT SETTING_TEXT, 0, 0, NULL
#define CHOICE(names) SETTING_CHOICE, 0, 0, names
#define INTEGER(least, most) SETTING_INTEGER, least, most, NULL
#define INTEGER_OR(zero, least, most) SETTING_INTEGER, least, most, zero
#define NUMBER(least, most) SETTING_NUMBER, least, most, NULL
#define NUMBER_OR(zero, least, most) SETTING_NUMBER, least, most, zero

const setting amt_setting_table[] = {
    {KEY(recipe, NOTHING), CHOICE("default, fast, best, sphinxtrain"), "default",
     "The list of stages, with presets for other settings."},

    {KEY(corpus.layout, NOTHING), CHOICE("auto, sphinx, kaldi, folder"), "auto",
     "How the corpus is laid out. auto: as the project's folder suggests."},
    {KEY(corpus.fileids, NOTHING), PATH, "",
     "The list of recordings: NAME_train.fileids, or Kaldi's wav.scp."},
    {KEY(corpus.transcripts, NOTHING), PATH, "",
     "What each utterance says: NAME_train.transcription, or Kaldi's text."},
    {KEY(corpus.segments, NOTHING), PATH, "", "Kaldi's segments. Optional."},
    {KEY(corpus.speakers, NOTHING), PATH, "", "Kaldi's utt2spk. Optional."},
    {KEY(corpus.dictionary, NOTHING), PATH, "",
     "Pronunciations, a word and its phones on each line."},
    {KEY(corpus.fillers, NOTHING), PATH, "", "Pronunciations of silences and noises. Optional."},
    {KEY(corpus.phones, NOTHING), PATH, "",
     "The phones, one a line, to check the dictionaries against. Optional."},
    {KEY(corpus.audio, NOTHING), PATH, "", "The folder of recordings."},
    {KEY(corpus.audio_extension, NOTHING), TEXT, "wav",
     "The ending to try first for a listed recording."},
    {KEY(corpus.raw, NOTHING), FLAG, "no",
     "Take any recording without a header as 16-bit little-endian mono, as .raw and .pcm always "
     "are."},
    {KEY(corpus.raw_rate, FEATURES), INTEGER_OR("auto", 4000, 384000), "auto",
     "Samples per second in such recordings. auto: frontend.samprate."},
    {KEY(corpus.cut_zeros, FEATURES), FLAG, "yes",
     "Cut stretches of exact zeros out of the audio, and give silence a density for them instead. "
     "Unset, it is off where they are the only silence, as in gated or synthetic speech."},
    {KEY(corpus.speed_change, FEATURES), NUMBER_OR("none", 0.01, 0.2), "0.1",
     "Also train on two copies of each recording, slower and faster by this share."},
    {KEY(corpus.features, NOTHING), PATH, "",
     "A folder of .mfc files to use in place of audio. The front end then defaults to "
     "SphinxTrain's."},
    {KEY(corpus.features_extension, NOTHING), TEXT, "mfc", "How their names end."},
    {KEY(corpus.unknown_words, NOTHING), CHOICE("garbage, skip, refuse, spell"), "garbage",
     "For a word that the dictionary lacks: let a garbage model stand for it, skip the utterance, "
     "refuse the corpus, or spell it by its letters, which needs no dictionary."},

    {KEY(corpus.test_fileids, NOTHING), PATH, "",
     "The recordings that `evaluate` decodes: NAME_test.fileids, or a Kaldi wav.scp."},
    {KEY(corpus.test_transcripts, NOTHING), PATH, "",
     "What they say: NAME_test.transcription, or a Kaldi text."},
    {KEY(corpus.test_folder, NOTHING), PATH, "",
     "In place of those two: a Kaldi data folder, or a folder of recordings with their "
     "transcripts. A plain folder's training leaves it out."},

    {KEY(frontend.samprate, FEATURES), INTEGER_OR("auto", 4000, 96000), "auto",
     "Samples per second; other audio is resampled. auto: the recordings', up to 16,000."},
    {KEY(frontend.frate, FEATURES), INTEGER(20, 500), "100", "Frames per second."},
    {KEY(frontend.wlen, FEATURES), NUMBER(0.005, 0.1), "0.025625", "Seconds in a frame's window."},
    {KEY(frontend.nfft, FEATURES), INTEGER_OR("auto", 64, 16384), "auto",
     "Points in the Fourier transform, a power of two. auto: the least that holds a window."},
    {KEY(frontend.alpha, FEATURES), NUMBER(0, 1), "0.97", "Pre-emphasis."},
    {KEY(frontend.nfilt, FEATURES), INTEGER(4, AMT_MAX_FILTERS), "25",
     "Mel filters. Telephone speech gets 20."},
    {KEY(frontend.lowerf, FEATURES), NUMBER(0, 48000), "20",
     "The filters' lower edge, in Hz. Telephone speech gets 200."},
    {KEY(frontend.upperf, FEATURES), NUMBER_OR("auto", 1000, 48000), "auto",
     "The filters' upper edge, in Hz. auto: 200 under half the sample rate. Telephone speech gets "
     "3,500."},
    {KEY(frontend.transform, FEATURES), CHOICE("dct, legacy, htk"), "dct",
     "The cosine transform from log energies to cepstra."},
    {KEY(frontend.lifter, FEATURES), INTEGER(0, 1000), "22", "The lifter's length; 0 for none."},
    {KEY(frontend.ncep, FEATURES), INTEGER(2, AMT_MAX_CEPSTRA), "13", "Cepstra per frame."},
    {KEY(frontend.remove_noise, FEATURES), FLAG, "no", "Subtract a running estimate of the noise."},
    {KEY(frontend.remove_dc, FEATURES), FLAG, "no", "Subtract each window's mean."},
    {KEY(frontend.dither, FEATURES), FLAG, "no", "Add half a bit of noise, the same in every run."},
    {KEY(frontend.round_filters, FEATURES), FLAG, "yes",
     "Move the filters' edges to the transform's points."},
    {KEY(frontend.unit_area, FEATURES), FLAG, "yes", "Give every filter the same area."},
    {KEY(frontend.doublebw, FEATURES), FLAG, "no", "Make the filters twice as wide."},
    {KEY(frontend.cmn, FEATURES), CHOICE("batch, none"), "batch",
     "batch subtracts each utterance's mean cepstrum."},
    {KEY(frontend.varnorm, FEATURES), FLAG, "no",
     "Also scale each utterance to unit variance. Such a model cannot decode a stream."},
    {KEY(frontend.feat, FEATURES),
     CHOICE("auto, 1s_c_d_dd, 1s_3c, 1s_4c, s2_4x, s3_1x39, 1s_c_d_ld_dd, 1s_c_d, 1s_c"), "auto",
     "The features, by PocketSphinx's names. auto: cepstra with deltas and double deltas "
     "(1s_c_d_dd), until an `lda` stage splices seven frames (1s_3c); s2_4x for ptm and semi, "
     "which turns "
     "`lda` and `mllt` off."},

    {KEY(model.type, TOPOLOGY), CHOICE("continuous, ptm, semi"), "continuous",
     "Who shares Gaussians: no senones, those of one phone, or all."},
    {KEY(model.senones, TREES), INTEGER_OR("auto", 1, 32766), "auto",
     "Tied states, besides the context-independent ones. auto: by the amount and variety of the "
     "speech."},
    {KEY(model.densities, MIXTURES), INTEGER_OR("auto", 1, AMT_MAX_DENSITIES), "auto",
     "The most Gaussians per senone, or per codebook in ptm and semi. auto: by the amount of "
     "speech."},
    {KEY(model.dimensions, TRANSFORM), INTEGER(1, AMT_MAX_DIMS), "39",
     "The most that an `lda` stage keeps."},
    {KEY(model.streams, TOPOLOGY), TEXT, "",
     "The streams of a ptm or semi model, as PocketSphinx's -svspec. Setting it turns `lda` and "
     "`mllt` off. Unset: one if the features are transformed, the four of s2_4x, or else thirds of "
     "the vector."},
    {KEY(model.triphones, TOPOLOGY), FLAG, "yes",
     "no: a context-independent model, for which `untied` and `trees` stages do nothing."},
    {KEY(model.states, TOPOLOGY), INTEGER(2, AMT_MAX_STATES), "3",
     "Emitting states per phone; 3 and 5 are usual."},
    {KEY(model.skips, TOPOLOGY), FLAG, "no", "Let a path skip one state."},

    {KEY(search.all_pronunciations, PASSES), FLAG, "yes",
     "Let a word take any of its pronunciations, not just the first."},
    {KEY(search.optional_silence, PASSES), FLAG, "yes",
     "Allow silence between words and at the edges. no: only where the transcript writes it."},
    {KEY(search.silence_probability, PASSES), NUMBER(1e-6, 0.999), "0.2",
     "The prior of an optional silence between words."},
    {KEY(search.viterbi, PASSES), FLAG, "no",
     "Count the best path alone, and not all paths by their probability."},
    {KEY(search.beam, PASSES), NUMBER(1e-280, 0.1), "1e-60",
     "Drop states this much less likely than a frame's best."},
    {KEY(search.retry_beam, PASSES), NUMBER_OR("none", 1e-280, 0.1), "1e-250",
     "The beam for a second try at an utterance that does not align."},
    {KEY(search.backward_beam, PASSES), NUMBER(1e-30, 0.01), "1e-6",
     "Drop states with a smaller posterior on the way back."},
    {KEY(search.min_posterior, PASSES), NUMBER(1e-12, 0.01), "1e-4",
     "A density counts a frame only above this posterior."},
    {KEY(search.misfit, PASSES), NUMBER(10, 1e9), "200",
     "Suspect a transcript where a stretch of speech is this much likelier, in natural logarithms, "
     "without it."},

    {KEY(train.min_passes, PASSES), INTEGER(1, 1000), "2",
     "The fewest passes at each size of model."},
    {KEY(train.max_passes, PASSES), INTEGER(1, 1000), "10",
     "The most passes at each size of model; it wins over min_passes."},
    {KEY(train.copies, PASSES), FLAG, "yes", "Use the copies that corpus.speed_change makes."},
    {KEY(train.convergence, PASSES), NUMBER(0, 100), "0.1",
     "Move on when a pass gains no more log-likelihood per frame than this."},
    {KEY(train.max_skipped, NOTHING), NUMBER(0, 1), "0.25",
     "Fail if a pass loses more than this share of the utterances."},
    {KEY(train.quiet_share, TOPOLOGY), NUMBER(0, 0.5), "0.1",
     "Start silence from this share of each utterance, its quietest frames. 0: start it like "
     "speech."},
    {KEY(train.variance_floor, PASSES), NUMBER(1e-8, 1), "1e-4", "The least variance."},
    {KEY(train.weight_smoothing, PASSES), NUMBER(0, 1000), "10",
     "In ptm and semi, frames' worth of its phone state's weights added to each senone's."},
    {KEY(train.variance_smoothing, PASSES), NUMBER(0, 1000), "30",
     "Frames' worth of the mean variance added to each Gaussian's."},
    {KEY(train.weight_floor, PASSES), NUMBER(1e-12, 1e-3), "1e-5", "The least mixture weight."},
    {KEY(train.transition_floor, PASSES), NUMBER(1e-12, 0.1), "1e-4",
     "The least probability of an allowed transition."},
    {KEY(train.max_densities, MIXTURES), INTEGER_OR("none", 1, AMT_MAX_DENSITIES), "none",
     "Stop splitting here, short of model.densities. For a stage that only prepares alignments."},
    {KEY(train.frames_per_density, MIXTURES), NUMBER(1, 10000), "20",
     "Split a senone only while its densities keep this many frames each."},

    {KEY(trees.min_frames, TREES), NUMBER(1, 1e6), "50", "The fewest frames in a tied state."},
    {KEY(trees.word_position, TREES), FLAG, "yes",
     "Let trees ask where in its word a phone stands."},
    {KEY(trees.one_phone_words, TREES), FLAG, "yes",
     "Tie one-phone words over their right context, which PocketSphinx's search ignores."},

    {KEY(trees.questions, NOTHING), PATH, "",
     "A file of questions, in SphinxTrain's form. Unset, they are made by clustering the phones."},

    {KEY(mmi.passes, MMI), INTEGER_OR("auto", 1, 100), "auto",
     "The most updates in an `mmi` stage. auto: 4, or 6 from two hours of speech on."},
    {KEY(mmi.held_out, MMI), NUMBER_OR("none", 0.01, 0.5), "0.1",
     "The share of the speech, in whole speakers, that judges each update and takes no part in "
     "it."},
    {KEY(mmi.acoustic_scale, MMI), NUMBER(0.01, 1), "0.1",
     "The power that likelihoods are raised to."},
    {KEY(mmi.boost, MMI), NUMBER(0, 10), "0.5",
     "Log-likelihood given to a rival path for each frame in a wrong phone."},
    {KEY(mmi.damping, MMI), NUMBER(0.5, 100), "2",
     "The constant E of extended Baum-Welch. More makes smaller steps."},
    {KEY(mmi.smoothing, MMI), NUMBER(1, 10000), "200",
     "Frames' worth of a Gaussian's old shape added to its new one."},
    {KEY(mmi.beam, MMI), NUMBER(1e-12, 0.1), "1e-4",
     "Drop rival states this much less likely than a frame's best."},

    {KEY(adapt.method, NOTHING), CHOICE("auto, mllr, map, both"), "auto",
     "auto: MLLR, and MAP after it if there is a minute of speech."},
    {KEY(adapt.inertia, NOTHING), NUMBER(0.1, 10000), "4",
     "In MAP, the frames that a Gaussian's old mean counts for."},

    {KEY(evaluate.decoder, NOTHING), TEXT, "pocketsphinx_batch",
     "The program that `evaluate` runs: a name on PATH, or a path."},
    {KEY(evaluate.language_model, NOTHING), PATH, "",
     "An n-gram model, in any form that PocketSphinx reads."},
    {KEY(evaluate.grammar, NOTHING), PATH, "",
     "A JSGF grammar, or a .fsg file. With neither this nor a language model, any word may follow "
     "any other."},
    {KEY(evaluate.language_weight, NOTHING), NUMBER(0.1, 100), "10",
     "How much the language model counts against the sound."},
    {KEY(evaluate.insertion_penalty, NOTHING), NUMBER(1e-30, 1000), "0.2",
     "The factor on a sentence's probability for each word."},
    {KEY(evaluate.beam, NOTHING), NUMBER(1e-280, 0.1), "1e-80",
     "The decoder's beam for states and phones."},
    {KEY(evaluate.word_beam, NOTHING), NUMBER(1e-280, 0.1), "1e-40",
     "The decoder's beam for the ends of words."},

    {KEY(run.threads, NOTHING), INTEGER_OR("auto", 1, 1024), "auto",
     "Compute threads per rank. auto: the rank's share of its cores."},
    {KEY(run.kernel, NOTHING), CHOICE("auto, avx512, avx2, neon, portable"), "auto",
     "The instruction set. All give the same model; auto takes the fastest."},
    {KEY(run.worker_timeout, NOTHING), NUMBER(0.5, 86400), "60",
     "Seconds of silence after which a rank is taken for dead."},
    {KEY(run.max_seconds, NOTHING), NUMBER_OR("none", 0.01, 1e9), "none",
     "Stop cleanly, with status 75, after this much wall time."},
    {KEY(run.cache_mb, NOTHING), INTEGER_OR("auto", 1, 1e8), "auto",
     "Megabytes of utterances that a worker keeps between passes. auto: a quarter of its memory."},
};

const size_t amt_setting_count = AMT_COUNT(amt_setting_table);
_Static_assert(AMT_COUNT(amt_setting_table) <= AMT_MAX_SETTINGS, "raise AMT_MAX_SETTINGS");
