/* SphinxTrain's layout: a list of recordings, and transcripts that pair with it by order or by id.
 */
#include <string.h>

#include "reading.h"

enum { NO_MATCH = -1, MANY_MATCHES = -2 };

typedef struct {
    size_t utterance, line;
    size_t name; /* of the recording, in `texts` */
} listed;

typedef struct {
    size_t text, id; /* in `texts`; id 0 for none */
    size_t line;
} transcript;

typedef struct {
    amt_corpus *corpus;
    AMT_ARRAY(listed) list;
    AMT_ARRAY(transcript) transcripts;
    amt_buffer texts;
    size_t n_with_id;
    amt_names tails; /* of the ids: "b" and "a/b" for "a/b" */
    AMT_ARRAY(ptrdiff_t) owners;
} sphinx_reader;

/* Forward slashes, and none in front. */
static char *tidy_id(char *id) {
    for (char *slash = id; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (*id == '/' || *id == ' ' || strncmp(id, "./", 2) == 0)
        id++;
    for (char *end = id + strlen(id); end > id && end[-1] == ' ';)
        *--end = 0;
    return id;
}

static bool is_frame(const char *field) {
    const size_t n_digits = strspn(field, "0123456789");
    return strncmp(field, "-1", 2) == 0
               ? field[2] == 0 || field[2] == ' '
               : n_digits && (field[n_digits] == 0 || field[n_digits] == ' ');
}

/* Cuts "FIRST LAST" or "FIRST LAST ID" off the line, and returns the id or "", or NULL if neither.
 */
static char *cut_range(char *line, amt_excerpt *excerpt) {
    char *spaces[3] = {NULL}; /* the last three, from the end */
    for (char *space = line; (space = strchr(space, ' ')); space++) {
        memmove(spaces + 1, spaces, 2 * sizeof *spaces);
        spaces[0] = space;
    }
    for (int has_id = 1; has_id >= 0; has_id--) {
        if (spaces[has_id + 1] && is_frame(spaces[has_id + 1] + 1) &&
            is_frame(spaces[has_id] + 1)) {
            *excerpt = (amt_excerpt){AMT_FRAMES, strtod(spaces[has_id + 1], NULL),
                                     strtod(spaces[has_id], NULL)};
            *spaces[has_id + 1] = 0;
            return has_id ? spaces[0] + 1 : spaces[1];
        }
    }
    return NULL;
}

static void read_listed(void *context, char *line, amt_place place) {
    sphinx_reader *reader = context;
    amt_corpus *corpus = reader->corpus;
    const bool is_rooted = line[0] == '/';
    char *name = tidy_id(line);
    amt_path path, id = amt_path_format("%s", name);
    amt_excerpt excerpt = {AMT_WHOLE, 0, 0};
    bool found = amt_find_listed(&corpus->files, name, is_rooted, &path);
    const char *given = found ? NULL : cut_range(name, &excerpt);
    if (given) {
        found = amt_find_listed(&corpus->files, name, is_rooted, &path);
        /* Without an id of its own, a recording's first part goes by the recording's name. */
        const bool is_first = amt_names_find(&corpus->ids, name) < 0;
        id = *given || is_first ? amt_path_format("%s", *given ? given : name)
                                : amt_path_format("%s_%.0f_%.0f", name, excerpt.start, excerpt.end);
    }
    size_t rank = 0;
    char *ending = (char *)amt_audio_ending(id.text, &rank);
    if (ending)
        *ending = 0;
    const size_t n_before = corpus->utterances.n;
    size_t utterance = amt_corpus_add(corpus, id.text, name, found ? path.text : "", 0, excerpt);
    /* Parts of different recordings may well be given the same short id. */
    if (utterance < n_before && given && *given)
        utterance =
            amt_corpus_add(corpus, amt_path_format("%s_%.0f/%s", name, excerpt.start, id.text).text,
                           name, found ? path.text : "", 0, excerpt);
    amt_corpus_set_speaker(corpus, utterance, name,
                           strrchr(name, '/') ? (size_t)(strrchr(name, '/') - name) : 0);
    if (!found)
        amt_corpus_reject(corpus, utterance, AMT_SKIP_MISSING, AMT_PLACE "there is no file %s",
                          AMT_AT(place), path.text);
    AMT_PUSH(reader->list, (listed){utterance, place.line, reader->texts.n});
    amt_put_string(&reader->texts, given ? name : "");
}

/* Where a final "(id)" opens, or NULL. The (2) of WORD(2) is none. */
static char *find_id(char *line) {
    char *at = line + strlen(line) - 1;
    for (int depth = *at == ')'; depth && at > line;)
        depth += *--at == ')' ? 1 : *at == '(' ? -1 : 0;
    const bool is_variant =
        at > line && !strchr(" >", at[-1]) && at[1 + strspn(at + 1, "0123456789")] == ')';
    return *at == '(' && at[1] && !is_variant ? at : NULL;
}

static void read_transcript(void *context, char *line, amt_place place) {
    sphinx_reader *reader = context;
    const char *id = find_id(line);
    AMT_PUSH(reader->transcripts,
             (transcript){reader->texts.n, id ? reader->texts.n + (size_t)(id - line) + 1 : 0,
                          place.line});
    reader->n_with_id += id != NULL;
    amt_put_string(&reader->texts, line);
}

static const char *id_of(const sphinx_reader *reader, size_t line) {
    return reader->transcripts.at[line].id
               ? (const char *)reader->texts.at + reader->transcripts.at[line].id
               : NULL;
}

/* Whether the shorter is the end of the longer, from a slash on and in any case. */
static bool ends_alike(const char *a, const char *b) {
    const char *longer = strlen(a) > strlen(b) ? a : b, *shorter = longer == a ? b : a;
    const char *tail = longer + strlen(longer) - strlen(shorter);
    return strcasecmp(tail, shorter) == 0 && (tail == longer || tail[-1] == '/');
}

/* The first line at which the two files part ways; that of the end if they never do. */
static size_t count_agreeing(const sphinx_reader *reader) {
    size_t n = 0;
    for (; n < AMT_MIN(reader->list.n, reader->transcripts.n); n++) {
        const char *id = id_of(reader, n),
                   *name = (const char *)reader->texts.at + reader->list.at[n].name;
        if (id &&
            !ends_alike(id, amt_names_get(&reader->corpus->ids, reader->list.at[n].utterance)) &&
            !(*name && ends_alike(id, name)))
            break;
    }
    return n;
}

static const char *next_tail(const char *id) {
    return strchr(id, '/') ? strchr(id, '/') + 1 : NULL;
}

static void index_tails(sphinx_reader *reader) {
    if (reader->owners.n)
        return;
    for (size_t u = 0; u < reader->corpus->utterances.n; u++) {
        for (const char *tail = amt_names_get(&reader->corpus->ids, u); tail;
             tail = next_tail(tail)) {
            const size_t number = (size_t)amt_names_add(&reader->tails, tail);
            if (number == reader->owners.n)
                AMT_PUSH(reader->owners, (ptrdiff_t)u);
            else
                reader->owners.at[number] = MANY_MATCHES;
        }
    }
}

static ptrdiff_t match(const sphinx_reader *reader, const char *id) {
    if (!id)
        return MANY_MATCHES;
    const int tail = amt_names_find(&reader->tails, id);
    int whole = amt_names_find(&reader->corpus->ids, id);
    if (whole < 0 && tail >= 0)
        return reader->owners.at[tail];
    while (whole < 0 && (id = next_tail(id)))
        whole = amt_names_find(&reader->corpus->ids, id);
    return whole;
}

static bool names_recording(sphinx_reader *reader, const char *text, size_t length) {
    index_tails(reader);
    amt_path copy = amt_path_format("%.*s", (int)length, text);
    return match(reader, tidy_id(copy.text)) != NO_MATCH;
}

/* Where most lines have no id, brackets at the end of one are part of what is said, unless they
 * name a recording. */
static void cut_ids(sphinx_reader *reader) {
    AMT_EACH (transcript, each, reader->transcripts) {
        char *id = (char *)reader->texts.at + each->id;
        if (!each->id || (2 * reader->n_with_id < reader->transcripts.n &&
                          !names_recording(reader, id, strlen(id) - 1))) {
            each->id = 0;
            continue;
        }
        id[-1] = id[strlen(id) - 1] = 0;
        size_t rank = 0;
        char *tidy = tidy_id(id), *ending = (char *)amt_audio_ending(tidy, &rank);
        if (ending)
            *ending = 0;
        each->id += (size_t)(tidy - id);
    }
}

/* Ids in a form that is not understood would be taken for words, and the lines paired blindly. */
static bool has_stray_ids(sphinx_reader *reader) {
    const amt_corpus *corpus = reader->corpus;
    size_t n_stray = 0, first_line = 0;
    AMT_EACH (const transcript, each, reader->transcripts) {
        const char *text = (const char *)reader->texts.at + each->text, *space = strrchr(text, ' ');
        const char *ends[] = {text, space ? space + strspn(space, " ([") : NULL};
        for (size_t i = 0; i < 2 && space && !each->id; i++) {
            const amt_path word = amt_path_format("%.*s", (int)strcspn(ends[i], " )]"), ends[i]);
            if (amt_names_find(&corpus->dictionary.spellings, word.text) < 0 &&
                names_recording(reader, word.text, strlen(word.text))) {
                first_line = n_stray++ ? first_line : each->line;
                break;
            }
        }
    }
    if (2 * n_stray > reader->transcripts.n)
        amt_problem_add(corpus->problems, AMT_BAD_LINE,
                        "%s:%zu: this line and most others name their recording among the words; "
                        "put it at the very end, as in `WORDS (name)`",
                        corpus->files.transcripts.text, first_line);
    return 2 * n_stray > reader->transcripts.n;
}

static void refuse_pairing(const sphinx_reader *reader, size_t at, const char *why) {
    const amt_corpus *corpus = reader->corpus;
    const char *list = corpus->files.fileids.text, *transcripts = corpus->files.transcripts.text;
    if (at < reader->list.n && at < reader->transcripts.n)
        amt_problem_add(
            corpus->problems, AMT_BAD_PAIRING,
            "%s:%zu: this is the transcript of '%.200s', but %s:%zu lists '%.200s', and %s",
            transcripts, reader->transcripts.at[at].line, id_of(reader, at), list,
            reader->list.at[at].line, amt_names_get(&corpus->ids, reader->list.at[at].utterance),
            why);
    else
        amt_problem_add(corpus->problems, AMT_BAD_PAIRING,
                        "%s:%zu: this line has no partner, as %s lists %zu recordings and %s has "
                        "%zu transcripts, and %s",
                        at < reader->list.n ? list : transcripts,
                        at < reader->list.n ? reader->list.at[at].line
                                            : reader->transcripts.at[at].line,
                        list, reader->list.n, transcripts, reader->transcripts.n, why);
}

static void give(sphinx_reader *reader, size_t line, size_t utterance) {
    const transcript *given = &reader->transcripts.at[line];
    amt_corpus_transcribe(reader->corpus, utterance, (char *)reader->texts.at + given->text,
                          (amt_place){reader->corpus->files.transcripts.text, given->line});
}

static void join_on_ids(sphinx_reader *reader, size_t n_agreeing) {
    index_tails(reader);
    size_t n_matched = 0;
    for (size_t i = 0; i < reader->transcripts.n; i++) {
        const ptrdiff_t utterance = match(reader, id_of(reader, i));
        n_matched += utterance >= 0;
        if (utterance == MANY_MATCHES) {
            refuse_pairing(
                reader, n_agreeing,
                id_of(reader, i)
                    ? amt_path_format("the id '%.200s' fits several recordings", id_of(reader, i))
                          .text
                    : "there are transcripts without an id");
            return;
        }
    }
    if (2 * n_matched < AMT_MIN(reader->transcripts.n, reader->list.n)) {
        refuse_pairing(reader, n_agreeing, "most ids fit no recording");
        return;
    }
    for (size_t i = 0; i < reader->transcripts.n; i++) {
        const ptrdiff_t utterance = match(reader, id_of(reader, i));
        if (utterance >= 0)
            give(reader, i, (size_t)utterance);
        else
            amt_problem_add(reader->corpus->problems, AMT_NOTE_UNRECORDED,
                            "%s:%zu: '%.200s' is not listed",
                            reader->corpus->files.transcripts.text, reader->transcripts.at[i].line,
                            id_of(reader, i));
    }
}

static void pair_up(sphinx_reader *reader) {
    cut_ids(reader);
    if (has_stray_ids(reader))
        return;
    const size_t n_agreeing = count_agreeing(reader);
    if (n_agreeing < AMT_MAX(reader->list.n, reader->transcripts.n))
        join_on_ids(reader, n_agreeing);
    else
        for (size_t i = 0; i < n_agreeing; i++)
            give(reader, i, reader->list.at[i].utterance);
}

void amt_read_sphinx(amt_corpus *corpus) {
    sphinx_reader reader = {.corpus = corpus};
    const bool has_list =
        amt_read_entries(corpus->files.fileids.text, read_listed, &reader, corpus->problems);
    if (amt_read_entries(corpus->files.transcripts.text, read_transcript, &reader,
                         corpus->problems) &&
        has_list && reader.list.n)
        pair_up(&reader);
    free(reader.list.at);
    free(reader.transcripts.at);
    free(reader.owners.at);
    amt_buffer_free(&reader.texts);
    amt_names_free(&reader.tails);
}
