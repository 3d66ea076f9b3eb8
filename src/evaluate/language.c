/* The decoder's dictionary and language model. */
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "amtrain/base/text.h"
#include "trial.h"

static bool is_decodable(const amt_dictionary *dictionary, size_t word) {
    return dictionary->words.at[word].is_listed && !amt_dictionary_is_noise(dictionary, word);
}

/* Equally likely words. PocketSphinx wants a bigram, so there is one that changes nothing. */
static void put_word_loop(const amt_dictionary *dictionary, FILE *file) {
    size_t n = 1;
    for (size_t word = 0; word < dictionary->words.n; word++)
        n += is_decodable(dictionary, word);
    const double log_prob = -log10((double)n);
    fprintf(file, "\\data\\\nngram 1=%zu\nngram 2=1\n\n\\1-grams:\n-99 <s> 0\n%.4f </s> 0\n", n + 1,
            log_prob);
    uint32_t *order = amt_names_sort(&dictionary->spellings);
    for (size_t i = 0; i < dictionary->words.n; i++)
        if (is_decodable(dictionary, order[i]))
            fprintf(file, "%.4f %s 0\n", log_prob, amt_names_get(&dictionary->spellings, order[i]));
    free(order);
    fprintf(file, "\n\\2-grams:\n%.4f <s> </s>\n\n\\end\\\n", log_prob);
}

typedef struct {
    FILE *file;
    size_t n_lines;
} line_copier;

/* Lines keep their numbers, which the decoder's complaints give. */
static amt_status copy_line(void *context, char *line, size_t number, amt_error *error) {
    (void)error;
    line_copier *self = context;
    while (++self->n_lines < number)
        fputc('\n', self->file);
    fprintf(self->file, "%s\n", line);
    return AMT_OK;
}

/* Text is copied in the dictionary's normal form, or their words might not meet. The copy is never
 * gzipped, because PocketSphinx would start a shell to unpack it. */
static amt_status copy_model(const char *path, FILE *file, amt_error *error) {
    gzFile source = gzopen(path, "rbe");
    if (!source)
        return amt_file_fail(error, "read", path);
    char block[1 << 16];
    int size = gzread(source, block, sizeof block);
    const bool is_binary = size > 0 && memchr(block, 0, (size_t)size);
    for (; is_binary && size > 0; size = gzread(source, block, sizeof block))
        fwrite(block, 1, (size_t)size, file);
    if (gzclose(source) != Z_OK && is_binary)
        return AMT_FAIL(error, "%s is damaged or cut short; copy it again", path);
    return is_binary ? AMT_OK : amt_text_read(path, copy_line, &(line_copier){file, 0}, error);
}

static amt_status write_model(const amt_trial *trial, amt_error *error) {
    const char *given = trial->request->settings->evaluate.language_model.text;
    const amt_path path = amt_path_join(trial->scratch.text, AMT_TRIAL_LANGUAGE_MODEL);
    FILE *file = fopen(path.text, "we");
    if (!file)
        return amt_file_fail(error, "write", path.text);
    const amt_status status = *given ? copy_model(given, file, error) : AMT_OK;
    if (!*given)
        put_word_loop(&trial->corpus->dictionary, file);
    const bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole ? status : amt_file_fail(error, "write", path.text);
}

amt_status amt_trial_write_language(amt_trial *trial, amt_error *error) {
    amt_buffer text = {0};
    amt_dictionary_put(&trial->corpus->dictionary, false, &text);
    AMT_EACH (const uint8_t, byte, text)
        trial->n_entries += *byte == '\n';
    const amt_status status = amt_file_replace(
        amt_path_join(trial->scratch.text, AMT_TRIAL_DICTIONARY).text, &text, AMT_VOLATILE, error);
    amt_buffer_free(&text);
    AMT_TRY(status);
    if (!trial->n_entries)
        return AMT_FAIL(error,
                        "there is no dictionary, and no training set to spell words from; set "
                        "corpus.dictionary to the " AMT_DECODING_DICTIONARY " that training wrote");
    const char *grammar = trial->request->settings->evaluate.grammar.text;
    if (*grammar)
        return amt_exists(grammar) ? AMT_OK : amt_file_fail(error, "read", grammar);
    return write_model(trial, error);
}
