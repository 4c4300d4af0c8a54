#include "os/perf.h"

#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __clang__
enum { UNDER_THREAD_SANITIZER = __has_feature(thread_sanitizer) };
#else
enum { UNDER_THREAD_SANITIZER = 0 };
#endif

/* syscall() is no cancellation point, so a cancelled thread never stops inside a read or a close.
 */
static long call(long number, long a, long b, long c, long d, long e)
{
    int saved = errno;
    long result = syscall(number, a, b, c, d, e);
    if (result < 0)
        result = -errno;
    errno = saved;
    return result;
}

int hwc_perf_open(const struct perf_event_attr *attr, pid_t task, int cpu, int group)
{
    /* The kernel writes to attributes whose size it dislikes. */
    struct perf_event_attr copy = *attr;
    copy.size = sizeof copy;
    unsigned long flags = PERF_FLAG_FD_CLOEXEC;
    if (task < HWC_ANY_TASK) {
        flags |= PERF_FLAG_PID_CGROUP;
        task = hwc_cgroup_task(0) - task;
    }
    return (int)call(SYS_perf_event_open, (long)&copy, task, cpu, group, (long)flags);
}

int hwc_perf_open_nothing(unsigned long flags)
{
    return (int)call(SYS_perf_event_open, 0, 0, HWC_ANY_CPU, HWC_NO_GROUP, (long)flags);
}

ssize_t hwc_perf_read(int fd, void *buffer, size_t size)
{
    return call(SYS_read, fd, (long)buffer, (long)size, 0, 0);
}

int hwc_perf_control(int fd, unsigned long request, int argument)
{
    return (int)call(SYS_ioctl, fd, (long)request, argument, 0, 0);
}

int hwc_perf_set_period(int fd, uint64_t period)
{
    return (int)call(SYS_ioctl, fd, (long)PERF_EVENT_IOC_PERIOD, (long)&period, 0, 0);
}

int hwc_perf_signal_me(int fd, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, hwc_thread_id()};
    long result = call(SYS_fcntl, fd, F_SETOWN_EX, (long)&owner, 0, 0);
    if (result == 0)
        result = call(SYS_fcntl, fd, F_SETSIG, signal, 0, 0);
    return (int)(result == 0 ? call(SYS_fcntl, fd, F_SETFL, O_ASYNC, 0, 0) : result);
}

static size_t mapping_size(size_t ring_pages)
{
    return (1 + ring_pages) * (size_t)getpagesize();
}

int hwc_perf_map(int fd, size_t ring_pages, hwc_page **page)
{
    /* Populated, or the first read would count a page fault of its own. */
    void *mapping =
        mmap(NULL, mapping_size(ring_pages), PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (mapping == MAP_FAILED)
        return -errno;
    *page = mapping;
    return 0;
}

void hwc_perf_unmap(hwc_page *page, size_t ring_pages)
{
    munmap((void *)page, mapping_size(ring_pages));
}

void hwc_perf_close(int fd)
{
    /* The sanitizer saw the mmap, and would take the next use of this number for a race with that.
     */
    if (UNDER_THREAD_SANITIZER)
        close(fd);
    else
        call(SYS_close, fd, 0, 0, 0, 0);
}
