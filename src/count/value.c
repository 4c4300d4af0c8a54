#include "count/value.h"

#include "count/cpu_value.h"
#include "count/direct.h"

/* Core types are read one after another. A thread that moves in between leaves a gap as long as
 * the read, where a lost turn takes a scheduler tick. Only a gap that hardly matters is forgiven.
 */
#define READ_SKEW_NS 100000

/* Less than a tick may all have passed in the kernel, so a 0 from it says nothing. */
#define SHORTEST_TURN_NS 1000000

static const char shared_counters[] = "it took turns with other events on the counters";
static const char never_had_counter[] = "other events had the counters all or nearly all the time";
static const char some_cores_only[] = "only some core types count it, so it is not scaled up";
static const char threads_missed[] =
    "the process kept starting threads while counting began, and some may be missing";

const char *hwcount_status_name(hwcount_status status)
{
    static const char *const names[] = {
        [HWCOUNT_UNAVAILABLE] = "unavailable", [HWCOUNT_NOT_SCHEDULED] = "not-scheduled",
        [HWCOUNT_SIMULATED] = "simulated",     [HWCOUNT_ESTIMATED] = "estimated",
        [HWCOUNT_COUNTED] = "counted",
    };
    return names[(size_t)status < HWC_LENGTH(names) ? status : HWCOUNT_UNAVAILABLE];
}

hwcount_value hwc_value_judge(hwcount_value value, bool all_cores)
{
    value.count = value.raw;
    if (value.running_ns >= value.enabled_ns) {
        value.running_ns = value.enabled_ns;
        value.status = HWCOUNT_COUNTED;
        value.coverage = 1;
        return value;
    }
    value.coverage = (double)value.running_ns / (double)value.enabled_ns;
    if (!value.running_ns || (!value.raw && value.running_ns < SHORTEST_TURN_NS)) {
        value.count = 0;
        value.status = HWCOUNT_NOT_SCHEDULED;
        value.reason = all_cores ? never_had_counter : some_cores_only;
    } else {
        value.count =
            all_cores ? hwc_scale(value.raw, value.enabled_ns, value.running_ns) : value.raw;
        value.status = HWCOUNT_ESTIMATED;
        value.reason = all_cores ? shared_counters : some_cores_only;
    }
    return value;
}

static void add_raw(hwcount_value *sum, const hwcount_value *part)
{
    sum->raw += part->raw;
    sum->enabled_ns += part->enabled_ns;
    sum->running_ns += part->running_ns;
}

hwcount_value hwcount_sum(hwcount_value a, hwcount_value b)
{
    hwcount_value worse = a.status <= b.status ? a : b, sum = {0};
    /* A part that is missing for no known length of time can't be made up for. */
    if (!hwcount_has_count(a.status) && !a.enabled_ns)
        return worse;
    if (!hwcount_has_count(b.status) && !b.enabled_ns)
        return worse;

    add_raw(&sum, &a);
    add_raw(&sum, &b);
    sum = hwc_value_judge(sum, a.reason != some_cores_only && b.reason != some_cores_only);
    if (sum.status == HWCOUNT_COUNTED) {
        sum.status = worse.status;
        sum.reason = worse.reason;
    }
    return sum;
}

static uint64_t count_between(const struct hwc_reading *from, const struct hwc_reading *to,
                              const struct hwc_place *place)
{
    const uint64_t *before = from->counts + place->position, *after = to->counts + place->position;
    uint64_t sum = place->parts ? 0 : *after - *before;
    for (size_t i = 0; place->parts && i < place->part_count; i++)
        sum += place->parts[i].weight * (after[i] - before[i]);
    return sum;
}

hwcount_value hwc_value_difference(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                   struct hwc_place place)
{
    const struct hwc_reader *reader = &after->set->readers[place.reader];
    const struct hwc_reading *from = hwc_reading_of(reader, before);
    const struct hwc_reading *to = hwc_reading_of(reader, after);
    if (from->enabled == HWC_EVICTED || to->enabled == HWC_EVICTED)
        return hwc_not_scheduled("it is pinned, and other pinned events took its counter");
    for (size_t i = 0; i == 0 || i < place.part_count; i++)
        if (to->counts[place.position + i] < from->counts[place.position + i])
            return hwc_value_out_of_order();

    /* Time off the counters is exact even when the clock's reading of the rest is not. */
    uint64_t missed = hwc_elapsed(to->enabled - to->running, from->enabled - from->running);
    uint64_t running = hwc_elapsed(to->running + hwc_direct_time_behind(reader, to),
                                   from->running + hwc_direct_time_behind(reader, from));
    return (hwcount_value){
        .status = HWCOUNT_COUNTED,
        .raw = count_between(from, to, &place),
        .enabled_ns = running + missed,
        .running_ns = running,
    };
}

/* A thread's core types share one enabled time, and each has a part of the running time. To scale
 * each on its own would count the others' work again. Advances `place` past the thread. */
static hwcount_value over_core_types(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                     const struct hwc_place **place, const struct hwc_place *end)
{
    hwcount_value sum = {.status = HWCOUNT_COUNTED};
    const struct hwc_place *first = *place;
    for (; *place < end && (*place)->site == first->site; ++*place) {
        hwcount_value part = hwc_value_difference(before, after, **place);
        if (part.status != HWCOUNT_COUNTED)
            return part;
        uint64_t shortest =
            *place == first || part.enabled_ns < sum.enabled_ns ? part.enabled_ns : sum.enabled_ns;
        add_raw(&sum, &part);
        sum.enabled_ns = shortest;
    }
    uint64_t skew = *place - first > 1 ? sum.enabled_ns / 200 : 0;
    if (sum.running_ns + (skew < READ_SKEW_NS ? skew : READ_SKEW_NS) >= sum.enabled_ns)
        sum.running_ns = sum.enabled_ns;
    return sum;
}

const struct hwc_place *hwc_first_place_from(const struct hwc_tally *tally, size_t site)
{
    size_t low = 0, high = tally->place_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tally->places[middle].site < site)
            low = middle + 1;
        else
            high = middle;
    }
    return &tally->places[low];
}

static const char *find_misuse(const hwcount_snapshot *before, const hwcount_snapshot *after,
                               size_t event)
{
    if (before->set != after->set)
        return "the snapshots belong to different sets";
    if (!before->valid || !after->valid)
        return "a snapshot was never read, or its read failed";
    if (event >= after->set->events.length)
        return "the set has no event with that index";
    return NULL;
}

static bool has_begun(const hwcount_snapshot *snapshot)
{
    const hwcount_set *set = snapshot->set;
    if (!set->has_witness)
        return true;
    const struct hwc_reading *witness =
        hwc_reading_of(&set->readers[set->reader_count - 1], snapshot);
    return set->options.flags & HWCOUNT_STOPPED ? witness->enabled : witness->counts[0];
}

hwcount_value hwc_value_check(const hwcount_snapshot **before, const hwcount_snapshot *after,
                              size_t event)
{
    if (!after)
        return hwc_unavailable("`after` is NULL");
    if (!*before)
        *before = after->set->origin;
    const char *misuse = find_misuse(*before, after, event);
    if (misuse)
        return hwc_unavailable(misuse);
    const struct hwc_tally *tally = &after->set->tallies[event];
    if (tally->info.error)
        return hwc_unavailable(tally->info.error->message);
    uint32_t turn = after->set->options.turn;
    if (turn && tally->info.turn && tally->info.turn != turn)
        return hwc_not_scheduled("it belongs to another turn");
    return hwc_value_nothing();
}

static hwcount_value over_threads(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                  size_t event, size_t first_thread, size_t end_thread)
{
    hwcount_value checked = hwc_value_check(&before, after, event);
    if (checked.status != HWCOUNT_COUNTED)
        return checked;
    const hwcount_set *set = after->set;
    const struct hwc_tally *tally = &set->tallies[event];
    if (!tally->place_count)
        return hwc_not_scheduled("its threads ended before it could be opened");
    if (!has_begun(after))
        return hwc_not_scheduled(
            "no command has run under the counters yet, or it is setuid to another user");

    hwcount_value sum = {0};
    const struct hwc_place *end = hwc_first_place_from(tally, end_thread);
    for (const struct hwc_place *place = hwc_first_place_from(tally, first_thread); place < end;) {
        hwcount_value part = over_core_types(before, after, &place, end);
        if (part.status != HWCOUNT_COUNTED)
            return part;
        add_raw(&sum, &part);
    }
    sum = hwc_value_judge(sum, !set->events.items[event].some_cores_only);
    if (set->may_miss_threads && sum.status == HWCOUNT_COUNTED) {
        sum.status = HWCOUNT_ESTIMATED;
        sum.reason = threads_missed;
    }
    return sum;
}

hwcount_value hwcount_delta(const hwcount_snapshot *before, const hwcount_snapshot *after,
                            size_t event)
{
    if (after && !hwc_set_follows_tasks(after->set))
        return hwc_value_of_machine(before, after, event);
    return over_threads(before, after, event, 0, SIZE_MAX);
}

hwcount_value hwcount_thread_delta(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                   size_t thread, size_t event)
{
    if (after && thread >= after->set->threads.length)
        return hwc_unavailable("the set has no thread with that index");
    if (after && after->set->threads.length > 1 &&
        !(after->set->options.flags & HWCOUNT_PER_THREAD))
        return hwc_unavailable("the set was opened without HWCOUNT_PER_THREAD");
    return over_threads(before, after, event, thread, thread + 1);
}
