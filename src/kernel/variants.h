#ifndef AMTRAIN_KERNEL_VARIANTS_H
#define AMTRAIN_KERNEL_VARIANTS_H

#include "amtrain/kernel/kernel.h"

#define INLINE static inline __attribute__((always_inline))
/* Sanitised builds define it as nothing: unrolled, their checks take minutes to compile. */
#ifndef UNROLLED
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* Only those of the target's architecture are built. */
extern const amt_kernel amt_kernel_avx512, amt_kernel_avx2, amt_kernel_neon, amt_kernel_portable,
    amt_kernel_portable_fma;

#endif
