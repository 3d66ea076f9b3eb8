/* Finding recordings on disk, and choosing the front end that suits them. */
#include <ctype.h>
#include <fts.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <utf8proc.h>

#include "reading.h"

/* Lossless first: where a recording is there twice, the earlier ending is used. */
const char *const amt_audio_endings[] = {"wav", "flac", "sph",  "nist", "aiff", "aif", "au",
                                         "raw", "pcm",  "opus", "ogg",  "mp3",  NULL};

const char *amt_audio_ending(const char *name, size_t *rank) {
    const char *dot = strrchr(name, '.');
    for (*rank = 0; dot && amt_audio_endings[*rank]; ++*rank)
        if (strcasecmp(dot + 1, amt_audio_endings[*rank]) == 0)
            return dot;
    return NULL;
}

static bool is_regular(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* Lists are read in composed form, and some systems store names decomposed. */
bool amt_find_file(amt_path *path) {
    if (is_regular(path->text))
        return true;
    for (const char *part = path->text; part && !amt_is_ascii(part); part = strchr(part + 1, '/')) {
        char *decomposed = (char *)utf8proc_NFD((const uint8_t *)part);
        const amt_path other = amt_path_format("%.*s%s", (int)(part - path->text), path->text,
                                               decomposed ? decomposed : part);
        free(decomposed);
        if (is_regular(other.text)) {
            *path = other;
            return true;
        }
    }
    return false;
}

static bool try_ending(const char *stem, const char *ending, amt_path *path) {
    *path = amt_path_format("%s%s%s", stem, *ending && *ending != '.' ? "." : "", ending);
    /* As it is, then with one more capital each time: wav, Wav, WAv, WAV. */
    char *letter = path->text + strlen(path->text) - AMT_MIN(strlen(ending), strlen(path->text));
    for (; !amt_find_file(path); letter++) {
        if (!*letter)
            return false;
        *letter = (char)toupper((uint8_t)*letter);
    }
    return true;
}

bool amt_find_listed(const amt_corpus_settings *files, const char *name, bool is_rooted,
                     amt_path *path) {
    const bool has_features = files->features.text[0];
    const amt_path stem =
        amt_path_join(has_features ? files->features.text : files->audio.text, name);
    const char *usual = has_features ? files->features_extension.text : files->audio_extension.text;
    bool found = try_ending(stem.text, usual, path);
    amt_path other;
    for (size_t i = 0; !found && !has_features && amt_audio_endings[i]; i++)
        found = try_ending(stem.text, amt_audio_endings[i], path);
    if (!found && (try_ending(stem.text, "", &other) ||
                   (is_rooted && try_ending(amt_path_format("/%s", name).text, usual, &other)))) {
        *path = other;
        return true;
    }
    if (!found)
        *path = amt_path_format("%s.%s", stem.text, usual + (*usual == '.'));
    return found;
}

bool amt_has_recordings(const amt_corpus_settings *files) {
    amt_path root = files->audio;
    FTS *walk = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOSTAT, NULL);
    const FTSENT *entry = NULL;
    size_t rank = 0;
    while (
        walk && (entry = fts_read(walk)) && !amt_audio_ending(entry->fts_name, &rank) &&
        !amt_ends_with(entry->fts_name, amt_path_format(".%s", files->audio_extension.text).text))
        ;
    if (walk)
        fts_close(walk);
    return entry;
}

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
