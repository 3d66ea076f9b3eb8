/* The vector kernels. Each is written once, over a logical vector of 16 floats with explicit fused
 * multiply-adds, and compiled per instruction set: every set gives the same bits.
 *
 * A "lane block" holds one value for each of 16 frames. No pointer need be aligned. */
#ifndef AMTRAIN_KERNEL_KERNEL_H
#define AMTRAIN_KERNEL_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#include "amtrain/base/settings.h"

enum { AMT_LANES = 16, AMT_DENSITY_GROUP = 8, AMT_TOP_N = 4 };

/* A mixture is packed in groups of AMT_DENSITY_GROUP densities, the last perhaps smaller. A group
 * of n holds n constants c, then for each dimension n pairs (a, b), such that
 *     log2(weight * density(x)) = c - sum over dimensions of (a x + b)^2.
 * These give the places of a density's numbers; b follows a. */
static inline size_t amt_packed_size(int n_densities, int n_dims) {
    return (size_t)n_densities * (2 * (size_t)n_dims + 1);
}

static inline size_t amt_packed_constant(int density, int n_dims) {
    const int place = density % AMT_DENSITY_GROUP;
    return amt_packed_size(density - place, n_dims) + (size_t)place;
}

static inline size_t amt_packed_pair(int density, int dim, int n_densities, int n_dims) {
    const int place = density % AMT_DENSITY_GROUP, first = density - place;
    const int n = AMT_MIN(n_densities - first, AMT_DENSITY_GROUP);
    return amt_packed_size(first, n_dims) + (size_t)(n + 2 * (dim * n + place));
}

/* A mixture's likelihood of 16 frames, as sum * 2^exponent. */
typedef struct {
    float sum[AMT_LANES];
    float exponent[AMT_LANES]; /* whole numbers, of magnitude at most 2^20 */
} amt_lane_scores;

/* A codebook's best densities in each of 16 frames, best first. The likelihood of one is its
 * share * 2^exponent. PocketSphinx scores as many. */
typedef struct {
    float shares[AMT_TOP_N][AMT_LANES];
    float exponent[AMT_LANES];
    uint8_t densities[AMT_TOP_N][AMT_LANES];
} amt_lane_best;

/* What to bring into the cache while a mixture is scored: as many bytes as it has of another
 * mixture, and twice as many of some sums, if not NULL. */
typedef struct {
    const float *mixture;
    const int64_t *sums;
} amt_lookahead;

/* Any 16 frames, by where their rows start. */
typedef struct {
    uint32_t offsets[AMT_LANES];
    float weights[AMT_LANES];
} amt_batch;

/* A likelihood in one word: a double that came from a float, with its power of two in the low bits.
 */
enum { AMT_CELL_EXPONENT_BITS = 24 };

static inline int64_t amt_cell_of(float sum, float exponent) {
    const union {
        double value;
        int64_t bits;
    } cell = {sum};
    return cell.bits | ((int32_t)exponent & ((1 << AMT_CELL_EXPONENT_BITS) - 1));
}

typedef struct {
    double probability;
    uint32_t from, to;
} amt_jump;

enum { AMT_STATE_GROUP = 8, AMT_STATE_PADDING = 16 };

/* One frame of a walk forward. The arrays are by state, and run AMT_STATE_PADDING past the last. It
 * is quickest if they are aligned, and `first` is a multiple of AMT_STATE_GROUP. */
typedef struct {
    uint32_t first, last; /* the states that can be reached; afterwards, those within the beam */
    bool viterbi;
    bool is_first; /* then `alpha` holds what arrives, and no arc is taken */
    double beam;
    double *alpha; /* forward probabilities; zero outside first..last */
    double *kept;  /* receives a copy of the new ones, from `first` on and with padding */
    int64_t power; /* of two, that they were divided by to bring the best between 1 and 2 */
    double *scratch;
    const double *stays, *steps; /* the arcs from a state itself, and from the one before */
    const amt_jump *jumps;       /* all other arcs into first..last */
    size_t n_jumps;
    const int64_t *cells,
        *expiries; /* a state's likelihood holds while `now` is before its expiry */
    int64_t now;
    void (*renew)(void *context, uint32_t state); /* for a state that is reached after that */
    void *context;
} amt_frame_step;

/* What turns a window of samples into filter energies. */
typedef struct {
    int n_points, window_size, shift, n_filters;
    bool remove_dc;
    const float *window;         /* [window_size] */
    const float *twiddles;       /* [n_points / 2][2]: cos and -sin of 2 pi k / n_points */
    const int32_t *reversed;     /* [n_points / 2]: each index with its bits reversed */
    const int32_t *filter_bins;  /* [n_filters][2]: the first bin and the number of bins */
    const float *filter_weights; /* every filter's, end to end */
} amt_filterbank;

typedef struct {
    const char *name;

    /* Scores 16 frames. Dimension d's lane block is at columns + d * stride. `shares` receives a
     * lane block per density, which add up to scores->sum. */
    void (*score)(const float *mixture, int n_densities, int n_dims, const float *columns,
                  size_t stride, const amt_lookahead *ahead, amt_lane_scores *scores,
                  float *shares);

    /* As `score`, for a codebook that is packed as a mixture whose weights are all one. */
    void (*choose)(const float *codebook, int n_densities, int n_dims, const float *columns,
                   size_t stride, amt_lane_best *best);

    /* Raises the likelihoods to a power of at most one. */
    void (*soften)(amt_lane_scores *scores, float power);

    /* Adds a batch to a mixture's sums. Frame i counts for density k with the posterior
     * weights[i] * shares[k][i], if that exceeds `least`. Each frame is a row of `row_size` floats,
     * a multiple of 16. A density's weighted total of them is multiplied by `scales`, rounded to
     * whole numbers, which must be under 2^51, and added to its row of `sums`. */
    void (*accumulate)(const amt_batch *batch, const float *shares, int n_densities, float least,
                       const float *rows, const float *scales, size_t row_size, int64_t *sums);

    /* False if no state is reached. */
    bool (*forward)(amt_frame_step *step);

    /* to[j * to_stride + i] = from[offsets[i] + j], for i and j below 16. */
    void (*transpose)(const float *from, const uint32_t *offsets, float *to, size_t to_stride);

    /* to[r * stride + t] = the sum over i of matrix[r * n_inputs + i] * inputs[i][t], for t below
     * `n_frames`, a multiple of 16. */
    void (*project)(const float *matrix, int n_rows, int n_inputs, const float *const *inputs,
                    size_t n_frames, float *to, size_t stride);

    /* A lane block of energies per filter, for the 16 windows that start every `shift` samples.
     * It reads to the next multiple of 16 past each window. `work` holds n_points lane blocks. */
    void (*filter_energies)(const amt_filterbank *bank, const float *samples, float *work,
                            float *energies);

    /* Lane blocks of cepstra = matrix[n_cepstra][n_filters] * ln(energies + 1e-4). */
    void (*cepstra)(const float *matrix, int n_cepstra, int n_filters, const float *energies,
                    float *cepstra);
} amt_kernel;

/* The kernel for a value of run.kernel, or NULL if this CPU cannot run it. */
const amt_kernel *amt_kernel_find(int choice);

/* As amt_kernel_find, with an error that says what the CPU can run, and after a self-test. */
amt_status amt_kernel_choose(int choice, const amt_kernel **kernel, amt_error *error);

/* A digest of every function's results on fixed inputs, and the value that it must have. */
uint64_t amt_kernel_digest(const amt_kernel *kernel);
extern const uint64_t amt_kernel_expected_digest;

/* Billions of multiply-adds per second on one core, scoring a mixture for about `seconds`. */
double amt_kernel_speed(const amt_kernel *kernel, double seconds);

#endif
