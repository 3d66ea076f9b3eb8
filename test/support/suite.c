#include "suite.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "amtrain/base/file.h"
#include "amtrain/base/numeric.h"

enum { TIMEOUT_SECONDS = 600 };

amt_error test_error;

void assert_fails(amt_status status, const char *text) {
    ck_assert_msg(status == AMT_FAILED, "expected a failure with: %s", text);
    ck_assert_msg(strstr(test_error.message, text), "expected '%s' in: %s", text,
                  test_error.message);
}

void write_text(const char *path, const char *text) {
    const amt_buffer contents = {(uint8_t *)text, strlen(text), 0};
    ASSERT_OK(amt_folder_make(amt_path_parent(path).text, &test_error));
    ASSERT_OK(amt_file_replace(path, &contents, AMT_VOLATILE, &test_error));
}

double uniform(uint64_t *seed) {
    return (double)(amt_random(seed) >> 11) * 0x1p-52 - 1;
}

static void enter_empty_folder(void) {
    char name[] = "XXXXXX";
    ck_assert(mkdtemp(name) && chdir(name) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

int main(int argc, char **argv) {
    (void)argc;
    char scratch[] = "/tmp/amtrain-test-XXXXXX";
    if (!mkdtemp(scratch) || chdir(scratch) != 0)
        return EXIT_FAILURE;
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int n_failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return n_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
