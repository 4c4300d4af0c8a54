/* From an event to what the kernel is asked for. */
#pragma once

#include "events/event.h"
#include "os/perf.h"

enum { HWC_MODE_ALL = HWC_MODE_USER | HWC_MODE_KERNEL | HWC_MODE_HYPERVISOR };

bool hwc_event_is_software(const struct hwc_event *event, uint64_t config);
bool hwc_event_is_clock(const struct hwc_event *event);
bool hwc_event_is_fault(const struct hwc_event *event);

/* Whether it occurs only while it is sampled precisely. */
bool hwc_event_needs_precision(const struct hwc_event *event);

enum { HWC_MOST_PRECISE = 3 };

/* Values of precise_ip, of which a sampler takes the best that it can get. */
struct hwc_precisions {
    unsigned least, most;
};

/* What the event asks for or needs. Both are 0 if it does neither. */
struct hwc_precisions hwc_event_precisions(const struct hwc_event *event);

/* The modes that it counts on a task: the same with or without privilege. */
unsigned hwc_event_modes(const struct hwc_event *event);

/* Gives it the defaults of a CPU or a cgroup: all modes, in the host and its guests. */
void hwc_event_cover_cpu(struct hwc_event *event);

const char *hwc_modes_name(unsigned modes);

/* What is known before it is opened. The texts stay the event's. */
hwcount_event_info hwc_event_info(const struct hwc_event *event);

/* NULL if that core type lacks the event. */
const struct hwc_encoding *hwc_event_encoding(const struct hwc_event *event, uint32_t core_pmu);

/* How many counters the event takes on the core type of `first`, which is from the above. */
size_t hwc_event_width(const struct hwc_event *event, const struct hwc_encoding *first);

struct perf_event_attr hwc_event_attr(const struct hwc_event *event,
                                      const struct hwc_encoding *encoding);
