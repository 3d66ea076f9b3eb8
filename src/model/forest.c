#include "amtrain/model/forest.h"

#include "amtrain/base/settings.h"

amt_triphone amt_forest_view(bool one_phone_words, int silence, amt_triphone triphone) {
    const bool hidden = one_phone_words && amt_triphone_get(triphone, AMT_POSITION) == AMT_SINGLE;
    return hidden ? amt_triphone_with(triphone, AMT_RIGHT, silence) : triphone;
}

static uint32_t find_senone(const amt_forest *forest, int root, amt_triphone triphone) {
    const amt_tree_node *node = &forest->nodes.at[root];
    while (node->yes)
        node = &forest->nodes.at[node->yes + !amt_question_holds(&node->question, triphone)];
    return node->senone;
}

void amt_forest_tie(const amt_forest *forest, const amt_phones *phones, int n_states,
                    const amt_indexes *triphones, amt_tying *tying) {
    amt_tying_init(tying, phones->n, n_states);
    for (size_t i = 0; i < triphones->n; i++) {
        const amt_triphone view =
            amt_forest_view(forest->one_phone_words, phones->silence, triphones->at[i]);
        uint32_t senones[AMT_MAX_STATES] = {0};
        for (int s = 0; s < n_states; s++)
            senones[s] = find_senone(forest, amt_triphone_get(view, AMT_BASE) * n_states + s, view);
        amt_tying_add(tying, triphones->at[i], senones);
    }
    /* The leaf of a phone that is never spoken has a senone too. */
    for (size_t i = 0; i < forest->nodes.n; i++)
        tying->n_senones = AMT_MAX(tying->n_senones, (int)forest->nodes.at[i].senone + 1);
    amt_tying_finish(tying);
}
