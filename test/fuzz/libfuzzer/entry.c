/* libFuzzer's entry points, for the target that $TARGET names. Its seed goes to ./corpus. */
#include <stdio.h>
#include <string.h>

#include "amtrain/base/file.h"
#include "support/fuzz.h"

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(const int *argc, char **const *argv) {
    (void)argc, (void)argv;
    static const fuzz_target *const targets[] = FUZZ_TARGETS;
    const char *name = getenv("TARGET");
    for (size_t i = 0; i < AMT_COUNT(targets); i++) {
        if (!name)
            puts(targets[i]->name);
        else if (strcmp(name, targets[i]->name) == 0)
            chosen = targets[i];
    }
    if (!chosen)
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    amt_buffer seed = {0};
    amt_error error;
    chosen->seed(&seed);
    if (amt_file_replace("corpus/seed", &seed, AMT_VOLATILE, &error) != AMT_OK)
        exit(EXIT_FAILURE);
    amt_buffer_free(&seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    chosen->run(amt_reader_of(bytes, size));
    return 0;
}
