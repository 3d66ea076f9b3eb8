#include <zlib.h>

#include "amtrain/base/buffer.h"

uint64_t amt_digest(uint64_t digest, const void *bytes, size_t size) {
    if (size == 0)
        return digest;
    const uint64_t crc = crc32_z(digest & UINT32_MAX, bytes, size);
    return (uint64_t)adler32_z(digest >> 32, bytes, size) << 32 | crc;
}
