/* SphinxTrain's layout: a list of recordings, and a file of transcripts. */
#include <string.h>

#include "pairing.h"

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
    amt_pairing *reader = context;
    amt_corpus *corpus = reader->corpus;
    const bool is_rooted = line[0] == '/';
    char *name = amt_tidy_id(line);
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
    amt_cut_audio_ending(id.text);
    const size_t n_before = corpus->utterances.n;
    size_t utterance = amt_corpus_add(corpus, id.text, name, found ? path.text : "", 0, excerpt);
    /* Parts of different recordings may well be given the same short id. */
    if (utterance < n_before && given && *given)
        utterance =
            amt_corpus_add(corpus, amt_path_format("%s_%.0f/%s", name, excerpt.start, id.text).text,
                           name, found ? path.text : "", 0, excerpt);
    amt_corpus_set_speaker_by_folder(corpus, utterance, name);
    if (!found)
        amt_corpus_reject(corpus, utterance, AMT_SKIP_MISSING, AMT_PLACE "there is no file %s",
                          AMT_AT(place), path.text);
    AMT_PUSH(reader->list, (amt_listed){utterance, place.line, reader->texts.n});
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
    amt_pairing *reader = context;
    const char *id = find_id(line);
    AMT_PUSH(reader->transcripts,
             (amt_transcript){reader->texts.n, id ? reader->texts.n + (size_t)(id - line) + 1 : 0,
                              place.line});
    reader->n_with_id += id != NULL;
    amt_put_string(&reader->texts, line);
}

void amt_read_sphinx(amt_corpus *corpus) {
    amt_pairing reader = {.corpus = corpus};
    const bool has_list =
        amt_read_entries(corpus->files.fileids.text, read_listed, &reader, corpus->problems);
    if (amt_read_entries(corpus->files.transcripts.text, read_transcript, &reader,
                         corpus->problems) &&
        has_list && reader.list.n)
        amt_pair_up(&reader);
    free(reader.list.at);
    free(reader.transcripts.at);
    free(reader.owners.at);
    amt_buffer_free(&reader.texts);
    amt_names_free(&reader.tails);
}
