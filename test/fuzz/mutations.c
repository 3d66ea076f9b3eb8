/* Every parser must accept its seed, and survive seeded damage to it. */
#include <string.h>

#include "amtrain/base/numeric.h"
#include "support/fuzz.h"
#include "support/suite.h"

enum { N_TRIES = 1500, MAX_RUN = 12 };

static const fuzz_target *const targets[] = FUZZ_TARGETS;

static void mutate(amt_buffer *input, uint64_t *seed) {
    static const uint8_t telling[] = {0,   1,   0x7F, 0x80, 0xFF, '\n', ' ', '(',
                                      ')', '"', '{',  '}',  '$',  '-',  '9', '/'};
    const size_t at = amt_random(seed) % input->n, from = amt_random(seed) % input->n;
    const size_t length = 1 + amt_random(seed) % MAX_RUN,
                 run = AMT_MIN(length, input->n - AMT_MAX(at, from));
    switch (amt_random(seed) % 4) {
    case 0:
        input->at[at] ^= (uint8_t)(1U << from % 8);
        break;
    case 1:
        input->at[at] = telling[from % sizeof telling];
        break;
    case 2:
        memmove(input->at + at, input->at + from, run);
        break;
    default:
        memmove(input->at + at, input->at + at + run, input->n - at - run);
        input->n -= run;
    }
}

START_TEST(survives_damage) {
    const fuzz_target *target = targets[_i];
    amt_buffer whole = {0}, input = {0};
    target->seed(&whole);
    ck_assert_msg(target->run(amt_reader_of(whole.at, whole.n)), "%s refuses its seed",
                  target->name);
    int n_refused = 0;
    for (uint64_t try = 0; try < N_TRIES; try++) {
        uint64_t seed = try;
        input.n = 0;
        amt_put(&input, whole.at, whole.n);
        for (uint64_t i = 0; i <= try % 4; i++)
            mutate(&input, &seed);
        n_refused += !target->run(amt_reader_of(input.at, input.n));
    }
    ck_assert_msg(n_refused > 0 && n_refused < N_TRIES, "%s refused %d inputs", target->name,
                  n_refused);
    amt_buffer_free(&whole);
    amt_buffer_free(&input);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, survives_damage, 0, (int)AMT_COUNT(targets));
}
