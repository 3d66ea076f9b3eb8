/* The commands in wav.scp that need not be run to know their output. */
#include <string.h>

#include "reading.h"

/* Programs whose output is just their input, as amtrain would convert it, given only these options.
 * Each list has a bar on either side of every member. */
static const struct converter {
    const char *program, *flags, *valued;
} converters[] = {
    {"flac",
     "|-c|-d|-s|-f|-cd|-dc|-cds|-csd|-dcs|-dsc|-scd|-sdc|--stdout|--decode|--silent|--totally-"
     "silent|",
     ""},
    {"sph2pipe", "|-p|", "|-f wav|-f rif|-c 1|-c 2|"},
    {"sox", "|-|-q|-V1|",
     "|-t wav|-t flac|-t sph|-t mp3|-t ogg|-b 16|-e signed|-e signed-integer|-c 1|-r 16000|-r "
     "16k|"},
    {"ffmpeg", "|-i|-|-y|-nostdin|-hide_banner|pipe:|pipe:1|",
     "|-f wav|-ar 16000|-ac 1|-acodec pcm_s16le|-c:a pcm_s16le|-v quiet|-v error|-loglevel "
     "quiet|-loglevel error|"},
    {"cat", "", ""},
};

/* The next word, or the text between quotes. */
static const char *next_word(char **rest) {
    if (!*rest || !**rest || !strchr("'\"", **rest) || !strchr(*rest + 1, **rest))
        return amt_text_field(rest);
    const char quote[] = {*(*rest)++, 0}, *word = strsep(rest, quote);
    *rest += **rest == ' ';
    return word;
}

const char *amt_converted_file(char *command, int *channel) {
    const char *program = strpbrk(command, "|;&<>`$(){}*?") ? NULL : amt_text_field(&command),
               *file = NULL;
    const struct converter *converter = NULL;
    for (size_t i = 0; program && i < AMT_COUNT(converters); i++)
        if (strcmp(basename(program), converters[i].program) == 0)
            converter = &converters[i];
    for (const char *word; converter && (word = next_word(&command));) {
        if (strstr(converter->valued, amt_path_format("|%s ", word).text)) {
            const char *value = next_word(&command);
            if (!value || !strstr(converter->valued, amt_path_format("|%s %s|", word, value).text))
                return NULL;
            if (strcmp(converter->program, "sph2pipe") == 0 && strcmp(word, "-c") == 0)
                *channel = value[0] - '0';
        } else if (!strstr(converter->flags, amt_path_format("|%s|", word).text)) {
            if (file || word[0] == '-')
                return NULL;
            file = word;
        }
    }
    return file && *file ? file : NULL;
}
