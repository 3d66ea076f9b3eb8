#include "dataset.h"

#include "amtrain/frontend/params.h"
#include "amtrain/hmm/graph.h"
#include "amtrain/model/sphinx.h"
#include "extraction.h"
#include "size.h"
#include "stages.h"

static uint32_t base_unit(void *context, amt_triphone triphone) {
    (void)context;
    return (uint32_t)amt_triphone_get(triphone, AMT_BASE);
}

/* No path needs more, as optional silences can be passed over. */
static size_t most_phones(amt_reader script) {
    size_t n = 1;
    for (amt_script_word word; amt_script_next(&script, &word);) {
        int longest = 0;
        for (int p = 0; p < word.n_pronunciations; p++)
            longest = AMT_MAX(longest, word.pronunciations[p].n_phones);
        n += (size_t)longest;
    }
    return n;
}

static void reject_short(amt_session *session, const amt_model *model,
                         const amt_cepstra_summary *summaries) {
    amt_corpus *corpus = &session->corpus;
    amt_buffer script = {0};
    amt_network network = {0};
    amt_graph graph = {0};
    for (size_t u = 0; u < corpus->utterances.n; u++) {
        if (!summaries[u].n_frames)
            continue;
        script.n = 0;
        amt_corpus_put_script(corpus, u, &script);
        amt_reader reader = amt_reader_of(script.at, script.n);
        if (summaries[u].n_frames >= most_phones(reader) * (size_t)model->tying.n_states)
            continue;
        amt_network_build(
            &network, &reader,
            &(amt_network_rules){&model->phones, &session->settings.search, base_unit, NULL});
        amt_graph_build(&graph, &network, &model->tying, model->transitions.at);
        if (summaries[u].n_frames < (uint32_t)graph.min_frames)
            amt_corpus_reject(
                corpus, u, AMT_SKIP_SHORT,
                "%s:%u: the recording is too short for its transcript: '%.200s' has %u frames, and "
                "needs %d",
                amt_names_get(&corpus->transcript_files, corpus->utterances.at[u].file),
                corpus->utterances.at[u].line, amt_names_get(&corpus->ids, u),
                summaries[u].n_frames, graph.min_frames);
    }
    amt_buffer_free(&script);
    amt_network_free(&network);
    amt_graph_free(&graph);
}

static void note_conversions(amt_session *session, const char *path,
                             const amt_cepstra_summary *summary) {
    amt_problems *problems = session->corpus.problems;
    const amt_frontend_settings *frontend = &session->settings.frontend;
    const amt_audio_facts *facts = &summary->facts;
    const double bandwidth =
        facts->rate && facts->rate < 2 * frontend->upperf ? facts->rate / 2.0 : summary->bandwidth;
    if (facts->rate && facts->rate != frontend->samprate)
        amt_problem_add(problems, AMT_NOTE_RESAMPLED, "%s: from %d to %d samples per second", path,
                        facts->rate, frontend->samprate);
    if (facts->n_channels > 1)
        amt_problem_add(problems, AMT_NOTE_MIXED, "%s: %d channels", path, facts->n_channels);
    if (facts->lossy[0])
        amt_problem_add(problems, AMT_NOTE_LOSSY, "%s: %.7s", path, facts->lossy);
    if (bandwidth > 0)
        amt_problem_add(problems, AMT_NOTE_NARROW,
                        "%s: next to nothing above about %.0f Hz, and the filters reach %g Hz",
                        path, bandwidth, frontend->upperf);
}

static void note_utterance(amt_session *session, size_t utterance,
                           const amt_cepstra_summary *summary) {
    const char *id = amt_names_get(&session->corpus.ids, utterance);
    if (summary->seconds_cut > 0)
        amt_problem_add(session->corpus.problems, AMT_NOTE_ZEROS, "'%.200s': %.2f s", id,
                        summary->seconds_cut);
    if (summary->n_frames > 2 * AMT_LONG_FRAMES && !session->run->model)
        amt_problem_add(session->corpus.problems, AMT_NOTE_LONG, "'%.200s': %u s", id,
                        summary->n_frames / (uint32_t)session->settings.frontend.frate);
}

static void summarise(amt_session *session, const amt_cepstra_summary *summaries) {
    const amt_corpus *corpus = &session->corpus;
    const int n_cepstra = session->settings.frontend.ncep;
    double sums[AMT_MAX_CEPSTRA] = {0};
    float *largest = session->largest_cepstra;
    bool *is_noted = amt_alloc(amt_names_count(&corpus->sources), sizeof *is_noted);
    for (size_t u = 0; u < corpus->utterances.n; u++) {
        const amt_utterance *entry = &corpus->utterances.at[u];
        if (entry->problem >= 0)
            continue;
        session->frames[u] = summaries[u].n_frames;
        session->n_frames += summaries[u].n_frames;
        for (int c = 0; c < n_cepstra; c++) {
            sums[c] += (double)summaries[u].mean[c] * summaries[u].n_frames;
            largest[c] = AMT_MAX(largest[c], summaries[u].largest[c]);
        }
        note_utterance(session, u, &summaries[u]);
        if (!is_noted[entry->source])
            note_conversions(session, amt_names_get(&corpus->sources, entry->source),
                             &summaries[u]);
        is_noted[entry->source] = true;
    }
    free(is_noted);
    for (int c = 0; c < n_cepstra && session->n_frames; c++)
        session->mean_cepstrum[c] = (float)(sums[c] / (double)session->n_frames);

    session->progress->frames = session->n_frames;
}

static amt_status hear(amt_session *session, const amt_model *given, amt_cepstra_use use,
                       amt_error *error) {
    const size_t n = session->corpus.utterances.n;
    amt_session_stage(session, "features");
    session->cepstra = amt_alloc(n, sizeof *session->cepstra);
    session->frames = amt_alloc(n, sizeof *session->frames);
    amt_cepstra_summary *summaries = amt_alloc(n, sizeof *summaries);
    const amt_status status = amt_extract(session, use, summaries, error);
    if (status == AMT_OK) {
        amt_model flat;
        amt_model_init(&flat, &session->corpus.dictionary.phones, &session->settings.model,
                       amt_space_raw(AMT_FEAT_STATIC, 1));
        reject_short(session, given ? given : &flat, summaries);
        amt_model_free(&flat);
        summarise(session, summaries);
    }
    free(summaries);
    return status;
}

static void read_questions(amt_session *session) {
    amt_error unknown, error;
    if (amt_questions_read(&session->questions, session->settings.trees.questions.text,
                           &session->corpus.dictionary.phones, &unknown, &error) != AMT_OK)
        amt_problem_add(session->run->problems, AMT_BAD_SETTING, "%s", error.message);
    else if (unknown.message[0])
        amt_session_tell(session, AMT_EVENT_FAULT, "%s", unknown.message);
}

static amt_status read_input(amt_session *session, const amt_model *given, amt_cepstra_use use,
                             amt_error *error) {
    amt_settings *settings = &session->settings;
    amt_problems *problems = session->run->problems;
    amt_corpus_read(&session->corpus, &settings->corpus, given ? &given->phones : NULL, problems);
    if (!session->has_frontend)
        amt_corpus_fit_frontend(&session->corpus, settings);
    amt_size_presume(settings, given);
    if (use != AMT_CEPSTRA_USED_ONCE &&
        amt_stages_check(settings, &session->corpus.dictionary.phones, given, error) != AMT_OK)
        amt_problem_add(problems, AMT_BAD_SETTING, "%s", error->message);
    if (use != AMT_CEPSTRA_USED_ONCE && settings->trees.questions.text[0] && !problems->n_errors)
        read_questions(session);
    const bool can_hear = amt_frontend_resolve(&settings->frontend, error) == AMT_OK;
    if (!can_hear)
        amt_problem_add(problems, AMT_BAD_SETTING, "%s", error->message);
    /* A check goes on to find all that it can; training does not make anyone wait for a refusal. */
    if (can_hear &&
        (use == AMT_CEPSTRA_UNUSED ||
         (!problems->n_errors && amt_session_has_enough(session, &(amt_failures){0}, error))))
        AMT_TRY(hear(session, given, use, error));
    if (!problems->n_errors && !amt_session_has_enough(session, &(amt_failures){0}, error))
        amt_problem_add(problems, AMT_BAD_CORPUS, "%s", error->message);
    return amt_problems_judge(problems, error);
}

/* The model's front end wins over the settings. SphinxTrain's interim models come without one. */
static amt_status read_model(amt_session *session, amt_model *model, amt_error *error) {
    const char *folder = session->run->model;
    const amt_path params = amt_path_join(folder, "feat.params");
    amt_settings own = session->settings;
    session->has_frontend = amt_exists(params.text);
    if (session->has_frontend)
        AMT_TRY(amt_params_read(params.text, &own, error));
    AMT_TRY(amt_model_read(model, folder, &own, error));
    own.frontend.feat = session->settings.frontend.feat;
    session->settings.frontend = own.frontend;
    session->settings.model.states = model->tying.n_states;
    return AMT_OK;
}

amt_status amt_dataset_load(amt_session *session, amt_model *given, amt_cepstra_use use,
                            amt_error *error) {
    if (session->run->model)
        AMT_TRY(read_model(session, given, error));
    const amt_status status = read_input(session, session->run->model ? given : NULL, use, error);
    amt_error later;
    AMT_TRY(amt_session_report_input(session, status == AMT_OK ? error : &later));
    return status;
}

uint64_t amt_dataset_digest(const amt_session *session) {
    amt_buffer bytes = {0};
    amt_phones_put(&session->corpus.dictionary.phones, &bytes);
    uint64_t digest = amt_digest(0, bytes.at, bytes.n);
    for (size_t u = 0; u < session->corpus.utterances.n; u++) {
        bytes.n = 0;
        amt_put_u64(&bytes, session->cepstra[u].digest);
        if (session->frames[u])
            amt_corpus_put_script(&session->corpus, u, &bytes);
        digest = amt_digest(digest, bytes.at, bytes.n);
    }
    amt_buffer_free(&bytes);
    return digest;
}

amt_status amt_dataset_put(const amt_session *session, size_t utterance, amt_buffer *item,
                           amt_error *error) {
    const amt_cached record = session->cepstra[utterance];
    AMT_TRY(amt_cache_read(&session->cache, record, 0, record.size,
                           amt_buffer_extend(item, record.size), error));
    amt_corpus_put_script(&session->corpus, utterance, item);
    return AMT_OK;
}
