/* What the readers of the layouts share. */
#ifndef AMTRAIN_CORPUS_READING_H
#define AMTRAIN_CORPUS_READING_H

#include "amtrain/base/text.h"
#include "amtrain/corpus/corpus.h"

typedef struct {
    const char *file;
    size_t line;
} amt_place;

#define AMT_PLACE "%s:%zu: "
#define AMT_AT(place) (place).file, (place).line

typedef void amt_entry_visitor(void *context, char *line, amt_place place);

/* As amt_text_read, with its failure as a problem. */
bool amt_read_entries(const char *path, amt_entry_visitor *visit, void *context,
                      amt_problems *problems);

/* Reads a number that is all of `field`. */
bool amt_parse_number(const char *field, double *number);

void amt_turn_backslashes(char *path);

/* Adds an utterance, and returns its number; or the number that the id has already. `path` is its
 * file, which must be a regular one; "" if there is none. */
size_t amt_corpus_add(amt_corpus *corpus, const char *id, const char *recording, const char *path,
                      int channel, amt_excerpt excerpt);

/* Sets the speaker to the first `length` bytes of `name`. */
void amt_corpus_set_speaker(amt_corpus *corpus, size_t utterance, const char *name, size_t length);
void amt_corpus_set_speaker_by_folder(amt_corpus *corpus, size_t utterance, const char *path);

/* Gives an utterance its words. A second transcript must be the same as the first. */
void amt_corpus_transcribe(amt_corpus *corpus, size_t utterance, char *text, amt_place place);

/* The one file that a plain conversion reads, or NULL. `command` is without its final bar. */
const char *amt_converted_file(char *command, int *channel);

void amt_read_sphinx(amt_corpus *corpus);
void amt_read_kaldi(amt_corpus *corpus);
void amt_read_folder(amt_corpus *corpus);

/* Reads the utterances that the corpus's `files` name, with the dictionary of `project`. */
void amt_read_test_set(amt_corpus *corpus, const amt_corpus_settings *project);

/* Turns the corpus's tokens into words of its dictionary, as corpus.unknown_words directs. */
void amt_resolve_words(amt_corpus *corpus);

/* Where the name's ending for audio starts, or NULL. */
const char *amt_audio_ending(const char *name);
void amt_cut_audio_ending(char *name);

/* Where a recording is there in two formats, the one whose name has the lower rank is used. */
size_t amt_audio_rank(const char *name);

/* Whether a regular file is at `path`, or at its decomposed form, which `path` then becomes. */
bool amt_find_file(amt_path *path);

/* Finds the audio or .mfc file for a name in a list. If there is none, `path` is where it was
 * expected. A name that had a leading slash may also be a whole path. */
bool amt_find_listed(const amt_corpus_settings *files, const char *name, bool is_rooted,
                     amt_path *path);

/* Settles corpus.audio; and corpus.features, as `features`, in a project that has only those. */
void amt_choose_sources(const char *folder, const char *features, amt_corpus_settings *files);

#endif
