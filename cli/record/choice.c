#include "record/choice.h"

#include "arch/arch.h"
#include "base/array.h"
#include "common/fail.h"
#include "common/text.h"
#include "count/attributes.h"

#include <string.h>

enum { SHORTEST_CLOCK_PERIOD = 10000 };

/* Counters that the calling thread holds, to find how many more it can have. */
struct trial {
    int *fds;
    size_t length;
    bool has_best; /* precision */
};

/* Pinned, an event has a counter at once or is evicted at once. */
static struct perf_event_attr trial_attr(const struct hwc_event *event,
                                         const struct hwc_encoding *encoding)
{
    struct perf_event_attr attr = hwc_event_attr(event, encoding);
    attr.pinned = true;
    attr.sample_period = INT32_MAX;
    return attr;
}

/* False if it can't be cycles. */
static bool choose_default_event(struct hwc_event_list *events)
{
    must_succeed(hwc_events_parse("cycles", events));
    const struct hwc_event *cycles = events->items;
    if (!cycles->error) {
        struct perf_event_attr attr = trial_attr(cycles, cycles->encodings);
        if (kernel_takes(&attr))
            return true;
    }
    hwc_events_free(events);
    must_succeed(hwc_events_parse("cpu-clock", events));
    return false;
}

static void check_event(const struct request *request, const struct hwc_event *event)
{
    if (event->error)
        fail("cannot sample %s: %s", event->name, event->error->message);
    if (hwc_event_is_machine_wide(event))
        fail("cannot sample %s: it belongs to a socket, not to any code. Fix: use hwcount stat -a",
             event->name);
    /* The kernel would take the longer period and not say so. */
    if (hwc_event_is_clock(event) && request->period && request->period < SHORTEST_CLOCK_PERIOD)
        fail("cannot sample %s: its period is in nanoseconds, and at least %d", event->name,
             SHORTEST_CLOCK_PERIOD);
}

void settle_events(struct request *request)
{
    request->lacks_cycles = !request->events.length && !choose_default_event(&request->events);
    for (size_t i = 0; i < request->events.length; i++) {
        check_event(request, &request->events.items[i]);
        if (request->scope == SCOPE_CPUS)
            hwc_event_cover_cpu(&request->events.items[i]);
    }
}

uint64_t samples_per_second(const struct request *request)
{
    uint64_t rate = 0;
    for (size_t i = 0; i < request->events.length; i++) {
        const struct hwc_event *event = &request->events.items[i];
        bool is_fast = event->kind == HWC_EVENT_CORE || hwc_event_is_clock(event);
        rate += request->period ? (is_fast ? 1000000000 : 1000000) / request->period
                                : request->frequency;
    }
    return rate;
}

static bool needs_twin(const struct hwc_event *event)
{
    return HWC_ARCH_PRECISION_PREDATES_STACK && event->kind == HWC_EVENT_CORE &&
           !hwc_event_precisions(event).most;
}

static struct sampler sampler_for(const struct hwc_event *event)
{
    struct sampler sampler = {event, event->name};
    if (event->kind != HWC_EVENT_CORE || needs_twin(event))
        return sampler;
    sampler.precisions = hwc_event_precisions(event);
    if (!sampler.precisions.most)
        sampler.precisions.most = HWC_MOST_PRECISE;
    return sampler;
}

static void release_from(struct trial *trial, size_t first)
{
    while (trial->length > first)
        hwc_perf_close(trial->fds[--trial->length]);
}

/* False unless some core type takes the event so, and has a counter left for it. */
static bool hold_counter(struct trial *trial, const struct sampler *sampler)
{
    const struct hwc_event *event = sampler->event;
    size_t first = trial->length;
    bool is_evicted = false, is_best = false;
    for (size_t i = 0; i < event->encoding_count; i++) {
        struct perf_event_attr attr = trial_attr(event, &event->encodings[i]);
        int fd = sampler_try(sampler, &attr, 0, HWC_ANY_CPU);
        if (fd < 0)
            continue;
        *(int *)must_have(HWC_APPEND(trial->fds, trial->length)) = fd;
        is_best |= attr.precise_ip == HWC_MOST_PRECISE;
        is_evicted |= hwc_perf_read(fd, &(uint64_t){0}, sizeof(uint64_t)) <= 0;
    }
    if (is_evicted)
        release_from(trial, first);
    trial->has_best |= is_best && !is_evicted;
    return trial->length > first;
}

/* 0 if there is none. The very best needs one particular counter on some core types, and the trial
 * runs on only one of them. */
static unsigned best_spare_precision(struct trial *trial, const struct hwc_event *event)
{
    unsigned precision = HWC_MOST_PRECISE - trial->has_best;
    while (precision &&
           !hold_counter(trial, &(struct sampler){event, NULL, {precision, precision}}))
        precision--;
    return precision;
}

/* False if they must take turns. */
static bool hold_counters(struct trial *trial, const struct hwc_event_list *events)
{
    for (size_t i = 0; i < events->length; i++) {
        struct sampler sampler = sampler_for(&events->items[i]);
        if (sampler.event->kind == HWC_EVENT_CORE && !hold_counter(trial, &sampler))
            return false;
    }
    return true;
}

static bool has_name(const struct hwc_event_list *events, const char *name)
{
    for (size_t i = 0; i < events->length; i++)
        if (strcmp(events->items[i].name, name) == 0)
            return true;
    return false;
}

struct sampler *choose_samplers(const struct request *request, size_t *count)
{
    const struct hwc_event *events = request->events.items, *end = events + request->events.length;
    /* Twins get only spare counters, so that no event takes turns for their sake. */
    struct trial trial = {0};
    bool has_room = HWC_ARCH_PRECISION_PREDATES_STACK && hold_counters(&trial, &request->events);
    struct sampler *samplers = allocate(2 * request->events.length, sizeof *samplers);
    *count = 0;
    for (const struct hwc_event *event = events; event < end; event++) {
        samplers[(*count)++] = sampler_for(event);
        if (!has_room || !needs_twin(event))
            continue;
        const char *name = text_keptf("%s" HWC_TWIN_SUFFIX, event->name);
        unsigned precision =
            has_name(&request->events, name) ? 0 : best_spare_precision(&trial, event);
        if (precision)
            samplers[(*count)++] =
                (struct sampler){event, name, .precisions.most = precision, .is_twin = true};
    }
    release_from(&trial, 0);
    free(trial.fds);
    return samplers;
}
