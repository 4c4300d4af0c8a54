/* The calls of Solaris's C library that programs for libcpc lean on. */
#include "os/process.h"

#include <libcpc.h>
#include <sys/syscall.h>
#include <unistd.h>

hrtime_t gethrtime(void)
{
    return (hrtime_t)hwc_clock_ns(CLOCK_MONOTONIC);
}

hrtime_t gethrvtime(void)
{
    return (hrtime_t)hwc_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

pid_t _lwp_self(void)
{
    return (pid_t)syscall(SYS_gettid);
}
