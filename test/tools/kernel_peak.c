/* Prints each x86-64 kernel's scoring speed beside the core's peak at its width of register, which
 * is that of twelve independent chains of fused multiply-adds. */
#include <stdio.h>

#include "amtrain/base/threads.h"
#include "amtrain/kernel/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { CHAINS = 12, STEPS = 20000000, ROUNDS = 5 };

/* In billions of multiply-adds per second. */
#define PEAK(name, isa, type, splat, fma)                                                          \
    __attribute__((target(isa))) static double name(void) {                                        \
        static volatile float seed = 0.5F;                                                         \
        const type factor = splat(seed);                                                           \
        type chains[CHAINS];                                                                       \
        for (int c = 0; c < CHAINS; c++)                                                           \
            chains[c] = splat(seed);                                                               \
        const double began = amt_now();                                                            \
        for (int step = 0; step < STEPS; step++)                                                   \
            for (int c = 0; c < CHAINS; c++)                                                       \
                chains[c] = fma(chains[c], factor, factor);                                        \
        for (int c = 0; c < CHAINS; c++)                                                           \
            seed = chains[c][0] / 2;                                                               \
        return (double)sizeof factor / sizeof(float) * CHAINS * STEPS / (amt_now() - began) / 1e9; \
    }

PEAK(peak_512, "avx512f", __m512, _mm512_set1_ps, _mm512_fmadd_ps)
PEAK(peak_256, "fma", __m256, _mm256_set1_ps, _mm256_fmadd_ps)
PEAK(peak_128, "fma", __m128, _mm_set1_ps, _mm_fmadd_ps)

static void compare(int choice, double (*measure_peak)(void)) {
    const amt_kernel *kernel = NULL;
    amt_error error;
    if (amt_kernel_choose(choice, &kernel, &error) != AMT_OK || !__builtin_cpu_supports("fma"))
        return;
    double speed = 0, peak = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const double own = amt_kernel_speed(kernel, 0.05), most = measure_peak();
        speed = AMT_MAX(speed, own);
        peak = AMT_MAX(peak, most);
    }
    printf("| `%s` | %.0f | %.0f | %.0f%% |\n", kernel->name, speed, peak, 100 * speed / peak);
}
#endif

int main(void) {
    printf("| Kernel | Billion multiply-adds per second | The core's peak | Share "
           "|\n|---|--:|--:|--:|\n");
#ifdef __x86_64__
    compare(AMT_KERNEL_AVX512, peak_512);
    compare(AMT_KERNEL_AVX2, peak_256);
    compare(AMT_KERNEL_PORTABLE, peak_128);
#endif
    return 0;
}
