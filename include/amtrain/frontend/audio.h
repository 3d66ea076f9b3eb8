/* Decoding recordings and .mfc files from their bytes. */
#ifndef AMTRAIN_FRONTEND_AUDIO_H
#define AMTRAIN_FRONTEND_AUDIO_H

#include "amtrain/base/buffer.h"

enum { AMT_USUAL_RATE = 16000, AMT_MAX_RECORDING_HOURS = 6, AMT_MAX_RECORDING_BYTES = 1 << 30 };

/* With any but the first, the error says what was found, and leaves the cure to the caller. */
typedef enum {
    AMT_AUDIO_GOOD,
    AMT_AUDIO_UNREADABLE,
    AMT_AUDIO_EMPTY,
    AMT_AUDIO_TRUNCATED,
    AMT_AUDIO_SILENT,
    AMT_AUDIO_OUTSIDE,
    AMT_AUDIO_SHORTEN,
    AMT_AUDIO_TOO_LONG,
} amt_audio_fault;

#define AMT_AUDIO_FAULT(fault, error, ...) (amt_error_set(error, __VA_ARGS__), fault)

/* The part of a recording that an utterance takes. Frames count from 0 and include the last; a
 * negative end is the recording's. Plain data. */
typedef struct {
    enum { AMT_WHOLE, AMT_SECONDS, AMT_FRAMES } unit;
    double start, end;
} amt_excerpt;

/* Plain data. */
typedef struct {
    int32_t rate;     /* that is wanted; 0 for the file's own */
    int32_t raw_rate; /* of a file without a header; 0 if it must have one */
    int32_t channel;  /* from 1; or 0 for the mean of all */
} amt_audio_request;

/* What the file was like. Plain data. */
typedef struct {
    int32_t rate, n_channels;
    char lossy[8]; /* the coding's name, if it keeps less than 16-bit samples do */
} amt_audio_facts;

/* One channel on the scale of 16-bit samples, from any format that libsndfile reads. */
amt_audio_fault amt_audio_decode(amt_reader file, amt_audio_request request, amt_floats *samples,
                                 amt_audio_facts *facts, amt_error *error);

/* Whether exact zeros come briefly inside it, as in the stops of gated or synthetic speech. */
bool amt_audio_is_gated(const float *samples, size_t n, int rate);

/* `length` samples were taken out after the first `at` of those that are left. Plain data. */
typedef struct {
    uint32_t at, length;
} amt_cut;

typedef AMT_ARRAY(amt_cut) amt_cuts;

/* Copies the samples without their stretches of exact zeros; false if there are none. */
bool amt_audio_cut_zeros(const float *samples, size_t n, int rate, amt_floats *kept,
                         amt_cuts *cuts);

/* The sample rate in a file's header, or 0. */
int amt_audio_rate(const char *path);

/* A Sphinx feature file of either byte order, as [n_cepstra][frames]. */
amt_audio_fault amt_mfc_decode(amt_reader file, int n_cepstra, amt_floats *cepstra,
                               amt_error *error);

#endif
