#include "matching.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "amtrain/base/text.h"

/* Longer runs of punctuation are taken off whole, and longer tokens have no nearest entry. */
enum { MAX_PEELS = 4, MAX_NEAR_BYTES = 200 };

static void free_index(amt_word_index *index) {
    amt_names_free(&index->keys);
    free(index->words.at);
}

void amt_matcher_free(amt_matcher *matcher) {
    free_index(&matcher->caseless);
    free_index(&matcher->bare);
    amt_names_free(&matcher->backward);
    free(matcher->orders[0]);
    free(matcher->orders[1]);
    amt_buffer_free(&matcher->key);
}

/* Some marks are read aloud, and square and curly brackets name noises: [laughter] is no word. */
static bool is_punctuation(utf8proc_int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    const bool is_mark = category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
    return code < 0x80 ? code == '`' || (is_mark && !strchr("&%#@[]{}", code))
                       : is_mark || category == UTF8PROC_CATEGORY_CF;
}

typedef struct {
    const char *start, *end;
} span;

static utf8proc_int32_t code_at(const char *at, const char *end, const char **next) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)at, end - at, &code);
    *next = at + AMT_MAX(size, 1);
    return size > 0 ? code : 0xFFFD;
}

/* Takes up to so many marks of punctuation off each end. */
static span peel(const char *token, size_t n_front, size_t n_back) {
    span left = {token, token + strlen(token)};
    for (const char *next; n_front-- && left.start < left.end &&
                           is_punctuation(code_at(left.start, left.end, &next));)
        left.start = next;
    while (n_back-- && left.start < left.end) {
        const char *last = left.end - 1, *next;
        while (last > left.start && ((uint8_t)*last & 0xC0) == 0x80)
            last--;
        if (!is_punctuation(code_at(last, left.end, &next)))
            break;
        left.end = last;
    }
    return left;
}

static const char *copy_span(span text, amt_buffer *to) {
    to->n = 0;
    amt_put(to, text.start, (size_t)(text.end - text.start));
    return amt_buffer_text(to);
}

/* Without case, with the typographer's apostrophe as the plain one, and with every combining mark.
 */
static const char *fold(span text, amt_buffer *key) {
    if (amt_is_ascii(copy_span(text, key))) {
        for (size_t i = 0; i < key->n; i++)
            key->at[i] = (uint8_t)tolower(key->at[i]);
        return (const char *)key->at;
    }
    uint8_t *folded = NULL;
    const utf8proc_ssize_t size =
        utf8proc_map(key->at, (utf8proc_ssize_t)key->n, &folded,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    key->n = 0;
    for (utf8proc_ssize_t i = 0; i < size; i++) {
        const bool is_apostrophe = strncmp((const char *)folded + i, "\xE2\x80\x99", 3) == 0;
        AMT_PUSH(*key, is_apostrophe ? '\'' : folded[i]);
        i += is_apostrophe ? 2 : 0;
    }
    free(folded);
    return amt_buffer_text(key);
}

static void index_word(const amt_dictionary *dictionary, amt_word_index *index, const char *key,
                       size_t word) {
    const size_t number = (size_t)amt_names_add(&index->keys, key);
    if (number == index->words.n)
        AMT_PUSH(index->words, (int32_t)word);
    else if (index->words.at[number] >= 0 &&
             !amt_dictionary_sound_alike(dictionary, (size_t)index->words.at[number], word))
        index->words.at[number] = AMT_SEVERAL_WORDS;
}

static void build(amt_matcher *matcher) {
    const amt_dictionary *dictionary = matcher->dictionary;
    for (size_t word = 0; word < dictionary->words.n && !matcher->is_built; word++) {
        const char *spelling = amt_names_get(&dictionary->spellings, word);
        index_word(dictionary, &matcher->caseless, fold(peel(spelling, 0, 0), &matcher->key), word);
        if (dictionary->words.at[word].is_listed && !dictionary->words.at[word].is_filler)
            index_word(dictionary, &matcher->bare,
                       fold(peel(spelling, SIZE_MAX, SIZE_MAX), &matcher->key), word);
    }
    matcher->is_built = true;
}

static int look_up(amt_matcher *matcher, const amt_word_index *index, span text) {
    const int number = amt_names_find(&index->keys, fold(text, &matcher->key));
    return number < 0 ? AMT_NO_WORD : index->words.at[number];
}

int amt_matcher_find(amt_matcher *matcher, const char *token) {
    int word = amt_names_find(&matcher->dictionary->spellings, token);
    const span bare = peel(token, SIZE_MAX, SIZE_MAX);
    if (word >= 0 || bare.start == bare.end)
        return word >= 0 ? word : AMT_JUST_PUNCTUATION;
    build(matcher);
    for (size_t n_peels = 0; n_peels <= MAX_PEELS && word == AMT_NO_WORD; n_peels++) {
        for (size_t n_front = 0; n_front <= n_peels && word == AMT_NO_WORD; n_front++) {
            const span text = peel(token, n_front, n_peels - n_front);
            word = amt_names_find(&matcher->dictionary->spellings, copy_span(text, &matcher->key));
            word = word >= 0 ? word : look_up(matcher, &matcher->caseless, text);
        }
    }
    return word == AMT_NO_WORD ? look_up(matcher, &matcher->bare, bare) : word;
}

static const char *reverse(const char *text, amt_buffer *to) {
    to->n = 0;
    for (size_t i = strlen(text); i > 0; i--)
        AMT_PUSH(*to, (uint8_t)text[i - 1]);
    return amt_buffer_text(to);
}

static size_t place_in_order(const amt_names *names, const uint32_t *order, const char *key) {
    size_t at = 0;
    for (size_t n = amt_names_count(names); n > 0; n /= 2)
        at += strcmp(amt_names_get(names, order[at + n / 2]), key) < 0 ? n - n / 2 : 0;
    return at;
}

const char *amt_matcher_nearest(amt_matcher *matcher, const char *token, size_t reach) {
    build(matcher);
    const amt_names *tables[] = {&matcher->caseless.keys, &matcher->backward};
    const size_t n = amt_names_count(tables[0]);
    amt_buffer backward = {0};
    for (size_t i = amt_names_count(&matcher->backward); i < n; i++)
        amt_names_add(&matcher->backward, reverse(amt_names_get(tables[0], i), &backward));
    const char *forward = fold(peel(token, SIZE_MAX, SIZE_MAX), &matcher->key),
               *keys[] = {forward, reverse(forward, &backward)};
    size_t least = MAX_NEAR_BYTES, nearest = n;
    for (size_t side = 0; side < 2 && strlen(forward) < MAX_NEAR_BYTES; side++) {
        if (!matcher->orders[side])
            matcher->orders[side] = amt_names_sort(tables[side]);
        const size_t middle = place_in_order(tables[side], matcher->orders[side], keys[side]);
        for (size_t i = middle - AMT_MIN(middle, reach); i < AMT_MIN(middle + reach, n); i++) {
            const char *other = amt_names_get(tables[0], matcher->orders[side][i]);
            const size_t gap = (size_t)labs((long)strlen(other) - (long)strlen(forward));
            const size_t distance = gap < least ? amt_text_distance(forward, other) : least;
            nearest = distance < least ? matcher->orders[side][i] : nearest;
            least = AMT_MIN(least, distance);
        }
    }
    amt_buffer_free(&backward);
    const int word = nearest < n ? matcher->caseless.words.at[nearest] : AMT_NO_WORD;
    return word >= 0     ? amt_names_get(&matcher->dictionary->spellings, (size_t)word)
           : nearest < n ? amt_names_get(tables[0], nearest)
                         : "";
}

/* Hangul syllables are far too many to be phones, so they are spelled by their parts. */
void amt_put_spelling(const char *token, amt_buffer *word, amt_buffer *letters) {
    enum { FIRST_SYLLABLE = 0xAC00, LAST_SYLLABLE = 0xD7A3, MAX_PARTS = 4 };
    const span bare = peel(token, SIZE_MAX, SIZE_MAX);
    amt_put(word, bare.start, (size_t)(bare.end - bare.start));
    amt_buffer key = {0};
    for (const char *at = fold(bare, &key), *end = at + key.n; at < end;) {
        utf8proc_int32_t parts[MAX_PARTS] = {code_at(at, end, &at)};
        utf8proc_ssize_t n_parts = !is_punctuation(parts[0]) && parts[0] != '#';
        if (parts[0] >= FIRST_SYLLABLE && parts[0] <= LAST_SYLLABLE)
            n_parts = utf8proc_decompose_char(parts[0], parts, MAX_PARTS, UTF8PROC_DECOMPOSE, NULL);
        for (utf8proc_ssize_t i = 0; i < n_parts; i++) {
            uint8_t bytes[4];
            amt_put(letters, bytes, (size_t)utf8proc_encode_char(parts[i], bytes));
            AMT_PUSH(*letters, ' ');
        }
    }
    amt_buffer_free(&key);
}
