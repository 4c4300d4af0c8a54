/* Preloaded, it plays an x86 PMU with the kernel's cpu-clock. It has COUNTERS counters for pinned
 * events, offers precision up to PRECISION, and gives the third level to one event at a time.
 * With AMD=1, a precise event can leave out nothing but the modes that its config2 has filtered.
 * Programs that its host starts are spared. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024, BEST = 3 };
enum state { FREE, COUNTING, COUNTING_BEST, EVICTED };

static long (*real_syscall)(long number, ...);
static long counters, precision, is_amd;
static enum state states[MOST_DESCRIPTORS];

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void take_settings(void)
{
    *(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
    counters = setting("COUNTERS");
    precision = setting("PRECISION");
    is_amd = setting("AMD");
    unsetenv("LD_PRELOAD");
}

static long count_in(enum state state)
{
    long count = 0;
    for (size_t i = 0; i < MOST_DESCRIPTORS; i++)
        count += states[i] == state;
    return count;
}

static long open_hardware(struct perf_event_attr attr, const long *arguments)
{
    if ((long)attr.precise_ip > precision) {
        errno = EOPNOTSUPP;
        return -1;
    }
    bool excludes_mode = attr.exclude_kernel || attr.exclude_user || attr.exclude_hv;
    if (is_amd && attr.precise_ip && (attr.exclude_guest || (excludes_mode && !attr.config2))) {
        errno = EINVAL;
        return -1;
    }
    bool is_best = attr.precise_ip == BEST;
    bool is_crowded = count_in(COUNTING) + count_in(COUNTING_BEST) == counters ||
                      (is_best && count_in(COUNTING_BEST));
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_CPU_CLOCK;
    long fd = real_syscall(SYS_perf_event_open, &attr, arguments[1], arguments[2], arguments[3],
                           arguments[4]);
    if (attr.pinned && fd >= 0 && fd < MOST_DESCRIPTORS)
        states[fd] = is_crowded ? EVICTED : is_best ? COUNTING_BEST : COUNTING;
    return fd;
}

long syscall(long sysno, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, sysno);
    for (size_t i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);

    const struct perf_event_attr *attr = (const void *)arguments[0];
    bool is_tracked = arguments[0] >= 0 && arguments[0] < MOST_DESCRIPTORS;
    if (sysno == SYS_perf_event_open && attr &&
        (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW))
        return open_hardware(*attr, arguments);
    if (sysno == SYS_read && is_tracked && states[arguments[0]] == EVICTED)
        return 0;
    if (sysno == SYS_close && is_tracked)
        states[arguments[0]] = FREE;
    return real_syscall(sysno, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                        arguments[5]);
}
