/* All of training up to the first pass, without keeping anything. */
#include <math.h>

#include "amtrain/estimate/sums.h"
#include "dataset.h"
#include "size.h"
#include "stages.h"
#include "transcripts.h"

/* By measurement: what any run takes, each utterance, and a thread's trellis in the flat start,
 * whose band widens with the root of the utterance's length. */
#define FIXED_BYTES 3e7
#define UTTERANCE_BYTES 600.0
#define TRELLIS_BYTES(frames) fmin(400 * (frames)*sqrt(frames), 1.3e9)

static bool has_stage(const amt_settings *settings, const amt_stage_kind *kind) {
    bool found = false;
    for (int stage = 0; stage < settings->n_stages; stage++)
        found |= amt_stage_find(settings->stages[stage].name) == kind;
    return found && !amt_stage_is_idle(kind, settings);
}

/* Rank 0 at its fullest: in the pass for the trees, in the one for MLLT, or in the last. */
static double estimate_memory(amt_session *session, const amt_settings *sized) {
    const int n_dims = amt_feat_terms(AMT_FEAT_DELTAS, sized->frontend.ncep, NULL),
              n_states = sized->model.states;
    const double sums = 8.0 * (double)amt_round_up(2 * (size_t)n_dims + 1, AMT_LANES),
                 parameters = 4.0 * (2 * n_dims + 1),
                 n_untied =
                     (double)amt_transcripts_triphones(session, &sized->search)->n * n_states,
                 n_senones = sized->model.senones + session->corpus.dictionary.phones.n * n_states;
    uint32_t longest = 0;
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        longest = AMT_MAX(longest, session->frames[u]);
    /* Sums with their copy in a reduction; parameters as the model, packed, saved and written. */
    const double per_density = (2 << has_stage(sized, &amt_stage_mmi)) * sums + 4 * parameters,
                 per_senone = fmax(sized->model.densities * per_density,
                                   has_stage(sized, &amt_stage_mllt) * 3 * 8.0 * n_dims * n_dims),
                 largest = fmax(n_untied * 2 * sums, n_senones * per_senone);
    return FIXED_BYTES + largest + session->n_threads * TRELLIS_BYTES((double)longest) +
           UTTERANCE_BYTES * (double)session->corpus.utterances.n;
}

static void summarise(amt_session *session, amt_corpus_summary *summary) {
    const amt_corpus *corpus = &session->corpus;
    amt_settings sized;
    amt_settings_for_stage(&session->settings, session->settings.n_stages - 1, &sized);
    amt_size_resolve(session, &sized);
    bool *has_spoken = amt_alloc(amt_names_count(&corpus->speakers) + 1, sizeof *has_spoken);
    *summary =
        (amt_corpus_summary){.hours = (double)session->n_frames / sized.frontend.frate / 3600,
                             .sample_rate = sized.frontend.samprate,
                             .n_phones = corpus->dictionary.phones.n,
                             .densities = sized.model.densities};
    for (size_t u = 0; u < corpus->utterances.n; u++) {
        summary->n_utterances += session->frames[u] > 0;
        summary->n_speakers += session->frames[u] && !has_spoken[corpus->utterances.at[u].speaker];
        has_spoken[corpus->utterances.at[u].speaker] |= session->frames[u] > 0;
    }
    free(has_spoken);
    summary->n_skipped = corpus->utterances.n - summary->n_utterances;
    summary->senones = has_stage(&sized, &amt_stage_trees) ? sized.model.senones : 0;
    summary->memory_bytes = estimate_memory(session, &sized);
    summary->cache_bytes =
        4.0 * sized.frontend.ncep * (double)session->n_frames *
        (sized.corpus.speed_change > 0 && !sized.corpus.features.text[0] ? 1 + AMT_N_COPIES : 1);
}

amt_status amt_check(const amt_run *run, amt_corpus_summary *summary, amt_error *error) {
    amt_session *session = amt_alloc(1, sizeof *session);
    amt_model given = {0};
    *summary = (amt_corpus_summary){0};
    amt_status status = amt_session_start(session, run, error);
    if (status == AMT_OK)
        status = amt_dataset_load(session, &given, AMT_CEPSTRA_UNUSED, error);
    if (session->n_frames)
        summarise(session, summary);
    amt_model_free(&given);
    amt_session_free(session);
    free(session);
    return status;
}
