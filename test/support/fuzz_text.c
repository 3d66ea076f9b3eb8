/* Settings, configurations, dictionaries and transcripts. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "amtrain/corpus/corpus.h"
#include "fuzz.h"

#define WORDS ";;; words\nA a\nA(2) e i # letter\nCAF\xC3\x89 k a f e\nMR. m i\n"

amt_reader fuzz_next_part(amt_reader *input) {
    const size_t left = amt_reader_left(input);
    const uint8_t *start = input->start + input->offset,
                  *end = memmem(start, left, FUZZ_BREAK, strlen(FUZZ_BREAK));
    input->offset += end ? (size_t)(end - start) + strlen(FUZZ_BREAK) : left;
    return amt_reader_of(start, end ? (size_t)(end - start) : left);
}

void fuzz_write_parts(amt_reader *input, const char *const *paths) {
    for (; *paths; paths++) {
        const amt_reader part = fuzz_next_part(input);
        mkdir(amt_path_parent(*paths).text, 0777);
        unlink(*paths);
        FILE *file = fopen(*paths, "wb");
        if (!file || fwrite(part.start, 1, part.size, file) != part.size || fclose(file) != 0)
            abort();
    }
}

static void write_fixed(const char *text, const char *const *paths) {
    amt_reader input = amt_reader_of(text, strlen(text));
    fuzz_write_parts(&input, paths);
}

static void seed_settings(amt_buffer *input) {
    amt_put_format(
        input,
        "recipe: fast\nmodel: {senones: 10, skips: yes}\ncorpus:\n  audio: \"a b\"\nsearch.beam: "
        "1e-9\nstages:\n  - monophones\n  - {stage: trees, trees.min_frames: 3}\n");
}

static bool run_settings(amt_reader input) {
    static amt_settings settings, during;
    amt_error error;
    fuzz_write_parts(&input, (const char *[]){"amtrain.yaml", NULL});
    amt_settings_init(&settings);
    if (amt_settings_read(&settings, "amtrain.yaml", &error) != AMT_OK ||
        amt_settings_apply_recipe(&settings, &error) != AMT_OK)
        return false;
    amt_settings_for_stage(&settings, settings.n_stages - 1, &during);
    return true;
}

const fuzz_target fuzz_settings = {"settings", seed_settings, run_settings};

static void seed_cfg(amt_buffer *input) {
    amt_put_format(input, "$CFG_BASE_DIR = \"C:/x\"; $CFG_DB_NAME = 'n'; # name\n$CFG_LISTOFFILES "
                          "= \"$CFG_BASE_DIR/etc/${CFG_DB_NAME}\" . '.ctl';\n"
                          "$CFG_TRANSCRIPTFILE = 'C:/x/t'; $CFG_DICTIONARY = 'd'; $CFG_FEATPARAMS "
                          "= 'etc/feat.params'; $CFG_HMM_TYPE = '.cont.';\n"
                          "if (($CFG_HMM_TYPE ne '.semi.') and 1 > 2) { die \"no\"; } elsif "
                          "($CFG_HMM_TYPE eq '.cont.') { $CFG_NUM_FILT = 30.0 } else { $X++; }\n"
                          "$CFG_CD_TRAIN = 'no' unless 0; $CFG_NPART = 4;\nreturn 1;" FUZZ_BREAK
                          "-dither yes\n-lowerf __CFG_LO_FILT__\n");
}

static bool run_cfg(amt_reader input) {
    static amt_settings settings;
    amt_problems problems = {0};
    amt_error error;
    write_fixed("", (const char *[]){"cfg/file", "cfg/wav/file", NULL});
    fuzz_write_parts(&input,
                     (const char *[]){"cfg/etc/sphinx_train.cfg", "cfg/etc/feat.params", NULL});
    amt_settings_init(&settings);
    const bool accepted =
        amt_project_read("cfg", &settings, &problems, &error) == AMT_OK && !problems.n_errors;
    amt_problems_free(&problems);
    return accepted;
}

const fuzz_target fuzz_cfg = {"cfg", seed_cfg, run_cfg};

/* The input's first byte chooses what becomes of unknown words. */
static bool run_corpus(amt_reader input, int layout, const char *const *paths) {
    static amt_corpus_settings files = {
        .fileids = {"list"}, .transcripts = {"text"}, .audio = {"wav"}, .audio_extension = {"wav"}};
    static amt_corpus corpus;
    uint8_t choice = 0;
    AMT_GET(&input, choice);
    write_fixed("a" FUZZ_BREAK "<s> A </s>" FUZZ_BREAK WORDS FUZZ_BREAK "[um] +um+" FUZZ_BREAK
                "a\ne\ni\nk\nf\nm\n+um+",
                (const char *[]){"list", "text", "words", "fillers", "phones", "wav/a.wav",
                                 "wav/s/b.wav", NULL});
    fuzz_write_parts(&input, paths);
    const bool is_kaldi = layout == AMT_LAYOUT_KALDI;
    files.layout = layout;
    files.unknown_words = choice % 4;
    files.dictionary = amt_path_format(is_kaldi ? "lexiconp.txt" : "words");
    files.fillers = amt_path_format("%s", is_kaldi ? "" : "fillers");
    files.phones = amt_path_format("%s", is_kaldi ? "" : "phones");
    files.segments = amt_path_format("%s", is_kaldi && choice % 8 < 4 ? "segments" : "");
    files.speakers = amt_path_format("%s", is_kaldi ? "utt2spk" : "");
    amt_problems problems = {0};
    amt_buffer text = {0};
    amt_corpus_read(&corpus, &files, NULL, &problems);
    for (size_t u = 0; u < corpus.utterances.n; u++)
        amt_corpus_put_script(&corpus, u, &text);
    amt_dictionary_put(&corpus.dictionary, false, &text);
    amt_problems_put(&problems, SIZE_MAX, &text);
    const bool accepted = !problems.n_errors;
    amt_buffer_free(&text);
    amt_problems_free(&problems);
    amt_corpus_free(&corpus);
    return accepted;
}

static void seed_dictionary(amt_buffer *input) {
    amt_put_format(input, "0" WORDS FUZZ_BREAK "<s> SIL\n[um] +um+" FUZZ_BREAK
                          "SIL\na\ne\ni\nk\nf\nm\n+um+\n");
}

static bool run_dictionary(amt_reader input) {
    return run_corpus(input, AMT_LAYOUT_SPHINX,
                      (const char *[]){"words", "fillers", "phones", NULL});
}

const fuzz_target fuzz_dictionary = {"dictionary", seed_dictionary, run_dictionary};

static void seed_transcripts(amt_buffer *input) {
    amt_put_format(
        input,
        "3/a\ns\\b 0 10 part\ns/b.wav\r\n" FUZZ_BREAK "<s>a, \xE2\x80\x9C"
        "cafe\xCC\x81\xE2\x80\x9D mr [um]</s> (s/b)\nA(2) A \xED\x95\x9C (a)\nA A cafx (part)");
}

static bool run_transcripts(amt_reader input) {
    return run_corpus(input, AMT_LAYOUT_SPHINX, (const char *[]){"list", "text", NULL});
}

const fuzz_target fuzz_transcripts = {"transcripts", seed_transcripts, run_transcripts};

static void seed_kaldi(amt_buffer *input) {
    amt_put_format(input, "0r1 wav/a.wav\nr2 sph2pipe -f wav -c 1 's/b.wav' |" FUZZ_BREAK
                          "u1 A b\nu2 A A" FUZZ_BREAK "u1 r1 0 1.5\nu2 r2 1 -1" FUZZ_BREAK
                          "u1 s\nu2 s" FUZZ_BREAK "A 1.0 a\nA 0.5 e\n!SIL 1 sil\n<unk> 1 spn");
}

static bool run_kaldi(amt_reader input) {
    return run_corpus(
        input, AMT_LAYOUT_KALDI,
        (const char *[]){"list", "text", "segments", "utt2spk", "lexiconp.txt", NULL});
}

const fuzz_target fuzz_kaldi = {"kaldi", seed_kaldi, run_kaldi};
