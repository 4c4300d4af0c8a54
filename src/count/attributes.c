#include "count/attributes.h"

#include "arch/arch.h"

bool hwc_event_is_software(const struct hwc_event *event, uint64_t config)
{
    return event->kind == HWC_EVENT_SOFTWARE && event->encoding_count &&
           event->encodings[0].config == config;
}

bool hwc_event_is_clock(const struct hwc_event *event)
{
    return hwc_event_is_software(event, PERF_COUNT_SW_TASK_CLOCK) ||
           hwc_event_is_software(event, PERF_COUNT_SW_CPU_CLOCK);
}

bool hwc_event_is_fault(const struct hwc_event *event)
{
    return hwc_event_is_software(event, PERF_COUNT_SW_PAGE_FAULTS) ||
           hwc_event_is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
           hwc_event_is_software(event, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

bool hwc_event_needs_precision(const struct hwc_event *event)
{
    for (size_t i = 0; event->kind == HWC_EVENT_CORE && i < event->encoding_count; i++)
        if (hwc_arch_is_load_latency(event->encodings[i].config, event->encodings[i].config1))
            return true;
    return false;
}

struct hwc_precisions hwc_event_precisions(const struct hwc_event *event)
{
    const struct hwc_modifiers *modifiers = &event->modifiers;
    if (modifiers->precision && !modifiers->most_precise)
        return (struct hwc_precisions){modifiers->precision, modifiers->precision};
    bool is_needed = hwc_event_needs_precision(event);
    return (struct hwc_precisions){is_needed,
                                   is_needed || modifiers->most_precise ? HWC_MOST_PRECISE : 0};
}

/* Limited to user mode, these would open and read 0. */
static bool happens_in_kernel(const struct hwc_event *event)
{
    return event->kind == HWC_EVENT_TRACEPOINT ||
           hwc_event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           hwc_event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           hwc_event_is_software(event, HWC_SW_CGROUP_SWITCHES);
}

unsigned hwc_event_modes(const struct hwc_event *event)
{
    if (hwc_event_is_clock(event) || happens_in_kernel(event) ||
        (hwc_event_is_machine_wide(event) && !event->modifiers.modes))
        return HWC_MODE_ALL;
    return event->modifiers.modes ? event->modifiers.modes : HWC_MODE_USER;
}

void hwc_event_cover_cpu(struct hwc_event *event)
{
    struct hwc_modifiers *modifiers = &event->modifiers;
    if (!modifiers->modes)
        modifiers->modes = HWC_MODE_ALL;
    if (!modifiers->guest && !modifiers->host)
        modifiers->guest = modifiers->host = true;
}

const char *hwc_modes_name(unsigned modes)
{
    static const char *const names[] = {
        "none",
        "user",
        "kernel",
        "user+kernel",
        "hypervisor",
        "user+hypervisor",
        "kernel+hypervisor",
        "all",
    };
    return names[modes];
}

hwcount_event_info hwc_event_info(const struct hwc_event *event)
{
    return (hwcount_event_info){
        .name = event->name,
        .generic = event->generic,
        .mode = hwc_modes_name(hwc_event_modes(event)),
        .unit = event->unit ? event->unit : "",
        .scale = event->scale,
        .machine_wide = hwc_event_is_machine_wide(event),
    };
}

const struct hwc_encoding *hwc_event_encoding(const struct hwc_event *event, uint32_t core_pmu)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (event->encodings[i].core_pmu == core_pmu)
            return &event->encodings[i];
    return NULL;
}

size_t hwc_event_width(const struct hwc_event *event, const struct hwc_encoding *first)
{
    const struct hwc_encoding *next = first + 1, *end = event->encodings + event->encoding_count;
    while (first->is_part && next < end && next->core_pmu == first->core_pmu)
        next++;
    return (size_t)(next - first);
}

/* Precision is left out: it concerns samples, and x86 refuses it when there are none. */
struct perf_event_attr hwc_event_attr(const struct hwc_event *event,
                                      const struct hwc_encoding *encoding)
{
    /* A clock runs in all modes whatever it is told, and only this way needs no privilege. */
    unsigned modes = hwc_event_is_clock(event) ? HWC_MODE_USER : hwc_event_modes(event);
    const struct hwc_modifiers *modifiers = &event->modifiers;
    bool core = event->kind == HWC_EVENT_CORE;
    return (struct perf_event_attr){
        .type = encoding->type,
        .config = encoding->config,
        .config1 = encoding->config1,
        .config2 = encoding->config2,
        .bp_type = encoding->bp_type,
        .exclude_user = !(modes & HWC_MODE_USER),
        .exclude_kernel = !(modes & HWC_MODE_KERNEL),
        .exclude_hv = !(modes & HWC_MODE_HYPERVISOR),
        .exclude_idle = modifiers->not_idle,
        .exclude_guest = core && !modifiers->guest,
        .exclude_host = core && modifiers->guest && !modifiers->host,
        .pinned = core && modifiers->pinned,
    };
}
