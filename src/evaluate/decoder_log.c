/* What the decoder's log says went wrong. The log may hold any bytes. */
#include <string.h>
#include <sys/wait.h>

#include "trial.h"

enum { MAX_CAUSES = 3, MAX_EXAMPLES = 3 };

/* Cuts "Phone 'P' is missing in the acoustic model; word 'W' ignored" into P and W. */
static bool cut_missing_phone(char *line, char **phone, char **word) {
    static const char before[] = ": Phone '", between[] = " in the acoustic model; word '";
    char *start = strstr(line, before), *middle = start ? strstr(start, between) : NULL;
    char *phone_end = middle ? strstr(start, "' is mis") : NULL, /* 5prealpha has "mising" */
        *word_end = middle ? strstr(middle, "' ignored") : NULL;
    if (!phone_end || !word_end)
        return false;
    *phone = start + strlen(before);
    *word = middle + strlen(between);
    *phone_end = *word_end = 0;
    return true;
}

typedef struct {
    size_t n_entries;
    amt_buffer examples;
} lack;

amt_status amt_trial_check_phones(const amt_trial *trial, const char *log, amt_error *error) {
    amt_buffer text = {0};
    AMT_TRY(amt_file_read(log, &text, error));
    amt_names phones = {0};
    lack lacks[AMT_MAX_PHONES] = {{0}};
    size_t n_dropped = 0;
    for (char *rest = (char *)amt_buffer_text(&text), *line, *phone, *word;
         (line = strsep(&rest, "\n"));) {
        if (!cut_missing_phone(line, &phone, &word) || amt_names_count(&phones) == AMT_MAX_PHONES)
            continue;
        const size_t number = (size_t)amt_names_add(&phones, phone);
        if (lacks[number].n_entries++ < MAX_EXAMPLES)
            amt_put_format(&lacks[number].examples, " '%.100s'", word);
        n_dropped++;
    }
    for (size_t i = 0; i < amt_names_count(&phones); i++) {
        amt_problem_add(trial->corpus->problems, AMT_NOTE_UNSAYABLE, "'%.100s', in %zu %s%s",
                        amt_names_get(&phones, i), lacks[i].n_entries,
                        lacks[i].n_entries == 1 ? "entry:" : "entries, such as",
                        amt_buffer_text(&lacks[i].examples));
        amt_buffer_free(&lacks[i].examples);
    }
    amt_names_free(&phones);
    amt_buffer_free(&text);
    if (2 * n_dropped > trial->n_entries)
        return AMT_FAIL(error,
                        "%zu of the dictionary's %zu entries have phones that the model %s lacks; "
                        "set corpus.dictionary to the one that goes with the model",
                        n_dropped, trial->n_entries, trial->request->model);
    return AMT_OK;
}

/* The message of `ERROR: "file.c", line 12: MESSAGE`, or NULL for any other line. */
static const char *complaint_in(const char *line) {
    if (strncmp(line, "ERROR", strlen("ERROR")) != 0 &&
        strncmp(line, "FATAL", strlen("FATAL")) != 0)
        return NULL;
    /* The last form that it tries is the only one to complain, and of the scratch copy. */
    if (strstr(line, AMT_TRIAL_LANGUAGE_MODEL " is not a dump file"))
        return "the language model is cut short, or is not in ARPA, binary or DMP form";
    const char *place = strstr(line, "\", line "), *colon = strstr(place ? place : line, ": ");
    return colon ? colon + 2 : line;
}

/* The last few complaints, or failing those the last line. */
static void put_causes(char *rest, amt_buffer *causes) {
    amt_names complaints = {0};
    const char *last = "it wrote nothing";
    for (char *line, *phone, *word; (line = strsep(&rest, "\n"));) {
        last = *line ? line : last;
        if (!cut_missing_phone(line, &phone, &word) && complaint_in(line))
            amt_names_add(&complaints, complaint_in(line));
    }
    const size_t n = amt_names_count(&complaints);
    for (size_t i = n - AMT_MIN(n, MAX_CAUSES); i < n; i++)
        amt_put_format(causes, "%s%.300s", causes->n ? "; " : "", amt_names_get(&complaints, i));
    if (!n)
        amt_put_format(causes, "%.300s", last);
    amt_names_free(&complaints);
}

amt_status amt_trial_explain(const amt_trial *trial, const char *log, int status,
                             amt_error *error) {
    const amt_evaluate_settings *settings = &trial->request->settings->evaluate;
    const amt_path kept = amt_path_join(trial->request->out, AMT_EVALUATION_LOG),
                   how = WIFSIGNALED(status) ? amt_path_format("was ended by a signal (%s)",
                                                               strsignal(WTERMSIG(status)))
                         : status ? amt_path_format("failed with status %d", WEXITSTATUS(status))
                                  : amt_path_format("gave no results");
    const char *language = settings->grammar.text[0]          ? settings->grammar.text
                           : settings->language_model.text[0] ? settings->language_model.text
                                                              : "the dictionary";
    amt_buffer text = {0}, causes = {0};
    AMT_TRY(amt_move(log, kept.text, error));
    AMT_TRY(amt_file_read(kept.text, &text, error));
    put_causes((char *)amt_buffer_text(&text), &causes);
    amt_error_set(error, "%s %s: %s; check the model %s and %s, and see %s", settings->decoder.text,
                  how.text, amt_buffer_text(&causes), trial->request->model, language, kept.text);
    amt_buffer_free(&text);
    amt_buffer_free(&causes);
    return AMT_FAILED;
}
