/* The list of recordings and their transcripts. */
#include "amtrain/corpus/corpus.h"

#include <string.h>

#include "amtrain/base/text.h"
#include "amtrain/corpus/script.h"

void amt_corpus_free(amt_corpus *corpus) {
    amt_dictionary_free(&corpus->dictionary);
    amt_names_free(&corpus->ids);
    amt_names_free(&corpus->problems);
    free(corpus->utterances.at);
    free(corpus->words.at);
}

void amt_corpus_reject(amt_corpus *corpus, size_t utterance, const char *reason) {
    corpus->utterances.at[utterance].problem = amt_names_add(&corpus->problems, reason);
}

static amt_status read_id(void *context, char *line, size_t number, amt_error *error) {
    (void)number;
    amt_corpus *corpus = context;
    if (amt_names_find(&corpus->ids, line) >= 0)
        return AMT_FAIL(error, "'%.200s' is listed twice; remove one line, and its transcript",
                        line);
    amt_names_add(&corpus->ids, line);
    return AMT_OK;
}

/* Cuts a final "(id)" off the line. WORD(2) is no id, because no space comes before its bracket. */
static const char *cut_id(char *line) {
    char *open = strrchr(line, '('), *end = line + strlen(line) - 1;
    if (!open || *end != ')' || (open > line && open[-1] != ' ' && open[-1] != '>'))
        return NULL;
    *open = *end = 0;
    return open + 1;
}

static const char *base_name(const char *id) {
    return strrchr(id, '/') ? strrchr(id, '/') + 1 : id;
}

static amt_status read_transcript(void *context, char *line, size_t number, amt_error *error) {
    amt_corpus *corpus = context;
    const size_t index = corpus->utterances.n;
    if (index == amt_names_count(&corpus->ids))
        return AMT_FAIL(
            error, "%s lists only %zu recordings; give both files the same lines in the same order",
            corpus->files.fileids.text, index);
    const char *listed = amt_names_get(&corpus->ids, index), *id = cut_id(line);
    if (id && strcmp(base_name(id), base_name(listed)) != 0)
        return AMT_FAIL(error,
                        "this is the transcript of '%.200s', but recording %zu of %s is '%.200s'; "
                        "give both files the same lines in the same order",
                        id, index + 1, corpus->files.fileids.text, listed);
    AMT_PUSH(corpus->utterances, (amt_utterance){.first_word = corpus->words.n, .problem = -1});
    amt_utterance *utterance = &corpus->utterances.at[index];
    for (const char *spelling; (spelling = amt_text_field(&line));) {
        const int word = amt_names_find(&corpus->dictionary.spellings, spelling);
        if (word < 0) {
            amt_error_set(
                error, "%s:%zu: '%.100s' is not in the dictionary; correct it, or add it to %s",
                corpus->files.transcripts.text, number, spelling, corpus->files.dictionary.text);
            amt_corpus_reject(corpus, index, error->message);
            break;
        }
        if (++utterance->n_words > AMT_MAX_UTTERANCE_WORDS)
            return AMT_FAIL(error,
                            "the transcript has more than the limit of %d words; cut the recording "
                            "into sentences",
                            AMT_MAX_UTTERANCE_WORDS);
        AMT_PUSH(corpus->words, (uint32_t)word);
    }
    if (utterance->n_words == 0 && utterance->problem < 0) {
        amt_error_set(error,
                      "%s:%zu: the transcript is empty; write its words, or <sil> for silence",
                      corpus->files.transcripts.text, number);
        amt_corpus_reject(corpus, index, error->message);
    }
    return AMT_OK;
}

amt_status amt_corpus_read(amt_corpus *corpus, const amt_corpus_settings *files,
                           const amt_phones *model_phones, amt_error *error) {
    memset(corpus, 0, sizeof *corpus);
    corpus->files = *files;
    const amt_dictionary_files dictionaries = {files->dictionary.text, files->fillers.text,
                                               files->phones.text, model_phones};
    AMT_TRY(amt_dictionary_read(&corpus->dictionary, &dictionaries, error));
    AMT_TRY(amt_text_read(files->fileids.text, read_id, corpus, error));
    const size_t n_listed = amt_names_count(&corpus->ids);
    if (n_listed == 0)
        return AMT_FAIL(error, "%s lists no recordings; write one name on each line",
                        files->fileids.text);
    AMT_TRY(amt_text_read(files->transcripts.text, read_transcript, corpus, error));
    if (corpus->utterances.n < n_listed)
        return AMT_FAIL(error,
                        "%s has %zu transcripts, but %s lists %zu recordings; the first without "
                        "one is '%.200s'",
                        files->transcripts.text, corpus->utterances.n, files->fileids.text,
                        n_listed, amt_names_get(&corpus->ids, corpus->utterances.n));
    return AMT_OK;
}

amt_path amt_corpus_source(const amt_corpus *corpus, size_t utterance) {
    const amt_corpus_settings *files = &corpus->files;
    const bool has_features = files->features.text[0];
    const char *ending = has_features ? "mfc" : files->audio_extension.text;
    return amt_path_format("%s/%s%s%s", has_features ? files->features.text : files->audio.text,
                           amt_names_get(&corpus->ids, utterance),
                           *ending && *ending != '.' ? "." : "", ending);
}

void amt_corpus_put_script(const amt_corpus *corpus, size_t utterance, amt_buffer *script) {
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    amt_script_put(&corpus->dictionary, corpus->words.at + entry->first_word, entry->n_words,
                   script);
}
