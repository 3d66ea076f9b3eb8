/* Writing a model definition as text. */
#include "mdef.h"

/* There can be a million lines, which printf would make slowly. */
static char *write_number(char *to, uint32_t number) {
    char digits[16];
    int n = 0;
    do
        digits[n++] = (char)('0' + number % 10);
    while (number /= 10);
    while (n)
        *to++ = digits[--n];
    *to = ' ';
    return to + 1;
}

static char *write_word(char *to, const char *word) {
    while (*word)
        *to++ = *word++;
    *to = ' ';
    return to + 1;
}

static void put_line(const amt_phones *phones, const amt_tying *tying, int base,
                     const char *const context[3], uint32_t unit, amt_buffer *text) {
    AMT_RESERVE(*text, text->n + (size_t)4 * AMT_PHONE_NAME_SIZE + 128);
    char *to = write_word((char *)text->at + text->n, phones->names[base]);
    for (int i = 0; i < 3; i++)
        to = write_word(to, context[i]);
    to = write_number(write_word(to, phones->is_filler[base] ? "filler" : "n/a"), (uint32_t)base);
    for (int s = 0; s < tying->n_states; s++)
        to = write_number(to, amt_tying_senones(tying, unit)[s]);
    *to++ = 'N';
    *to++ = '\n';
    text->n = (size_t)(to - (char *)text->at);
}

void amt_mdef_put(const amt_phones *phones, const amt_tying *tying, amt_buffer *text) {
    amt_put_format(text,
                   "0.3\n%d n_base\n%zu n_tri\n%zu n_state_map\n%d n_tied_state\n%d "
                   "n_tied_ci_state\n%d n_tied_tmat\n"
                   "# base left right position attribute transitions senones\n",
                   phones->n, tying->triphones.n,
                   (tying->triphones.n + (size_t)phones->n) * (size_t)(tying->n_states + 1),
                   tying->n_senones, phones->n * tying->n_states, phones->n);
    for (int p = 0; p < phones->n; p++)
        put_line(phones, tying, p, (const char *[]){"-", "-", "-"}, (uint32_t)p, text);
    for (size_t i = 0; i < tying->triphones.n; i++) {
        const amt_triphone triphone = tying->triphones.at[i];
        const char position[] = {AMT_POSITION_LETTERS[amt_triphone_get(triphone, AMT_POSITION)], 0};
        const char *context[] = {phones->names[amt_triphone_get(triphone, AMT_LEFT)],
                                 phones->names[amt_triphone_get(triphone, AMT_RIGHT)], position};
        put_line(phones, tying, amt_triphone_get(triphone, AMT_BASE), context, tying->units.at[i],
                 text);
    }
}
