#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

#include "amtrain/base/text.h"

#define MISUSE(error, ...) (amt_error_set(error, __VA_ARGS__), AMT_USAGE)

enum { TAKES_PROJECT = 1, TAKES_OUT = 2, TAKES_MODEL = 4, TAKES_SETTINGS = 8, OUT_IS_OPERAND = 16 };

static const struct command {
    const char *name;
    unsigned needs, allows;
    const char *arguments, *summary;
} commands[] = {
    [COMMAND_TRAIN] = {"train", TAKES_PROJECT | TAKES_OUT, TAKES_MODEL | TAKES_SETTINGS,
                       "PROJECT -o OUT [--model DIR]",
                       "Train OUT/model from audio and transcripts. Run again, it resumes."},
    [COMMAND_CHECK] = {"check", TAKES_PROJECT, TAKES_OUT | TAKES_MODEL | TAKES_SETTINGS,
                       "PROJECT [-o OUT] [--model DIR]",
                       "Report every problem in the input, and what would be trained."},
    [COMMAND_INIT] = {"init", TAKES_PROJECT, TAKES_SETTINGS, "FOLDER",
                      "Write a commented FOLDER/amtrain.yaml for the corpus there."},
    [COMMAND_ACCUMULATE] = {"accumulate", TAKES_PROJECT | TAKES_OUT | TAKES_MODEL, TAKES_SETTINGS,
                            "PROJECT --model DIR -o OUT",
                            "Run one Baum-Welch pass, and write counts for SphinxTrain's norm."},
    [COMMAND_ALIGN] = {"align", TAKES_PROJECT | TAKES_OUT | TAKES_MODEL, TAKES_SETTINGS,
                       "PROJECT --model DIR -o OUT",
                       "Find the times of words and phones, and the transcripts that look wrong."},
    [COMMAND_ADAPT] = {"adapt", TAKES_PROJECT | TAKES_OUT | TAKES_MODEL, TAKES_SETTINGS,
                       "PROJECT --model DIR -o OUT",
                       "Adapt the model to the project's speech, and write OUT/model."},
    [COMMAND_EVALUATE] =
        {"evaluate", TAKES_PROJECT | TAKES_OUT | TAKES_MODEL, TAKES_SETTINGS,
         "PROJECT --model DIR -o OUT",
         "Decode the project's test set with PocketSphinx, and give the error rates."},
    [COMMAND_STATUS] = {"status", OUT_IS_OPERAND, 0, "OUT",
                        "Show the run's stage, time left and ranks."},
    [COMMAND_STOP] = {"stop", OUT_IS_OPERAND, 0, "OUT",
                      "Stop the run cleanly, so that it can resume."},
    [COMMAND_DOCTOR] = {"doctor", 0, TAKES_SETTINGS, "",
                        "Test the ranks, kernels and links that it is launched on."},
};

/* Those that stand for a command have it as their code, which is no printable character. */
static const struct flag {
    const char *letter, *name, *value;
    int code;
    const char *summary;
} flags[] = {
    {"o", "out", "OUT", 'o', "The folder for all that the command writes."},
    {"", "model", "DIR", 'm', "A folder with a Sphinx model; `train` starts from it."},
    {"", "set", "KEY=VALUE", 's', "Override a setting. It may be repeated."},
    {"", "print-out", "", COMMAND_PRINT_OUT,
     "Check the command line and print OUT, for job scripts."},
    {"h", "help", "", COMMAND_HELP, "Print the commands, options and settings."},
    {"", "reference", "", COMMAND_REFERENCE, "Print the settings as Markdown."},
    {"", "version", "", COMMAND_VERSION, "Print the version, and the build that ranks compare."},
};

/* The man page and the bash completion are made from this text, and go by its indentation. */
void amt_options_put_help(amt_buffer *text) {
    amt_put_format(text, "amtrain trains HMM-GMM acoustic models for PocketSphinx, alone or under "
                         "mpirun.\n\nCommands:\n");
    for (const struct command *each = commands; each < commands + AMT_COUNT(commands); each++)
        amt_put_format(text, "  amtrain %s%s%s\n      %s\n", each->name,
                       *each->arguments ? " " : "", each->arguments, each->summary);
    amt_put_format(text, "\nPROJECT is a corpus's folder, or a YAML file that names its parts.\n\n"
                         "Options:\n");
    for (const struct flag *each = flags; each < flags + AMT_COUNT(flags); each++)
        amt_put_format(text, "  %s--%s%s%s\n      %s\n",
                       *each->letter ? amt_path_format("-%s, ", each->letter).text : "", each->name,
                       *each->value ? " " : "", each->value, each->summary);
    amt_put_format(text,
                   "\nExit status:\n"
                   "0 done, 1 bad input or failure, 2 bad usage, 75 stopped and resumable.\n\n"
                   "Settings, with their defaults:\n");
    amt_settings_put_help(text);
}

static amt_status apply_setting(amt_options *options, const char *assignment, amt_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return MISUSE(error, "--set takes KEY=VALUE, not '%.100s'", assignment);
    const amt_path key = amt_path_format("%.*s", (int)(equals - assignment), assignment);
    if (amt_settings_set(&options->settings, key.text, equals + 1, AMT_FROM_COMMAND, "", error) !=
        AMT_OK)
        return AMT_FAIL_AT(error, "--set %.100s", assignment);
    return AMT_OK;
}

static amt_status find_command(amt_options *options, const char *name, amt_error *error) {
    size_t nearest = 0;
    for (size_t i = 1; i < AMT_COUNT(commands); i++)
        if (amt_text_distance(name, commands[i].name) <
            amt_text_distance(name, commands[nearest].name))
            nearest = i;
    options->command = (amt_command)nearest;
    options->name = commands[nearest].name;
    if (strcmp(name, options->name) != 0)
        return MISUSE(
            error,
            "there is no command '%.100s'; did you mean '%s'? `amtrain --help` lists them all",
            name, options->name);
    return AMT_OK;
}

/* What is wrong with the command's arguments, or "". `surplus` is an operand too many, or NULL. */
static amt_path find_fault(const struct command *command, unsigned given, const char *surplus) {
    static const struct {
        unsigned bit;
        const char *name;
    } parts[] = {{TAKES_PROJECT, "the corpus's folder"},
                 {OUT_IS_OPERAND, "OUT"},
                 {TAKES_OUT, "-o"},
                 {TAKES_MODEL, "--model"},
                 {TAKES_SETTINGS, "--set"}};
    for (size_t i = 0; i < AMT_COUNT(parts); i++) {
        if (parts[i].bit & command->needs & ~given)
            return amt_path_format("%s is missing", parts[i].name);
        if (parts[i].bit & given & ~(command->needs | command->allows))
            return amt_path_format("%s is not for this command", parts[i].name);
    }
    return surplus ? amt_path_format("'%.100s' is one argument too many", surplus) : (amt_path){""};
}

static amt_status take_operands(amt_options *options, unsigned given, int n, char **operands,
                                amt_error *error) {
    if (n == 0)
        return MISUSE(
            error, "no command is given; try `amtrain train PROJECT -o OUT`, or `amtrain --help`");
    AMT_TRY(find_command(options, operands[0], error));
    const struct command *command = &commands[options->command];
    const unsigned operand = command->needs & (TAKES_PROJECT | OUT_IS_OPERAND);
    if (operand && n > 1 && *operands[1]) {
        *(operand == OUT_IS_OPERAND ? &options->out : &options->project) = operands[1];
        given |= operand;
    }
    const amt_path fault =
        find_fault(command, given, n > 1 + !!operand ? operands[1 + !!operand] : NULL);
    if (fault.text[0])
        return MISUSE(error, "%.200s; usage: amtrain %s %s%s", fault.text, command->name,
                      command->arguments,
                      command->allows & TAKES_SETTINGS ? " [--set KEY=VALUE]..." : "");
    return AMT_OK;
}

/* Within a word such as -xy, getopt has not yet passed the word, but it gives the letter. */
static amt_status refuse_option(const char *last_word, amt_error *error) {
    const bool is_letter = isgraph((unsigned char)optopt);
    return MISUSE(error,
                  "the option '%.100s' is unknown; `amtrain --help` lists the options, and the "
                  "settings that --set KEY=VALUE takes",
                  is_letter ? amt_path_format("-%c", optopt).text : last_word);
}

amt_status amt_options_parse(amt_options *options, int argc, char **argv, amt_error *error) {
    struct option known[AMT_COUNT(flags) + 1] = {{0}};
    for (size_t i = 0; i < AMT_COUNT(flags); i++)
        known[i] = (struct option){flags[i].name, *flags[i].value ? required_argument : no_argument,
                                   NULL, flags[i].code};
    memset(options, 0, sizeof *options);
    amt_settings_init(&options->settings);
    unsigned given = 0;
    bool prints_out = false;
    for (int option; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o':
            options->out = optarg;
            given |= *optarg ? TAKES_OUT : 0;
            break;
        case 'm':
            options->model = optarg;
            given |= TAKES_MODEL;
            break;
        case 's':
            AMT_TRY(apply_setting(options, optarg, error));
            given |= TAKES_SETTINGS;
            break;
        case COMMAND_PRINT_OUT:
            prints_out = true;
            break;
        case ':':
            return MISUSE(error, "the option '%.100s' needs a value; see `amtrain --help`",
                          argv[optind - 1]);
        case '?':
            return refuse_option(argv[optind - 1], error);
        default:
            options->command = option == 'h' ? COMMAND_HELP : (amt_command)option;
            return AMT_OK;
        }
    }
    AMT_TRY(take_operands(options, given, argc - optind, argv + optind, error));
    if (prints_out) {
        options->out = amt_command_is_run(options->command) ? options->out : "";
        options->command = COMMAND_PRINT_OUT;
    }
    return AMT_OK;
}
