/* Kaldi's data folder: wav.scp, text, and perhaps segments and utt2spk. */
#include <string.h>

#include "reading.h"

typedef struct {
    size_t path, line; /* the path is in `paths` */
    int channel;
    bool found;
} recording;

typedef struct {
    amt_corpus *corpus;
    amt_names names, lines;
    AMT_ARRAY(recording) recordings; /* numbered as `names` */
    amt_buffer paths;
} kaldi_reader;

/* Kaldi's relative paths start from its recipe's folder, which is usually two above wav.scp. */
static bool find_recording(const amt_corpus_settings *files, const char *name, amt_path *path) {
    const amt_path list = amt_path_parent(files->fileids.text);
    const amt_path roots[] = {files->audio,
                              list,
                              amt_path_join(list.text, ".."),
                              amt_path_join(list.text, "../.."),
                              {"."}};
    for (size_t i = 0; i < (name[0] == '/' ? 1 : AMT_COUNT(roots)); i++) {
        *path = amt_path_join(roots[i].text, name);
        if (amt_find_file(path))
            return true;
    }
    return false;
}

static void read_recording(void *context, char *line, amt_place place) {
    kaldi_reader *reader = context;
    amt_problems *problems = reader->corpus->problems;
    const size_t n_lines = amt_names_count(&reader->lines);
    if ((size_t)amt_names_add(&reader->lines, line) < n_lines) {
        amt_problem_add(problems, AMT_NOTE_REPEATED, AMT_PLACE "the line is repeated",
                        AMT_AT(place));
        return;
    }
    const char *name = amt_text_field(&line), *file = line;
    if (!line || amt_names_find(&reader->names, name) >= 0) {
        amt_problem_add(problems, AMT_BAD_LINE,
                        AMT_PLACE "'%.200s' %s; write each recording's id once, and then its file",
                        AMT_AT(place), name, line ? "is listed twice" : "has no file");
        return;
    }
    recording entry = {.path = reader->paths.n, .line = place.line};
    char *last = line + strlen(line) - 1;
    if (*last == '|') {
        const amt_path command = amt_path_format("%s", line);
        *last = 0;
        file = amt_converted_file(line, &entry.channel);
        if (!file)
            amt_problem_add(problems, AMT_BAD_PIPE,
                            AMT_PLACE "`%.300s` is not a plain conversion of one file",
                            AMT_AT(place), command.text);
    }
    amt_path path;
    entry.found = file && find_recording(&reader->corpus->files, file, &path);
    amt_put_string(&reader->paths, entry.found ? path.text : file ? file : "");
    amt_names_add(&reader->names, name);
    AMT_PUSH(reader->recordings, entry);
}

static void add_utterance(kaldi_reader *reader, const char *id, size_t number, int channel,
                          amt_excerpt excerpt) {
    amt_corpus *corpus = reader->corpus;
    const recording *entry = &reader->recordings.at[number];
    const char *path = (const char *)reader->paths.at + entry->path,
               *name = amt_names_get(&reader->names, number);
    if (!*path)
        return; /* a command that was refused */
    const size_t utterance = amt_corpus_add(corpus, id, name, entry->found ? path : "",
                                            entry->channel ? entry->channel : channel, excerpt);
    amt_corpus_set_speaker(corpus, utterance, name, strlen(name));
    if (!entry->found)
        amt_corpus_reject(corpus, utterance, AMT_SKIP_MISSING, "%s:%zu: there is no file %s",
                          corpus->files.fileids.text, entry->line, path);
}

static void read_segment(void *context, char *line, amt_place place) {
    kaldi_reader *reader = context;
    amt_corpus *corpus = reader->corpus;
    const char *id = amt_text_field(&line), *name = amt_text_field(&line);
    amt_excerpt excerpt = {.unit = AMT_SECONDS};
    if (!amt_parse_number(amt_text_field(&line), &excerpt.start) ||
        !amt_parse_number(amt_text_field(&line), &excerpt.end) ||
        (line && strcmp(line, "0") != 0 && strcmp(line, "1") != 0) ||
        amt_names_find(&corpus->ids, id) >= 0) {
        amt_problem_add(corpus->problems, AMT_BAD_LINE,
                        AMT_PLACE
                        "write each segment once, as `ID RECORDING START END`, in seconds",
                        AMT_AT(place));
    } else if (amt_names_find(&reader->names, name) < 0) {
        amt_corpus_reject(corpus, amt_corpus_add(corpus, id, name, "", 0, excerpt),
                          AMT_SKIP_MISSING, AMT_PLACE "'%.200s' is not in %s", AMT_AT(place), name,
                          corpus->files.fileids.text);
    } else {
        add_utterance(reader, id, (size_t)amt_names_find(&reader->names, name),
                      line ? line[0] - '0' + 1 : 0, excerpt);
    }
}

static void read_text(void *context, char *line, amt_place place) {
    amt_corpus *corpus = context;
    const char *id = amt_text_field(&line);
    const int utterance = amt_names_find(&corpus->ids, id);
    if (utterance >= 0)
        amt_corpus_transcribe(corpus, (size_t)utterance, line, place);
    else if (!corpus->problems->n_errors)
        amt_problem_add(corpus->problems, AMT_NOTE_UNRECORDED, AMT_PLACE "'%.200s' is not listed",
                        AMT_AT(place), id);
}

static void read_speaker(void *context, char *line, amt_place place) {
    amt_corpus *corpus = context;
    const int utterance = amt_names_find(&corpus->ids, amt_text_field(&line));
    if (!line)
        amt_problem_add(corpus->problems, AMT_BAD_LINE,
                        AMT_PLACE "write the utterance's id, and then its speaker", AMT_AT(place));
    else if (utterance >= 0)
        amt_corpus_set_speaker(corpus, (size_t)utterance, line, strlen(line));
}

void amt_read_kaldi(amt_corpus *corpus) {
    const amt_corpus_settings *files = &corpus->files;
    kaldi_reader reader = {.corpus = corpus};
    const bool has_list =
        amt_read_entries(files->fileids.text, read_recording, &reader, corpus->problems);
    if (files->segments.text[0] && has_list)
        amt_read_entries(files->segments.text, read_segment, &reader, corpus->problems);
    if (files->segments.text[0] && reader.recordings.n && !corpus->utterances.n)
        amt_problem_add(
            corpus->problems, AMT_BAD_CORPUS,
            "%s has no usable segment; fill it in, or remove it to train on whole recordings",
            files->segments.text);
    for (size_t i = 0; i < reader.recordings.n && !files->segments.text[0]; i++)
        add_utterance(&reader, amt_names_get(&reader.names, i), i, 0,
                      (amt_excerpt){AMT_WHOLE, 0, 0});
    amt_read_entries(files->transcripts.text, read_text, corpus, corpus->problems);
    if (files->speakers.text[0])
        amt_read_entries(files->speakers.text, read_speaker, corpus, corpus->problems);
    amt_names_free(&reader.names);
    amt_names_free(&reader.lines);
    free(reader.recordings.at);
    amt_buffer_free(&reader.paths);
}
