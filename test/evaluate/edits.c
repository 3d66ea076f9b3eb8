#include "evaluate/edits.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "amtrain/base/numeric.h"
#include "amtrain/base/process.h"
#include "amtrain/base/text.h"
#include "amtrain/base/threads.h"
#include "support/suite.h"

enum { N_SENTENCES = 4000 };

typedef struct {
    size_t counts[N_SENTENCES][AMT_N_EDITS];
    size_t sentence, n_compared;
} comparison;

/* Few words make many paths of one cost. */
static void draw(uint64_t *seed, size_t sentence, amt_indexes *words, FILE *file) {
    AMT_RESIZE(*words, 0);
    for (size_t n = amt_random(seed) % (sentence % 10 ? 12 : 90); n > 0; n--) {
        AMT_PUSH(*words, (uint32_t)(amt_random(seed) % (2 + sentence % 7)));
        fprintf(file, "w%u ", words->at[words->n - 1]);
    }
    fprintf(file, "(s_%zu)\n", sentence);
}

static void count_checked(const amt_indexes *said, const amt_indexes *heard, size_t *counts) {
    amt_pairs pairs = {0};
    amt_find_edits(said, heard, &pairs);
    size_t i = 0, j = 0;
    bool is_faithful = true;
    AMT_EACH (const amt_pair, pair, pairs) {
        is_faithful &= pair->said == AMT_NOTHING || (i < said->n && pair->said == said->at[i++]);
        is_faithful &=
            pair->heard == AMT_NOTHING || (j < heard->n && pair->heard == heard->at[j++]);
        counts[amt_pair_edit(*pair)]++;
    }
    ck_assert(is_faithful && i == said->n && j == heard->n);
    free(pairs.at);
}

static amt_status compare_line(void *context, char *line, size_t number, amt_error *error) {
    (void)number, (void)error;
    static const char id[] = "id: (s_", scores[] = "Scores: (#C #S #D #I)";
    comparison *self = context;
    if (strncmp(line, id, strlen(id)) == 0)
        self->sentence = strtoul(line + strlen(id), NULL, 10);
    if (strncmp(line, scores, strlen(scores)) == 0) {
        line += strlen(scores);
        for (int edit = 0; edit < AMT_N_EDITS; edit++)
            ck_assert_uint_eq(self->counts[self->sentence][edit], strtoul(line, &line, 10));
        self->n_compared++;
    }
    return AMT_OK;
}

START_TEST(counts_agree_with_sclite_on_random_sentences) {
    static comparison self;
    FILE *files[] = {fopen("said", "w"), fopen("heard", "w")};
    amt_indexes said = {0}, heard = {0};
    uint64_t seed = 1;
    for (size_t s = 0; s < N_SENTENCES; s++) {
        draw(&seed, s, &said, files[0]);
        draw(&seed, s, &heard, files[1]);
        count_checked(&said, &heard, self.counts[s]);
    }
    ck_assert(fclose(files[0]) == 0 && fclose(files[1]) == 0);
    const pid_t sclite =
        amt_process_start((const char *[]){"sctk", "sclite", "-r", "said", "trn", "-h", "heard",
                                           "trn", "-i", "spu_id", "-o", "pra", "stdout", NULL},
                          "log");
    ck_assert_msg(sclite > 0, "install the package sctk");
    for (int status; !amt_process_poll(sclite, &status);)
        amt_sleep(0.01);
    ASSERT_OK(amt_text_read("log", compare_line, &self, &test_error));
    ck_assert_uint_eq(self.n_compared, N_SENTENCES);
    free(said.at);
    free(heard.at);
}
END_TEST

/* A whole table of these would take 400 MB even at a byte a cell. */
START_TEST(the_longest_transcript_aligns_in_little_memory) {
    amt_indexes said = {0}, heard = {0};
    for (uint32_t i = 0; i < 20000; i++) {
        AMT_PUSH(said, i);
        if (i % 100 != 10)
            AMT_PUSH(heard, i % 100 == 30 ? 50000 : i);
        if (i % 200 == 70)
            AMT_PUSH(heard, 60000);
    }
    size_t counts[AMT_N_EDITS] = {0};
    count_checked(&said, &heard, counts);
    ck_assert_mem_eq(counts, ((size_t[]){19600, 200, 200, 100}), sizeof counts);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    ck_assert_int_lt(usage.ru_maxrss, 100000);
    free(said.at);
    free(heard.at);
}
END_TEST

TESTS(counts_agree_with_sclite_on_random_sentences, the_longest_transcript_aligns_in_little_memory)
