/* What fits is found by trial on the calling thread. Only the kernel knows which counter takes
 * which event, and even it accepts groups that can never run beside the watchdog. */
#include "count/turns.h"

#include "arch/arch.h"
#include "count/attributes.h"
#include "diagnose/refusal.h"
#include "os/files.h"

#include <errno.h>

/* No turn has this number; it marks the events of a trial that is not for a turn. */
#define ON_TRIAL UINT32_MAX

/* From a trial: the kernel took the group, but others hold the counters. */
enum { CROWDED = 1 };

static bool needs_counter(const struct hwc_event *event)
{
    return event->kind == HWC_EVENT_CORE && !event->error;
}

static bool is_top_down(const struct hwc_event *event)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (hwc_arch_leads_packed(event->encodings[i].config) ||
            hwc_arch_is_packed(event->encodings[i].config))
            return true;
    return false;
}

void hwc_turn_group(const hwcount_set *set, uint32_t turn, uint32_t core_pmu,
                    struct hwc_group *group)
{
    group->length = 0;
    for (size_t i = 0; i < set->events.length; i++) {
        const struct hwc_event *event = &set->events.items[i];
        if (set->tallies[i].info.turn != turn || !needs_counter(event) ||
            !hwc_event_encoding(event, core_pmu))
            continue;
        size_t last = group->length++;
        group->events[last] = (uint16_t)i;
        if (hwc_arch_leads_packed(hwc_event_encoding(event, core_pmu)->config)) {
            group->events[last] = group->events[0];
            group->events[0] = (uint16_t)i;
        }
    }
}

/* A trial can't run on a core type that this thread is not on, so there the watchdog is acted. */
static int try_beside_watchdog(struct hwc_reader *trial, uint32_t core_pmu)
{
    long watchdog = 0;
    hwc_file_number(&watchdog, "/proc/sys/kernel/nmi_watchdog");
    struct perf_event_attr cycles = {
        .type = PERF_TYPE_HARDWARE,
        .config = (uint64_t)core_pmu << 32 | PERF_COUNT_HW_CPU_CYCLES,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_guest = 1,
    };
    return watchdog && hwc_reader_add(trial, cycles, 0, HWC_ANY_CPU) == -EINVAL ? CROWDED : 0;
}

/* Pinned, a group runs at once or is evicted at once. */
static int run_trial(struct hwc_reader *trial, uint32_t core_pmu)
{
    struct hwc_reading *reading = calloc(hwc_reader_words(trial), sizeof(uint64_t));
    if (!reading)
        return -ENOMEM;
    int result = hwc_reader_enable(trial, true);
    if (result == 0)
        result = hwc_reader_ask_kernel(trial, reading);
    if (result == 0 && reading->enabled == HWC_EVICTED)
        result = CROWDED;
    else if (result == 0 && core_pmu && !reading->running)
        result = try_beside_watchdog(trial, core_pmu);
    free(reading);
    return result;
}

static int open_trial(const hwcount_set *set, uint32_t turn, uint32_t core_pmu,
                      struct hwc_reader *trial)
{
    struct hwc_group group;
    hwc_turn_group(set, turn, core_pmu, &group);
    int result = 0;
    for (size_t i = 0; i < group.length && result == 0; i++) {
        const struct hwc_event *event = &set->events.items[group.events[i]];
        const struct hwc_encoding *first = hwc_event_encoding(event, core_pmu);
        for (size_t part = 0; part < hwc_event_width(event, first) && result == 0; part++) {
            struct perf_event_attr attr = hwc_event_attr(event, first + part);
            attr.pinned = 1;
            result = hwc_reader_add(trial, attr, 0, HWC_ANY_CPU);
        }
    }
    return result;
}

/* Gives 0, CROWDED, or the negative errno with which the kernel refused a member. */
static int try_group(const hwcount_set *set, uint32_t turn, uint32_t core_pmu)
{
    /* The set's own pinned events never give way, so every other turn must fit beside them. */
    struct hwc_reader pinned = {HWC_SOURCE_GROUP}, trial = {HWC_SOURCE_GROUP};
    if (set->first_turn_is_pinned && turn > 1 && open_trial(set, 1, core_pmu, &pinned) == 0 &&
        pinned.length)
        hwc_reader_enable(&pinned, true);
    int result = open_trial(set, turn, core_pmu, &trial);
    if (result == 0 && trial.length)
        result = run_trial(&trial, core_pmu);
    hwc_reader_close(&trial, true);
    hwc_reader_close(&pinned, true);
    return result;
}

static int try_turn(const hwcount_set *set, uint32_t turn)
{
    int worst = 0;
    for (size_t i = 0; i < set->core_pmu_count && worst >= 0; i++) {
        int result = try_group(set, turn, set->core_pmus[i]);
        worst = result ? result : worst;
    }
    return worst;
}

/* Whether two events must share a turn. */
static bool are_bound(const struct hwc_event *a, const struct hwc_event *b)
{
    if (a->modifiers.pinned && b->modifiers.pinned)
        return true;
    if (a->braces || b->braces)
        return a->braces == b->braces;
    return a == b || (is_top_down(a) && is_top_down(b));
}

/* Moves an event and those bound to it from one turn to another. */
static void move_bound(hwcount_set *set, const struct hwc_event *event, uint32_t from, uint32_t to)
{
    for (size_t i = 0; i < set->events.length; i++)
        if (set->tallies[i].info.turn == from && needs_counter(&set->events.items[i]) &&
            are_bound(event, &set->events.items[i]))
            set->tallies[i].info.turn = to;
}

static void move_all(hwcount_set *set, uint32_t turn)
{
    for (size_t i = 0; i < set->events.length; i++)
        set->tallies[i].info.turn = needs_counter(&set->events.items[i]) ? turn : 0;
}

static hwcount_error *explain(const struct hwc_event *event, int result)
{
    size_t width = hwc_event_width(event, event->encodings);
    if (result == -EINVAL && width > 1)
        return hwc_error(HWC_CAUSE_GROUP_TOO_LARGE, EINVAL,
                         "it is a sum of %zu events, which don't fit the counters at once. Fix: "
                         "count the parts that hwcount list gives, or a metric such as -M flops",
                         width);
    struct perf_event_attr attr = hwc_event_attr(event, &event->encodings[0]);
    return hwc_explain_refusal(&(struct hwc_refusal){-result, event, &attr});
}

/* Tries one event alone, and leaves it with the core types that have it. Gives the kernel's
 * negative errno if none does. */
static int try_alone(hwcount_set *set, size_t index)
{
    struct hwc_event *event = &set->events.items[index];
    struct hwc_encoding accepted[HWC_MAX_CORE_TYPES];
    size_t count = 0;
    int refusal = 0;

    set->tallies[index].info.turn = ON_TRIAL;
    for (size_t i = 0; i < event->encoding_count; i++) {
        int result = try_group(set, ON_TRIAL, event->encodings[i].core_pmu);
        /* A packed event is refused alone, and gets its trial with its leader. */
        if (result >= 0 || (result == -EINVAL && hwc_arch_is_packed(event->encodings[i].config)))
            accepted[count++] = event->encodings[i];
        else if (!refusal || result == -EMFILE)
            refusal = result;
    }
    set->tallies[index].info.turn = 0;
    if (count == 0 || refusal == -EMFILE)
        return refusal;

    event->some_cores_only |= count < event->encoding_count;
    for (event->encoding_count = 0; event->encoding_count < count; event->encoding_count++)
        event->encodings[event->encoding_count] = accepted[event->encoding_count];
    return 0;
}

static void reject_unusable(hwcount_set *set)
{
    /* Diagnosis takes longer than all the rest, and one missing PMU explains every event. */
    const hwcount_error *no_pmu = NULL;
    for (size_t i = 0; i < set->events.length; i++) {
        struct hwc_event *event = &set->events.items[i];
        if (!needs_counter(event))
            continue;
        if (no_pmu) {
            event->error = hwc_error_copy(no_pmu);
            continue;
        }
        int result = try_alone(set, i);
        if (result < 0)
            event->error = explain(event, result);
        if (event->error && event->error->cause == HWC_CAUSE_NO_PMU)
            no_pmu = event->error;
    }
}

static void reject_turn(hwcount_set *set, uint32_t turn, int result)
{
    for (size_t i = 0; i < set->events.length; i++) {
        struct hwc_event *event = &set->events.items[i];
        if (set->tallies[i].info.turn != turn)
            continue;
        set->tallies[i].info.turn = 0;
        bool bound_by_user = event->braces || event->modifiers.pinned;
        event->error = bound_by_user && (result == -EINVAL || result == -ENOSPC)
                           ? hwc_explain_oversized_group(event)
                           : explain(event, result);
    }
}

/* Neighbours in the request stay together, since ratios between them are what people look at. */
static void fill_turns(hwcount_set *set, bool pinned)
{
    uint32_t first_turn = set->turn_count + 1;
    for (size_t i = 0; i < set->events.length; i++) {
        const struct hwc_event *event = &set->events.items[i];
        if (!needs_counter(event) || set->tallies[i].info.turn || event->modifiers.pinned != pinned)
            continue;
        uint32_t turn = set->turn_count;
        if (turn >= first_turn) {
            move_bound(set, event, 0, turn);
            if (try_turn(set, turn) == 0)
                continue;
            move_bound(set, event, turn, 0);
        }
        /* A crowded turn stays: the counters may come free, and until then it says so. */
        move_bound(set, event, 0, ++turn);
        int result = try_turn(set, turn);
        if (result < 0)
            reject_turn(set, turn, result);
        else
            set->turn_count = turn;
    }
}

static void note_core_pmu(hwcount_set *set, uint32_t core_pmu)
{
    for (size_t i = 0; i < set->core_pmu_count; i++)
        if (set->core_pmus[i] == core_pmu)
            return;
    if (set->core_pmu_count < HWC_MAX_CORE_TYPES)
        set->core_pmus[set->core_pmu_count++] = core_pmu;
}

void hwc_turns_plan(hwcount_set *set)
{
    size_t count = 0, pinned = 0;
    for (size_t i = 0; i < set->events.length; i++) {
        const struct hwc_event *event = &set->events.items[i];
        if (!needs_counter(event))
            continue;
        count++;
        pinned += event->modifiers.pinned;
        for (size_t j = 0; j < event->encoding_count; j++)
            note_core_pmu(set, event->encodings[j].core_pmu);
    }
    if (count == 0)
        return;

    /* Most lists fit, and one trial settles them. */
    move_all(set, 1);
    if ((pinned == 0 || pinned == count) && try_turn(set, 1) == 0) {
        set->turn_count = 1;
        return;
    }
    move_all(set, 0);
    reject_unusable(set);
    fill_turns(set, true);
    set->first_turn_is_pinned = set->turn_count;
    fill_turns(set, false);
}
