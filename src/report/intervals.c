#include "intervals.h"

#include <string.h>

#include "amtrain/base/text.h"

static int32_t word_of(const amt_aligned *aligned, const amt_stay *stay) {
    const amt_corpus *corpus = aligned->corpus;
    if (stay->word < 0)
        return -1;
    const uint32_t word =
        corpus->words.at[corpus->utterances.at[aligned->utterance].first_word + (size_t)stay->word];
    return corpus->dictionary.words.at[word].is_filler &&
                   stay->phone == corpus->dictionary.phones.silence
               ? -1
               : (int32_t)word;
}

void amt_intervals_add(amt_intervals *intervals, const amt_aligned *aligned, int tier) {
    const amt_stay *stays = aligned->path.stays;
    for (size_t first = 0, end = 1; first < aligned->path.n_stays; first = end++) {
        float fit = stays[first].fit, n_frames = (float)stays[first].n_frames;
        for (; end < aligned->path.n_stays &&
               (tier == AMT_TIER_WORDS ? stays[end].word == stays[first].word
                                       : tier == AMT_TIER_PHONES && !stays[end].starts_phone);
             end++) {
            fit += stays[end].fit;
            n_frames += (float)stays[end].n_frames;
        }
        AMT_PUSH(*intervals, (amt_interval){amt_ticks(aligned->spans[first].start),
                                            amt_ticks(aligned->spans[end - 1].end), fit / n_frames,
                                            word_of(aligned, &stays[first]), stays[first]});
    }
}

const char *amt_interval_label(const amt_interval *interval, int tier,
                               const amt_dictionary *dictionary, amt_buffer *scratch) {
    const char *name = tier != AMT_TIER_WORDS ? dictionary->phones.names[interval->first.phone]
                       : interval->word < 0
                           ? ""
                           : amt_names_get(&dictionary->spellings, (size_t)interval->word);
    scratch->n = 0;
    amt_put_inert(scratch, name);
    const char *mark = tier == AMT_TIER_WORDS ? amt_variant_mark(amt_buffer_text(scratch)) : NULL;
    scratch->n -= mark ? strlen(mark) : 0;
    if (tier == AMT_TIER_STATES)
        amt_put(scratch, (char[]){'_', (char)('1' + interval->first.state)}, 2);
    return amt_buffer_text(scratch);
}

void amt_put_ticks(amt_buffer *text, int64_t ticks) {
    enum { N_DECIMALS = 4 };
    char digits[32], *first = digits + sizeof digits;
    for (int n = 0; ticks || n <= N_DECIMALS; n++, ticks /= 10) {
        if (n == N_DECIMALS)
            *--first = '.';
        *--first = (char)('0' + ticks % 10);
    }
    amt_put(text, first, (size_t)(digits + sizeof digits - first));
}
