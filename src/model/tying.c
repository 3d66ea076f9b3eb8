#include "amtrain/model/tying.h"

#include <string.h>

#include "amtrain/base/settings.h"

static uint32_t add_unit(amt_tying *tying, const uint32_t *senones) {
    const size_t n_states = (size_t)tying->n_states;
    const size_t unit =
        (size_t)amt_names_add_key(&tying->sequences, senones, n_states * sizeof *senones);
    for (size_t s = 0; s < n_states && tying->senones.n < (unit + 1) * n_states; s++) {
        AMT_PUSH(tying->senones, senones[s]);
        tying->n_senones = AMT_MAX(tying->n_senones, (int)senones[s] + 1);
    }
    return (uint32_t)unit;
}

void amt_tying_init(amt_tying *tying, int n_phones, int n_states) {
    *tying = (amt_tying){.n_phones = n_phones, .n_states = n_states};
    for (int p = 0; p < n_phones; p++) {
        uint32_t senones[AMT_MAX_STATES] = {0};
        for (int s = 0; s < n_states; s++)
            senones[s] = (uint32_t)(p * n_states + s);
        add_unit(tying, senones);
    }
}

void amt_tying_free(amt_tying *tying) {
    free(tying->senones.at);
    free(tying->triphones.at);
    free(tying->units.at);
    free(tying->starts.at);
    amt_names_free(&tying->sequences);
    *tying = (amt_tying){0};
}

void amt_tying_add(amt_tying *tying, amt_triphone triphone, const uint32_t *senones) {
    AMT_PUSH(tying->triphones, triphone);
    AMT_PUSH(tying->units, add_unit(tying, senones));
}

static size_t pair_of(const amt_tying *tying, amt_triphone triphone) {
    return (size_t)amt_triphone_get(triphone, AMT_BASE) * (size_t)tying->n_phones +
           (size_t)amt_triphone_get(triphone, AMT_LEFT);
}

void amt_tying_finish(amt_tying *tying) {
    amt_names_free(&tying->sequences);
    AMT_RESIZE(tying->starts, (size_t)tying->n_phones * (size_t)tying->n_phones + 1);
    uint32_t at = 0;
    for (size_t pair = 0; pair < tying->starts.n; pair++) {
        while (at < tying->triphones.n && pair_of(tying, tying->triphones.at[at]) < pair)
            at++;
        tying->starts.at[pair] = at;
    }
}

uint32_t amt_tying_find(const amt_tying *tying, amt_triphone triphone) {
    const uint32_t base = (uint32_t)amt_triphone_get(triphone, AMT_BASE);
    if (tying->triphones.n == 0)
        return base;
    const amt_triphone *all = tying->triphones.at,
                       lowest = amt_triphone_with(triphone, AMT_POSITION, 0);
    const uint32_t *range = tying->starts.at + pair_of(tying, triphone);
    /* Where every triphone is listed, each is at a known place. */
    uint32_t at = range[0] + (uint32_t)(amt_triphone_get(triphone, AMT_RIGHT) * AMT_N_POSITIONS +
                                        amt_triphone_get(triphone, AMT_POSITION));
    if (at < range[1] && all[at] == triphone)
        return tying->units.at[at];
    at = range[0];
    for (uint32_t n = range[1] - at; n > 0; n /= 2)
        at += all[at + n / 2] < lowest ? n - n / 2 : 0;
    uint32_t unit = base;
    for (const uint32_t first = at; at < range[1] && all[at] < lowest + AMT_N_POSITIONS; at++)
        if (at == first || all[at] == triphone)
            unit = tying->units.at[at];
    return unit;
}

void amt_tying_untied(amt_tying *tying, int n_phones, int n_states, const amt_indexes *triphones) {
    amt_tying_init(tying, n_phones, n_states);
    for (size_t i = 0; i < triphones->n; i++) {
        uint32_t senones[AMT_MAX_STATES] = {0};
        for (int s = 0; s < n_states; s++)
            senones[s] = (uint32_t)(tying->n_senones + s);
        amt_tying_add(tying, triphones->at[i], senones);
    }
    amt_tying_finish(tying);
}

void amt_tying_put(const amt_tying *tying, amt_buffer *buffer) {
    amt_put_u32(buffer, (uint32_t)tying->n_phones);
    amt_put_u32(buffer, (uint32_t)tying->n_states);
    amt_put_u32(buffer, (uint32_t)tying->n_senones);
    AMT_PUT_ARRAY(buffer, tying->senones);
    AMT_PUT_ARRAY(buffer, tying->triphones);
    AMT_PUT_ARRAY(buffer, tying->units);
}

static bool is_sound(const amt_tying *tying) {
    const int n_phones = tying->n_phones;
    if (n_phones < 1 || n_phones > AMT_MAX_PHONES || tying->n_states < 1 ||
        tying->n_states > AMT_MAX_STATES || tying->n_senones < 1)
        return false;
    const size_t n_units = tying->senones.n / (size_t)tying->n_states,
                 n_ci = (size_t)n_phones * (size_t)tying->n_states;
    bool sound = n_units >= (size_t)n_phones && tying->units.n == tying->triphones.n;
    for (size_t i = 0; sound && i < tying->senones.n; i++)
        sound = tying->senones.at[i] < (uint32_t)tying->n_senones &&
                (i >= n_ci || tying->senones.at[i] == i);
    for (size_t i = 0; sound && i < tying->triphones.n; i++) {
        const amt_triphone triphone = tying->triphones.at[i];
        sound = tying->units.at[i] < n_units && (i == 0 || tying->triphones.at[i - 1] < triphone) &&
                amt_triphone_get(triphone, AMT_BASE) < n_phones &&
                amt_triphone_get(triphone, AMT_LEFT) < n_phones &&
                amt_triphone_get(triphone, AMT_RIGHT) < n_phones &&
                amt_triphone_get(triphone, AMT_POSITION) < AMT_N_POSITIONS;
    }
    return sound;
}

void amt_tying_get(amt_tying *tying, amt_reader *reader) {
    *tying = (amt_tying){0};
    tying->n_phones = (int)amt_get_u32(reader);
    tying->n_states = (int)amt_get_u32(reader);
    tying->n_senones = (int)amt_get_u32(reader);
    AMT_GET_ARRAY(reader, tying->senones);
    AMT_GET_ARRAY(reader, tying->triphones);
    AMT_GET_ARRAY(reader, tying->units);
    if (reader->failed || !is_sound(tying))
        reader->failed = true;
    else
        amt_tying_finish(tying);
}

int amt_triphones_compare(const void *a, const void *b) {
    const amt_triphone x = *(const amt_triphone *)a, y = *(const amt_triphone *)b;
    return (x > y) - (x < y);
}
