/* A target for every parser. scripts/fuzz runs them under libFuzzer, and test/fuzz mutates their
 * seeds. Targets write files in the current folder. */
#ifndef AMTRAIN_TEST_FUZZ_H
#define AMTRAIN_TEST_FUZZ_H

#include "amtrain/base/buffer.h"

typedef struct {
    const char *name;
    void (*seed)(amt_buffer *input);
    bool (*run)(amt_reader input); /* whether the input was accepted, as the seed must be */
} fuzz_target;

extern const fuzz_target fuzz_settings, fuzz_cfg, fuzz_dictionary, fuzz_transcripts, fuzz_kaldi;
extern const fuzz_target fuzz_audio, fuzz_model, fuzz_tied_model, fuzz_checkpoint, fuzz_messages,
    fuzz_pieces;

#define FUZZ_TARGETS                                                                               \
    {                                                                                              \
        &fuzz_settings, &fuzz_cfg, &fuzz_dictionary, &fuzz_transcripts, &fuzz_kaldi, &fuzz_audio,  \
            &fuzz_model, &fuzz_tied_model, &fuzz_checkpoint, &fuzz_messages, &fuzz_pieces          \
    }

/* An input holds several parts, with this between. */
#define FUZZ_BREAK "\n====\n"

amt_reader fuzz_next_part(amt_reader *input);

/* Writes the next parts to these files, whose list ends with NULL. */
void fuzz_write_parts(amt_reader *input, const char *const *paths);

#endif
