/* Pairing transcripts with listed recordings, by order or by id. */
#include "pairing.h"

#include <string.h>

enum { NO_MATCH = -1, MANY_MATCHES = -2 };

char *amt_tidy_id(char *id) {
    amt_turn_backslashes(id);
    while (*id == '/' || *id == ' ' || strncmp(id, "./", 2) == 0)
        id++;
    for (char *end = id + strlen(id); end > id && end[-1] == ' ';)
        *--end = 0;
    return id;
}

static const char *id_of(const amt_pairing *reader, size_t line) {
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
static size_t count_agreeing(const amt_pairing *reader) {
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

static void index_tails(amt_pairing *reader) {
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

static ptrdiff_t match(const amt_pairing *reader, const char *id) {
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

static bool names_recording(amt_pairing *reader, const char *text, size_t length) {
    index_tails(reader);
    amt_path copy = amt_path_format("%.*s", (int)length, text);
    return match(reader, amt_tidy_id(copy.text)) != NO_MATCH;
}

/* Where most lines have no id, brackets at the end of one are part of what is said, unless they
 * name a recording. */
static void cut_ids(amt_pairing *reader) {
    AMT_EACH (amt_transcript, each, reader->transcripts) {
        char *id = (char *)reader->texts.at + each->id;
        if (!each->id || (2 * reader->n_with_id < reader->transcripts.n &&
                          !names_recording(reader, id, strlen(id) - 1))) {
            each->id = 0;
            continue;
        }
        id[-1] = id[strlen(id) - 1] = 0;
        char *tidy = amt_tidy_id(id);
        amt_cut_audio_ending(tidy);
        each->id += (size_t)(tidy - id);
    }
}

/* Ids in a form that is not understood would be taken for words, and the lines paired blindly. */
static bool has_stray_ids(amt_pairing *reader) {
    const amt_corpus *corpus = reader->corpus;
    size_t n_stray = 0, first_line = 0;
    AMT_EACH (const amt_transcript, each, reader->transcripts) {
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

static void refuse_pairing(const amt_pairing *reader, size_t at, const char *why) {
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

static void give(amt_pairing *reader, size_t line, size_t utterance) {
    const amt_transcript *given = &reader->transcripts.at[line];
    amt_corpus_transcribe(reader->corpus, utterance, (char *)reader->texts.at + given->text,
                          (amt_place){reader->corpus->files.transcripts.text, given->line});
}

static void join_on_ids(amt_pairing *reader, size_t n_agreeing) {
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

void amt_pair_up(amt_pairing *reader) {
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
