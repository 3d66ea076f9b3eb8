/* Gathering utterances, whatever the layout. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "amtrain/corpus/script.h"
#include "reading.h"

void amt_corpus_free(amt_corpus *corpus) {
    amt_dictionary_free(&corpus->dictionary);
    amt_names *tables[] = {&corpus->ids,        &corpus->tokens,           &corpus->speakers,
                           &corpus->recordings, &corpus->transcript_files, &corpus->sources};
    for (size_t i = 0; i < AMT_COUNT(tables); i++)
        amt_names_free(tables[i]);
    amt_buffer_free(&corpus->unknown_words);
    free(corpus->utterances.at);
    free(corpus->words.at);
}

typedef struct {
    amt_entry_visitor *visit;
    void *context;
    const char *path;
} entry_reader;

static amt_status pass_entry(void *context, char *line, size_t number, amt_error *error) {
    (void)error;
    const entry_reader *reader = context;
    reader->visit(reader->context, line, (amt_place){reader->path, number});
    return AMT_OK;
}

bool amt_read_entries(const char *path, amt_entry_visitor *visit, void *context,
                      amt_problems *problems) {
    amt_error error;
    if (amt_text_read(path, pass_entry, &(entry_reader){visit, context, path}, &error) == AMT_OK)
        return true;
    amt_problem_add(problems, AMT_BAD_FILE, "%s", error.message);
    return false;
}

bool amt_parse_number(const char *field, double *number) {
    char *end = NULL;
    *number = field ? strtod(field, &end) : 0;
    return field && end != field && !*end && isfinite(*number);
}

void amt_corpus_reject(amt_corpus *corpus, size_t utterance, amt_problem_kind kind,
                       const char *format, ...) {
    if (corpus->utterances.at[utterance].problem >= 0)
        return;
    amt_error text;
    AMT_FORMAT_INTO(text.message, format);
    corpus->utterances.at[utterance].problem =
        amt_problem_add(corpus->problems, kind, "%s", text.message);
}

size_t amt_corpus_add(amt_corpus *corpus, const char *id, const char *recording, const char *path,
                      int channel, amt_excerpt excerpt) {
    const size_t number = (size_t)amt_names_add(&corpus->ids, id);
    if (number == corpus->utterances.n) {
        char key[AMT_PATH_SIZE + 2];
        const size_t length = strnlen(path, AMT_PATH_SIZE);
        memcpy(key, path, length);
        key[length] = 0;
        key[length + 1] = (char)channel;
        AMT_PUSH(corpus->utterances,
                 (amt_utterance){
                     .problem = -1,
                     .source = (uint32_t)amt_names_add_key(&corpus->sources, key, length + 2),
                     .recording = (uint32_t)amt_names_add(
                         &corpus->recordings, excerpt.unit == AMT_WHOLE ? id : recording),
                     .excerpt = excerpt});
    }
    return number;
}

void amt_corpus_set_speaker(amt_corpus *corpus, size_t utterance, const char *name, size_t length) {
    corpus->utterances.at[utterance].speaker =
        (uint32_t)amt_names_add_key(&corpus->speakers, name, length);
}

/* Sentence marks are often typed up against a word. */
static void add_tokens(amt_corpus *corpus, const char *field) {
    while (*field) {
        size_t length = strncasecmp(field, "<s>", 3) == 0    ? 3
                        : strncasecmp(field, "</s>", 4) == 0 ? 4
                                                             : 0;
        if (!length)
            while (field[++length] &&
                   (field[length] != '<' || (strncasecmp(field + length, "<s>", 3) != 0 &&
                                             strncasecmp(field + length, "</s>", 4) != 0)))
                ;
        AMT_PUSH(corpus->words, (uint32_t)amt_names_add_key(&corpus->tokens, field, length));
        field += length;
    }
}

void amt_corpus_transcribe(amt_corpus *corpus, size_t utterance, char *text, amt_place place) {
    amt_utterance *entry = &corpus->utterances.at[utterance];
    const char *id = amt_names_get(&corpus->ids, utterance);
    const size_t first = corpus->words.n;
    for (const char *field; (field = amt_text_field(&text));)
        add_tokens(corpus, field);
    const size_t n = corpus->words.n - first;
    if (entry->line) {
        const char *earlier = amt_names_get(&corpus->transcript_files, entry->file);
        if (n == entry->n_words &&
            (!n || memcmp(corpus->words.at + first, corpus->words.at + entry->first_word,
                          n * sizeof(uint32_t)) == 0))
            amt_problem_add(corpus->problems, AMT_NOTE_REPEATED,
                            AMT_PLACE "'%.200s' is also at %s:%u", AMT_AT(place), id, earlier,
                            entry->line);
        else
            amt_problem_add(corpus->problems, AMT_BAD_LINE,
                            AMT_PLACE "'%.200s' has other words at %s:%u; keep the right line",
                            AMT_AT(place), id, earlier, entry->line);
        corpus->words.n = first;
        return;
    }
    entry->first_word = first;
    entry->n_words = (uint32_t)n;
    entry->file = (uint32_t)amt_names_add(&corpus->transcript_files, place.file);
    entry->line = (uint32_t)place.line;
    if (n > AMT_MAX_UTTERANCE_WORDS)
        amt_corpus_reject(corpus, utterance, AMT_BAD_SIZE,
                          AMT_PLACE "the transcript has %zu words, and the limit is %d",
                          AMT_AT(place), n, AMT_MAX_UTTERANCE_WORDS);
}

static void note_unspoken_phones(amt_corpus *corpus) {
    const amt_dictionary *dictionary = &corpus->dictionary;
    bool *is_said = amt_alloc(dictionary->words.n, sizeof *is_said),
         is_spoken[AMT_MAX_PHONES] = {false};
    AMT_EACH (const amt_utterance, each, corpus->utterances)
        for (size_t i = 0; i < each->n_words && each->problem < 0; i++)
            is_said[corpus->words.at[each->first_word + i]] = true;
    for (size_t w = 0; w < dictionary->words.n; w++)
        for (int32_t p = dictionary->words.at[w].first; p >= 0 && is_said[w];
             p = dictionary->pronunciations.at[p].next)
            for (size_t i = 0; i < dictionary->pronunciations.at[p].n_phones; i++)
                is_spoken[dictionary->phone_ids
                              .at[dictionary->pronunciations.at[p].first_phone + i]] = true;
    for (int p = 0; p < dictionary->phones.n; p++)
        if (!is_spoken[p] && p != dictionary->phones.silence)
            amt_problem_add(corpus->problems, AMT_NOTE_UNSPOKEN, "%s", dictionary->phones.names[p]);
    free(is_said);
}

static bool read_dictionary(amt_corpus *corpus, const amt_corpus_settings *files,
                            const amt_phones *model_phones) {
    const amt_dictionary_files dictionaries = {files->dictionary.text, files->fillers.text,
                                               files->phones.text, model_phones,
                                               files->layout == AMT_LAYOUT_KALDI};
    return amt_dictionary_read(&corpus->dictionary, &dictionaries, corpus->problems);
}

static void read_utterances(amt_corpus *corpus, bool has_dictionary) {
    static void (*const readers[])(amt_corpus *) = {[AMT_LAYOUT_SPHINX] = amt_read_sphinx,
                                                    [AMT_LAYOUT_KALDI] = amt_read_kaldi,
                                                    [AMT_LAYOUT_FOLDER] = amt_read_folder};
    const amt_corpus_settings *files = &corpus->files;
    amt_problems *problems = corpus->problems;
    const size_t n_errors = problems->n_errors;
    readers[files->layout](corpus);
    const bool is_whole = problems->n_errors == n_errors;
    for (size_t u = 0; u < corpus->utterances.n && is_whole; u++)
        if (!corpus->utterances.at[u].line)
            amt_corpus_reject(corpus, u, AMT_SKIP_UNTRANSCRIBED, "'%.200s' has no transcript",
                              amt_names_get(&corpus->ids, u));
    if (!corpus->utterances.n && is_whole)
        amt_problem_add(problems, AMT_BAD_CORPUS, "%s has no recordings; check the path",
                        files->layout == AMT_LAYOUT_FOLDER ? files->audio.text
                                                           : files->fileids.text);
    if (has_dictionary)
        amt_resolve_words(corpus);
    for (size_t u = 0; u < corpus->utterances.n && !has_dictionary; u++)
        corpus->utterances.at[u].n_words = 0;
    amt_names_free(&corpus->tokens);
}

void amt_corpus_read(amt_corpus *corpus, const amt_corpus_settings *files,
                     const amt_phones *model_phones, amt_problems *problems) {
    memset(corpus, 0, sizeof *corpus);
    corpus->files = *files;
    corpus->problems = problems;
    read_utterances(corpus, read_dictionary(corpus, files, model_phones));
    amt_dictionary_finish(&corpus->dictionary);
    if (!problems->n_errors && !model_phones)
        note_unspoken_phones(corpus);
}

/* Spelling the test set's own words would tell the decoder what to expect. */
static void spell_training_words(amt_dictionary *dictionary, const amt_corpus_settings *files) {
    amt_problems unused = {0};
    amt_corpus training = {.files = *files, .problems = &unused, .dictionary = *dictionary};
    read_utterances(&training, true);
    *dictionary = training.dictionary;
    memset(&training.dictionary, 0, sizeof training.dictionary);
    amt_corpus_free(&training);
    amt_problems_free(&unused);
}

void amt_read_test_set(amt_corpus *corpus, const amt_corpus_settings *project) {
    corpus->is_test = true;
    const bool has_dictionary = read_dictionary(corpus, project, NULL);
    if (has_dictionary && project->unknown_words == AMT_UNKNOWN_SPELL)
        spell_training_words(&corpus->dictionary, project);
    read_utterances(corpus, has_dictionary);
    amt_dictionary_finish(&corpus->dictionary);
}

void amt_corpus_put_script(const amt_corpus *corpus, size_t utterance, amt_buffer *script) {
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    amt_script_put(&corpus->dictionary,
                   entry->n_words ? corpus->words.at + entry->first_word : NULL, entry->n_words,
                   script);
}
