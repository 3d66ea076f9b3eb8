#include "transcripts.h"

#include "amtrain/base/threads.h"
#include "amtrain/hmm/loop.h"

/* Builds the network of every `stride`th usable utterance, and counts it if `counts` is given. */
static void survey(const amt_session *session, size_t first, size_t stride,
                   const amt_network_rules *rules, amt_loop_counts *counts) {
    amt_network network = {0};
    amt_buffer script = {0};
    for (size_t u = first; u < session->corpus.utterances.n; u += stride) {
        if (!session->frames[u])
            continue;
        script.n = 0;
        amt_corpus_put_script(&session->corpus, u, &script);
        amt_reader reader = amt_reader_of(script.at, script.n);
        amt_network_build(&network, &reader, rules);
        if (counts)
            amt_loop_count(counts, &network, rules->context);
    }
    amt_buffer_free(&script);
    amt_network_free(&network);
}

typedef struct {
    const amt_session *session;
    const amt_search_settings *search;
    _Atomic uint64_t *seen; /* a bit for each triphone */
} roll_call;

enum { POSITION_BITS = 2 };

/* Every triphone is a unit of its own, numbered after the base phones. */
static uint32_t note_triphone(void *context, amt_triphone triphone) {
    const uint32_t bit = triphone >> 8 << POSITION_BITS | (triphone & 0xFF);
    _Atomic uint64_t *word = &((roll_call *)context)->seen[bit / 64];
    if (!(*word >> bit % 64 & 1))
        *word |= UINT64_C(1) << bit % 64;
    return AMT_MAX_PHONES + bit;
}

static void call_part(void *context, size_t part) {
    roll_call *self = context;
    const amt_session *session = self->session;
    survey(
        session, part, (size_t)session->n_threads,
        &(amt_network_rules){&session->corpus.dictionary.phones, self->search, note_triphone, self},
        NULL);
}

const amt_indexes *amt_transcripts_triphones(amt_session *session,
                                             const amt_search_settings *search) {
    amt_indexes *triphones =
        &session->triphones[search->all_pronunciations][search->optional_silence];
    if (triphones->n)
        return triphones;
    const size_t n_words = (size_t)session->corpus.dictionary.phones.n << (16 + POSITION_BITS - 6);
    roll_call self = {session, search, amt_alloc(n_words, sizeof *self.seen)};
    amt_parallel_for(session->n_threads, (size_t)session->n_threads, call_part, &self);
    for (uint32_t word = 0; word < n_words; word++) {
        for (uint64_t bits = self.seen[word]; bits; bits &= bits - 1) {
            const uint32_t bit = 64 * word + (uint32_t)__builtin_ctzll(bits);
            AMT_PUSH(*triphones, bit >> POSITION_BITS << 8 | bit % AMT_N_POSITIONS);
        }
    }
    free((void *)self.seen);
    return triphones;
}

void amt_transcripts_untied(amt_session *session, const amt_search_settings *search, int n_states,
                            amt_tying *untied) {
    amt_tying_untied(untied, session->corpus.dictionary.phones.n, n_states,
                     amt_transcripts_triphones(session, search));
}

void amt_transcripts_loop(const amt_session *session, const amt_search_settings *search,
                          const amt_model *model, amt_buffer *loop) {
    amt_loop_counts counts = {0};
    const amt_network_rules rules = amt_network_rules_for(&model->phones, search, &model->tying);
    survey(session, 0, 1, &rules, &counts);
    amt_loop_put(&counts, model, loop);
}
