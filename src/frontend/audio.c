#include "amtrain/frontend/audio.h"

#include <pthread.h>
#include <sndfile.h>
#include <string.h>

static sf_count_t memory_length(void *file) {
    return (sf_count_t)((amt_reader *)file)->size;
}

static sf_count_t memory_tell(void *file) {
    return (sf_count_t)((amt_reader *)file)->offset;
}

static sf_count_t memory_seek(sf_count_t offset, int whence, void *file) {
    const sf_count_t size = memory_length(file);
    const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? memory_tell(file) : size;
    ((amt_reader *)file)->offset = (size_t)(from + AMT_MIN(AMT_MAX(offset, -from), size - from));
    return memory_tell(file);
}

static sf_count_t memory_read(void *to, sf_count_t count, void *file) {
    const size_t size = AMT_MIN((size_t)count, amt_reader_left(file));
    amt_get(file, to, size);
    return (sf_count_t)size;
}

static amt_status open_sound(amt_reader *file, SF_INFO *info, SNDFILE **sound, amt_error *error) {
    /* libsndfile keeps the state of the last opening in globals. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    SF_VIRTUAL_IO memory = {memory_length, memory_seek, memory_read, NULL, memory_tell};
    pthread_mutex_lock(&lock);
    *sound = sf_open_virtual(&memory, SFM_READ, info, file);
    if (!*sound)
        amt_error_set(error, "it is not audio that can be read (%s); convert it to WAV or FLAC",
                      sf_strerror(NULL));
    pthread_mutex_unlock(&lock);
    return *sound ? AMT_OK : AMT_FAILED;
}

static amt_status read_samples(SNDFILE *sound, const SF_INFO *info, amt_floats *samples,
                               amt_error *error) {
    enum { BLOCK = 8192 };
    float block[BLOCK];
    const size_t n_channels = (size_t)info->channels;
    const float gain = 32768.0F / (float)n_channels;
    samples->n = 0;
    for (size_t n; (n = (size_t)sf_readf_float(sound, block, BLOCK / info->channels)) > 0;) {
        AMT_RESERVE(*samples, samples->n + n);
        float *to = samples->at + samples->n;
        for (size_t i = 0; i < n; i++)
            to[i] = block[i * n_channels] * gain;
        for (size_t channel = 1; channel < n_channels; channel++)
            for (size_t i = 0; i < n; i++)
                to[i] += block[i * n_channels + channel] * gain;
        samples->n += n;
        if (samples->n > (size_t)AMT_MAX_UTTERANCE_SECONDS * (size_t)info->samplerate)
            return AMT_FAIL(error,
                            "it is longer than the limit of %d seconds; cut it into sentences",
                            AMT_MAX_UTTERANCE_SECONDS);
    }
    return samples->n
               ? AMT_OK
               : AMT_FAIL(error, "it holds no samples; record it again or take it off the list");
}

amt_status amt_audio_decode(amt_reader file, int sample_rate, amt_floats *samples,
                            amt_error *error) {
    SF_INFO info = {0};
    SNDFILE *sound = NULL;
    AMT_TRY(open_sound(&file, &info, &sound, error));
    const amt_status status =
        info.samplerate == sample_rate
            ? read_samples(sound, &info, samples, error)
            : AMT_FAIL(
                  error,
                  "it has %d samples per second, not %d; resample it, or set frontend.samprate=%d",
                  info.samplerate, sample_rate, info.samplerate);
    sf_close(sound);
    return status;
}

amt_status amt_mfc_decode(amt_reader file, int n_cepstra, amt_floats *cepstra, amt_error *error) {
    const uint32_t stated = amt_get_u32(&file);
    const size_t n_values = amt_reader_left(&file) / sizeof(float);
    const bool swapped = stated != n_values;
    if (n_values == 0 || (swapped && __builtin_bswap32(stated) != n_values))
        return AMT_FAIL(error,
                        "it is empty, cut short or no .mfc file; make it again with sphinx_fe");
    if (n_values % (size_t)n_cepstra)
        return AMT_FAIL(
            error, "its %zu values are no whole frames of %d; set frontend.ncep to its frame size",
            n_values, n_cepstra);
    const size_t n_frames = n_values / (size_t)n_cepstra;
    const uint8_t *from = amt_get_view(&file, n_values, sizeof(float));
    AMT_RESIZE(*cepstra, n_values);
    for (size_t c = 0; c < (size_t)n_cepstra; c++) {
        float *to = cepstra->at + c * n_frames;
        for (size_t t = 0; t < n_frames; t++) {
            uint32_t bits;
            memcpy(&bits, from + (t * (size_t)n_cepstra + c) * sizeof bits, sizeof bits);
            bits = swapped ? __builtin_bswap32(bits) : bits;
            memcpy(to + t, &bits, sizeof bits);
        }
    }
    return AMT_OK;
}
