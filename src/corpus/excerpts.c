/* An utterance's part of its recording, and what can be wrong with it. */
#include <math.h>

#include "amtrain/corpus/corpus.h"

/* Kaldi's segments often end a little after their recording. */
#define OVERSHOOT_SECONDS 0.5

amt_audio_fault amt_excerpt_locate(amt_excerpt excerpt, size_t n, double rate, size_t *first,
                                   size_t *count, amt_error *error) {
    const double scale = excerpt.unit == AMT_SECONDS ? rate : 1,
                 start = floor(excerpt.start * scale + 0.5);
    const double end = excerpt.unit == AMT_WHOLE || excerpt.end < 0
                           ? (double)n
                           : floor(excerpt.end * scale + 0.5) + (excerpt.unit == AMT_FRAMES);
    if (start < 0 || start >= fmin(end, (double)n) || end > (double)n + OVERSHOOT_SECONDS * rate)
        return AMT_AUDIO_FAULT(AMT_AUDIO_OUTSIDE, error,
                               "the part from %.2f to %.2f s is not within its %.2f s",
                               start / rate, end / rate, (double)n / rate);
    *first = (size_t)start;
    *count = (size_t)fmin(end, (double)n) - *first;
    return AMT_AUDIO_GOOD;
}

void amt_corpus_reject_audio(amt_corpus *corpus, size_t utterance, amt_audio_fault fault,
                             const char *finding) {
    static const amt_problem_kind kinds[] = {
        [AMT_AUDIO_UNREADABLE] = AMT_SKIP_UNREADABLE, [AMT_AUDIO_EMPTY] = AMT_SKIP_EMPTY,
        [AMT_AUDIO_TRUNCATED] = AMT_SKIP_TRUNCATED,   [AMT_AUDIO_SILENT] = AMT_SKIP_SILENT,
        [AMT_AUDIO_OUTSIDE] = AMT_SKIP_OUTSIDE,       [AMT_AUDIO_SHORTEN] = AMT_BAD_SHORTEN,
        [AMT_AUDIO_TOO_LONG] = AMT_BAD_SIZE};
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    const char *path = amt_names_get(&corpus->sources, entry->source);
    amt_buffer bytes = {0};
    amt_error error;
    if (fault == AMT_AUDIO_EMPTY && amt_file_read(path, &bytes, &error) != AMT_OK)
        amt_corpus_reject(corpus, utterance, AMT_SKIP_UNREADABLE, "%s", error.message);
    else if (entry->excerpt.unit == AMT_WHOLE)
        amt_corpus_reject(corpus, utterance, kinds[fault], "%s: %s", path, finding);
    else
        amt_corpus_reject(corpus, utterance, kinds[fault], "%s, for '%.200s': %s", path,
                          amt_names_get(&corpus->ids, utterance), finding);
    amt_buffer_free(&bytes);
}
