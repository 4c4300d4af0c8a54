/* The inside of a set and its snapshots. */
#pragma once

#include "count/reader.h"
#include "events/event.h"
#include "os/process.h"

/* Where one site's count of an event, on one core type, is found in a snapshot. */
struct hwc_place {
    uint32_t site; /* the index of a thread or a CPU; if machine-wide, a socket's number */
    uint32_t reader;
    uint32_t position;
    /* For a sum: the weights of the counts from `position` on. */
    uint32_t part_count;
    const struct hwc_encoding *parts;
};

/* How one event of the set is counted. */
struct hwc_tally {
    hwcount_event_info info;
    struct hwc_place *places; /* in order of site, unless it is machine-wide */
    size_t place_count;
};

#define HWC_NO_SENTINEL UINT32_MAX

struct hwc_cpu {
    hwcount_cpu_info info;
    uint32_t core_pmu; /* as in hwc_encoding */
    uint32_t sentinel; /* the reader that shows whether it has gone offline: reader.h */
};

/* Who may read without the kernel. All of it is 0 in a forked child. */
struct hwc_access {
    /* Serial numbers of the counted thread, while the set runs. The first is for a set that is
     * just one direct reader. */
    uint64_t direct_only;
    uint64_t in_process;
    bool this_process;
};

struct hwcount_set {
    struct hwc_access *access;
    const struct hwc_counter *direct_counters;

    hwcount_options options;
    uint64_t counted_thread; /* its serial number if it opened the set for itself alone, else 0 */

    struct hwc_event_list events;
    struct hwc_tally *tallies; /* one for each event */
    uint32_t turn_count;
    bool first_turn_is_pinned;              /* and there are others */
    uint32_t core_pmus[HWC_MAX_CORE_TYPES]; /* those that the events use */
    size_t core_pmu_count;

    struct hwc_thread_ids threads;
    bool may_miss_threads;

    struct hwc_cpu *cpus;
    size_t cpu_count;
    bool has_watch; /* on which CPUs are online */
    bool wants_all_cpus;
    int watch;
    uint64_t online_digest;
    size_t box_descriptors; /* that uncore events need */
    uint64_t read_period;

    struct hwc_reader *readers;
    size_t reader_count;
    bool has_witness; /* as the last reader: attach.h */

    void *attachment; /* what a hwc_set_filler keeps until the readers are closed */
    void (*release)(void *attachment);

    size_t snapshot_words;
    hwcount_snapshot *origin;
};

struct hwcount_snapshot {
    hwcount_set *set;
    bool valid;
    bool online_changed;
    uint64_t words[];
};

/* Gives a set that has only its options its events, tallies and readers, with nothing enabled. */
typedef hwcount_error *hwc_set_filler(hwcount_set *set, const char *events);

/* hwcount_open, with any way of counting. */
hwcount_set *hwc_set_open(hwc_set_filler *filler, const char *events,
                          const hwcount_options *options, hwcount_error **error);

hwcount_error *hwc_set_make_tallies(hwcount_set *set);

static inline struct hwc_reading *hwc_reading_of(const struct hwc_reader *reader,
                                                 const hwcount_snapshot *snapshot)
{
    return (struct hwc_reading *)(snapshot->words + reader->offset);
}

static inline bool hwc_set_takes_turns(const hwcount_set *set)
{
    return set->turn_count > 1 && !set->options.turn;
}

static inline bool hwc_set_is_pinned(const hwcount_set *set)
{
    return set->options.flags & HWCOUNT_PINNED && !hwc_set_takes_turns(set);
}

static inline bool hwc_set_follows_tasks(const hwcount_set *set)
{
    return set->options.target <= HWCOUNT_COMMAND;
}

static inline bool hwc_set_inherits(const hwcount_set *set)
{
    if (!hwc_set_follows_tasks(set))
        return false;
    return set->options.target != HWCOUNT_THREAD || set->options.flags & HWCOUNT_INHERIT;
}
