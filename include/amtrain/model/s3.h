/* Sphinx-3 binary files: a text header, a byte-order mark, 32-bit words and a checksum. */
#ifndef AMTRAIN_MODEL_S3_H
#define AMTRAIN_MODEL_S3_H

#include "amtrain/base/file.h"

/* Appends the `n_sizes` sizes, their product and that many floats. */
void amt_s3_put_array(amt_buffer *words, const uint32_t *sizes, int n_sizes, const float *values);

amt_status amt_s3_write(const char *path, const amt_buffer *words, amt_durability durability,
                        amt_error *error);

/* Gives the words, in this machine's byte order and without the checksum. */
amt_status amt_s3_read(const char *path, amt_buffer *words, amt_error *error);

/* Reads a file that holds one array. A size that is 0 is filled in; any other must match. */
amt_status amt_s3_read_array(const char *path, uint32_t *sizes, int n_sizes, amt_floats *values,
                             amt_error *error);

#endif
