/* Claiming OUT, and asking its master to stop. */
#include "amtrain/report/out.h"

#include <unistd.h>

#include "support/suite.h"

START_TEST(one_master_at_a_time) {
    int first = -1, second = -1;
    ck_assert(!amt_out_has_master("out"));
    ASSERT_OK(amt_out_claim("out", "checkpoints", &first, &test_error));
    ck_assert(amt_out_has_master("out"));
    ASSERT_FAILS(amt_out_claim("out", "checkpoints", &second, &test_error),
                 "already running in out");
    ck_assert(amt_out_has_master("out"));
    close(first);
    ck_assert(!amt_out_has_master("out"));
    ASSERT_OK(amt_out_claim("out", "checkpoints", &second, &test_error));
}
END_TEST

START_TEST(a_stop_reaches_only_the_run_it_was_meant_for) {
    int lock = -1;
    write_text("out/stop", "");
    ASSERT_OK(amt_out_claim("out", "checkpoints", &lock, &test_error));
    ck_assert(!amt_out_take_stop("out"));
    ASSERT_OK(amt_out_request_stop("out", &test_error));
    ck_assert(amt_out_take_stop("out"));
    ck_assert(!amt_out_take_stop("out"));
}
END_TEST

START_TEST(a_model_from_elsewhere_is_not_replaced) {
    int lock = -1;
    write_text("out/model/means", "theirs");
    ASSERT_FAILS(amt_out_claim("out", "checkpoints", &lock, &test_error),
                 "out/model holds a model");
    ASSERT_OK(amt_out_claim("out", NULL, &lock, &test_error));
}
END_TEST

TESTS(one_master_at_a_time, a_stop_reaches_only_the_run_it_was_meant_for,
      a_model_from_elsewhere_is_not_replaced)
