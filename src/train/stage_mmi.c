/* The `mmi` stage. Each step makes an update from most of the corpus, and keeps it only if the
 * rest, which had no part in it, is recognised better than before. */
#include <string.h>

#include "amtrain/base/numeric.h"
#include "amtrain/estimate/update.h"
#include "pass.h"
#include "stages.h"
#include "transcripts.h"

enum { MAX_HELD_OUT_SECONDS = 3600 };

/* Takes whole groups in a fixed shuffle, but none that would overshoot by more than is missing. */
static uint64_t take_groups(const uint64_t *sizes, size_t n, uint64_t wanted, bool *taken) {
    uint64_t total = 0, seed = 1;
    size_t *order = amt_alloc(n, sizeof *order);
    for (size_t i = 0; i < n; i++) {
        const size_t other = amt_random(&seed) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < n && total < wanted; i++) {
        taken[order[i]] = sizes[order[i]] < 2 * (wanted - total);
        total += taken[order[i]] ? sizes[order[i]] : 0;
    }
    free(order);
    return total;
}

/* By speakers; or by utterances, where no speakers of the right size are known. NULL for none. */
static bool *choose_held_out(const amt_session *session, double share) {
    const amt_corpus *corpus = &session->corpus;
    const size_t n = corpus->utterances.n,
                 n_groups = AMT_MAX(n, amt_names_count(&corpus->speakers) + 1);
    const uint64_t wanted =
        AMT_MIN((uint64_t)(share * (double)session->n_frames),
                (uint64_t)MAX_HELD_OUT_SECONDS * session->settings.frontend.frate);
    for (int by_speaker = 1; by_speaker >= 0; by_speaker--) {
        uint64_t *sizes = amt_alloc(n_groups, sizeof *sizes);
        bool *taken = amt_alloc(n_groups, sizeof *taken), *held = amt_alloc(n, sizeof *held);
        for (size_t u = 0; u < n; u++)
            sizes[by_speaker ? corpus->utterances.at[u].speaker : u] += session->frames[u];
        const uint64_t total = take_groups(sizes, n_groups, wanted, taken);
        for (size_t u = 0; u < n; u++)
            held[u] = taken[by_speaker ? corpus->utterances.at[u].speaker : u];
        free(sizes);
        free(taken);
        if (total > wanted / 2)
            return held;
        free(held);
    }
    return NULL;
}

typedef struct {
    amt_session *session;
    const amt_settings *settings;
    amt_training *training;
    bool *held_out;
} mmi_step;

static amt_status deal(mmi_step *step, amt_pass *pass, amt_error *error) {
    const size_t n_sums = amt_pass_lay_out(step->session, pass);
    amt_mmi_terms terms = {step->settings->mmi, pass->is_quiet ? 0 : n_sums};
    terms.settings.boost *= !pass->is_quiet;
    const amt_buffer *rivals = &step->session->rivals;
    memcpy(rivals->at, &terms, sizeof terms);
    pass->type = &amt_mmi_job;
    pass->more = amt_reader_of(rivals->at, rivals->n);
    pass->n_sums = 2 * terms.n_sums;
    pass->power = (float)terms.settings.acoustic_scale;
    return amt_pass_deal(step->session, step->settings, pass, &step->training->failures, error);
}

/* The share of held-out frames that the loop of rivals gives to the transcript's phone. */
static amt_status judge(mmi_step *step, const amt_model *model, double *score, amt_error *error) {
    amt_pass pass = {.model = model, .chosen = step->held_out, .is_quiet = true};
    AMT_TRY(deal(step, &pass, error));
    *score = pass.totals.right_frames / (double)AMT_MAX(pass.n_frames, 1);
    return AMT_OK;
}

/* Initialises `next`, if it succeeds. */
static amt_status update(mmi_step *step, amt_model *next, amt_error *error) {
    amt_session *session = step->session;
    bool *chosen = amt_alloc(session->corpus.utterances.n, sizeof *chosen);
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        chosen[u] = !step->held_out || !step->held_out[u];
    amt_pass pass = {.model = &step->training->model, .chosen = chosen};
    session->progress->pass = (int)step->training->position.pass + 1;
    const amt_status status = deal(step, &pass, error);
    if (status == AMT_OK)
        amt_model_copy(next, pass.model);
    for (int s = 0; status == AMT_OK && s < next->space.n_streams; s++)
        amt_update_discriminative(
            amt_model_stream(next, s), &pass.sums[s],
            &(amt_sums){pass.sums[s].layout, pass.sums->values + pass.n_sums / 2}, step->settings,
            session->n_threads);
    free(pass.sums->values);
    free(chosen);
    return status;
}

static amt_status try_update(mmi_step *step, amt_model *next, amt_error *error) {
    amt_position *position = &step->training->position;
    double before = position->held_out, after = 0;
    if (step->held_out && !position->pass)
        AMT_TRY(judge(step, &step->training->model, &before, error));
    AMT_TRY(update(step, next, error));
    if (step->held_out)
        AMT_TRY(judge(step, next, &after, error));
    const bool helps = !step->held_out || after > before;
    if (step->held_out)
        amt_session_tell(step->session, AMT_EVENT_NOTE,
                         "held-out frames in the right phone: %.2f%% after %.2f%%%s", 100 * after,
                         100 * before, helps ? "" : ", so the model from before is kept");
    if (helps) {
        const amt_model old = step->training->model;
        step->training->model = *next;
        *next = old;
    }
    position->width = (uint32_t)amt_model_width(next);
    position->held_out = after;
    position->done = (int)++position->pass >= step->settings->mmi.passes || !helps;
    return AMT_OK;
}

static amt_status step_mmi(amt_session *session, const amt_settings *settings,
                           amt_training *training, amt_error *error) {
    mmi_step step = {session, settings, training, choose_held_out(session, settings->mmi.held_out)};
    if (!session->rivals.n) {
        amt_buffer_extend(&session->rivals, sizeof(amt_mmi_terms));
        amt_transcripts_loop(session, &settings->search, &training->model, &session->rivals);
    }
    amt_model next = {0};
    const amt_status status = try_update(&step, &next, error);
    amt_model_free(&next);
    if (training->position.done)
        amt_buffer_free(&session->rivals);
    free(step.held_out);
    return status;
}

static double work_of_mmi(const amt_settings *settings, amt_position position) {
    return (settings->mmi.passes - (int)position.pass) * AMT_MMI_WORK *
           amt_stage_pass_work((uint32_t)settings->model.densities);
}

const amt_stage_kind amt_stage_mmi = {"mmi", AMT_SHAPES_PASSES | AMT_SHAPES_MMI, step_mmi,
                                      work_of_mmi};
