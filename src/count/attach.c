#include "count/attach.h"

#include "arch/arch.h"
#include "base/array.h"
#include "count/attributes.h"
#include "count/direct.h"
#include "count/mapped.h"
#include "count/turns.h"
#include "diagnose/refusal.h"
#include "os/cpus.h"

#include <errno.h>
#include <string.h>

struct attachment {
    hwcount_set *set;
    pid_t thread;
    struct hwc_cpu *cpu; /* NULL for a thread */
    uint32_t site;
    size_t site_count;
    bool maps; /* the thread reads its own counters, so mapping them pays */
};

/* Adds what the target, as opposed to the event, asks of the kernel. */
static struct perf_event_attr for_target(const hwcount_set *set, struct perf_event_attr attr)
{
    attr.inherit = hwc_set_inherits(set);
    attr.enable_on_exec =
        set->options.target == HWCOUNT_COMMAND && !(set->options.flags & HWCOUNT_STOPPED);
    return attr;
}

static struct hwc_reader empty_group(const hwcount_set *set)
{
    if (!hwc_set_follows_tasks(set))
        return (struct hwc_reader){HWC_SOURCE_CPU};
    return (struct hwc_reader){hwc_set_inherits(set) ? HWC_SOURCE_MEMBERS : HWC_SOURCE_GROUP};
}

/* Notes that an event is at `position` in the reader that will be kept next. */
static hwcount_error *add_place(hwcount_set *set, size_t event, uint32_t site, size_t position)
{
    struct hwc_tally *tally = &set->tallies[event];
    struct hwc_place *place = HWC_APPEND(tally->places, tally->place_count);
    if (!place)
        return hwc_error_no_memory();
    *place = (struct hwc_place){site, (uint32_t)set->reader_count, (uint32_t)position};
    return NULL;
}

/* Moves a reader into the set even after an `error`, since places may refer to it. */
static hwcount_error *keep(hwcount_set *set, struct hwc_reader *reader, hwcount_error *error)
{
    bool is_open = reader->length || reader->polled;
    struct hwc_reader *kept = is_open ? HWC_APPEND(set->readers, set->reader_count) : NULL;
    if (kept) {
        *kept = *reader;
        return error;
    }
    if (is_open && !error)
        error = hwc_error_no_memory();
    hwc_reader_close(reader, true);
    return error;
}

hwcount_error *hwc_attach_reader(hwcount_set *set, struct hwc_reader *reader, size_t event,
                                 uint32_t site)
{
    return keep(set, reader, add_place(set, event, site, 0));
}

hwcount_error *hwc_attach_blame(struct hwc_event *event, hwcount_error *error)
{
    if (!error || error->cause == HWC_CAUSE_NO_TARGET || error->cause == HWC_CAUSE_FD_LIMIT ||
        error->cause == HWC_CAUSE_NO_MEMORY)
        return error;
    hwcount_error_free(event->error);
    event->error = error;
    return NULL;
}

/* Whether it is to be opened on each thread or CPU. */
static bool is_for_sites(const struct hwc_event *event)
{
    return !event->error && !hwc_event_is_machine_wide(event);
}

static int add_counter(const struct attachment *to, struct hwc_reader *reader,
                       struct perf_event_attr attr)
{
    return hwc_reader_add(reader, attr, to->thread, to->cpu ? to->cpu->info.id : HWC_ANY_CPU);
}

/* Before Linux 6.2, a cgroup's hardware and software events leave the CPU one kind after the other,
 * and their one clock runs until both have. The kind that came last leaves first, and seems to have
 * lost that time. Members come when they are opened, but a leader only when it is enabled. So a
 * lone hardware event gets a companion, and the loss is always the software events'. */
static bool wants_companion(const hwcount_set *set)
{
    return set->options.target == HWCOUNT_CGROUP && set->turn_count && !hwc_set_takes_turns(set);
}

/* For the whole set, at most. */
static size_t descriptors_needed(const struct attachment *to)
{
    const hwcount_set *set = to->set;
    size_t each = to->cpu ? HWC_SENTINEL_LENGTH + (size_t)wants_companion(set) : 0;
    for (size_t i = 0; i < set->events.length; i++)
        if (is_for_sites(&set->events.items[i]))
            each += to->cpu ? 1 : set->events.items[i].encoding_count;
    return to->site_count * each + set->box_descriptors;
}

static const struct perf_event_attr nothing = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};

static bool is_offline(const struct attachment *to)
{
    struct hwc_reader trial = empty_group(to->set);
    int result = to->cpu ? add_counter(to, &trial, nothing) : 0;
    hwc_reader_close(&trial, true);
    return result == -ENODEV;
}

static hwcount_error *refuse(const struct attachment *to, struct hwc_event *event,
                             const struct perf_event_attr *attr, int result)
{
    if (result == -ENODEV && is_offline(to))
        return hwc_error(HWC_CAUSE_NO_TARGET, ENODEV, "CPU %d went offline", to->cpu->info.id);
    struct hwc_refusal refusal = {-result, event, attr, to->thread, descriptors_needed(to)};
    return hwc_attach_blame(event, hwc_explain_refusal(&refusal));
}

/* PMUs such as msr can't tell modes apart, and refuse to be asked. */
static bool may_need_all_modes(const struct hwc_event *event)
{
    unsigned modes = event->modifiers.modes, both = HWC_MODE_USER | HWC_MODE_KERNEL;
    return event->kind == HWC_EVENT_OTHER_PMU && (!modes || (modes & both) == both);
}

static hwcount_error *add_member(const struct attachment *to, struct hwc_reader *reader,
                                 size_t index, struct perf_event_attr attr)
{
    struct hwc_event *event = &to->set->events.items[index];
    size_t position = reader->length;
    attr = for_target(to->set, attr);
    int result = add_counter(to, reader, attr);
    if (result == -EINVAL && may_need_all_modes(event)) {
        attr.exclude_kernel = attr.exclude_hv = 0;
        result = add_counter(to, reader, attr);
        to->set->tallies[index].info.mode = hwc_modes_name(HWC_MODE_ALL);
    }
    return result < 0 ? refuse(to, event, &attr, result)
                      : add_place(to->set, index, to->site, position);
}

/* If the thread starts another while its group is half open, the kernel may swap their counters as
 * equals, and then refuses the rest of the group. One that is not inherited keeps them unequal. */
static void prevent_swap(const struct attachment *to, struct hwc_reader *guard,
                         struct perf_event_attr attr)
{
    if (hwc_set_inherits(to->set) && to->set->options.target != HWCOUNT_COMMAND)
        add_counter(to, guard, attr);
}

/* Follows add_member for the first part of a sum. */
static hwcount_error *add_other_parts(const struct attachment *to, struct hwc_reader *reader,
                                      size_t index, const struct hwc_encoding *first,
                                      struct perf_event_attr attr)
{
    struct hwc_event *event = &to->set->events.items[index];
    struct hwc_tally *tally = &to->set->tallies[index];
    struct hwc_place *place = &tally->places[tally->place_count - 1];
    place->parts = first;
    attr = for_target(to->set, attr);
    for (place->part_count = 1; place->part_count < hwc_event_width(event, first);
         place->part_count++) {
        attr.config = first[place->part_count].config;
        int result = add_counter(to, reader, attr);
        if (result < 0)
            return refuse(to, event, &attr, result);
    }
    return NULL;
}

static hwcount_error *attach_group(const struct attachment *to, uint32_t turn, uint32_t core_pmu)
{
    struct hwc_group group;
    hwc_turn_group(to->set, turn, core_pmu, &group);

    /* With several core types, a thread may move between choosing a counter and reading it, to a
     * core that faults on it. */
    bool direct = to->maps && !core_pmu;
    struct hwc_reader reader = empty_group(to->set), guard = {HWC_SOURCE_GROUP};
    hwcount_error *error = NULL;
    for (size_t i = 0; i < group.length && !error; i++) {
        const struct hwc_event *event = &to->set->events.items[group.events[i]];
        const struct hwc_encoding *encoding = hwc_event_encoding(event, core_pmu);
        struct perf_event_attr attr = hwc_event_attr(event, encoding);
        attr.pinned |= hwc_set_is_pinned(to->set);
        direct = direct && !hwc_arch_is_packed(attr.config) && hwc_arch_request_direct(&attr);
        if ((group.length > 1 || encoding->is_part) && !reader.length && !guard.length)
            prevent_swap(to, &guard, attr);
        error = add_member(to, &reader, group.events[i], attr);
        if (encoding->is_part && !error && !event->error)
            error = add_other_parts(to, &reader, group.events[i], encoding, attr);
    }
    hwc_reader_close(&guard, true);
    if (reader.length == 1 && wants_companion(to->set))
        add_counter(to, &reader, nothing);
    if (direct && reader.length && !error)
        hwc_direct_adopt(&reader);
    return keep(to->set, &reader, error);
}

static hwcount_error *attach_turns(const struct attachment *to)
{
    const hwcount_set *set = to->set;
    hwcount_error *error = NULL;
    for (uint32_t turn = 1; turn <= set->turn_count && !error; turn++)
        if (!set->options.turn || set->options.turn == turn)
            for (size_t i = 0; i < set->core_pmu_count && !error; i++)
                if (!to->cpu || to->cpu->core_pmu == set->core_pmus[i])
                    error = attach_group(to, turn, set->core_pmus[i]);
    return error;
}

static int open_mapped(const struct hwc_event *event, struct hwc_reader *reader)
{
    struct perf_event_attr attr = hwc_event_attr(event, &event->encodings[0]);
    if (hwc_event_is_clock(event))
        return hwc_mapped_open_clock(reader, attr.config);
    if (hwc_event_is_fault(event))
        return hwc_mapped_open_faults(reader, attr);
    if (hwc_event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES))
        return hwc_mapped_open_switches(reader, &attr, 0, NULL);
    return -ENOTSUP;
}

/* Opens those events that get a reader to themselves. Inherited ones gain nothing from a group. */
static hwcount_error *attach_single(const struct attachment *to, size_t index)
{
    const struct hwc_event *event = &to->set->events.items[index];
    struct hwc_reader reader = empty_group(to->set);
    hwcount_error *error = NULL;
    if (event->kind == HWC_EVENT_OTHER_PMU || hwc_set_inherits(to->set))
        error = add_member(to, &reader, index, hwc_event_attr(event, &event->encodings[0]));
    else if (to->maps && open_mapped(event, &reader) == 0)
        error = add_place(to->set, index, to->site, 0);
    return keep(to->set, &reader, error);
}

static bool is_waiting(const struct attachment *to, size_t index)
{
    const struct hwc_event *event = &to->set->events.items[index];
    const struct hwc_tally *tally = &to->set->tallies[index];
    return is_for_sites(event) && event->kind != HWC_EVENT_CORE &&
           !(tally->place_count && tally->places[tally->place_count - 1].site == to->site);
}

static bool has_anything_to_count(const hwcount_set *set)
{
    for (size_t i = 0; i < set->events.length; i++)
        if (is_for_sites(&set->events.items[i]))
            return true;
    return false;
}

static hwcount_error *make_sentinel(const struct attachment *to, struct hwc_reader *reader)
{
    struct hwc_event padding = {.kind = HWC_EVENT_SOFTWARE};
    hwcount_error *error = NULL;
    to->cpu->sentinel = (uint32_t)to->set->reader_count;
    while (reader->length < HWC_SENTINEL_LENGTH && !error && !padding.error) {
        int result = add_counter(to, reader, nothing);
        error = result < 0 ? refuse(to, &padding, &nothing, result) : NULL;
    }
    return error ? error : padding.error;
}

/* Software events need no counter, so they stay out of hardware groups and always count. */
static hwcount_error *attach_software(const struct attachment *to)
{
    hwcount_set *set = to->set;
    hwcount_error *error = NULL;
    for (size_t i = 0; i < set->events.length && !error; i++)
        if (is_waiting(to, i))
            error = attach_single(to, i);

    struct hwc_reader rest = empty_group(set);
    for (size_t i = 0; i < set->events.length && !error; i++) {
        const struct hwc_event *event = &set->events.items[i];
        if (is_waiting(to, i))
            error = add_member(to, &rest, i, hwc_event_attr(event, &event->encodings[0]));
    }
    if (to->cpu && !error && has_anything_to_count(set))
        error = make_sentinel(to, &rest);
    return keep(set, &rest, error);
}

hwcount_error *hwc_attach_thread(hwcount_set *set, pid_t thread, size_t thread_count)
{
    struct attachment to = {
        .set = set,
        .thread = thread,
        .site = (uint32_t)set->threads.length,
        .site_count = thread_count,
        .maps = set->counted_thread && !(set->options.flags & HWCOUNT_SYSCALL_READS),
    };
    pid_t *id = HWC_APPEND(set->threads.items, set->threads.length);
    if (!id)
        return hwc_error_no_memory();
    *id = thread ? thread : hwc_thread_id();

    size_t readers_before = set->reader_count;
    hwcount_error *error = attach_turns(&to);
    if (!error)
        error = attach_software(&to);
    if (error && set->reader_count == readers_before)
        set->threads.length--;
    return error;
}

hwcount_error *hwc_attach_cpu(hwcount_set *set, pid_t task, uint32_t index)
{
    struct attachment to = {set, task, &set->cpus[index], index, set->cpu_count};
    hwcount_error *error = attach_turns(&to);
    return error ? error : attach_software(&to);
}

static bool shares_group(const struct hwc_event *leader, const struct hwc_event *event)
{
    return event == leader || (leader->braces && event->braces == leader->braces &&
                               event->kind == leader->kind && !strcmp(event->boxes, leader->boxes));
}

hwcount_error *hwc_attach_box(hwcount_set *set, size_t event, uint32_t type, hwcount_cpu_info cpu)
{
    size_t cpus = set->options.target == HWCOUNT_UNCORE ? 0 : set->cpu_count;
    struct attachment to = {set, HWC_ANY_TASK, &(struct hwc_cpu){cpu}, (uint32_t)cpu.socket, cpus};
    struct hwc_reader reader = empty_group(set);
    hwcount_error *error = NULL;
    for (size_t i = event; i < set->events.length && !error; i++) {
        const struct hwc_event *member = &set->events.items[i];
        if (member->error || !shares_group(&set->events.items[event], member))
            continue;
        /* A box refuses to be told of modes at all. */
        const struct hwc_encoding *code = member->encodings;
        error = add_member(&to, &reader, i,
                           (struct perf_event_attr){type, .config = code->config,
                                                    .config1 = code->config1,
                                                    .config2 = code->config2});
    }
    return keep(set, &reader, error);
}

static void close_readers_from(hwcount_set *set, size_t first, bool mapped)
{
    while (set->reader_count > first)
        hwc_reader_close(&set->readers[--set->reader_count], mapped);
}

static hwcount_error *explain_rings(const hwcount_set *set, const struct hwc_event *event,
                                    int result)
{
    size_t rings = set->threads.length * (hwc_set_inherits(set) ? (size_t)hwc_cpu_limit() : 1);
    if (result == -ENOBUFS)
        return hwc_explain_locked_memory(rings);
    struct perf_event_attr user_mode = {.exclude_kernel = 1};
    return hwc_explain_refusal(
        &(struct hwc_refusal){-result, event, &user_mode, set->options.id, rings});
}

static hwcount_error *attach_rings(hwcount_set *set, size_t index)
{
    struct hwc_event *event = &set->events.items[index];
    struct perf_event_attr target = for_target(set, (struct perf_event_attr){0});
    size_t first = set->reader_count;
    set->tallies[index].place_count = 0;

    for (uint32_t i = 0; i < set->threads.length; i++) {
        bool shares = set->reader_count > first && !(set->options.flags & HWCOUNT_PER_THREAD);
        struct hwc_reader reader;
        int result = hwc_mapped_open_switches(&reader, &target, set->threads.items[i],
                                              shares ? &set->readers[first] : NULL);
        if (result == -ESRCH)
            continue;
        if (result < 0) {
            close_readers_from(set, first, true);
            set->tallies[index].place_count = 0;
            hwcount_error_free(event->error);
            event->error = explain_rings(set, event, result);
            return NULL;
        }
        hwcount_error *error = keep(set, &reader, add_place(set, index, i, 0));
        if (error)
            return error;
    }
    hwcount_error_free(event->error);
    event->error = NULL;
    return NULL;
}

hwcount_error *hwc_attach_switch_rings(hwcount_set *set)
{
    hwcount_error *error = NULL;
    for (size_t i = 0; i < set->events.length && !error; i++) {
        const struct hwc_event *event = &set->events.items[i];
        if (hwc_event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) && event->error &&
            event->error->cause == HWC_CAUSE_PARANOID &&
            !(set->options.flags & HWCOUNT_SYSCALL_READS))
            error = attach_rings(set, i);
    }
    return error;
}

hwcount_error *hwc_attach_witness(hwcount_set *set)
{
    if (!set->reader_count)
        return NULL;
    struct hwc_event event = {.kind = HWC_EVENT_SOFTWARE};
    struct hwc_encoding faults = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS};
    struct perf_event_attr attr = for_target(set, hwc_event_attr(&event, &faults));
    struct hwc_reader reader = empty_group(set);
    int result = hwc_reader_add(&reader, attr, set->options.id, HWC_ANY_CPU);
    if (result < 0)
        return hwc_explain_refusal(&(struct hwc_refusal){-result, &event, &attr, set->options.id});
    set->has_witness = true;
    return keep(set, &reader, NULL);
}

void hwc_detach(hwcount_set *set, bool mapped)
{
    close_readers_from(set, 0, mapped);
    for (size_t i = 0; set->tallies && i < set->events.length; i++)
        set->tallies[i].place_count = 0;
    set->threads.length = 0;
}
