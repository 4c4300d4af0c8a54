#include "count/cpu_value.h"

#include "count/polled.h"
#include "count/value.h"

static const char went_offline[] =
    "a CPU went offline and lost its counters, so any work that it did on coming back is missing";
static const char came_online[] = "a CPU came online, and its work is missing";
static const char sockets_changed[] =
    "CPUs went offline or came online, so the work of a socket may be missing";

static void doubt(hwcount_value *value, const char *reason)
{
    if (value->status == HWCOUNT_COUNTED) {
        value->status = HWCOUNT_ESTIMATED;
        value->reason = reason;
    }
}

static bool is_nothing(hwcount_value value)
{
    return value.status == HWCOUNT_COUNTED && !value.count && !value.enabled_ns;
}

hwcount_value hwcount_add(hwcount_value a, hwcount_value b)
{
    hwcount_value sum = a.status <= b.status ? a : b, better = a.status <= b.status ? b : a;
    if (sum.status == HWCOUNT_UNAVAILABLE || is_nothing(better))
        return sum;
    if (!hwcount_has_count(sum.status) && hwcount_has_count(better.status)) {
        sum.count = 0;
        sum.status = better.status < HWCOUNT_ESTIMATED ? better.status : HWCOUNT_ESTIMATED;
        /* A part with no known length is taken to be as long as the rest. */
        sum.enabled_ns = sum.enabled_ns ? sum.enabled_ns : better.enabled_ns;
    }
    /* Energy, in units of 2^-32 J, gets there in months. */
    if (hwcount_has_count(better.status) &&
        __builtin_add_overflow(sum.count, better.count, &sum.count))
        return hwc_unavailable("the sum does not fit in 64 bits");
    sum.raw += better.raw;
    sum.enabled_ns += better.enabled_ns;
    sum.running_ns += better.running_ns;
    if (sum.enabled_ns)
        sum.coverage = (double)sum.running_ns / (double)sum.enabled_ns;
    return sum;
}

static const struct hwc_reading *sentinel_of(const hwcount_snapshot *snapshot, size_t cpu)
{
    const hwcount_set *set = snapshot->set;
    return hwc_reading_of(&set->readers[set->cpus[cpu].sentinel], snapshot);
}

static bool is_lost(const hwcount_snapshot *snapshot, size_t cpu)
{
    return snapshot->set->cpus[cpu].sentinel != HWC_NO_SENTINEL &&
           hwc_reading_is_orphaned(sentinel_of(snapshot, cpu));
}

bool hwcount_cpus_changed(const hwcount_snapshot *snapshot)
{
    if (!snapshot || !snapshot->valid)
        return false;
    for (size_t cpu = 0; cpu < snapshot->set->cpu_count; cpu++)
        if (is_lost(snapshot, cpu))
            return true;
    return snapshot->online_changed;
}

static hwcount_value of_place(const hwcount_snapshot *before, const hwcount_snapshot *after,
                              size_t event, struct hwc_place place)
{
    const hwcount_set *set = after->set;
    const struct hwc_reader *reader = &set->readers[place.reader];
    if (reader->polled)
        return hwc_polled_value(reader->polled, hwc_reading_of(reader, before),
                                hwc_reading_of(reader, after));
    hwcount_value value = hwc_value_difference(before, after, place);
    if (value.status != HWCOUNT_COUNTED)
        return value;
    /* What needs no counter loses no time, whatever the cgroup's clock says: attach.c. */
    if (set->options.target == HWCOUNT_CGROUP && set->events.items[event].kind != HWC_EVENT_CORE)
        value.running_ns = value.enabled_ns;
    return hwc_value_judge(value, true);
}

static hwcount_value of_cpu(const hwcount_snapshot *before, const hwcount_snapshot *after,
                            size_t cpu, size_t event)
{
    const struct hwc_tally *tally = &after->set->tallies[event];
    if (is_lost(before, cpu))
        return hwc_not_scheduled(went_offline);

    const struct hwc_place *place = tally->place_count ? hwc_first_place_from(tally, cpu) : NULL;
    hwcount_value value = place && place < tally->places + tally->place_count && place->site == cpu
                              ? of_place(before, after, event, *place)
                              : hwc_not_scheduled("only some core types count it");
    /* The sentinel needs no counter, so it knows how long the target ran there. */
    if (value.status == HWCOUNT_NOT_SCHEDULED && !value.enabled_ns) {
        value.enabled_ns = sentinel_of(after, cpu)->enabled - sentinel_of(before, cpu)->enabled;
        if (!value.enabled_ns)
            value = hwc_value_nothing();
    }
    if (is_lost(after, cpu))
        doubt(&value, went_offline);
    return value;
}

hwcount_value hwcount_cpu_delta(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                size_t cpu, size_t event)
{
    hwcount_value checked = hwc_value_check(&before, after, event);
    if (checked.status != HWCOUNT_COUNTED)
        return checked;
    if (cpu >= after->set->cpu_count)
        return hwc_unavailable("the set has no CPU with that index");
    if (after->set->tallies[event].info.machine_wide)
        return hwc_unavailable("it belongs to a socket, and no one CPU or core has a share");
    return of_cpu(before, after, cpu, event);
}

enum { ALL_SOCKETS = -1 };

static hwcount_value over_boxes(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                int socket, size_t event)
{
    const struct hwc_tally *tally = &after->set->tallies[event];
    hwcount_value sum = hwc_value_nothing();
    size_t boxes = 0;
    for (size_t i = 0; i < tally->place_count; i++) {
        if (socket == ALL_SOCKETS || tally->places[i].site == (uint32_t)socket) {
            sum = hwcount_add(sum, of_place(before, after, event, tally->places[i]));
            boxes++;
        }
    }
    if (after->online_changed)
        doubt(&sum, sockets_changed);
    return boxes ? sum : hwc_unavailable("that socket has no unit that counts it");
}

static hwcount_value over_cpus(const hwcount_snapshot *before, const hwcount_snapshot *after,
                               int socket, size_t event)
{
    const hwcount_set *set = after->set;
    hwcount_value sum = hwc_value_nothing();
    size_t cpus = 0;
    for (size_t cpu = 0; cpu < set->cpu_count; cpu++) {
        if (socket == ALL_SOCKETS || set->cpus[cpu].info.socket == socket) {
            sum = hwcount_add(sum, of_cpu(before, after, cpu, event));
            cpus++;
        }
    }
    if (after->online_changed && set->wants_all_cpus)
        doubt(&sum, came_online);
    return cpus ? sum : hwc_unavailable("the set has no CPU on that socket");
}

static hwcount_value of_sockets(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                int socket, size_t event)
{
    hwcount_value checked = hwc_value_check(&before, after, event);
    if (checked.status != HWCOUNT_COUNTED)
        return checked;
    return after->set->tallies[event].info.machine_wide ? over_boxes(before, after, socket, event)
                                                        : over_cpus(before, after, socket, event);
}

hwcount_value hwcount_socket_delta(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                   int socket, size_t event)
{
    return socket < 0 ? hwc_unavailable("no socket has a negative number")
                      : of_sockets(before, after, socket, event);
}

hwcount_value hwc_value_of_machine(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                   size_t event)
{
    return of_sockets(before, after, ALL_SOCKETS, event);
}
