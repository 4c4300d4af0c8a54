#include "diagnose/refusal.h"

#include "arch/arch.h"
#include "diagnose/access.h"
#include "diagnose/hypervisor.h"
#include "events/pmu.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

hwcount_error *hwc_explain_no_counts(const char *symptom)
{
    const struct hwc_hypervisor *hypervisor = hwc_hypervisor();
    if (hypervisor)
        return hwc_error(HWC_CAUSE_NO_PMU, ENOENT, "this virtual machine (%s) has %s. Fix: %s",
                         hypervisor->name, symptom, hypervisor->fix);
    return hwc_error(HWC_CAUSE_NO_PMU, ENOENT,
                     "the kernel found %s. Fix: in a virtual machine, switch on its virtual PMU; "
                     "otherwise use a kernel that knows this CPU",
                     symptom);
}

hwcount_error *hwc_explain_no_pmu(void)
{
    return hwc_explain_no_counts("no PMU, so no hardware counters");
}

hwcount_error *hwc_find_no_pmu(int errnum)
{
    struct hwc_pmus pmus = {0};
    hwcount_error *error = hwc_pmus_load(&pmus);
    bool lacks = !error && pmus.core_count == 0 && (pmus.names.length || errnum == ENOENT);
    hwcount_error_free(error);
    hwc_pmus_free(&pmus);
    return lacks ? hwc_explain_no_pmu() : NULL;
}

hwcount_error *hwc_explain_oversized_group(const struct hwc_event *event)
{
    return hwc_error(HWC_CAUSE_GROUP_TOO_LARGE, EINVAL, "%s",
                     event->braces ? "the events in its group don't fit the counters together. "
                                     "Fix: drop the braces, and they take turns"
                                   : "the pinned events don't fit the counters together. "
                                     "Fix: drop :D from some, and they take turns");
}

/* A resource limit as the shell names it. */
struct limit {
    unsigned resource;
    char letter;
    const char *name;
    unsigned unit;
};

struct raise {
    unsigned long long from;
    char command[128];
};

/* Past the hard limit, ulimit is refused to all but root. */
static struct raise raise_by(struct limit limit, size_t more)
{
    struct rlimit now = {0};
    getrlimit(limit.resource, &now);
    struct raise raise = {now.rlim_cur / limit.unit};
    unsigned long long to = raise.from + more;
    if (to <= now.rlim_max / limit.unit)
        snprintf(raise.command, sizeof raise.command, "ulimit -%c %llu", limit.letter, to);
    else
        snprintf(raise.command, sizeof raise.command,
                 "ulimit -%c %llu as root, or sudo prlimit --pid $$ --%s=%llu", limit.letter, to,
                 limit.name, to * limit.unit);
    return raise;
}

hwcount_error *hwc_explain_descriptors(size_t needed)
{
    struct raise raise =
        raise_by((struct limit){RLIMIT_NOFILE, 'n', "nofile", 1}, needed ? needed : HWC_MAX_EVENTS);
    if (!needed)
        return hwc_error(HWC_CAUSE_FD_LIMIT, EMFILE,
                         "the limit of %llu file descriptors is reached. Fix: %s", raise.from,
                         raise.command);
    return hwc_error(HWC_CAUSE_FD_LIMIT, EMFILE,
                     "the limit of %llu file descriptors is reached, and counting needs %zu. "
                     "Fix: %s",
                     raise.from, needed, raise.command);
}

hwcount_error *hwc_explain_locked_memory(size_t rings)
{
    size_t needed = rings * 2 * (size_t)getpagesize() / 1024;
    struct raise raise = raise_by((struct limit){RLIMIT_MEMLOCK, 'l', "memlock", 1024}, needed);
    return hwc_error(HWC_CAUSE_MLOCK_LIMIT, EPERM,
                     "without privilege it needs up to %zu KiB of locked memory, and the limit of "
                     "%llu KiB is reached. Fix: %s",
                     needed, raise.from, raise.command);
}

static hwcount_error *explain_denial(const struct hwc_refusal *refusal)
{
    const struct hwc_event *event = refusal->event;
    bool user_mode_would_do = event->modifiers.modes & HWC_MODE_KERNEL &&
                              event->kind != HWC_EVENT_OTHER_PMU &&
                              !refusal->attr->exclude_kernel && refusal->attr->exclude_hv;
    hwcount_error *error = NULL;
    if (!refusal->attr->exclude_kernel)
        error = hwc_find_kernel_denied(user_mode_would_do ? "count user mode alone (:u)" : NULL);
    if (!error)
        error = hwc_find_all_denied();
    if (!error)
        error = hwc_find_thread_denied(refusal->thread);
    return error
               ? error
               : hwc_error(HWC_CAUSE_PERMISSION, refusal->errnum,
                           "the kernel keeps this event for privileged users. Fix: run with sudo");
}

static const char *why_unsupported(const struct hwc_refusal *refusal)
{
    const struct hwc_event *event = refusal->event;
    switch (event->kind) {
    case HWC_EVENT_SOFTWARE:
    case HWC_EVENT_TRACEPOINT:
        return "this kernel does not have that event. Fix: use a newer kernel";
    case HWC_EVENT_BREAKPOINT:
        return "the CPU can't watch that. Fix: use a user address aligned to a length of 1, 2, 4 "
               "or 8; x86 watches w, rw or x, and never reads alone";
    case HWC_EVENT_UNCORE:
    case HWC_EVENT_POWERCAP:
        return "its PMU rejects that encoding. Fix: check its terms, and that a group in braces "
               "fits one box";
    case HWC_EVENT_OTHER_PMU:
        return "its PMU can't count that on this target. Fix: check its terms and drop any "
               "modifiers";
    case HWC_EVENT_CORE:
        break;
    }
    if (refusal->errnum == EINVAL && hwc_arch_is_packed(refusal->attr->config))
        return "top-down events count only beside slots. Fix: ask for slots too";
    if (event->generic)
        return "this CPU, or its driver, has no such event in that mode. Fix: use the CPU's own "
               "code for it, as in cpu/event=CODE/";
    return "the CPU's driver rejects that encoding. Fix: check its terms and modifiers";
}

hwcount_error *hwc_explain_refusal(const struct hwc_refusal *refusal)
{
    int errnum = refusal->errnum;
    hwcount_error *error = hwc_find_unreachable();
    if (error)
        return error;
    if (errnum == EMFILE)
        return hwc_explain_descriptors(refusal->descriptors);
    /* Before any denial: privilege would not help. */
    if (refusal->event->kind == HWC_EVENT_CORE && errnum != ESRCH &&
        (error = hwc_find_no_pmu(errnum)))
        return error;

    switch (errnum) {
    case EACCES:
    case EPERM:
        return explain_denial(refusal);
    case ENOENT:
    case ENODEV:
    case EINVAL:
    case EOPNOTSUPP:
        return hwc_error(HWC_CAUSE_UNSUPPORTED, errnum, "%s", why_unsupported(refusal));
    case ENXIO:
        return hwc_error(HWC_CAUSE_UNSUPPORTED, errnum,
                         "it needs an extra register of the CPU that the kernel can't reach, as in "
                         "many virtual machines. Fix: use another event, such as cache-misses");
    case ESRCH:
        return hwc_error(HWC_CAUSE_NO_TARGET, errnum, "there is no running thread or process %d",
                         refusal->thread);
    case EBUSY:
        return hwc_error(HWC_CAUSE_COUNTER_TAKEN, errnum,
                         "another program has the PMU to itself. Fix: stop that profiler");
    case ENOSPC:
        return hwc_error(HWC_CAUSE_COUNTER_TAKEN, errnum,
                         "all of the CPU's registers for such events are in use. Fix: ask for "
                         "fewer, or detach the debugger that holds some");
    case ENOMEM:
        return hwc_error_no_memory();
    default:
        return hwc_error(HWC_CAUSE_SYSTEM, errnum, "perf_event_open failed: %s", strerror(errnum));
    }
}
