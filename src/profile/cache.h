/* Copies of files that no path leads to: those of containers, and deleted ones. */
#pragma once

#include "base/error.h"
#include "profile/module.h"

/* Where the module's copy would be, for the caller to free. NULL if it can have none. */
char *hwc_cache_path(const struct hwc_module *module);

/* The same for a process's JIT map. `stamp` is that of the recording's anonymous mappings. */
char *hwc_cache_jit_path(uint64_t stamp, uint32_t pid);

/* Copies a file to a path from either of those, and makes room by dropping the least recently
 * recorded. */
hwcount_error *hwc_cache_keep(int source, const char *path);

/* In bytes, from HWCOUNT_CACHE_MB. */
hwcount_error *hwc_cache_limit(uint64_t *limit);
