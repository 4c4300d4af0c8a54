/* The address spaces and names of tasks, as a recording's records build them up. */
#pragma once

#include "base/error.h"
#include "profile/module.h"

struct hwc_mapping {
    uint64_t start, end;
    uint64_t offset; /* of `start` in the file */
    struct hwc_module *module;
};

struct hwc_spaces;
struct hwc_space;

/* The process whose space holds the kernel and its modules. */
#define HWC_KERNEL_PID UINT32_MAX

/* `recorded_at` is for struct hwc_module. NULL if memory is short. */
struct hwc_spaces *hwc_spaces_new(time_t recorded_at);
void hwc_spaces_free(struct hwc_spaces *spaces);

/* Takes MMAP, MMAP2, COMM and FORK, in order of time, and BUILD_ID at any time before its module
 * is opened. Ignores other records, malformed ones, and mappings that cannot be executed. The
 * record must be aligned, and as long as it says. Fails only if memory is short. */
hwcount_error *hwc_spaces_apply(struct hwc_spaces *spaces, const struct perf_event_header *record);

/* The same for an entry of the build id feature, whose header has no type. */
hwcount_error *hwc_spaces_add_build_id(struct hwc_spaces *spaces,
                                       const struct hwc_build_id_record *record);

/* Takes an EXIT. A process's mappings go with its last thread. */
void hwc_spaces_end_thread(struct hwc_spaces *spaces, const struct hwc_task_record *record);

/* Modules last as long as `spaces`. */
size_t hwc_spaces_module_count(const struct hwc_spaces *spaces);
struct hwc_module *hwc_spaces_module(const struct hwc_spaces *spaces, size_t index);

/* 0 if it is not known. */
uint32_t hwc_spaces_parent(const struct hwc_spaces *spaces, uint32_t pid);

/* What the next three give holds until the next record is applied. NULL if nothing is known. */

const char *hwc_spaces_thread_name(const struct hwc_spaces *spaces, uint32_t tid);
const struct hwc_space *hwc_spaces_find(const struct hwc_spaces *spaces, uint32_t pid);
/* `space` may be NULL. */
const struct hwc_mapping *hwc_space_mapping(const struct hwc_space *space, uint64_t address);

/* Equal versions mean equal mappings, even between processes: a key for caches. 0 for NULL. */
uint64_t hwc_space_version(const struct hwc_space *space);

static inline uint64_t hwc_mapping_offset(const struct hwc_mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->offset;
}
