#include "record/binaries.h"

#include "base/array.h"
#include "os/process.h"
#include "profile/cache.h"
#include "record/layout.h"
#include "record/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* For identifying a file, and for copying one to the cache. */
enum { RESERVED_DESCRIPTORS = 4 };

#define TENDING_NS UINT64_C(500000000)

struct binary {
    bool is_held, is_sampled, is_kept;
};

void binaries_init(struct binaries *binaries, struct hwc_unwinder *unwinder, bool all_start_now)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t age = all_start_now ? 0 : hwc_clock_ns(CLOCK_BOOTTIME) / 1000000000;
    *binaries = (struct binaries){must_have(hwc_spaces_new(0)), unwinder,
                                  .earliest_start = (uint64_t)now.tv_sec - age - 1,
                                  .jit_maps = {hwc_stamp(now)}};
}

static struct binary *binary_of(struct binaries *binaries, const struct hwc_module *module)
{
    while (binaries->length <= module->index)
        must_have(HWC_APPEND(binaries->items, binaries->length));
    return &binaries->items[module->index];
}

static void note_failure(struct binaries *binaries, hwcount_error *error)
{
    if (binaries->failure)
        hwcount_error_free(error);
    else
        binaries->failure = error;
}

/* In a container, or deleted, renamed or replaced. */
static bool is_out_of_reach(const struct hwc_module *module)
{
    struct stat held, at_path;
    return fstat(module->fd, &held) < 0 || stat(module->path, &at_path) < 0 ||
           held.st_dev != at_path.st_dev || held.st_ino != at_path.st_ino;
}

static void keep_if_needed(struct binaries *binaries, const struct hwc_module *module)
{
    struct binary *binary = binary_of(binaries, module);
    if (!binary->is_held || !binary->is_sampled || binary->is_kept || !is_out_of_reach(module))
        return;
    binary->is_kept = true;
    if (hwc_module_is_overwritten(module))
        return;
    HWC_AUTO_FREE char *copy = hwc_cache_path(module);
    hwcount_error *error = hwc_cache_keep(module->fd, copy);
    if (error)
        note_failure(binaries, hwc_error_within(error, "cannot keep a copy of %s", module->path));
    else if (hwc_module_is_overwritten(module))
        unlink(copy);
}

/* A sampled file that nothing maps may still be deleted, so it is let go only `if_need_be`. */
static void tend(struct binaries *binaries, bool if_need_be)
{
    size_t still_held = 0;
    for (size_t i = 0; i < binaries->held_count; i++) {
        struct hwc_module *module = hwc_spaces_module(binaries->spaces, binaries->held[i]);
        struct binary *binary = binary_of(binaries, module);
        keep_if_needed(binaries, module);
        binary->is_held =
            module->mapping_count || (binary->is_sampled && !binary->is_kept && !if_need_be);
        if (binary->is_held) {
            binaries->held[still_held++] = module->index;
        } else {
            hwc_unwinder_forget(binaries->unwinder, module);
            hwc_module_close(module);
        }
    }
    binaries->held_count = still_held;
}

void binaries_tend(struct binaries *binaries, uint64_t now_ns)
{
    if (now_ns - binaries->tended_ns < TENDING_NS)
        return;
    binaries->tended_ns = now_ns;
    tend(binaries, false);
}

static void hold(struct binaries *binaries, const struct hwc_module *module)
{
    struct binary *binary = binary_of(binaries, module);
    if (binary->is_held || !module->found_at)
        return;
    binary->is_held = true;
    *(size_t *)must_have(HWC_APPEND(binaries->held, binaries->held_count)) = module->index;
}

/* The kernel gives the lowest number that is free. */
static bool has_spare_descriptor(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    int lowest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (lowest >= 0)
        close(lowest);
    return lowest >= 0 && (rlim_t)lowest + RESERVED_DESCRIPTORS < limit.rlim_cur;
}

static bool make_room_for(struct binaries *binaries, struct hwc_module *module)
{
    if (has_spare_descriptor())
        return true;
    tend(binaries, true);
    if (has_spare_descriptor())
        return true;
    /* Or the unwinder would try, and use up the reserve. */
    module->state = HWC_MODULE_MISSING;
    note_failure(binaries, hwc_error(HWC_CAUSE_SYSTEM, EMFILE,
                                     "stacks may end early in %s and other binaries, since no more "
                                     "files can be open at once. Fix: raise ulimit -n",
                                     module->path));
    return false;
}

void binaries_map(struct binaries *binaries, struct hwc_mmap2_record *record)
{
    bool is_users = record->pid != HWC_KERNEL_PID;
    if (is_users && hwc_module_kind_of(record->path, record->start) != HWC_MODULE_ANONYMOUS)
        identify_mapping(binaries->spaces, record);
    else if (is_users && !(record->header.misc & HWC_MISC_MMAP_BUILD_ID))
        record->inode = (struct hwc_inode){.number = binaries->earliest_start,
                                           .generation = binaries->jit_maps.stamp};
    must_succeed(hwc_spaces_apply(binaries->spaces, &record->header));
    const struct hwc_mapping *mapping =
        hwc_space_mapping(hwc_spaces_find(binaries->spaces, record->pid), record->start);
    struct hwc_module *module = mapping ? mapping->module : NULL;
    if (module && module->kind == HWC_MODULE_FILE && !module->elf &&
        make_room_for(binaries, module) && reach_module(module, binaries->spaces, record))
        hold(binaries, module);
}

void binaries_end_thread(struct binaries *binaries, const struct hwc_task_record *record)
{
    hwc_spaces_end_thread(binaries->spaces, record);
    if (!hwc_spaces_find(binaries->spaces, record->pid))
        note_failure(binaries, jit_maps_keep(&binaries->jit_maps, record->pid));
}

static void note_module(struct binaries *binaries, const struct hwc_module *module)
{
    struct binary *binary = binary_of(binaries, module);
    if (binary->is_sampled && binary->is_held)
        return;
    binary->is_sampled = true;
    /* The unwinder may have opened a copy of what could not be reached. */
    hold(binaries, module);
    keep_if_needed(binaries, module);
}

void binaries_note_chain(struct binaries *binaries, uint32_t pid, const uint64_t *addresses,
                         size_t length)
{
    const struct hwc_space *space = hwc_spaces_find(binaries->spaces, pid);
    const struct hwc_mapping *mapping = NULL;
    for (size_t i = 0; i < length; i++) {
        if (mapping && addresses[i] >= mapping->start && addresses[i] < mapping->end)
            continue;
        mapping = hwc_space_mapping(space, addresses[i]);
        if (mapping && mapping->module->kind == HWC_MODULE_ANONYMOUS)
            jit_maps_note(&binaries->jit_maps, pid);
        else if (mapping)
            note_module(binaries, mapping->module);
    }
}

static void add_build_id(struct bytes *build_ids, const struct hwc_module *module)
{
    size_t room = whole_words(strlen(module->path) + 1);
    uint16_t mode =
        module->kind == HWC_MODULE_KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    struct hwc_build_id_record record = {
        {0, mode | HWC_MISC_BUILD_ID_SIZE, (uint16_t)(sizeof record + room)},
        .pid = -1,
        .size = module->build_id.size};
    memcpy(record.bytes, module->build_id.bytes, sizeof record.bytes);
    bytes_add(build_ids, &record, sizeof record);
    bytes_add_text(build_ids, module->path, room);
}

void binaries_finish(struct binaries *binaries, struct bytes *build_ids)
{
    tend(binaries, false);
    note_failure(binaries, jit_maps_finish(&binaries->jit_maps));
    for (size_t i = 0; i < hwc_spaces_module_count(binaries->spaces); i++) {
        const struct hwc_module *module = hwc_spaces_module(binaries->spaces, i);
        bool is_wanted =
            module->kind == HWC_MODULE_KERNEL || binary_of(binaries, module)->is_sampled;
        /* The feature goes by path, so it can't describe two versions of one. Their mappings do. */
        if (is_wanted && module->build_id.size && !module->shares_path)
            add_build_id(build_ids, module);
    }
}

void binaries_free(struct binaries *binaries)
{
    hwc_spaces_free(binaries->spaces);
    free(binaries->items);
    free(binaries->held);
    hwcount_error_free(binaries->failure);
}
