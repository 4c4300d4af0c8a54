/* Symbols that come as text: the kernel's, and those of JIT compilers. The functions that read
 * them give NULL, or the reason why there are none. */
#pragma once

#include "profile/read/profile.h"
#include "profile/symbols/table.h"

struct hwc_symbol_list {
    struct hwc_symbol_table table;
    struct hwc_strings names;
};

struct hwc_kernel_symbols {
    struct hwc_symbol_list list;
    uint64_t shift; /* from the recording's addresses to the list's */
    bool is_other_boot;
};

/* The copy that the recorder kept, or else the map in /tmp. For the caller to free. */
char *hwc_jit_map_path(const struct hwc_module *module, uint32_t pid);

/* `memory` is the inode of the anonymous module. */
const char *hwc_read_jit_map(struct hwc_symbol_list *list, const char *path,
                             const struct hwc_inode *memory);

/* From `path` if that is not NULL, else from the running kernel if it is the recorded one. */
const char *hwc_read_kernel_symbols(struct hwc_kernel_symbols *kernel,
                                    const struct hwc_profile *profile, const char *path);

void hwc_symbol_list_free(struct hwc_symbol_list *list);

/* Whether it is the kernel itself, not one of its modules. */
bool hwc_is_kernel_image(const struct hwc_module *module);
