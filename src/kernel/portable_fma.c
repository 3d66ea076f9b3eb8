/* The portable kernel again, for x86 CPUs that can fuse a multiply and an add. */
#include "generic.h"

#include "body.h"

const amt_kernel amt_kernel_portable_fma = KERNEL_TABLE("portable");
