/* Questions that a user wrote, in SphinxTrain's form. A name that ends in _L or _R asks of that
 * side alone. The lines WDBNDRY_B and so on stand for the word positions, which trees.word_position
 * gives. */
#include <string.h>

#include "amtrain/base/text.h"
#include "amtrain/estimate/trees.h"

enum { MAX_QUESTIONS = 20000 };

typedef struct {
    amt_questions *questions;
    const amt_phones *phones;
    amt_error *unknown;
    const char *path;
} question_reader;

static amt_status read_question(void *context, char *line, size_t number, amt_error *error) {
    const question_reader *reader = context;
    const char *name = amt_text_field(&line);
    if (name[0] == '#' || strncmp(name, "WDBNDRY_", strlen("WDBNDRY_")) == 0)
        return AMT_OK;
    amt_set set = {{0}};
    int n_listed = 0, n_known = 0;
    for (const char *phone; (phone = amt_text_field(&line)); n_listed++) {
        const int id = amt_phones_find(reader->phones, phone);
        if (id >= 0)
            amt_set_add(&set, id);
        else if (!reader->unknown->message[0])
            amt_error_set(reader->unknown,
                          "%s:%zu: '%.64s' is not a phone of the dictionary; it and any others "
                          "like it are left out of their questions",
                          reader->path, number, phone);
        n_known += id >= 0;
    }
    if (!n_listed)
        return AMT_FAIL(error,
                        "the question '%.100s' has no phones; write a name and then its phones, "
                        "apart by spaces",
                        name);
    if (reader->questions->n >= MAX_QUESTIONS)
        return AMT_FAIL(error, "there are more than %d questions; remove some", MAX_QUESTIONS / 2);
    if (n_known && !amt_ends_with(name, "_L"))
        AMT_PUSH(*reader->questions, (amt_question){set, AMT_RIGHT});
    if (n_known && !amt_ends_with(name, "_R"))
        AMT_PUSH(*reader->questions, (amt_question){set, AMT_LEFT});
    return AMT_OK;
}

amt_status amt_questions_read(amt_questions *questions, const char *path, const amt_phones *phones,
                              amt_error *unknown, amt_error *error) {
    unknown->message[0] = '\0';
    AMT_TRY(amt_text_read(path, read_question, &(question_reader){questions, phones, unknown, path},
                          error));
    return questions->n ? AMT_OK
                        : AMT_FAIL(error,
                                   "%s has no question about the dictionary's phones; mend their "
                                   "spelling, or unset trees.questions",
                                   path);
}
