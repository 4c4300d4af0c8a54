#include "profile/cache.h"

#include "base/array.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIMIT_VARIABLE "HWCOUNT_CACHE_MB"
#define UNFINISHED "unfinished"

enum { DEFAULT_MB = 1024, MB_BITS = 20 };

/* Each addition looks at every file, so the limit must bound their number too. */
enum { LEAST_CHARGE = 256 << 10 };

struct entry {
    char name[NAME_MAX + 1];
    uint64_t size;
    struct timespec used;
};

static char *path_of(const char *name)
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *within = "";
    if (!base || *base != '/') {
        base = secure_getenv("HOME");
        within = "/.cache";
    }
    char *path;
    if (!base || *base != '/' ||
        asprintf(&path, "%s%s/hwcount/binaries/%s", base, within, name) < 0)
        return NULL;
    return path;
}

char *hwc_cache_path(const struct hwc_module *module)
{
    if (module->build_id.size)
        return path_of(hwc_build_id_text(&module->build_id).text);
    char name[80];
    snprintf(name, sizeof name, "inode-%x-%x-%" PRIx64 "-%" PRIx64, module->inode.major,
             module->inode.minor, module->inode.number, module->inode.generation);
    return path_of(name);
}

char *hwc_cache_jit_path(uint64_t stamp, uint32_t pid)
{
    char name[80];
    snprintf(name, sizeof name, "jit-%" PRIx64 "-%" PRIu32, stamp, pid);
    return path_of(name);
}

hwcount_error *hwc_cache_limit(uint64_t *limit)
{
    const char *setting = secure_getenv(LIMIT_VARIABLE);
    struct hwc_text text = hwc_text_trim(hwc_text_of(setting ? setting : ""));
    uint64_t megabytes = DEFAULT_MB;
    if (text.length && (!hwc_text_digits(text, 10, &megabytes) || megabytes > UINT32_MAX))
        return hwc_error(HWC_CAUSE_BAD_ARGUMENT, EINVAL,
                         LIMIT_VARIABLE " takes a whole number of MiB, not '%s'", setting);
    *limit = megabytes << MB_BITS;
    return NULL;
}

static uint64_t charge_for(off_t size)
{
    return size > LEAST_CHARGE ? (uint64_t)size : LEAST_CHARGE;
}

static DIR *make_folder(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? opendir(path) : NULL;
}

static int newest_first(const void *a, const void *b)
{
    struct timespec x = ((const struct entry *)a)->used, y = ((const struct entry *)b)->used;
    if (x.tv_sec != y.tv_sec)
        return x.tv_sec < y.tv_sec ? 1 : -1;
    return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

static bool shrink_to(DIR *folder, uint64_t room)
{
    HWC_AUTO_FREE struct entry *entries = NULL;
    size_t count = 0;
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat file;
        if (fstatat(dirfd(folder), found->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISREG(file.st_mode))
            continue;
        struct entry *entry = HWC_APPEND(entries, count);
        if (!entry)
            return false;
        *entry = (struct entry){.size = charge_for(file.st_size), .used = file.st_mtim};
        snprintf(entry->name, sizeof entry->name, "%s", found->d_name);
    }
    if (count)
        qsort(entries, count, sizeof *entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        if ((total += entries[i].size) > room)
            unlinkat(dirfd(folder), entries[i].name, 0);
    return true;
}

/* Gives 0 or an errno. The copy appears whole or not at all. */
static int copy_into(int folder, const char *name, int source, off_t size)
{
    int copy = openat(folder, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (copy < 0)
        return errno;
    int errnum = 0;
    for (off_t done = 0; done < size && !errnum;) {
        ssize_t sent = sendfile(copy, source, &done, (size_t)(size - done));
        errnum = sent > 0 ? 0 : sent < 0 ? errno : ENODATA;
    }
    if (close(copy) < 0 && !errnum)
        errnum = errno;
    if (!errnum && renameat(folder, UNFINISHED, folder, name) < 0)
        errnum = errno;
    unlinkat(folder, UNFINISHED, 0);
    return errnum;
}

/* The lock has recorders take turns, so the limit holds among them. */
static int add(char *folder_path, const char *name, int source, off_t size, uint64_t limit)
{
    DIR *folder = make_folder(folder_path);
    if (!folder)
        return errno;
    flock(dirfd(folder), LOCK_EX);
    unlinkat(dirfd(folder), UNFINISHED, 0);
    int errnum = shrink_to(folder, limit - charge_for(size))
                     ? copy_into(dirfd(folder), name, source, size)
                     : ENOMEM;
    closedir(folder);
    return errnum;
}

hwcount_error *hwc_cache_keep(int source, const char *path)
{
    uint64_t limit = 0;
    hwcount_error *error = hwc_cache_limit(&limit);
    if (error)
        return error;
    if (!path)
        return hwc_error(HWC_CAUSE_SYSTEM, ENOENT,
                         "there is no folder for the cache. Fix: set HOME or XDG_CACHE_HOME");
    struct stat file, copy;
    if (fstat(source, &file) < 0)
        return hwc_error(HWC_CAUSE_SYSTEM, errno, "%s", strerror(errno));
    /* A stripped file has the build id of the whole one, which is worth more. */
    if (stat(path, &copy) == 0 && copy.st_size >= file.st_size) {
        utimensat(AT_FDCWD, path, NULL, 0);
        return NULL;
    }
    if (charge_for(file.st_size) > limit)
        return hwc_error(HWC_CAUSE_SYSTEM, EFBIG,
                         "it is larger than the cache's limit of %" PRIu64
                         " MiB. Fix: raise " LIMIT_VARIABLE,
                         limit >> MB_BITS);

    const char *name = basename(path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(name - 1 - path), path);
    int errnum = add(folder, name, source, file.st_size, limit);
    return errnum ? hwc_error(HWC_CAUSE_SYSTEM, errnum, "cannot write to %s: %s", folder,
                              strerror(errnum))
                  : NULL;
}
