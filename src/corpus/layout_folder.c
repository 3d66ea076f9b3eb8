/* A folder of recordings, each with a .txt or .lab beside it or a line in its folder's
 * *.trans.txt, as LibriSpeech has. */
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

#include "reading.h"

#define TRANSCRIPTS_ENDING ".trans.txt"

typedef struct {
    amt_corpus *corpus;
    amt_names lists, texts; /* the paths of the two kinds of transcript */
    const char *folder; /* of the list being read, as the ids have it: "" or ending in a slash */
    amt_buffer text;
} folder_reader;

static void join_line(void *context, char *line, amt_place place) {
    (void)place;
    amt_put_format(&((folder_reader *)context)->text, "%s ", line);
}

static void read_beside(folder_reader *reader, size_t utterance, const char *stem) {
    static const char *const endings[] = {"txt", "lab", "TXT", "LAB"};
    for (size_t i = 0; i < AMT_COUNT(endings); i++) {
        amt_path path = amt_path_format("%s.%s", stem, endings[i]);
        if (amt_find_file(&path)) {
            reader->text.n = 0;
            if (amt_read_entries(path.text, join_line, reader, reader->corpus->problems))
                amt_corpus_transcribe(reader->corpus, utterance,
                                      (char *)amt_buffer_text(&reader->text),
                                      (amt_place){path.text, 1});
            return;
        }
    }
}

static const char *relative(const amt_corpus *corpus, const char *path) {
    path += strlen(corpus->files.audio.text);
    return path + strspn(path, "/");
}

static size_t add_utterance(amt_corpus *corpus, const char *id, const char *path) {
    const size_t utterance =
        amt_corpus_add(corpus, id, id, path, 0, (amt_excerpt){AMT_WHOLE, 0, 0});
    amt_corpus_set_speaker_by_folder(corpus, utterance, id);
    return utterance;
}

static void add_recording(folder_reader *reader, const char *path, const char *ending) {
    amt_corpus *corpus = reader->corpus;
    const amt_path stem = amt_path_format("%.*s", (int)(ending - path), path);
    const char *id = relative(corpus, stem.text);
    if (amt_names_find(&corpus->ids, id) >= 0) {
        const amt_utterance *first = &corpus->utterances.at[amt_names_find(&corpus->ids, id)];
        amt_problem_add(corpus->problems, AMT_NOTE_REPEATED, "%s is passed over for %s", path,
                        amt_names_get(&corpus->sources, first->source));
        return;
    }
    read_beside(reader, add_utterance(corpus, id, path), stem.text);
}

/* Names without a dot, as most folders have, go with the best kind of audio. */
static size_t walking_rank(const char *name) {
    return strchr(name, '.') ? amt_audio_rank(name) : 0;
}

/* By the kind of audio, best first, and then by name. */
static int compare_entries(const FTSENT **a, const FTSENT **b) {
    const size_t first = walking_rank((*a)->fts_name), second = walking_rank((*b)->fts_name);
    return first != second ? (int)first - (int)second : strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_transcript(const char *name) {
    static const char *const others[] = {"readme*",          "licen[cs]e*",
                                         "copying*",         "notes*",
                                         "*lexicon*",        "dict*",
                                         "*phones*",         "*filler*",
                                         AMT_PROBLEMS_FILE,  AMT_EVALUATION_FILE,
                                         AMT_ADAPTATION_FILE};
    for (size_t i = 0; i < AMT_COUNT(others); i++)
        if (fnmatch(others[i], name, FNM_CASEFOLD) == 0)
            return false;
    return fnmatch("*.txt", name, FNM_CASEFOLD) == 0 || fnmatch("*.lab", name, FNM_CASEFOLD) == 0;
}

static bool is_held_out(const amt_corpus *corpus, const FTSENT *entry) {
    return entry->fts_info == FTS_D && entry->fts_level > 0 &&
           amt_is_same_file(corpus->files.test_folder.text, entry->fts_path);
}

static void visit(folder_reader *reader, FTS *walk, FTSENT *entry) {
    amt_error error;
    const char *ending = amt_audio_ending(entry->fts_path);
    if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
        fts_set(walk, entry, FTS_SKIP);
    } else if (is_held_out(reader->corpus, entry)) {
        fts_set(walk, entry, FTS_SKIP);
        amt_problem_add(reader->corpus->problems, AMT_NOTE_SETTINGS,
                        "%s is kept for `amtrain evaluate`; to train on it too, set "
                        "corpus.test_folder to nothing",
                        entry->fts_path);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
               entry->fts_info == FTS_NS) {
        errno = entry->fts_errno;
        amt_file_fail(&error, "read", entry->fts_path);
        amt_problem_add(reader->corpus->problems, AMT_BAD_FILE, "%s", error.message);
    } else if (ending && (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE)) {
        add_recording(reader, entry->fts_path, ending);
    } else if (entry->fts_info == FTS_F && amt_ends_with(entry->fts_name, TRANSCRIPTS_ENDING)) {
        amt_names_add(&reader->lists, entry->fts_path);
    } else if (entry->fts_info == FTS_F && is_transcript(entry->fts_name)) {
        amt_names_add(&reader->texts, entry->fts_path);
    }
}

/* A test set needs its words all the same, to count them as errors. */
static size_t add_missing(amt_corpus *corpus, const char *id, amt_place place) {
    const size_t utterance = add_utterance(corpus, id, "");
    amt_corpus_reject(corpus, utterance, AMT_SKIP_MISSING,
                      AMT_PLACE "there is no recording '%.200s'", AMT_AT(place), id);
    return utterance;
}

static void find_orphans(folder_reader *reader) {
    for (size_t i = 0; i < amt_names_count(&reader->texts); i++) {
        const char *path = amt_names_get(&reader->texts, i),
                   *inside = relative(reader->corpus, path);
        const amt_path id = amt_path_format("%.*s", (int)(strrchr(inside, '.') - inside), inside);
        if (amt_names_find(&reader->corpus->ids, id.text) >= 0 ||
            strcmp(path, reader->corpus->files.dictionary.text) == 0)
            continue;
        const size_t utterance = add_missing(reader->corpus, id.text, (amt_place){path, 1});
        if (reader->corpus->is_test)
            read_beside(reader, utterance,
                        amt_path_join(reader->corpus->files.audio.text, id.text).text);
    }
}

/* LibriSpeech's names start with the speaker, and its folders go on to the chapter. */
static void read_list_line(void *context, char *line, amt_place place) {
    const folder_reader *reader = context;
    const char *name = amt_text_field(&line);
    const amt_path id = amt_path_format("%s%s", reader->folder, name);
    const int known = amt_names_find(&reader->corpus->ids, id.text);
    const size_t utterance =
        known < 0 ? add_missing(reader->corpus, id.text, place) : (size_t)known;
    if (known < 0 && !reader->corpus->is_test)
        return;
    amt_corpus_transcribe(reader->corpus, utterance, line, place);
    if (strchr(name, '-'))
        amt_corpus_set_speaker(reader->corpus, utterance, name, strcspn(name, "-"));
}

void amt_read_folder(amt_corpus *corpus) {
    folder_reader reader = {.corpus = corpus};
    FTS *walk = fts_open((char *[]){corpus->files.audio.text, NULL}, FTS_LOGICAL, compare_entries);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        visit(&reader, walk, entry);
    if (walk)
        fts_close(walk);
    for (size_t i = 0; i < amt_names_count(&reader.lists); i++) {
        const char *path = amt_names_get(&reader.lists, i), *inside = relative(corpus, path),
                   *slash = strrchr(inside, '/');
        const amt_path folder =
            amt_path_format("%.*s", slash ? (int)(slash + 1 - inside) : 0, inside);
        reader.folder = folder.text;
        amt_read_entries(path, read_list_line, &reader, corpus->problems);
    }
    if (!amt_names_count(&reader.lists))
        find_orphans(&reader);
    amt_names_free(&reader.lists);
    amt_names_free(&reader.texts);
    amt_buffer_free(&reader.text);
}
