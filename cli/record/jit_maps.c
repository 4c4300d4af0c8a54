#include "record/jit_maps.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/task.h"
#include "profile/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct jit {
    uint32_t pid, inner_pid;
    bool is_running;
    int folder; /* its /tmp, since some write their map only as they exit; -1 if it needs no copy */
};

static struct jit *find_jit(const struct jit_maps *maps, uint32_t pid)
{
    size_t position = hwc_id_map_get(&maps->by_pid, pid);
    return position == HWC_NO_POSITION ? NULL : &maps->items[position];
}

void jit_maps_note(struct jit_maps *maps, uint32_t pid)
{
    struct jit *jit = find_jit(maps, pid);
    if (jit && jit->is_running)
        return;
    if (!jit && !hwc_id_map_put(&maps->by_pid, pid, maps->length))
        must_have(NULL);
    jit = jit ? jit : must_have(HWC_APPEND(maps->items, maps->length));
    *jit = (struct jit){pid, (uint32_t)task_inner_id((pid_t)pid), true, -1};

    HWC_AUTO_FREE char *folder = formatted("/proc/%" PRIu32 "/root/tmp", pid);
    struct stat its, ours;
    if (jit->inner_pid != pid || stat(folder, &its) < 0 || stat("/tmp", &ours) < 0 ||
        its.st_dev != ours.st_dev || its.st_ino != ours.st_ino)
        jit->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static hwcount_error *copy_map(const struct jit_maps *maps, const struct jit *jit)
{
    HWC_AUTO_FREE char *name = formatted(HWC_JIT_MAP_NAME, jit->inner_pid);
    /* A link could lead out of the container, and merely opening a device has effects. */
    struct stat file;
    if (fstatat(jit->folder, name, &file, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(file.st_mode))
        return NULL;
    int fd = openat(jit->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    HWC_AUTO_FREE char *copy = hwc_cache_jit_path(maps->stamp, jit->pid);
    hwcount_error *error = hwc_cache_keep(fd, copy);
    close(fd);
    return error ? hwc_error_within(error, "cannot keep the JIT map of process %" PRIu32, jit->pid)
                 : NULL;
}

hwcount_error *jit_maps_keep(struct jit_maps *maps, uint32_t pid)
{
    struct jit *jit = find_jit(maps, pid);
    if (!jit || !jit->is_running)
        return NULL;
    jit->is_running = false;
    if (jit->folder < 0)
        return NULL;
    hwcount_error *error = copy_map(maps, jit);
    close(jit->folder);
    return error;
}

hwcount_error *jit_maps_finish(struct jit_maps *maps)
{
    hwcount_error *first = NULL;
    for (size_t i = 0; i < maps->length; i++) {
        hwcount_error *error = jit_maps_keep(maps, maps->items[i].pid);
        if (first)
            hwcount_error_free(error);
        else
            first = error;
    }
    hwc_id_map_free(&maps->by_pid);
    free(maps->items);
    return first;
}
