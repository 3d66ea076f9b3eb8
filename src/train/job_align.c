/* The job that gives each utterance's best path. */
#include "aligner.h"

static void *open_align(amt_reader shared, const void *kernel) {
    amt_aligner *aligner = amt_alloc(1, sizeof *aligner);
    amt_aligner_open(aligner, &shared, kernel);
    return aligner;
}

static void close_align(void *aligner) {
    amt_aligner_close(aligner);
    free(aligner);
}

static void put_stays(const amt_aligner *aligner, amt_buffer *result) {
    const size_t count_at = result->n;
    const uint32_t n_states = (uint32_t)aligner->tying.n_states;
    uint32_t n = 0, current = UINT32_MAX;
    amt_stay *stay = NULL;
    amt_put_u32(result, 0);
    for (size_t i = aligner->trellis.visits.n; i-- > 0;) {
        const amt_visit visit = aligner->trellis.visits.at[i];
        if (!stay || visit.state != current) {
            const amt_node *node = &aligner->network.nodes.at[visit.state / n_states];
            stay = amt_buffer_extend(result, sizeof *stay);
            *stay = (amt_stay){.word = node->word,
                               .senone = aligner->graph.states.at[visit.state].senone,
                               .pronunciation = node->pronunciation,
                               .phone = (uint8_t)node->phone,
                               .state = (uint8_t)(visit.state % n_states),
                               .starts_phone = visit.state / n_states != current / n_states};
            current = visit.state;
            n++;
        }
        stay->n_frames++;
        stay->fit += aligner->guard.fits.at[visit.frame];
    }
    *(uint32_t *)(result->at + count_at) = n;
}

static void run_align(void *state, amt_reader item, const amt_tally *tally, amt_buffer *result) {
    (void)tally;
    amt_aligner *aligner = state;
    const amt_pass_result answer = amt_aligner_run(aligner, item);
    AMT_PUT(result, answer);
    if (answer.outcome == AMT_ALIGNED) {
        AMT_PUT_ARRAY(result, aligner->guard.misfits);
        put_stays(aligner, result);
    }
}

const amt_job_type amt_align_job = {open_align, run_align, close_align};
