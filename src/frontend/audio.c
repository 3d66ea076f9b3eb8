#include "amtrain/frontend/audio.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <speex/speex_resampler.h>
#include <stdio.h>
#include <string.h>

/* Programs that stream a WAV file cannot know its length, and write too little or at least this. */
#define STREAMED_LENGTH 0x3FF00000U

/* Floats are meant to lie within 1. Past this they are on the scale of 16-bit samples already. */
#define UNSCALED_PEAK 64.0F

enum {
    LENGTH_SLACK = 1024,
    NIST_HEADER_BYTES = 1024,
    LOWEST_RATE = 4000,
    HIGHEST_RATE = 384000,
    RESAMPLING_QUALITY = 6
};

/* libsndfile keeps the state of the last opening in globals. */
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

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

static bool starts_with(amt_reader file, const char *magic) {
    return file.size >= strlen(magic) && memcmp(file.start, magic, strlen(magic)) == 0;
}

static bool is_chunk(amt_reader rest) {
    const uint8_t *name = amt_get_view(&rest, 4, 1);
    const bool fits = amt_get_u32(&rest) <= amt_reader_left(&rest);
    return name && (memcmp(name, "ID3", 3) == 0 || (fits && isprint(name[0]) && isprint(name[1]) &&
                                                    isprint(name[2]) && isprint(name[3])));
}

/* libsndfile says nothing if a WAV file is cut short, and stops at a length that is too small. The
 * second is mended in a copy. */
static amt_audio_fault check_wav(amt_reader *file, amt_buffer *copy, amt_error *error) {
    amt_reader chunks = *file;
    amt_get_view(&chunks, 3, sizeof(uint32_t));
    for (const char *name; (name = amt_get_view(&chunks, 4, 1));) {
        const uint32_t size = amt_get_u32(&chunks), left = (uint32_t)amt_reader_left(&chunks);
        if (memcmp(name, "data", 4) != 0) {
            amt_get_view(&chunks, (size_t)size + size % 2, 1);
            continue;
        }
        if (size > left + LENGTH_SLACK && size < STREAMED_LENGTH)
            return AMT_AUDIO_FAULT(AMT_AUDIO_TRUNCATED, error,
                                   "it has %u of the %u bytes of samples that its header promises",
                                   left, size);
        amt_reader rest = chunks;
        amt_get_view(&rest, (size_t)size + size % 2, 1);
        if (amt_reader_left(&rest) > LENGTH_SLACK && !is_chunk(rest)) {
            amt_put(copy, file->start, file->size);
            memcpy(copy->at + chunks.offset - sizeof left, &left, sizeof left);
            *file = amt_reader_of(copy->at, copy->n);
        }
        break;
    }
    return AMT_AUDIO_GOOD;
}

static amt_audio_fault check_nist(amt_reader file, sf_count_t *promised, amt_error *error) {
    static const char key[] = "sample_count -i ";
    char header[NIST_HEADER_BYTES + 1] = "";
    amt_get(&file, header, AMT_MIN(file.size, NIST_HEADER_BYTES));
    if (strstr(header, "embedded-shorten"))
        return AMT_AUDIO_FAULT(AMT_AUDIO_SHORTEN, error, "it is SPHERE compressed with shorten");
    *promised = strstr(header, key) ? strtol(strstr(header, key) + strlen(key), NULL, 10) : 0;
    return AMT_AUDIO_GOOD;
}

static amt_audio_facts find_facts(const SF_INFO *info) {
    static const struct {
        int format;
        const char *name;
    } codings[] = {{SF_FORMAT_PCM_S8, "8-bit"},
                   {SF_FORMAT_PCM_U8, "8-bit"},
                   {SF_FORMAT_ULAW, "mu-law"},
                   {SF_FORMAT_ALAW, "A-law"},
                   {SF_FORMAT_IMA_ADPCM, "ADPCM"},
                   {SF_FORMAT_MS_ADPCM, "ADPCM"},
                   {SF_FORMAT_GSM610, "GSM"},
                   {SF_FORMAT_VORBIS, "Vorbis"},
                   {SF_FORMAT_OPUS, "Opus"},
                   {0x0082, "MP3"}}; /* the last has a name only from libsndfile 1.1 on */
    amt_audio_facts facts = {info->samplerate, info->channels, ""};
    for (size_t i = 0; i < AMT_COUNT(codings); i++)
        if ((info->format & SF_FORMAT_SUBMASK) == codings[i].format)
            snprintf(facts.lossy, sizeof facts.lossy, "%s", codings[i].name);
    return facts;
}

static void add_block(const float *restrict block, size_t n, size_t n_channels, int channel,
                      float *restrict to) {
    const size_t first = channel ? (size_t)channel - 1 : 0, end = channel ? first + 1 : n_channels;
    const float gain = 32768.0F / (float)(end - first);
    for (size_t i = 0; i < n && n_channels == 1; i++) /* apart, so that it becomes vector code */
        to[i] = block[i] * gain;
    for (size_t i = 0; i < n && n_channels > 1; i++) {
        float sum = 0;
        for (size_t c = first; c < end; c++)
            sum += block[i * n_channels + c];
        to[i] = sum * gain;
    }
}

static amt_audio_fault read_samples(SNDFILE *sound, const SF_INFO *info, int channel,
                                    sf_count_t promised, amt_floats *samples, amt_error *error) {
    enum { BLOCK = 4096 };
    if (info->samplerate < LOWEST_RATE || info->samplerate > HIGHEST_RATE ||
        channel > info->channels)
        return AMT_AUDIO_FAULT(AMT_AUDIO_UNREADABLE, error,
                               "it has %d channels of %d samples per second", info->channels,
                               info->samplerate);
    const size_t limit = (size_t)AMT_MAX_RECORDING_HOURS * 3600 * (size_t)info->samplerate;
    const size_t stated = info->frames == SF_COUNT_MAX ? 0 : (size_t)info->frames;
    float block[BLOCK];
    samples->n = 0;
    for (size_t n; AMT_MAX(stated, samples->n) <= limit &&
                   (n = (size_t)sf_readf_float(sound, block, BLOCK / info->channels)) > 0;
         samples->n += n)
        add_block(block, n, (size_t)info->channels, channel,
                  (float *)AMT_RESERVE(*samples, samples->n + n) + samples->n);
    if (AMT_MAX(stated, samples->n) > limit)
        return AMT_AUDIO_FAULT(AMT_AUDIO_TOO_LONG, error, "it is longer than the limit of %d hours",
                               AMT_MAX_RECORDING_HOURS);
    if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC)
        promised = (sf_count_t)stated;
    if ((sf_count_t)samples->n + LENGTH_SLACK / 2 < promised)
        return AMT_AUDIO_FAULT(AMT_AUDIO_TRUNCATED, error,
                               "it has %zu of the %jd samples that its header promises", samples->n,
                               (intmax_t)promised);
    return samples->n ? AMT_AUDIO_GOOD
                      : AMT_AUDIO_FAULT(AMT_AUDIO_EMPTY, error, "it holds no samples");
}

static amt_audio_fault check_floats(amt_floats *samples, amt_error *error) {
    float peak = 0;
    AMT_EACH (const float, sample, *samples) {
        if (!isfinite(*sample))
            return AMT_AUDIO_FAULT(AMT_AUDIO_UNREADABLE, error,
                                   "it holds samples that are no numbers");
        peak = AMT_MAX(peak, fabsf(*sample));
    }
    for (size_t i = 0; i < samples->n && peak > UNSCALED_PEAK * 32768; i++)
        samples->at[i] /= 32768;
    return AMT_AUDIO_GOOD;
}

static amt_audio_fault resample(amt_floats *samples, int from, int to, amt_error *error) {
    int code = 0;
    SpeexResamplerState *resampler =
        speex_resampler_init(1, (uint32_t)from, (uint32_t)to, RESAMPLING_QUALITY, &code);
    if (!resampler)
        return AMT_AUDIO_FAULT(AMT_AUDIO_UNREADABLE, error,
                               "it cannot be resampled from %d samples per second", from);
    /* Skipping the filter's delay at the start, and feeding it zeros at the end, keeps all times.
     */
    speex_resampler_skip_zeros(resampler);
    uint32_t n_out = (uint32_t)((samples->n * (uint64_t)to + (uint64_t)from - 1) / (uint64_t)from);
    for (int i = 0; i <= speex_resampler_get_input_latency(resampler); i++)
        AMT_PUSH(*samples, 0);
    uint32_t n_in = (uint32_t)samples->n;
    amt_floats result = {0};
    speex_resampler_process_float(resampler, 0, samples->at, &n_in, AMT_RESERVE(result, n_out),
                                  &n_out);
    speex_resampler_destroy(resampler);
    result.n = n_out;
    free(samples->at);
    *samples = result;
    return AMT_AUDIO_GOOD;
}

static amt_audio_fault decode(amt_reader file, amt_audio_request request, sf_count_t promised,
                              amt_floats *samples, amt_audio_facts *facts, amt_error *error) {
    SF_INFO info = {0};
    if (request.raw_rate && !starts_with(file, "RIFF") && !starts_with(file, "NIST_1A") &&
        !starts_with(file, "fLaC"))
        info = (SF_INFO){.samplerate = request.raw_rate,
                         .channels = 1,
                         .format = SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE};
    SF_VIRTUAL_IO memory = {memory_length, memory_seek, memory_read, NULL, memory_tell};
    pthread_mutex_lock(&opening);
    SNDFILE *sound = sf_open_virtual(&memory, SFM_READ, &info, &file);
    if (!sound)
        amt_error_set(error, "libsndfile says: %s", sf_strerror(NULL));
    pthread_mutex_unlock(&opening);
    if (!sound)
        return AMT_AUDIO_UNREADABLE;
    *facts = find_facts(&info);
    amt_audio_fault fault = read_samples(sound, &info, request.channel, promised, samples, error);
    sf_close(sound);
    const int coding = info.format & SF_FORMAT_SUBMASK;
    if (!fault && (coding == SF_FORMAT_FLOAT || coding == SF_FORMAT_DOUBLE))
        fault = check_floats(samples, error);
    return fault || !request.rate || info.samplerate == request.rate
               ? fault
               : resample(samples, info.samplerate, request.rate, error);
}

amt_audio_fault amt_audio_decode(amt_reader file, amt_audio_request request, amt_floats *samples,
                                 amt_audio_facts *facts, amt_error *error) {
    amt_buffer copy = {0};
    sf_count_t promised = 0;
    amt_audio_fault fault = file.size == 0
                                ? AMT_AUDIO_FAULT(AMT_AUDIO_EMPTY, error, "it has no bytes")
                            : starts_with(file, "RIFF")    ? check_wav(&file, &copy, error)
                            : starts_with(file, "NIST_1A") ? check_nist(file, &promised, error)
                                                           : AMT_AUDIO_GOOD;
    if (!fault)
        fault = decode(file, request, promised, samples, facts, error);
    amt_buffer_free(&copy);
    return fault;
}

int amt_audio_rate(const char *path) {
    SF_INFO info = {0};
    pthread_mutex_lock(&opening);
    SNDFILE *sound = sf_open(path, SFM_READ, &info);
    pthread_mutex_unlock(&opening);
    if (!sound)
        return 0;
    sf_close(sound);
    return info.samplerate >= LOWEST_RATE ? info.samplerate : 0;
}
