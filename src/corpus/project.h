/* Finding a project's files, for training and for testing. */
#ifndef AMTRAIN_CORPUS_PROJECT_H
#define AMTRAIN_CORPUS_PROJECT_H

#include "reading.h"

#define LIST_ENDING "_train.fileids"
#define KALDI_LISTS "wav.scp train/wav.scp data/train/wav.scp"
#define TEST_FOLDERS "test/ Test/ TEST/ data/test/"

/* Reads the project's settings, applies the recipe, and settles the layout. */
amt_status amt_project_open(const char *project, amt_settings *settings, amt_path *folder,
                            amt_error *error);

/* Finds those of the training set's files and the dictionaries that are there and not yet named. */
amt_status amt_find_parts(const char *folder, amt_corpus_settings *files, amt_error *error);

/* The same for the files beside a wav.scp. */
amt_status amt_find_kaldi_data(amt_corpus_settings *files, amt_error *error);
bool amt_is_kaldi_list(const char *path);

/* Applies etc/sphinx_train.cfg and etc/feat.params, if the folder has them. */
void amt_apply_sphinx_cfg(const char *folder, amt_settings *settings, amt_problems *problems);

/* Applies only what it says of the recordings, the dictionaries and decoding. */
void amt_apply_decoding_cfg(const char *folder, amt_settings *settings, amt_problems *problems);

/* Unless it is set, sets a part to what the first fruitful pattern finds, which must be one file.
 * Spaces part the patterns, and one that ends in a slash is for a folder. */
amt_status amt_fill(amt_path *part, const char *key, const char *folder, const char *patterns,
                    amt_error *error);

#define FILL(files, part, folder, patterns, error)                                                 \
    amt_fill(&(files)->part, "corpus." #part, folder, patterns, error)

/* Whether something is at `path`, or at that with .gz, which `path` then becomes. */
bool amt_find_plain_or_zipped(amt_path *path);

/* Unless it is set, sets a part to the file whose path differs from `known` just in its ending. */
void amt_fill_by_name(amt_path *part, const char *known, const char *known_ending,
                      const char *ending);

#endif
