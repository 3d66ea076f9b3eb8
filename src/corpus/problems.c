#include "amtrain/corpus/problems.h"

#include <stdio.h>
#include <string.h>

#include "amtrain/base/text.h"

/* A cure of "" means that each problem gives its own. */
static const struct {
    const char *title, *cure;
} kinds[AMT_N_PROBLEM_KINDS] = {
    [AMT_BAD_SETTING] = {"settings that cannot work", ""},
    [AMT_BAD_FILE] = {"files that cannot be read", ""},
    [AMT_BAD_PERL] = {"Perl that could change a setting and is not understood",
                      "write the plain value, as in $CFG_NAME = 'value';"},
    [AMT_BAD_LINE] = {"lines of the wrong form", ""},
    [AMT_BAD_ENTRY] = {"dictionary entries that cannot be used", ""},
    [AMT_BAD_PHONE] = {"phones that are not in the phone list",
                       "correct the entry, or add the phone to the list"},
    [AMT_BAD_PAIRING] = {"transcripts whose recording is in doubt",
                         "give both files the same lines in the same order, or end each transcript "
                         "with its full (speaker/name)"},
    [AMT_BAD_PIPE] = {"commands in wav.scp, which amtrain never runs",
                      "run the command yourself, save the audio, and list that file"},
    [AMT_BAD_WORD] = {"words that are not in the dictionary",
                      "correct them, add them to the dictionary, or change corpus.unknown_words"},
    [AMT_BAD_SHORTEN] = {"recordings compressed with shorten",
                         "convert them with `sph2pipe -f wav` or `ffmpeg`"},
    [AMT_BAD_SIZE] = {"input past a limit", "cut it into smaller parts"},
    [AMT_BAD_CORPUS] = {"the corpus as a whole", ""},
    [AMT_SKIP_MISSING] = {"recordings that are missing",
                          "correct the name or corpus.audio, or take it off the list"},
    [AMT_SKIP_UNREADABLE] =
        {"recordings that cannot be read",
         "make the file again, as WAV or FLAC if it is audio; for bare samples set corpus.raw"},
    [AMT_SKIP_EMPTY] = {"recordings that are empty", "record it again, or take it off the list"},
    [AMT_SKIP_TRUNCATED] = {"recordings that are truncated", "copy the file again"},
    [AMT_SKIP_SILENT] = {"recordings of digital silence",
                         "record it again, or take it off the list"},
    [AMT_SKIP_OUTSIDE] = {"parts that lie outside their recording",
                          "correct the start and the end"},
    [AMT_SKIP_SHORT] = {"recordings that are too short for their words",
                        "check that the recording and the transcript belong together"},
    [AMT_SKIP_UNTRANSCRIBED] = {"recordings without a transcript",
                                "write its words, or <sil> if nothing is said"},
    [AMT_SKIP_WORD] = {"utterances with a word that is not in the dictionary",
                       "correct the word, or add it to the dictionary"},
    [AMT_SKIP_UNDECODED] = {"utterances that the decoder passed over",
                            "check the recording, and that evaluate.decoder is pocketsphinx_batch"},
    [AMT_NOTE_GARBAGE] = {"unknown words, for which a garbage model stands",
                          "correct them or add them to the dictionary, to train on them"},
    [AMT_NOTE_UNKNOWN] = {"words that are not in the dictionary, and so count as errors",
                          "correct them, or add them to the dictionary and the language model; "
                          "noises belong among the fillers"},
    [AMT_NOTE_UNSAYABLE] = {"phones that the model lacks, so that the decoder drops their words",
                            "set corpus.dictionary to one that is written in the model's phones"},
    [AMT_NOTE_UNHEARD] = {"utterances in which the decoder found no word",
                          "check that the language model or grammar has the dictionary's words, in "
                          "the same case, or widen evaluate.beam"},
    [AMT_NOTE_MATCHED] = {"words matched in spite of their case or punctuation", ""},
    [AMT_NOTE_UNSPOKEN] =
        {"phones that are never spoken, and get a model of average speech",
         "add recordings with them, or words that have them will be poorly recognised"},
    [AMT_NOTE_UNRECORDED] = {"transcripts without a recording, which are passed over", ""},
    [AMT_NOTE_REPEATED] = {"utterances that are given twice, and used once", ""},
    [AMT_NOTE_LONG] = {"utterances so long that a flat start may lose them",
                       "if it does, add some short ones, or start from a model with --model"},
    [AMT_NOTE_NARROW] = {"recordings with less bandwidth than the filters",
                         "if all are like this, and so is the audio to be recognised, lower "
                         "frontend.upperf or frontend.samprate"},
    [AMT_NOTE_ZEROS] = {"utterances whose stretches of exact zeros are cut out", ""},
    [AMT_NOTE_RESAMPLED] = {"recordings that are resampled", ""},
    [AMT_NOTE_MIXED] = {"recordings whose channels are averaged", ""},
    [AMT_NOTE_LOSSY] = {"recordings decoded from a lossy or coarse coding", ""},
    [AMT_NOTE_NO_EFFECT] = {"settings that have no effect", ""},
    [AMT_NOTE_SETTINGS] = {"where settings came from", ""},
};

void amt_problems_free(amt_problems *problems) {
    free(problems->all.at);
    amt_buffer_free(&problems->texts);
    memset(problems, 0, sizeof *problems);
}

int amt_problem_add(amt_problems *problems, amt_problem_kind kind, const char *format, ...) {
    amt_error text;
    AMT_FORMAT_INTO(text.message, format);
    AMT_PUSH(problems->all, (amt_problem){problems->texts.n, kind});
    amt_put_string(&problems->texts, text.message);
    problems->counts[kind]++;
    problems->n_errors += kind < AMT_SKIP_MISSING;
    return (int)problems->all.n - 1;
}

static const char *text_of(const amt_problems *problems, size_t number) {
    return (const char *)problems->texts.at + problems->all.at[number].text;
}

void amt_problem_describe(const amt_problems *problems, size_t number, amt_error *description) {
    const char *cure = kinds[problems->all.at[number].kind].cure;
    amt_error_set(description, "%s%s%s", text_of(problems, number), *cure ? "; " : "", cure);
}

amt_status amt_problems_judge(const amt_problems *problems, amt_error *error) {
    for (size_t i = 0; problems->n_errors && i < problems->all.n; i++) {
        if (problems->all.at[i].kind < AMT_SKIP_MISSING) {
            amt_problem_describe(problems, i, error);
            return problems->n_errors == 1
                       ? AMT_FAILED
                       : AMT_FAIL_AT(error, "the input has %zu errors; the first",
                                     problems->n_errors);
        }
    }
    return AMT_OK;
}

static void put_kind(const amt_problems *problems, amt_problem_kind kind, size_t limit,
                     amt_buffer *text) {
    const size_t count = problems->counts[kind];
    amt_put_format(text, "%s: %s (%zu)\n",
                   kind < AMT_SKIP_MISSING   ? "error"
                   : kind < AMT_NOTE_GARBAGE ? "skipped"
                                             : "note",
                   kinds[kind].title, count);
    for (size_t i = 0, n_shown = 0; n_shown < AMT_MIN(count, limit); i++) {
        if (problems->all.at[i].kind == kind) {
            amt_put_format(text, "  ");
            amt_put_visible(text, text_of(problems, i));
            amt_put_format(text, "\n");
            n_shown++;
        }
    }
    if (count > limit)
        amt_put_format(text, "  and %zu more\n", count - limit);
    if (*kinds[kind].cure)
        amt_put_format(text, "  Cure: %s\n", kinds[kind].cure);
}

void amt_problems_put(const amt_problems *problems, size_t per_kind, amt_buffer *text) {
    for (amt_problem_kind kind = 0; kind < AMT_N_PROBLEM_KINDS; kind++)
        if (problems->counts[kind])
            put_kind(problems, kind, per_kind, text);
}
