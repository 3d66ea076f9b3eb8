/* Each test file is one Check program. It lists its tests with TESTS, and each of them runs in a
 * process and an empty folder of its own. */
#ifndef AMTRAIN_TEST_SUITE_H
#define AMTRAIN_TEST_SUITE_H

#include <check.h>

#include "amtrain/base/buffer.h"

void add_tests(TCase *tests);

#define TESTS(...)                                                                                 \
    void add_tests(TCase *tests) {                                                                 \
        const TTest *const all[] = {__VA_ARGS__};                                                  \
        for (size_t i = 0; i < AMT_COUNT(all); i++)                                                \
            tcase_add_test(tests, all[i]);                                                         \
    }

/* For calls that take one. */
extern amt_error test_error;

#define ASSERT_OK(call) ck_assert_msg((call) == AMT_OK, "%s", test_error.message)

/* The call must fail with a message that holds `text`. */
#define ASSERT_FAILS(call, text) assert_fails(call, text)
void assert_fails(amt_status status, const char *text);

void write_text(const char *path, const char *text);

/* Seeded, between -1 and 1. */
double uniform(uint64_t *seed);

#endif
