/* Reading dictionaries: Sphinx's, CMUdict and Kaldi's. */
#include <string.h>

#include "reading.h"

typedef struct {
    amt_dictionary *dictionary;
    amt_problems *problems;
    const char *phone_list; /* or NULL */
    bool is_filler, has_probabilities, saw_probability, is_full;
    amt_names complaints;   /* the phones that have been reported */
    amt_path silence;       /* Kaldi's name for it, or "" */
    amt_names noise_phones; /* Kaldi's */
    amt_buffer phones;
} dictionary_reader;

static void complain(dictionary_reader *reader, amt_place place, const amt_error *error) {
    /* Once the phones are too many, every further one would be reported. */
    if (!reader->is_full)
        amt_problem_add(reader->problems, AMT_BAD_ENTRY, AMT_PLACE "%s", AMT_AT(place),
                        error->message);
    reader->is_full = reader->dictionary->phones.n == AMT_MAX_PHONES;
}

static void read_phone(void *context, char *line, amt_place place) {
    dictionary_reader *reader = context;
    amt_error error;
    if (strchr(line, ' '))
        amt_problem_add(reader->problems, AMT_BAD_LINE,
                        AMT_PLACE "'%.100s' is not one phone; write one phone on each line",
                        AMT_AT(place), line);
    else if (amt_phones_add(&reader->dictionary->phones, line, &error) != AMT_OK)
        complain(reader, place, &error);
}

static void check_listed(dictionary_reader *reader, const char *phone, amt_place place) {
    if (reader->phone_list && amt_phones_find(&reader->dictionary->phones, phone) < 0 &&
        amt_names_find(&reader->complaints, phone) < 0) {
        amt_names_add(&reader->complaints, phone);
        amt_problem_add(reader->problems, AMT_BAD_PHONE,
                        AMT_PLACE "the phone '%.100s' is not in %s", AMT_AT(place), phone,
                        reader->phone_list);
    }
}

static bool is_comment(const char *line) {
    return strncmp(line, ";;", 2) == 0 || strncmp(line, "##", 2) == 0 || strcmp(line, "#") == 0 ||
           strncmp(line, "# ", 2) == 0;
}

static void read_entry(void *context, char *line, amt_place place) {
    dictionary_reader *reader = context;
    if (is_comment(line))
        return;
    const char *spelling = amt_text_field(&line);
    double probability = 0;
    if (reader->has_probabilities && !amt_parse_number(amt_text_field(&line), &probability)) {
        amt_problem_add(reader->problems, AMT_BAD_LINE,
                        AMT_PLACE
                        "'%.100s' has no probability; write the word, a number and the phones",
                        AMT_AT(place), spelling);
        return;
    }
    reader->phones.n = 0;
    for (const char *phone; (phone = amt_text_field(&line)) && phone[0] != '#';) {
        /* Whatever the file is called, a decimal before the phones is a probability. */
        if (!reader->phones.n && strchr(phone, '.') && amt_parse_number(phone, &probability)) {
            reader->saw_probability = true;
            continue;
        }
        phone = strcmp(phone, reader->silence.text) == 0 ? AMT_SILENCE : phone;
        check_listed(reader, phone, place);
        amt_put(&reader->phones, phone, strlen(phone));
        AMT_PUSH(reader->phones, ' ');
    }
    int word = 0;
    amt_error error;
    if (amt_dictionary_add(reader->dictionary, spelling, (char *)amt_buffer_text(&reader->phones),
                           reader->is_filler, &word, &error) != AMT_OK)
        complain(reader, place, &error);
}

static void read_noise_phones(void *context, char *line, amt_place place) {
    (void)place;
    for (const char *phone; (phone = amt_text_field(&line));)
        amt_names_add(&((dictionary_reader *)context)->noise_phones, phone);
}

static void read_silence(void *context, char *line, amt_place place) {
    (void)place;
    ((dictionary_reader *)context)->silence = amt_path_format("%s", line);
}

static void read_kaldi_silences(dictionary_reader *reader, const char *lexicon) {
    const amt_path folder = amt_path_parent(lexicon);
    const amt_path silence = amt_path_join(folder.text, "optional_silence.txt"),
                   noises = amt_path_join(folder.text, "silence_phones.txt");
    reader->silence = amt_path_format("sil");
    if (amt_exists(silence.text))
        amt_read_entries(silence.text, read_silence, reader, reader->problems);
    if (amt_exists(noises.text))
        amt_read_entries(noises.text, read_noise_phones, reader, reader->problems);
    else
        read_noise_phones(reader, (char[]){"SPN spn NSN nsn"}, (amt_place){0});
}

static bool read_fillers(dictionary_reader *reader, const char *path) {
    static const char *const silences[] = {"<s>", "</s>", "<sil>"};
    reader->is_filler = true;
    const bool read = !*path || amt_read_entries(path, read_entry, reader, reader->problems);
    for (size_t i = 0; i < AMT_COUNT(silences); i++)
        if (amt_names_find(&reader->dictionary->spellings, silences[i]) < 0)
            read_entry(reader, amt_path_format("%s " AMT_SILENCE, silences[i]).text,
                       (amt_place){0});
    reader->is_filler = false;
    return read;
}

static bool read_words(dictionary_reader *reader, const amt_dictionary_files *files) {
    amt_dictionary *dictionary = reader->dictionary;
    reader->has_probabilities =
        strncmp(basename(files->words), "lexiconp", strlen("lexiconp")) == 0;
    if (files->is_kaldi)
        read_kaldi_silences(reader, files->words);
    const size_t n_fillers = dictionary->words.n;
    if (!amt_read_entries(files->words, read_entry, reader, reader->problems))
        return false;
    if (reader->has_probabilities || reader->saw_probability)
        amt_problem_add(reader->problems, AMT_NOTE_NO_EFFECT,
                        "%s: the probabilities; a word's pronunciations are equally likely",
                        files->words);
    for (int p = 0; p < dictionary->phones.n && !dictionary->phones_are_fixed; p++)
        dictionary->phones.is_filler[p] |=
            amt_names_find(&reader->noise_phones, dictionary->phones.names[p]) >= 0;
    if (dictionary->words.n == n_fillers)
        amt_problem_add(reader->problems, AMT_BAD_FILE,
                        "%s has no words; write a word and its phones on each line", files->words);
    return dictionary->words.n > n_fillers;
}

bool amt_dictionary_read(amt_dictionary *dictionary, const amt_dictionary_files *files,
                         amt_problems *problems) {
    memset(dictionary, 0, sizeof *dictionary);
    dictionary_reader reader = {.dictionary = dictionary, .problems = problems};
    dictionary->phones_are_fixed = files->model_phones;
    if (files->model_phones)
        dictionary->phones = *files->model_phones;
    else
        read_phone(&reader, (char[]){AMT_SILENCE}, (amt_place){0});
    if (!files->model_phones && *files->phones &&
        amt_read_entries(files->phones, read_phone, &reader, problems))
        reader.phone_list = files->phones;
    const bool has_fillers = read_fillers(&reader, files->fillers);
    const bool has_words = !*files->words || read_words(&reader, files);
    amt_names_free(&reader.complaints);
    amt_names_free(&reader.noise_phones);
    amt_buffer_free(&reader.phones);
    return has_fillers && has_words && !reader.is_full;
}
