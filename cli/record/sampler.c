#include "record/sampler.h"

#include "base/array.h"
#include "common/fail.h"
#include "count/attributes.h"
#include "diagnose/refusal.h"
#include "os/files.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

bool kernel_takes(const struct perf_event_attr *attr)
{
    int fd = hwc_perf_open(attr, 0, HWC_ANY_CPU, HWC_NO_GROUP);
    if (fd >= 0)
        hwc_perf_close(fd);
    return fd >= 0;
}

static bool has_amds_sampler(void)
{
    return hwc_file_exists(HWC_PMU_ROOT "/ibs_op");
}

/* It refuses to leave out guests or the hypervisor. Since Linux 6.14 it can have
 * the kernel drop the samples of the other modes. */
static void suit_amd(struct perf_event_attr *attr, const struct hwc_event *event)
{
    attr->exclude_guest &= event->modifiers.host;
    attr->exclude_hv = false;
    if ((attr->exclude_kernel || attr->exclude_user) &&
        hwc_file_exists(HWC_PMU_ROOT "/ibs_op/format/swfilt"))
        attr->config2 |= 1;
}

int sampler_try(const struct sampler *sampler, struct perf_event_attr *attr, pid_t task, int cpu)
{
    for (unsigned precision = sampler->precisions.most;; precision--) {
        attr->precise_ip = precision & HWC_MOST_PRECISE;
        int fd = hwc_perf_open(attr, task, cpu, HWC_NO_GROUP);
        if (fd == -EINVAL && precision && has_amds_sampler()) {
            struct perf_event_attr suited = *attr;
            suit_amd(&suited, sampler->event);
            if ((fd = hwc_perf_open(&suited, task, cpu, HWC_NO_GROUP)) >= 0)
                *attr = suited;
        }
        if (fd >= 0 || precision == sampler->precisions.least)
            return fd;
    }
}

static _Noreturn void refuse(const struct hwc_event *event, const struct perf_event_attr *attr,
                             pid_t task, int errnum)
{
    struct perf_event_attr plainer = *attr;
    plainer.precise_ip = 0;
    bool is_too_precise = attr->precise_ip && kernel_takes(&plainer);
    if (is_too_precise && attr->precise_ip == 1 && hwc_event_needs_precision(event))
        fail("cannot sample %s: it occurs only for precise samples, which the CPU does not offer "
             "here",
             event->name);
    if (is_too_precise && has_amds_sampler())
        fail("cannot sample %s: on AMD only cycles is precise, up to :pp, and before Linux 6.14 "
             "only with :uk. Fix: drop the p's, and get the best that there is",
             event->name);
    if (is_too_precise)
        fail("cannot sample %s: the CPU does not offer that precision. Fix: drop the p's, and get "
             "the best that it has",
             event->name);
    plainer.sample_period = plainer.freq = 0;
    if ((errnum == EINVAL || errnum == EOPNOTSUPP) && attr->sample_period && kernel_takes(&plainer))
        fail("cannot sample %s: it can be counted, but not sampled at that rate or at all. Fix: "
             "use a longer period, cpu-clock, or hwcount stat",
             event->name);
    hwcount_error *error =
        hwc_explain_refusal(&(struct hwc_refusal){errnum, event, attr, task > 0 ? task : 0});
    fail("cannot sample %s: %s", event->name, error->message);
}

void sampler_open(struct sampler *sampler, struct perf_event_attr attr, pid_t task, int cpu,
                  const struct ring *ring)
{
    int fd = sampler_try(sampler, &attr, task, cpu);
    if (fd == -ESRCH)
        return;
    if (fd < 0)
        refuse(sampler->event, &attr, task, -fd);
    int result = ring ? hwc_perf_control(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) : 0;
    if (result < 0)
        fail("cannot sample %s: it can't share a ring: %s", sampler->name, strerror(-result));
    sampler->attr = attr;
    *(int *)must_have(HWC_APPEND(sampler->fds, sampler->fd_count)) = fd;
}

void sampler_close(struct sampler *sampler)
{
    while (sampler->fd_count)
        hwc_perf_close(sampler->fds[--sampler->fd_count]);
    free(sampler->fds);
    sampler->fds = NULL;
}

void sampler_control(const struct sampler *sampler, unsigned long request)
{
    for (size_t i = 0; i < sampler->fd_count; i++)
        hwc_perf_control(sampler->fds[i], request, 0);
}

struct sampler_totals sampler_totals(const struct sampler *sampler)
{
    struct sampler_totals totals = {0};
    for (size_t i = 0; i < sampler->fd_count; i++) {
        struct sampler_totals reading = {0};
        hwc_perf_read(sampler->fds[i], &reading, sizeof reading);
        totals.count += reading.count;
        totals.running_ns += reading.running_ns;
        totals.lost += reading.lost;
    }
    return totals;
}
