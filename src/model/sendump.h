/* sendump: a tied model's weights, quantised to a byte or less. `sizes` are the numbers of senones,
 * streams and densities, and the weights are in that order. */
#ifndef AMTRAIN_MODEL_SENDUMP_H
#define AMTRAIN_MODEL_SENDUMP_H

#include "amtrain/base/file.h"

amt_status amt_sendump_write(const char *path, const uint32_t sizes[3], const float *weights,
                             amt_error *error);
amt_status amt_sendump_read(const char *path, const uint32_t sizes[3], amt_floats *weights,
                            amt_error *error);

#endif
