/* One frame of the forward walk, with states in the lanes. No arithmetic crosses lanes, so the
 * width of the registers changes no bit. */
#ifndef AMTRAIN_KERNEL_BODY_TRELLIS_H
#define AMTRAIN_KERNEL_BODY_TRELLIS_H

typedef double doubles __attribute__((vector_size(sizeof(longs)), aligned(8), may_alias));
typedef uint64_t ulongs __attribute__((vector_size(sizeof(longs))));

enum { STATE_TILE = sizeof(longs) / sizeof(int64_t) };

/* A wide number is a double's bits with 12 of the fraction given to the exponent, so that a
 * product with any emission fits and integer comparison orders them. */
enum { WIDE_FRACTION = 64 - AMT_CELL_EXPONENT_BITS, WIDE_SHIFT = 52 - WIDE_FRACTION };
#define WIDE_ZERO (INT64_MIN / 2)

typedef union {
    double value;
    int64_t bits;
} double_bits;

/* Probabilities are not negative, so they order as their bits do. */
INLINE void arrive(const amt_frame_step *step, const bool viterbi) {
    const double *alpha = step->alpha, *stays = step->stays, *steps = step->steps;
    double *into = step->scratch;
    longs before = {0};
    for (size_t j = step->first, last = step->last; j <= last; j += STATE_TILE) {
        const longs own = *(const longs *)(alpha + j);
        const doubles stay = (doubles)own * *(const doubles *)(stays + j),
                      move = (doubles)longs_shift(before, own) * *(const doubles *)(steps + j);
        before = own;
        if (viterbi)
            *(longs *)(into + j) = longs_max((longs)stay, (longs)move);
        else
            *(doubles *)(into + j) = stay + move;
    }
    for (const amt_jump *jump = step->jumps, *end = jump + step->n_jumps; jump < end; jump++) {
        const double brought = alpha[jump->from] * jump->probability;
        into[jump->to] = viterbi ? AMT_MAX(into[jump->to], brought) : into[jump->to] + brought;
    }
}

/* Leaves wide numbers in the scratch space, and returns the best. */
INLINE int64_t emit(const amt_frame_step *step, const double *into) {
    const longs zero = {0}, dead = zero + WIDE_ZERO, soon = zero + step->now + 1;
    const int64_t *expiries = step->expiries, *cells = step->cells;
    double *scratch = step->scratch;
    const size_t first = step->first, last = step->last;
    for (size_t j = first; j <= last; j += AMT_STATE_PADDING) {
        unsigned stale = 0;
        UNROLLED
        for (size_t i = 0; i < AMT_STATE_PADDING; i += STATE_TILE)
            stale |= (longs_above(*(const longs *)(into + j + i), zero) &
                      longs_above(soon, *(const longs *)(expiries + j + i)))
                     << i;
        stale &= ~0U >> (31 - AMT_MIN(last - j, 31));
        for (; stale; stale &= stale - 1)
            step->renew(step->context, (uint32_t)j + (uint32_t)__builtin_ctz(stale));
    }
    longs best = dead;
    for (size_t j = first; j <= last; j += STATE_TILE) {
        const doubles arrived = *(const doubles *)(into + j);
        const longs cell = *(const longs *)(cells + j);
        const ulongs product =
            (ulongs)(arrived * (doubles)(cell & -(INT64_C(1) << AMT_CELL_EXPONENT_BITS)));
        const longs wide = longs_if_above(
            (longs)arrived, zero,
            (longs)((product >> WIDE_SHIFT) + ((ulongs)cell << WIDE_FRACTION)), dead);
        *(longs *)(scratch + j) = wide;
        best = longs_max(wide, best);
    }
    int64_t most = best[0];
    UNROLLED
    for (int i = 1; i < STATE_TILE; i++)
        most = AMT_MAX(most, best[i]);
    return most;
}

INLINE void settle(amt_frame_step *step, int64_t best) {
    enum { EXPONENT_BIAS = 1023 };
    step->power = (best >> WIDE_FRACTION) - EXPONENT_BIAS;
    const int64_t scale = step->power * (INT64_C(1) << WIDE_FRACTION);
    const double top = (double_bits){.bits = (best - scale) << WIDE_SHIFT}.value;
    const longs least =
        (longs){0} + (((double_bits){.value = top * step->beam}.bits >> WIDE_SHIFT) + scale);
    const double *scratch = step->scratch;
    double *alpha = step->alpha, *kept = step->kept;
    uint32_t lowest = step->last, highest = step->first;
    for (uint32_t j = step->first, last = step->last; j <= last;
         j += STATE_TILE, kept += STATE_TILE) {
        const longs wide = *(const longs *)(scratch + j);
        const unsigned lanes = longs_above(wide, least);
        *(longs *)kept = *(longs *)(alpha + j) =
            longs_if_above(wide, least, (longs)((ulongs)(wide - scale) << WIDE_SHIFT), (longs){0});
        const uint32_t any = -(uint32_t)(lanes != 0);
        lowest = AMT_MIN(lowest, (j + (uint32_t)__builtin_ctz(lanes | 256)) | ~any);
        highest = AMT_MAX(highest, (j + 31 - (uint32_t)__builtin_clz(lanes | 1)) & any);
    }
    step->first = lowest;
    step->last = highest;
}

static bool forward(amt_frame_step *step) {
    if (!step->is_first && step->viterbi)
        arrive(step, true);
    else if (!step->is_first)
        arrive(step, false);
    const int64_t best = emit(step, step->is_first ? step->alpha : step->scratch);
    if (best != WIDE_ZERO)
        settle(step, best);
    return best != WIDE_ZERO;
}

#endif
