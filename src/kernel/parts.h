/* The logical vector as several narrower registers. The including file defines `part`, PART_LANES
 * and the part_ form of each operation that body.h lists, but for the transposition. */
#ifndef AMTRAIN_KERNEL_PARTS_H
#define AMTRAIN_KERNEL_PARTS_H

enum { N_PARTS = AMT_LANES / PART_LANES };

typedef struct {
    part parts[N_PARTS];
} vec;

#define EACH_PART(i)                                                                               \
    UNROLLED                                                                                       \
    for (size_t i = 0; (i) < N_PARTS; (i)++)
#define LIFT(name, parameters, ...)                                                                \
    INLINE vec vec_##name parameters {                                                             \
        vec result;                                                                                \
        EACH_PART (i)                                                                              \
            result.parts[i] = part_##name(__VA_ARGS__);                                            \
        return result;                                                                             \
    }
#define LIFT1(name) LIFT(name, (vec a), a.parts[i])
#define LIFT2(name) LIFT(name, (vec a, vec b), a.parts[i], b.parts[i])
#define LIFT3(name) LIFT(name, (vec a, vec b, vec c), a.parts[i], b.parts[i], c.parts[i])

LIFT(load, (const float *from), from + i * PART_LANES)
LIFT(splat, (float value), value)
LIFT(bits_tag, (vec a, uint32_t byte), a.parts[i], byte)
LIFT1(bits_left23)
LIFT1(bits_right23)
LIFT2(add)
LIFT2(sub)
LIFT2(mul)
LIFT2(div)
LIFT2(max)
LIFT2(min)
LIFT2(bits_add)
LIFT2(bits_sub)
LIFT3(fma)
LIFT3(fnma)

INLINE void vec_store(float *to, vec v) {
    EACH_PART (i)
        part_store(to + i * PART_LANES, v.parts[i]);
}

INLINE unsigned vec_above(vec a, vec b) {
    unsigned lanes = 0;
    EACH_PART (i)
        lanes |= part_above(a.parts[i], b.parts[i]) << i * PART_LANES;
    return lanes;
}

INLINE void vec_add_rounded(vec v, int64_t *sums) {
    EACH_PART (i)
        part_add_rounded(v.parts[i], sums + i * PART_LANES);
}

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

/* In tiles of 4 by 4, which every instruction set can shuffle. */
static void vec_transpose(const float *from, const uint32_t *offsets, float *to, size_t to_stride) {
    for (size_t row = 0; row < AMT_LANES; row += 4) {
        for (size_t column = 0; column < AMT_LANES; column += 4) {
            quad q[3][4];
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                q[0][i] = *(const quad *)(from + offsets[row + i] + column);
            UNROLLED
            for (size_t step = 0; step < 4; step++) {
                const size_t round = step / 2, i = step % 2;
                const quad a = q[round][i], b = q[round][i + 2];
                q[round + 1][2 * i] = (quad){a[0], b[0], a[1], b[1]};
                q[round + 1][2 * i + 1] = (quad){a[2], b[2], a[3], b[3]};
            }
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                *(quad *)(to + (column + i) * to_stride + row) = q[2][i];
        }
    }
}

#endif
