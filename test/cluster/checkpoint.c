/* What a checkpoint's reader refuses. */
#include "train/checkpoint.h"

#include <string.h>

#include "support/suite.h"

static amt_status read_back(const amt_buffer *bytes, size_t size) {
    amt_training training = {0};
    uint64_t fingerprint = 0;
    const amt_status status =
        amt_checkpoint_get(amt_reader_of(bytes->at, size), &training, &fingerprint, &test_error);
    amt_training_free(&training);
    return status;
}

START_TEST(another_format_is_told_from_damage) {
    amt_buffer bytes = {0};
    amt_checkpoint_put(&(amt_training){0}, 1, &bytes);
    bytes.at[strlen((const char *)bytes.at) + 1] = 99;
    amt_checkpoint_seal(&bytes);
    ck_assert_int_eq(read_back(&bytes, bytes.n), AMT_USAGE);
    ck_assert_ptr_nonnull(strstr(test_error.message, "it has format 99"));
    for (size_t i = 0; i < bytes.n; i++) {
        ASSERT_FAILS(read_back(&bytes, i), "damaged");
        bytes.at[i] ^= 1;
        ASSERT_FAILS(read_back(&bytes, bytes.n), "damaged");
        bytes.at[i] ^= 1;
    }
    amt_buffer_free(&bytes);
}
END_TEST

TESTS(another_format_is_told_from_damage)
