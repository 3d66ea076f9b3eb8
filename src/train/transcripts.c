#include "transcripts.h"

#include <string.h>

#include "amtrain/hmm/loop.h"

/* Builds each usable utterance's network, and counts it if `counts` is given. */
static void survey(const amt_session *session, const amt_network_rules *rules,
                   amt_loop_counts *counts) {
    amt_network network = {0};
    amt_buffer script = {0};
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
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

/* Every triphone is a unit of its own, numbered after the base phones. */
static uint32_t note_triphone(void *seen, amt_triphone triphone) {
    return AMT_MAX_PHONES + (uint32_t)amt_names_add_key(seen, &triphone, sizeof triphone);
}

void amt_transcripts_triphones(const amt_session *session, const amt_search_settings *search,
                               int n_states, amt_tying *untied) {
    const amt_phones *phones = &session->corpus.dictionary.phones;
    amt_names seen = {0};
    survey(session, &(amt_network_rules){phones, search, note_triphone, &seen}, NULL);
    amt_indexes triphones = {0};
    AMT_RESIZE(triphones, amt_names_count(&seen));
    for (size_t i = 0; i < triphones.n; i++)
        memcpy(&triphones.at[i], amt_names_get(&seen, i), sizeof *triphones.at);
    qsort(triphones.at, triphones.n, sizeof *triphones.at, amt_triphones_compare);
    amt_tying_untied(untied, phones->n, n_states, &triphones);
    free(triphones.at);
    amt_names_free(&seen);
}

void amt_transcripts_loop(const amt_session *session, const amt_search_settings *search,
                          const amt_model *model, amt_buffer *loop) {
    amt_loop_counts counts = {0};
    const amt_network_rules rules = amt_network_rules_for(&model->phones, search, &model->tying);
    survey(session, &rules, &counts);
    amt_loop_put(&counts, model, loop);
}
