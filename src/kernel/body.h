/* The kernels, written over the vector operations that the including file defines:
 *
 *   vec; DENSITY_TILE and ROW_TILE, the densities and row vectors that fit in its registers
 *   FFT_ROUNDS, the rounds of butterflies that do
 *   vec_load, vec_store, vec_splat, vec_add, vec_sub, vec_mul, vec_div
 *   vec_max(a, b)         a > b ? a : b; vec_min: a < b ? a : b
 *   vec_fma(a, b, c)      a b + c, rounded once; vec_fnma: c - a b
 *   vec_above(a, b)       a bit per lane where a > b
 *   vec_bits_add, vec_bits_sub                  on the lanes' bits, as 32-bit integers
 *   vec_bits_left23, vec_bits_right23           shifts; the right one brings in zeros
 *   vec_bits_tag(v, byte)                       replaces each lane's lowest byte
 *   vec_add_rounded(v, sums)                    rounds to nearest even and adds to 16 int64s
 *   vec_transpose                               as amt_kernel's transpose
 *   longs, a register of int64s; longs_max, and longs_above as vec_above
 *   longs_if_above(a, b, yes, no)               a > b ? yes : no
 *   longs_shift(a, b)                           the last lane of a, and then all but the last of b
 *
 * The tiles change which lanes are in flight, never the order of one lane's operations. */
#ifndef AMTRAIN_KERNEL_BODY_H
#define AMTRAIN_KERNEL_BODY_H

#include "body_frontend.h"
#include "body_tied.h"
#include "body_trellis.h"

#define KERNEL_TABLE(name)                                                                         \
    {                                                                                              \
        name, score, choose, soften, accumulate, forward, vec_transpose, project, filter_energies, \
            cepstra                                                                                \
    }

#endif
