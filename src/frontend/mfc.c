#include <string.h>

#include "amtrain/frontend/audio.h"

amt_audio_fault amt_mfc_decode(amt_reader file, int n_cepstra, amt_floats *cepstra,
                               amt_error *error) {
    const uint32_t stated = amt_get_u32(&file);
    const size_t n_values = amt_reader_left(&file) / sizeof(float);
    const bool swapped = stated != n_values;
    if (n_values == 0)
        return AMT_AUDIO_FAULT(AMT_AUDIO_EMPTY, error, "it holds no frames");
    if (swapped && __builtin_bswap32(stated) != n_values)
        return AMT_AUDIO_FAULT(AMT_AUDIO_TRUNCATED, error,
                               "its length is not what its header says");
    if (n_values % (size_t)n_cepstra)
        return AMT_AUDIO_FAULT(AMT_AUDIO_UNREADABLE, error,
                               "its %zu values are no whole frames of %d (frontend.ncep)", n_values,
                               n_cepstra);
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
    return AMT_AUDIO_GOOD;
}
