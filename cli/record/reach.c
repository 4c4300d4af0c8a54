#include "record/reach.h"

#include "common/fail.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANCESTORS = 32 };

/* Frees `path`. */
static bool try_path(struct hwc_module *module, char *path)
{
    bool opened = hwc_module_try(module, path) == HWC_MODULE_OPEN;
    free(path);
    return opened;
}

bool reach_module(struct hwc_module *module, const struct hwc_spaces *spaces,
                  const struct hwc_mmap2_record *record)
{
    if (module->kind != HWC_MODULE_FILE)
        return hwc_module_elf(module);
    if (hwc_module_try(module, record->path) == HWC_MODULE_OPEN)
        return true;
    /* A process that has ended most likely saw what its parent sees. */
    uint32_t pid = record->pid;
    for (int i = 0; pid && i < MOST_ANCESTORS; i++, pid = hwc_spaces_parent(spaces, pid))
        if (try_path(module, formatted("/proc/%" PRIu32 "/root%s", pid, record->path)))
            return true;
    return try_path(module,
                    formatted("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, record->pid,
                              record->start, record->start + record->length)) ||
           try_path(module, formatted("/proc/%" PRIu32 "/exe", record->pid));
}

void identify_mapping(const struct hwc_spaces *spaces, struct hwc_mmap2_record *record)
{
    struct hwc_module module = hwc_module_of(record);
    module.kind = hwc_module_kind_of(record->path, record->start);
    if (module.build_id.size || !reach_module(&module, spaces, record))
        return;
    hwc_module_identify(&module);
    record->inode = module.inode;
    if (module.build_id.size) {
        record->header.misc |= HWC_MISC_MMAP_BUILD_ID;
        record->inode = (struct hwc_inode){0};
        record->build_id.size = module.build_id.size;
        memcpy(record->build_id.bytes, module.build_id.bytes, sizeof module.build_id.bytes);
    }
    hwc_module_close(&module);
}
