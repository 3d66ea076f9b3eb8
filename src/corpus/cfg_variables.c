#include "cfg_variables.h"

#include <string.h>

#include "reading.h"

const amt_cfg_variable amt_cfg_training[] = {
    {"LISTOFFILES", NULL, "corpus.fileids"},
    {"TRANSCRIPTFILE", NULL, "corpus.transcripts"},
    {"DICTIONARY", NULL, "corpus.dictionary"},
    {"FILLERDICT", NULL, "corpus.fillers"},
    {"RAWPHONEFILE", NULL, "corpus.phones"},
    {"WAVFILES_DIR", NULL, "corpus.audio"},
    {"WAVFILE_EXTENSION", "wav", "corpus.audio_extension"},
    {"FEATFILE_EXTENSION", "mfc", "corpus.features_extension"},
    {"WAVFILE_SRATE", "16000", "-samprate"},
    {"NUM_FILT", "25", "-nfilt"},
    {"LO_FILT", "130", "-lowerf"},
    {"HI_FILT", "6800", "-upperf"},
    {"TRANSFORM", "dct", "-transform"},
    {"LIFTER", "22", "-lifter"},
    {"VECTOR_LENGTH", "13", "-ncep"},
    {"AGC", "none", "-agc"},
    {"CMN", "batch", "-cmn"},
    {"VARNORM", "no", "-varnorm"},
    {"MIN_ITERATIONS", "1", "train.min_passes"},
    {"MAX_ITERATIONS", "10", "train.max_passes"},
    {"CONVERGENCE_RATIO", "0.1", "train.convergence"},
    {"STATESPERHMM", "3", "model.states"},
    {"SKIPSTATE", "no", "model.skips"},
    {"N_TIED_STATES", "200", "model.senones"},
    {"FEATURE", "1s_c_d_dd", "*"},
    {"FINAL_NUM_DENSITIES", "8", "*"},
    {"HMM_TYPE", ".cont.", "*"},
    {"WAVFILE_TYPE", "mswav", "*"},
    {"CD_TRAIN", "yes", "*"},
    {"CI_MGAU", "no", "*"},
    {"FULLVAR", "no", "*"},
    {"FEATFILES_DIR", NULL, "*"},
    {"FEATPARAMS", NULL, "*"},
    {"SVSPEC", "", "*"},
    {"QUESTION_SET", NULL, "*"},
    {"DIAGFULL", "no", NULL},
    {"VTLN", "no", NULL},
    {"MMIE", "no", "*"},
    {"LDA_MLLT", "no", "*"},
    {"LDA_DIMENSION", "29", "*"},
    {"FORCEDALIGN", "no", "*"},
    {"FALIGN_CI_MGAU", "no", NULL},
    {"CROSS_PHONE_TREES", "no", NULL},
    {"MAKE_QUESTS", "yes", "*"},
    {"G2P_MODEL", "no", NULL},
    {"NPART", "1", NULL},
    {"QUEUE_TYPE", "Queue", NULL},
    {"VERBOSE", "1", NULL},
    {"CASEDSYMBOLS", "no", NULL},
    {"VOCAB_DICT", "no", NULL},
    {"CI_REESTIMATE_AFTER_MULTIPRON", "no", NULL},
    {"MULTIPRON", "yes", NULL},
    {"MULTIPRON_TRAINING", "yes", NULL},
    {NULL, NULL, NULL},
};

const amt_cfg_variable amt_cfg_decoding[] = {
    {"DEC_CFG_DICTIONARY", NULL, "corpus.dictionary"},
    {"DEC_CFG_FILLERDICT", NULL, "corpus.fillers"},
    {"DEC_CFG_LISTOFFILES", NULL, "corpus.test_fileids"},
    {"DEC_CFG_TRANSCRIPTFILE", NULL, "corpus.test_transcripts"},
    {"DEC_CFG_LANGUAGEMODEL", NULL, "evaluate.language_model"},
    {"DEC_CFG_FSG", NULL, "evaluate.grammar"},
    {"DEC_CFG_GRAMMAR", NULL, "evaluate.grammar"},
    {"DEC_CFG_LANGUAGEWEIGHT", "10", "evaluate.language_weight"},
    {"DEC_CFG_WORDPENALTY", "0.2", "evaluate.insertion_penalty"},
    {"DEC_CFG_BEAMWIDTH", "1e-80", "evaluate.beam"},
    {"DEC_CFG_WORDBEAM", "1e-40", "evaluate.word_beam"},
    {"WAVFILE_SRATE", "16000", "-samprate"},
    {NULL, NULL, NULL},
};

static const char plumbing[] =
    " DB_NAME EXPTNAME DIRLABEL DONE QUEUE_NAME NUM_STREAMS INITIAL_NUM_DENSITIES "
    "CP_OPERATION VOCAB_DICTIONARY VTLN_START VTLN_END VTLN_STEP "
    "LANGUAGEWEIGHT BEAMWIDTH WORDBEAM LANGUAGEMODEL WORDPENALTY ABEAM "
    "NBEAM MMIE_MAX_ITERATIONS MMIE_TYPE MMIE_CONSTE "
    "FORCE_ALIGN_MODELDIR FORCE_ALIGN_BEAM ";

const amt_cfg_variable *amt_cfg_by_name(const char *name) {
    const amt_cfg_variable *each = amt_cfg_training;
    while (each->name && strcmp(each->name, name) != 0)
        each++;
    return each->name ? each : NULL;
}

const amt_cfg_variable *amt_cfg_by_key(const char *key) {
    const amt_cfg_variable *each = amt_cfg_training;
    while (each->name && !(each->key && strcmp(each->key, key) == 0))
        each++;
    return each->name ? each : NULL;
}

bool amt_cfg_is_template(const amt_cfg_variable *variable, const char *value) {
    double ours = 0, theirs = 0;
    return strcmp(value, variable->template) == 0 ||
           (strcmp(variable->name, "CMN") == 0 && strcmp(value, "current") == 0) ||
           (amt_parse_number(value, &ours) && amt_parse_number(variable->template, &theirs) &&
            ours == theirs);
}

bool amt_cfg_is_plumbing(const char *name) {
    return amt_ends_with(name, "_DIR") || strstr(plumbing, amt_path_format(" %s ", name).text);
}
