#include "census.h"

static amt_census *census_of(const amt_session *session) {
    amt_census *census = &session->run->findings->census;
    if (!census->pass)
        census->phones = session->corpus.dictionary.phones;
    census->pass = session->progress->passes;
    return census;
}

static double sum_counts(const amt_sums *sums, size_t first, size_t n) {
    double total = 0;
    for (size_t i = first; i < first + n; i++)
        total += amt_sums_transition(sums, i);
    return total;
}

static double frames_of(const amt_model *model, const amt_sums *sums, size_t senone) {
    const size_t width = (size_t)model->tied.width, n_streams = (size_t)model->space.n_streams;
    if (width)
        return sum_counts(sums, model->transitions.n + senone * n_streams * width, width);
    const uint32_t *starts = model->mixtures.starts.at;
    double total = 0;
    for (size_t density = starts[senone]; density < starts[senone + 1]; density++)
        total += amt_sums_occupancy(sums, density);
    return total;
}

void amt_census_take(const amt_session *session, const amt_model *model, const amt_sums *sums) {
    amt_census *census = census_of(session);
    const uint32_t n_states = (uint32_t)model->tying.n_states,
                   n_senones = (uint32_t)model->tying.n_senones,
                   n_ci = (uint32_t)model->phones.n * n_states;
    uint32_t *roots = amt_model_roots(model);
    census->senones.n = 0;
    for (uint32_t senone = 0; senone < n_senones; senone++) {
        const uint32_t phone = roots[senone] / n_states;
        /* Once there are triphones, a CI senone of speech only repeats their frames. */
        if (senone >= n_ci || n_senones == n_ci || model->phones.is_filler[phone])
            AMT_PUSH(census->senones, (amt_senone_frames){senone, phone, roots[senone] % n_states,
                                                          frames_of(model, sums, senone)});
    }
    free(roots);
    /* Each frame leaves its state by one transition. */
    const size_t per_phone = amt_transitions_per_phone(model->tying.n_states);
    for (int phone = 0; phone < model->phones.n; phone++)
        census->phone_frames[phone] = sum_counts(sums, (size_t)phone * per_phone, per_phone);
}

void amt_census_add_path(const amt_session *session, const amt_alignment *path) {
    amt_census *census = census_of(session);
    for (size_t i = 0; i < path->n_stays; i++)
        census->phone_frames[path->stays[i].phone] += path->stays[i].n_frames;
}
