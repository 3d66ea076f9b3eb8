/* speak_timed VOICE SPEED TEXT FILE
 * Has espeak-ng speak into a file of raw 16-bit samples at 22,050 Hz, and prints what it reports: a
 * line "word" before each word, and "phone NAME SECONDS" where each phone or pause starts. */
#include <espeak-ng/speak_lib.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 22050 };

static int take(short *samples, int n_samples, espeak_EVENT *events) {
    if (samples &&
        fwrite(samples, sizeof *samples, (size_t)n_samples, events->user_data) != (size_t)n_samples)
        return 1;
    for (; events->type != espeakEVENT_LIST_TERMINATED; events++) {
        if (events->type == espeakEVENT_WORD)
            printf("word\n");
        else if (events->type == espeakEVENT_PHONEME)
            printf("phone %.8s %.4f\n", events->id.string, (double)events->sample / RATE);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 5 ||
        espeak_Initialize(AUDIO_OUTPUT_SYNCHRONOUS, 0, NULL, espeakINITIALIZE_PHONEME_EVENTS) !=
            RATE ||
        espeak_SetVoiceByName(argv[1]) != EE_OK)
        return EXIT_FAILURE;
    FILE *file = fopen(argv[4], "wb");
    if (!file)
        return EXIT_FAILURE;
    espeak_SetSynthCallback(take);
    espeak_SetParameter(espeakRATE, (int)strtol(argv[2], NULL, 10), 0);
    const espeak_ERROR status = espeak_Synth(argv[3], strlen(argv[3]) + 1, 0, POS_CHARACTER, 0,
                                             espeakCHARS_UTF8, NULL, file);
    return fclose(file) == 0 && status == EE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
