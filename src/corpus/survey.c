/* How to decode a corpus's recordings, and the front end that suits them. */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "amtrain/corpus/corpus.h"

static bool is_raw(const amt_corpus *corpus, size_t source) {
    const char *dot = strrchr(amt_names_get(&corpus->sources, source), '.');
    return corpus->files.raw ||
           (dot && (strcasecmp(dot, ".raw") == 0 || strcasecmp(dot, ".pcm") == 0));
}

amt_audio_request amt_corpus_request(const amt_corpus *corpus, size_t source, int rate) {
    const char *path = amt_names_get(&corpus->sources, source);
    const int raw_rate = corpus->files.raw_rate ? corpus->files.raw_rate : rate;
    return (amt_audio_request){rate, is_raw(corpus, source) ? raw_rate : 0, path[strlen(path) + 1]};
}

/* The highest rate, up to the usual one, that nine in ten recordings have: a few narrow ones
 * should not cost all the others their upper half. */
static int survey_rate(const amt_corpus *corpus) {
    enum { MAX_LOOKS = 256 };
    const size_t n = amt_names_count(&corpus->sources), n_looks = AMT_MIN(n, MAX_LOOKS);
    int rates[MAX_LOOKS];
    size_t n_rates = 0;
    for (size_t look = 0; look < n_looks; look++) {
        const size_t source = look * n / n_looks;
        const char *path = amt_names_get(&corpus->sources, source);
        const int rate = !*path                   ? 0
                         : is_raw(corpus, source) ? corpus->files.raw_rate
                                                  : amt_audio_rate(path);
        size_t at = n_rates;
        for (; rate && at > 0 && rates[at - 1] > rate; at--)
            rates[at] = rates[at - 1];
        if (rate)
            rates[at] = rate;
        n_rates += rate != 0;
    }
    return n_rates ? AMT_MIN(rates[n_rates / 10], AMT_USUAL_RATE) : AMT_USUAL_RATE;
}

/* Whether zeros come inside the speech of a quarter of the recordings. Large ones are passed over.
 */
static bool survey_gating(const amt_corpus *corpus) {
    enum { MAX_LOOKS = 32, MAX_BYTES = 2 << 20 };
    const size_t n = amt_names_count(&corpus->sources), n_looks = AMT_MIN(n, MAX_LOOKS);
    size_t n_heard = 0, n_gated = 0;
    amt_buffer bytes = {0};
    amt_floats samples = {0};
    for (size_t look = 0; look < n_looks; look++, bytes.n = 0) {
        const size_t source = look * n / n_looks;
        const char *path = amt_names_get(&corpus->sources, source);
        amt_audio_request request = amt_corpus_request(corpus, source, AMT_USUAL_RATE);
        request.rate = 0;
        amt_audio_facts facts;
        amt_error unused;
        struct stat info;
        if (stat(path, &info) == 0 && info.st_size <= MAX_BYTES &&
            amt_file_read(path, &bytes, &unused) == AMT_OK &&
            !amt_audio_decode(amt_reader_of(bytes.at, bytes.n), request, &samples, &facts,
                              &unused)) {
            n_heard++;
            n_gated += amt_audio_is_gated(samples.at, samples.n, facts.rate);
        }
    }
    amt_buffer_free(&bytes);
    free(samples.at);
    return 4 * n_gated > n_heard;
}

static void presume(amt_settings *settings, const char *key, const char *value) {
    amt_error unused;
    amt_settings_set(settings, key, value, AMT_FROM_RECIPE, "", &unused);
}

void amt_corpus_fit_frontend(const amt_corpus *corpus, amt_settings *settings) {
    enum { TELEPHONE_RATE = 8000 };
    amt_frontend_settings *frontend = &settings->frontend;
    const bool has_features = corpus->files.features.text[0];
    if (!frontend->samprate)
        frontend->samprate = has_features ? AMT_USUAL_RATE : survey_rate(corpus);
    if (has_features) {
        presume(settings, "frontend.lowerf", "130");
        presume(settings, "frontend.upperf", "6800");
        presume(settings, "frontend.remove_noise", "yes");
        amt_problem_add(corpus->problems, AMT_NOTE_SETTINGS,
                        "the .mfc files are taken to come from SphinxTrain's front end, but for "
                        "the frontend settings given; the model will say so to the decoder");
    }
    if (!has_features && settings->corpus.cut_zeros &&
        amt_settings_origin(settings, "corpus.cut_zeros") == AMT_FROM_DEFAULT &&
        survey_gating(corpus)) {
        presume(settings, "corpus.cut_zeros", "no");
        amt_problem_add(corpus->problems, AMT_NOTE_SETTINGS,
                        "exact zeros come inside the speech, so they are kept as this corpus's "
                        "silence; corpus.cut_zeros=yes cuts them out");
    }
    if (frontend->samprate == TELEPHONE_RATE) {
        presume(settings, "frontend.lowerf", "200");
        presume(settings, "frontend.upperf", "3500");
        presume(settings, "frontend.nfilt", has_features ? "15" : "20");
        amt_problem_add(
            corpus->problems, AMT_NOTE_SETTINGS,
            "at 8000 samples per second, this is telephone speech: %d filters from %g to %g Hz",
            frontend->nfilt, frontend->lowerf, frontend->upperf);
    } else if (frontend->upperf > frontend->samprate / 2.0) {
        presume(settings, "frontend.upperf", "auto");
    }
}
