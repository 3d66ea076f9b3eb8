/* compare_cepstra WAV MFC [-KEY VALUE]...
 * Prints the largest difference between amtrain's cepstra of a recording and those in a file, as a
 * share of the largest cepstrum. */
#include <math.h>
#include <stdio.h>

#include "amtrain/frontend/audio.h"
#include "amtrain/frontend/cepstra.h"

static amt_settings settings;
static amt_buffer wav, mfc;
static amt_floats samples, ours, theirs;

static amt_status compare(int argc, char **argv, amt_error *error) {
    amt_settings_init(&settings);
    for (int i = 3; i + 1 < argc; i += 2)
        AMT_TRY(amt_settings_set(&settings, amt_path_format("frontend.%s", argv[i] + 1).text,
                                 argv[i + 1], AMT_FROM_COMMAND, "", error));
    AMT_TRY(amt_frontend_resolve(&settings.frontend, error));
    AMT_TRY(amt_file_read(argv[1], &wav, error));
    AMT_TRY(amt_file_read(argv[2], &mfc, error));
    amt_audio_facts facts;
    if (amt_audio_decode(amt_reader_of(wav.at, wav.n),
                         (amt_audio_request){.rate = settings.frontend.samprate}, &samples, &facts,
                         error) ||
        amt_mfc_decode(amt_reader_of(mfc.at, mfc.n), settings.frontend.ncep, &theirs, error))
        return AMT_FAILED;
    amt_frontend *frontend =
        amt_frontend_new(&settings.frontend, 1, amt_kernel_find(AMT_KERNEL_AUTO));
    amt_frontend_cepstra(frontend, samples.at, samples.n, &ours);
    amt_frontend_free(frontend);
    if (ours.n != theirs.n)
        return AMT_FAIL(error, "%zu values against %zu", ours.n, theirs.n);
    float difference = 0, largest = 0;
    for (size_t i = 0; i < ours.n; i++) {
        difference =
            fmaxf(difference, isfinite(ours.at[i]) ? fabsf(ours.at[i] - theirs.at[i]) : INFINITY);
        largest = fmaxf(largest, fabsf(theirs.at[i]));
    }
    printf("%.9f\n", fminf(difference / largest, 1));
    return AMT_OK;
}

int main(int argc, char **argv) {
    amt_error error = {"usage: compare_cepstra WAV MFC [-KEY VALUE]..."};
    if (argc >= 3 && compare(argc, argv, &error) == AMT_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
