/* From the transcripts' tokens to the dictionary's words, and what to do with unknown ones. */
#include <string.h>

#include "matching.h"
#include "reading.h"

/* A filler phone, so it takes no context; and in no noisedict, so the decoder never tries it. */
#define GARBAGE_PHONE "+GARBAGE+"
#define GARBAGE_WORD "<garbage word>"

/* Tried in all, over all unknown words, in the search for their nearest entries. */
enum { NEAREST_BUDGET = 300000, LEAST_REACH = 16 };

typedef struct {
    uint32_t token, first_utterance;
    int word;
    size_t count;
} token_use;

typedef struct {
    amt_corpus *corpus;
    amt_matcher matcher;
    token_use *uses; /* [token] */
    AMT_ARRAY(token_use) unknown;
    size_t n_spoken, n_unknown; /* running words, fillers apart */
} resolver;

static amt_place place_of(const amt_corpus *corpus, size_t utterance) {
    const amt_utterance *entry = &corpus->utterances.at[utterance];
    return (amt_place){amt_names_get(&corpus->transcript_files, entry->file), entry->line};
}

static void count_uses(resolver *self) {
    const amt_corpus *corpus = self->corpus;
    for (uint32_t u = 0; u < corpus->utterances.n; u++) {
        const amt_utterance *entry = &corpus->utterances.at[u];
        for (size_t i = entry->first_word; i < entry->first_word + entry->n_words; i++) {
            token_use *use = &self->uses[corpus->words.at[i]];
            if (use->count++ == 0)
                *use = (token_use){corpus->words.at[i], u, AMT_NO_WORD, 1};
        }
    }
}

/* What looks like a noise, as [cough] or <unk>, is not spelled. */
static int spell(resolver *self, const token_use *use) {
    amt_corpus *corpus = self->corpus;
    const char *token = amt_names_get(&corpus->tokens, use->token);
    amt_buffer spelling = {0}, letters = {0};
    amt_put_spelling(token, &spelling, &letters);
    int word = AMT_NO_WORD;
    amt_error error;
    if (letters.n && !strchr("[<{+", spelling.at[0]) && !corpus->problems->counts[AMT_BAD_ENTRY] &&
        amt_dictionary_add(&corpus->dictionary, amt_buffer_text(&spelling),
                           (char *)amt_buffer_text(&letters), false, &word, &error) != AMT_OK)
        amt_problem_add(corpus->problems, AMT_BAD_ENTRY, AMT_PLACE "in spelling '%.100s': %s",
                        AMT_AT(place_of(corpus, use->first_utterance)), token, error.message);
    amt_buffer_free(&spelling);
    amt_buffer_free(&letters);
    return word;
}

/* What was said counts in a test, and not how it was pronounced. */
static int find_word(resolver *self, const char *token) {
    const char *mark = self->corpus->is_test ? amt_variant_mark(token) : NULL;
    return amt_matcher_find(
        &self->matcher, mark ? amt_path_format("%.*s", (int)(mark - token), token).text : token);
}

static void match_tokens(resolver *self) {
    amt_corpus *corpus = self->corpus;
    const amt_dictionary *dictionary = &corpus->dictionary;
    token_use *end = self->uses + amt_names_count(&corpus->tokens);
    for (token_use *use = self->uses; use < end; use++) {
        const char *token = amt_names_get(&corpus->tokens, (size_t)(use - self->uses));
        use->word = use->count ? find_word(self, token) : AMT_JUST_PUNCTUATION;
        if (use->word >= 0 &&
            strcmp(token, amt_names_get(&dictionary->spellings, (size_t)use->word)) != 0)
            amt_problem_add(corpus->problems, AMT_NOTE_MATCHED,
                            AMT_PLACE "'%.100s' is read as '%.100s'",
                            AMT_AT(place_of(corpus, use->first_utterance)), token,
                            amt_names_get(&dictionary->spellings, (size_t)use->word));
    }
    for (token_use *use = self->uses; use < end; use++) {
        if (use->word == AMT_JUST_PUNCTUATION)
            continue;
        if (use->word < 0 && !corpus->is_test && corpus->files.unknown_words == AMT_UNKNOWN_SPELL)
            use->word = spell(self, use);
        self->n_spoken +=
            use->word < 0 || !dictionary->words.at[use->word].is_filler ? use->count : 0;
        self->n_unknown += use->word < 0 ? use->count : 0;
        if (use->word < 0)
            AMT_PUSH(self->unknown, *use);
    }
}

static int compare_counts(const void *a, const void *b) {
    const token_use *x = a, *y = b;
    return x->count != y->count ? (x->count < y->count) - (x->count > y->count)
                                : (int)x->token - (int)y->token;
}

/* Commonest first. With `kind` AMT_SKIP_WORD the utterances are reported instead. */
static void list_unknown(resolver *self, amt_problem_kind kind) {
    amt_corpus *corpus = self->corpus;
    qsort(self->unknown.at, self->unknown.n, sizeof *self->unknown.at, compare_counts);
    amt_put_format(&corpus->unknown_words, "word\tcount\tnearest\n");
    AMT_EACH (const token_use, use, self->unknown) {
        const char *token = amt_names_get(&corpus->tokens, use->token);
        const char *nearest = amt_matcher_nearest(
            &self->matcher, token, AMT_MAX(NEAREST_BUDGET / self->unknown.n, LEAST_REACH));
        amt_put_visible(&corpus->unknown_words, token);
        amt_put_format(&corpus->unknown_words, "\t%zu\t", use->count);
        amt_put_visible(&corpus->unknown_words, nearest);
        amt_put_format(&corpus->unknown_words, "\n");
        if (kind != AMT_SKIP_WORD)
            amt_problem_add(
                corpus->problems, kind, AMT_PLACE "'%.100s', %zu time%s; %s '%.100s'",
                AMT_AT(place_of(corpus, use->first_utterance)), token, use->count,
                use->count == 1 ? "" : "s",
                use->word == AMT_SEVERAL_WORDS
                    ? "entries that sound different fit it but for case or punctuation, as"
                    : "the nearest entry is",
                nearest);
    }
}

/* Its word, or AMT_NO_WORD if a given model has no such phone. */
static int add_garbage(amt_corpus *corpus) {
    int word = AMT_NO_WORD;
    amt_error error;
    if (amt_dictionary_add(&corpus->dictionary, GARBAGE_WORD, (char[]){GARBAGE_PHONE}, true, &word,
                           &error) != AMT_OK)
        return AMT_NO_WORD;
    corpus->dictionary.words.at[word].is_listed = false;
    return word;
}

/* Each is said as garbage if the model has that, or else as silence, which alignment lets stand for
 * anything. */
static void add_stand_ins(resolver *self) {
    amt_dictionary *dictionary = &self->corpus->dictionary;
    AMT_EACH (const token_use, use, self->unknown) {
        const char *token = amt_names_get(&self->corpus->tokens, use->token);
        amt_path phone = amt_path_format(
            "%s",
            amt_phones_find(&dictionary->phones, GARBAGE_PHONE) >= 0 ? GARBAGE_PHONE : AMT_SILENCE);
        amt_error error;
        int word = AMT_NO_WORD;
        if (!amt_variant_mark(token) &&
            amt_dictionary_add(dictionary, token, phone.text, false, &word, &error) == AMT_OK) {
            dictionary->words.at[word].is_listed = false;
            self->uses[use->token].word = word;
        }
    }
}

static void rewrite(resolver *self, size_t utterance, int garbage, bool skips) {
    amt_corpus *corpus = self->corpus;
    amt_utterance *entry = &corpus->utterances.at[utterance];
    size_t n = 0, n_marks = 0;
    for (size_t i = 0; i < entry->n_words; i++) {
        const token_use *use = &self->uses[corpus->words.at[entry->first_word + i]];
        const int word = use->word >= 0 || use->word == AMT_JUST_PUNCTUATION ? use->word : garbage;
        if (word == AMT_NO_WORD && skips)
            amt_corpus_reject(
                corpus, utterance, AMT_SKIP_WORD, AMT_PLACE "'%.100s' is not in the dictionary",
                AMT_AT(place_of(corpus, utterance)), amt_names_get(&corpus->tokens, use->token));
        if (word >= 0)
            corpus->words.at[entry->first_word + n++] = (uint32_t)word;
        n_marks += word == AMT_JUST_PUNCTUATION ||
                   (word >= 0 && amt_dictionary_is_edge(&corpus->dictionary, (size_t)word));
    }
    if (entry->line && !corpus->is_test && n_marks == entry->n_words)
        amt_corpus_reject(corpus, utterance, AMT_SKIP_UNTRANSCRIBED,
                          AMT_PLACE "the transcript is empty", AMT_AT(place_of(corpus, utterance)));
    entry->n_words = (uint32_t)n;
}

/* Returns the word that stands for the unknown ones, or AMT_NO_WORD. */
static int apply_policy(resolver *self) {
    amt_corpus *corpus = self->corpus;
    const int policy = corpus->files.unknown_words;
    const bool stands_in =
        self->unknown.n && policy != AMT_UNKNOWN_SKIP && policy != AMT_UNKNOWN_REFUSE;
    const int garbage = stands_in ? add_garbage(corpus) : AMT_NO_WORD;
    if (self->unknown.n)
        list_unknown(self, policy == AMT_UNKNOWN_REFUSE ? AMT_BAD_WORD
                           : garbage >= 0 || (stands_in && corpus->files.keeps_unknown)
                               ? AMT_NOTE_GARBAGE
                               : AMT_SKIP_WORD);
    if (stands_in && corpus->files.keeps_unknown)
        add_stand_ins(self);
    if (2 * self->n_unknown > self->n_spoken)
        amt_problem_add(corpus->problems, AMT_BAD_CORPUS,
                        "%zu of the %zu words spoken are not in the dictionary; give the corpus's "
                        "own with corpus.dictionary, or set corpus.unknown_words=spell",
                        self->n_unknown, self->n_spoken);
    return garbage;
}

static int keep_unknown(resolver *self) {
    amt_corpus *corpus = self->corpus;
    if (self->unknown.n)
        list_unknown(self, AMT_NOTE_UNKNOWN);
    amt_buffer spelling = {0}, letters = {0};
    AMT_EACH (const token_use, use, self->unknown) {
        spelling.n = letters.n = 0;
        amt_put_spelling(amt_names_get(&corpus->tokens, use->token), &spelling, &letters);
        self->uses[use->token].word =
            amt_dictionary_add_unknown(&corpus->dictionary, amt_buffer_text(&spelling));
    }
    amt_buffer_free(&spelling);
    amt_buffer_free(&letters);
    return AMT_NO_WORD;
}

void amt_resolve_words(amt_corpus *corpus) {
    resolver self = {.corpus = corpus,
                     .matcher = {.dictionary = &corpus->dictionary},
                     .uses = amt_alloc(amt_names_count(&corpus->tokens), sizeof(token_use))};
    count_uses(&self);
    match_tokens(&self);
    const int garbage = corpus->is_test ? keep_unknown(&self) : apply_policy(&self);
    for (size_t u = 0; u < corpus->utterances.n; u++)
        rewrite(&self, u, garbage, corpus->files.unknown_words != AMT_UNKNOWN_REFUSE);
    amt_matcher_free(&self.matcher);
    free(self.uses);
    free(self.unknown.at);
}
