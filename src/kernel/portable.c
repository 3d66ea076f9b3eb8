#include "generic.h"

#include "body.h"

const amt_kernel amt_kernel_portable = KERNEL_TABLE("portable");
