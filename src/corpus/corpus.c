/* Gathering utterances, whatever the layout. */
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

void amt_corpus_set_speaker_by_folder(amt_corpus *corpus, size_t utterance, const char *path) {
    const char *slash = strrchr(path, '/');
    amt_corpus_set_speaker(corpus, utterance, path, slash ? (size_t)(slash - path) : 0);
}

/* The length of the <s> or </s> that the text starts with, or 0. */
static size_t mark_length(const char *text) {
    return *text != '<'                        ? 0
           : strncasecmp(text, "<s>", 3) == 0  ? 3
           : strncasecmp(text, "</s>", 4) == 0 ? 4
                                               : 0;
}

/* Sentence marks are often typed up against a word. */
static void add_tokens(amt_corpus *corpus, const char *field) {
    while (*field) {
        size_t length = mark_length(field);
        if (!length)
            while (field[length] && !mark_length(field + length))
                length++;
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

void amt_corpus_put_script(const amt_corpus *corpus, size_t utterance, amt_buffer *script) {
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    amt_script_put(&corpus->dictionary,
                   entry->n_words ? corpus->words.at + entry->first_word : NULL, entry->n_words,
                   script);
}
