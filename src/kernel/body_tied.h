/* Choosing a codebook's best densities, with frames in the lanes. */
#ifndef AMTRAIN_KERNEL_BODY_TIED_H
#define AMTRAIN_KERNEL_BODY_TIED_H

#include "body_mixture.h"

/* Each log-likelihood carries its density's number in its lowest byte, so that sorting the one
 * sorts the other. That costs it 3 parts in 100,000. */
static void choose(const float *codebook, int n_densities, int n_dims, const float *columns,
                   size_t stride, amt_lane_best *best) {
    _Alignas(64) float logs[AMT_MAX_DENSITIES * AMT_LANES];
    score_densities(n_densities, (frame_lanes){columns, stride, n_dims, codebook, {codebook, NULL}},
                    logs);
    vec top[AMT_TOP_N];
    UNROLLED
    for (int n = 0; n < AMT_TOP_N; n++)
        top[n] = vec_splat(LEAST_LOG);
    for (int k = 0; k < n_densities; k++) {
        vec tagged = vec_bits_tag(vec_load(logs + k * AMT_LANES), (uint32_t)k);
        UNROLLED
        for (int n = 0; n < AMT_TOP_N; n++) {
            const vec higher = vec_max(tagged, top[n]);
            tagged = vec_min(top[n], tagged);
            top[n] = higher;
        }
    }
    const vec exponent = vec_round(top[0]);
    vec_store(best->exponent, exponent);
    UNROLLED
    for (int n = 0; n < AMT_TOP_N; n++) {
        union {
            float values[AMT_LANES];
            uint32_t bits[AMT_LANES];
        } tags;
        vec_store(tags.values, top[n]);
        for (int lane = 0; lane < AMT_LANES; lane++)
            best->densities[n][lane] = (uint8_t)tags.bits[lane];
        vec_store(best->shares[n], vec_exp2(vec_sub(top[n], exponent)));
    }
}

#endif
