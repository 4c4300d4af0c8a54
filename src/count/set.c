/* The life of a set: open, start, stop, close. */
#include "count/set.h"

#include "base/options.h"
#include "count/attach.h"
#include "count/attributes.h"
#include "count/direct.h"
#include "count/machine.h"
#include "count/mapped.h"
#include "count/target.h"
#include "count/turns.h"
#include "diagnose/refusal.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum {
    KNOWN_FLAGS = HWCOUNT_INHERIT | HWCOUNT_ALLOW_MISSING | HWCOUNT_STOPPED |
                  HWCOUNT_SYSCALL_READS | HWCOUNT_PER_THREAD | HWCOUNT_PINNED,
};

/* Each exec starts such a set's counters, and to start them otherwise would count the caller. */
static bool counts_launches(const hwcount_options *options)
{
    return options->target == HWCOUNT_COMMAND && !options->id;
}

static hwcount_error *take_options(hwcount_options *options, const hwcount_options *given)
{
    hwcount_error *error = hwc_options_take(options, sizeof *options, given);
    if (error)
        return error;
    if (options->flags & ~(uint32_t)KNOWN_FLAGS || options->target > HWCOUNT_UNCORE)
        return hwc_options_unknown();
    if (counts_launches(options) && options->flags & HWCOUNT_STOPPED)
        return HWC_BAD_ARGUMENT("a set for the commands that a thread launches can't be stopped. "
                                "Fix: give a child's id");
    if (options->id < 0)
        return HWC_BAD_ARGUMENT("%d is not the id of a thread or a process", options->id);
    if (options->target <= HWCOUNT_COMMAND ? options->cpus != NULL : options->id != 0)
        return HWC_BAD_ARGUMENT("options.id is for tasks, and options.cpus for CPUs and cgroups");
    if (options->cgroup && options->target != HWCOUNT_CGROUP)
        return HWC_BAD_ARGUMENT("options.cgroup needs the target HWCOUNT_CGROUP");
    return NULL;
}

hwcount_error *hwc_set_make_tallies(hwcount_set *set)
{
    set->tallies = calloc(set->events.length, sizeof *set->tallies);
    if (!set->tallies)
        return hwc_error_no_memory();
    for (size_t i = 0; i < set->events.length; i++)
        set->tallies[i].info = hwc_event_info(&set->events.items[i]);
    return NULL;
}

static hwcount_error *find_mismatch(const struct hwc_event *event, hwcount_target target)
{
    const char *problem = NULL;
    if (hwc_event_needs_precision(event))
        problem =
            "it works only while it is sampled precisely, and would read 0. Fix: count loads, "
            "or give it to hwcount record";
    else if (!hwc_event_is_machine_wide(event))
        problem = target == HWCOUNT_UNCORE ? "it is not an uncore or energy event" : NULL;
    else if (target != HWCOUNT_CPUS && target != HWCOUNT_UNCORE)
        problem = "it belongs to whole sockets, and can't follow a thread, a process or a cgroup";
    else if (~hwc_event_modes(event) & (HWC_MODE_USER | HWC_MODE_KERNEL))
        problem = "its counter can't tell modes apart. Fix: name no mode";
    return problem ? hwc_error(HWC_CAUSE_UNSUPPORTED, EINVAL, "%s", problem) : NULL;
}

static hwcount_error *take_events(hwcount_set *set, const char *text)
{
    if (!text)
        return HWC_BAD_ARGUMENT("the list of events is NULL");
    hwcount_error *error = hwc_events_parse_for(NULL, text, &set->events);
    if (error || (error = hwc_set_make_tallies(set)))
        return error;

    for (size_t i = 0; i < set->events.length; i++) {
        struct hwc_event *event = &set->events.items[i];
        if (!event->error) {
            event->error = find_mismatch(event, set->options.target);
        } else if (event->error->cause == HWC_CAUSE_NO_PMU) {
            hwcount_error_free(event->error);
            event->error = hwc_explain_no_pmu();
        }
    }
    return hwc_set_follows_tasks(set) ? NULL : hwc_machine_prepare(set);
}

static hwcount_error *check_missing(hwcount_set *set)
{
    for (size_t i = 0; i < set->events.length; i++) {
        struct hwc_event *event = &set->events.items[i];
        hwcount_error *error = event->error;
        if (error && (error->cause == HWC_CAUSE_NO_MEMORY ||
                      !(set->options.flags & HWCOUNT_ALLOW_MISSING))) {
            event->error = NULL;
            return hwc_error_within(error, "cannot count %s", event->name);
        }
    }
    return NULL;
}

static hwcount_error *plan(hwcount_set *set)
{
    hwc_turns_plan(set);
    hwcount_error *error = check_missing(set);
    if (!error && set->options.turn > 1 && set->options.turn > set->turn_count)
        return HWC_BAD_ARGUMENT("there is no turn %u: these events take %u", set->options.turn,
                                set->turn_count);
    return error;
}

static hwcount_error *make_room_to_read(hwcount_set *set)
{
    for (size_t i = 0; i < set->reader_count; i++) {
        set->readers[i].offset = set->snapshot_words;
        set->snapshot_words += hwc_reader_words(&set->readers[i]);
    }
    set->origin = hwcount_snapshot_new(set);
    set->access = hwc_wiped_on_fork_new(sizeof *set->access);
    if (!set->origin || !set->access)
        return hwc_error_no_memory();
    set->origin->valid = true;
    set->access->this_process = true;
    return NULL;
}

static void allow_reads_in_process(hwcount_set *set)
{
    const struct hwc_reader *first = set->readers;
    bool direct_only = set->reader_count == 1 && first->source == HWC_SOURCE_DIRECT && !first->pace;
    set->direct_counters = direct_only ? first->counters : NULL;
    set->access->direct_only = direct_only ? set->counted_thread : 0;
    set->access->in_process = set->counted_thread;
}

/* Makes the system calls now that the first read would otherwise need. */
static void anchor_clocks(hwcount_set *set)
{
    for (size_t i = 0; i < set->reader_count; i++) {
        struct hwc_reader *reader = &set->readers[i];
        uint64_t clock;
        if (reader->source == HWC_SOURCE_CLOCK)
            hwc_mapped_clock(reader, &clock, NULL);
        else if (reader->pace)
            hwc_direct_align_pace(reader);
    }
}

/* Hardware readers come first. They start last and stop first, to see the least of this. */
int hwcount_start(hwcount_set *set)
{
    if (!set || counts_launches(&set->options))
        return -EINVAL;
    if (!set->access->this_process)
        return -ECHILD;
    for (size_t i = set->reader_count; i-- > 0;) {
        int result = hwc_reader_enable(&set->readers[i], true);
        if (result < 0)
            return result;
    }
    if (set->counted_thread == hwc_thread_serial)
        anchor_clocks(set);
    allow_reads_in_process(set);
    return 0;
}

int hwcount_stop(hwcount_set *set)
{
    if (!set || counts_launches(&set->options))
        return -EINVAL;
    if (!set->access->this_process)
        return -ECHILD;
    set->access->direct_only = set->access->in_process = 0;
    int result = 0;
    for (size_t i = 0; i < set->reader_count && result == 0; i++)
        result = hwc_reader_enable(&set->readers[i], false);
    return result;
}

int hwcount_reset(hwcount_set *set)
{
    return set ? hwcount_read(set, set->origin) : -EINVAL;
}

static void choose_faster_read(hwcount_set *set)
{
    bool is_slower = false;
    for (size_t i = 0; i < set->reader_count && !is_slower; i++) {
        const struct hwc_reader *reader = &set->readers[i];
        is_slower = reader->source == HWC_SOURCE_DIRECT &&
                    hwc_direct_is_slower(reader, hwc_reading_of(reader, set->origin));
    }
    for (size_t i = 0; i < set->reader_count && is_slower; i++)
        if (set->readers[i].source == HWC_SOURCE_DIRECT)
            hwc_direct_abandon(&set->readers[i]);
}

/* Runs the counters once to choose how they are read, and to fault in all that reading touches. */
static int start_on_own_thread(hwcount_set *set)
{
    int result = hwcount_start(set);
    if (result < 0)
        return result;
    choose_faster_read(set);
    allow_reads_in_process(set);
    result = hwcount_reset(set);
    if (result == 0 && set->options.flags & HWCOUNT_STOPPED)
        result = hwcount_stop(set);
    return result < 0 ? result : hwcount_reset(set);
}

static hwcount_error *begin_counting(hwcount_set *set)
{
    int result = 0;
    if (set->counted_thread)
        result = start_on_own_thread(set);
    else if (set->options.target != HWCOUNT_COMMAND && !(set->options.flags & HWCOUNT_STOPPED))
        result = hwcount_start(set);
    if (result < 0)
        return hwc_error(HWC_CAUSE_SYSTEM, -result, "cannot start counting: %s", strerror(-result));
    return NULL;
}

static hwcount_method method_of(const hwcount_set *set, const struct hwc_tally *tally)
{
    if (tally->info.error || !tally->place_count)
        return HWCOUNT_READ_NONE;
    switch (set->readers[tally->places[0].reader].source) {
    case HWC_SOURCE_GROUP:
    case HWC_SOURCE_MEMBERS:
    case HWC_SOURCE_CPU:
    case HWC_SOURCE_POLLED:
        return HWCOUNT_READ_SYSCALL;
    case HWC_SOURCE_DIRECT:
        return HWCOUNT_READ_DIRECT;
    default:
        return HWCOUNT_READ_MAPPED;
    }
}

static hwcount_error *fill_from_kernel(hwcount_set *set, const char *events)
{
    hwcount_error *error;
    if ((error = take_events(set, events)) || (error = check_missing(set)) || (error = plan(set)) ||
        (error = hwc_target_attach(set)))
        return error;
    return check_missing(set);
}

static hwcount_error *fill(hwcount_set *set, hwc_set_filler *filler, const char *events,
                           const hwcount_options *options)
{
    hwcount_error *error = take_options(&set->options, options);
    if (error)
        return error;
    if (hwc_set_follows_tasks(set) && !hwc_set_inherits(set) &&
        (!set->options.id || set->options.id == hwc_thread_id()))
        set->counted_thread = hwc_thread_serial_assign();

    if ((error = filler(set, events)) || (error = make_room_to_read(set)) ||
        (error = begin_counting(set)))
        return error;

    for (size_t i = 0; i < set->events.length; i++) {
        set->tallies[i].info.error = set->events.items[i].error;
        set->tallies[i].info.method = method_of(set, &set->tallies[i]);
    }
    return NULL;
}

hwcount_set *hwcount_open(const char *events, const hwcount_options *options, hwcount_error **error)
{
    return hwc_set_open(fill_from_kernel, events, options, error);
}

hwcount_set *hwc_set_open(hwc_set_filler *filler, const char *events,
                          const hwcount_options *options, hwcount_error **error)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    hwcount_set *set = calloc(1, sizeof *set);
    hwcount_error *failure = set ? fill(set, filler, events, options) : hwc_error_no_memory();
    pthread_setcancelstate(cancellation, NULL);
    if (failure)
        hwcount_close(set);
    hwc_error_deliver(failure, error);
    return failure ? NULL : set;
}

void hwcount_close(hwcount_set *set)
{
    if (!set)
        return;
    hwc_detach(set, !set->access || set->access->this_process);
    if (set->release)
        set->release(set->attachment);
    for (size_t i = 0; set->tallies && i < set->events.length; i++)
        free(set->tallies[i].places);
    free(set->tallies);
    free(set->readers);
    free(set->threads.items);
    free(set->cpus);
    if (set->has_watch)
        close(set->watch);
    hwc_events_free(&set->events);
    hwcount_snapshot_free(set->origin);
    hwc_wiped_on_fork_free(set->access, sizeof *set->access);
    free(set);
}

size_t hwcount_event_count(const hwcount_set *set)
{
    return set ? set->events.length : 0;
}

const hwcount_event_info *hwcount_event(const hwcount_set *set, size_t event)
{
    return event < hwcount_event_count(set) ? &set->tallies[event].info : NULL;
}

size_t hwcount_turn_count(const hwcount_set *set)
{
    return set ? set->turn_count : 0;
}

size_t hwcount_thread_count(const hwcount_set *set)
{
    return set ? set->threads.length : 0;
}

int hwcount_thread_id(const hwcount_set *set, size_t thread)
{
    return thread < hwcount_thread_count(set) ? set->threads.items[thread] : 0;
}

size_t hwcount_cpu_count(const hwcount_set *set)
{
    return set ? set->cpu_count : 0;
}

const hwcount_cpu_info *hwcount_cpu(const hwcount_set *set, size_t cpu)
{
    return cpu < hwcount_cpu_count(set) ? &set->cpus[cpu].info : NULL;
}
