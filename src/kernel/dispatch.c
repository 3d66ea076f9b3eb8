#include "variants.h"

static const amt_kernel *find_exactly(int choice) {
#if defined(__x86_64__)
    if (choice == AMT_KERNEL_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq"))
        return &amt_kernel_avx512;
    if (choice == AMT_KERNEL_AVX2 && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return &amt_kernel_avx2;
    if (choice == AMT_KERNEL_PORTABLE && __builtin_cpu_supports("fma"))
        return &amt_kernel_portable_fma;
#elif defined(__aarch64__)
    if (choice == AMT_KERNEL_NEON)
        return &amt_kernel_neon;
#endif
    return choice == AMT_KERNEL_PORTABLE ? &amt_kernel_portable : NULL;
}

const amt_kernel *amt_kernel_find(int choice) {
    if (choice != AMT_KERNEL_AUTO)
        return find_exactly(choice);
    const amt_kernel *kernel = NULL;
    while (!kernel)
        kernel = find_exactly(++choice);
    return kernel;
}

amt_status amt_kernel_choose(int choice, const amt_kernel **kernel, amt_error *error) {
    *kernel = amt_kernel_find(choice);
    if (!*kernel)
        return AMT_FAIL(error,
                        "this CPU cannot run the kernel that run.kernel names; set "
                        "run.kernel=auto, which takes %s here",
                        amt_kernel_find(AMT_KERNEL_AUTO)->name);
    if (amt_kernel_digest(*kernel) != amt_kernel_expected_digest)
        return AMT_FAIL(error,
                        "the %s kernel failed its self-test; rebuild without CFLAGS that change "
                        "floating point, or leave this node out",
                        (*kernel)->name);
    return AMT_OK;
}
