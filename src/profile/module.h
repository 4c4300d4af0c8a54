/* What processes have mapped, and where its contents can be found now. */
#pragma once

#include "profile/perf_data.h"

#include <libelf.h>
#include <stdbool.h>
#include <time.h>

struct hwc_build_id {
    uint8_t size; /* 0 if there is none */
    uint8_t bytes[HWC_BUILD_ID_MAX];
};

struct hwc_build_id_text {
    char text[2 * HWC_BUILD_ID_MAX + 1];
};

struct hwc_build_id_text hwc_build_id_text(const struct hwc_build_id *id);
struct hwc_build_id hwc_build_id_from(const void *bytes, size_t size);
struct hwc_build_id hwc_build_id_of(Elf *elf);

/* Marks an inode's generation that is a time; the kernel's have 32 bits. For a file, it is that of
 * the last change. For anonymous memory it is the start of the recording, and the inode's number is
 * a time_t before which none of the recording's processes began. */
#define HWC_STAMPED (UINT64_C(1) << 63)

static inline uint64_t hwc_stamp(struct timespec time)
{
    return HWC_STAMPED | ((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static inline bool hwc_inode_is_stamped(const struct hwc_inode *inode)
{
    return inode->generation & HWC_STAMPED;
}

enum hwc_module_kind {
    HWC_MODULE_FILE,
    HWC_MODULE_VDSO,
    HWC_MODULE_ANONYMOUS, /* compiled code of a JIT, for one */
    HWC_MODULE_KERNEL,    /* or one of its modules */
};

enum hwc_module_state {
    HWC_MODULE_UNTRIED,
    HWC_MODULE_OPEN,
    HWC_MODULE_MISSING, /* no ELF file can be read */
    HWC_MODULE_CHANGED, /* what is at its path is not what ran */
};

/* One version of one file, shared by all who map it. */
struct hwc_module {
    size_t index; /* from 0 in order of appearance, for tables of one's own */
    enum hwc_module_kind kind;
    char *path; /* as its process saw it */
    struct hwc_build_id build_id;
    struct hwc_inode inode; /* tells versions apart if there is no build id; 0 if unknown */
    /* With no build id, a file modified later has changed. 0 if the recording may be going on. */
    time_t recorded_at;
    bool shares_path;     /* with another version */
    size_t mapping_count; /* in all spaces */

    enum hwc_module_state state;
    Elf *elf;
    char *found_at; /* the file behind `elf`; NULL for the vDSO */
    int fd;         /* of that file; -1 if `elf` is all in memory */
    void *image;    /* the memory behind `elf`, for the vDSO */
};

/* A module with only the build id or the inode that the record has. */
struct hwc_module hwc_module_of(const struct hwc_mmap2_record *record);

enum hwc_module_kind hwc_module_kind_of(const char *path, uint64_t start);

/* Gives the module the contents of the file at `path` if they are those that ran. Else leaves the
 * module alone and gives the reason. */
enum hwc_module_state hwc_module_try(struct hwc_module *module, const char *path);

/* For an open module that has only an inode: takes its build id, or failing that stamps the inode
 * with the time of its last change, so that any later version can be told from it. */
void hwc_module_identify(struct hwc_module *module);

/* For an open module that has a descriptor: whether its file has become something else. */
bool hwc_module_is_overwritten(const struct hwc_module *module);

/* Lets go of the contents. */
void hwc_module_close(struct hwc_module *module);

/* The contents that ran, from the module's path or the cache. NULL if there are none, and `state`
 * says why. Only the first call searches. */
Elf *hwc_module_elf(struct hwc_module *module);

/* NULL if there is none of that name. */
Elf_Scn *hwc_elf_section(Elf *elf, const char *name);

/* Turns an offset in the file into the address that its symbols and tables use. False if the
 * module has no contents or does not load that offset. */
bool hwc_module_address(struct hwc_module *module, uint64_t offset, uint64_t *address);
