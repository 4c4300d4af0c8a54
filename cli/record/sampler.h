/* One event of a recording, and a descriptor for each place where it is open. */
#pragma once

#include "count/attributes.h"
#include "record/rings.h"

struct sampler {
    const struct hwc_event *event;
    const char *name;
    struct hwc_precisions precisions;
    bool is_twin; /* see HWC_TWIN_SUFFIX */

    struct perf_event_attr attr; /* as last opened */
    int *fds;
    size_t fd_count;
};

/* As the kernel gives them. */
struct sampler_totals {
    uint64_t count, running_ns, lost;
};

/* Whether the calling thread could open it. */
bool kernel_takes(const struct perf_event_attr *attr);

/* Gives a descriptor or a negative errno, and leaves in `attr` the precision that it got. */
int sampler_try(const struct sampler *sampler, struct perf_event_attr *attr, pid_t task, int cpu);

/* Adds a place, or fails with the cause. With no `ring`, it writes nothing there. A task that has
 * ended is passed over. */
void sampler_open(struct sampler *sampler, struct perf_event_attr attr, pid_t task, int cpu,
                  const struct ring *ring);
void sampler_close(struct sampler *sampler);

void sampler_control(const struct sampler *sampler, unsigned long request);
struct sampler_totals sampler_totals(const struct sampler *sampler);
