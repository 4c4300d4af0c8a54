#include "profile/read/profile.h"

#include "base/text.h"
#include "events/event.h"
#include "profile/read/adder.h"
#include "profile/read/replay.h"
#include "profile/read/sample.h"

#include <inttypes.h>
#include <sys/utsname.h>

enum { THREAD_CACHE_SIZE = 256, MISC_LOST_BY_FILTER = 1 << 15 };

/* What holds of a thread until the next record that is no sample. */
struct known_thread {
    uint64_t era;
    uint32_t pid, tid, number;
    struct hwc_address user;
};

struct reader {
    struct hwc_profile *profile;
    struct hwc_adder *adder;
    unsigned keep;
    uint64_t era;
    struct hwc_address kernel;
    struct hwc_unwinder *unwinder;
    bool cannot_unwind;
    uint64_t corrupt, incomplete, lost_in_rings, lost_by_final_count;

    size_t depth;
    struct hwc_address frames[HWC_MAX_DEPTH]; /* innermost first */
    uint64_t unwound[HWC_MAX_CHAIN];
    struct known_thread threads[THREAD_CACHE_SIZE];
};

static struct hwc_address frame_in(const struct reader *reader, uint32_t pid)
{
    const struct hwc_space *space = hwc_spaces_find(reader->profile->recording.spaces, pid);
    return (struct hwc_address){space, hwc_mix(hwc_hash_seed ^ hwc_space_version(space))};
}

static const struct known_thread *thread_of(struct reader *reader, const struct hwc_sample *sample)
{
    struct known_thread *known = &reader->threads[sample->tid % THREAD_CACHE_SIZE];
    if (known->era == reader->era && known->pid == sample->pid && known->tid == sample->tid)
        return known;
    struct hwc_profile *profile = reader->profile;
    const char *name = hwc_spaces_thread_name(profile->recording.spaces, sample->tid);
    name = name ? name : sample->tid ? "[unknown]" : "[idle]";
    struct hwc_thread thread = {sample->pid, sample->tid,
                                hwc_strings_keep(&profile->strings, name)};
    if (!(reader->keep & HWC_KEEP_THREADS))
        thread = (struct hwc_thread){.name = ""};
    *known =
        (struct known_thread){reader->era, sample->pid, sample->tid,
                              HWC_INTERN(profile->threads, &thread), frame_in(reader, sample->pid)};
    reader->kernel = frame_in(reader, HWC_KERNEL_PID);
    return known;
}

/* A guest's or a hypervisor's addresses are in no space that we know. */
static struct hwc_address context_of(const struct reader *reader, const struct known_thread *thread,
                                     bool is_user, bool is_kernel)
{
    return is_user ? thread->user : is_kernel ? reader->kernel : (struct hwc_address){0};
}

/* The first address of a context is exact, and the others follow calls. The sample's own address
 * takes the place of the very first, being the more precise. */
static void push_frames(struct reader *reader, struct hwc_address frame, const uint64_t *addresses,
                        size_t count)
{
    for (size_t i = reader->depth == 1 && frame.space == reader->frames[0].space; i < count; i++) {
        frame.value = addresses[i] - (i > 0);
        if (addresses[i])
            reader->frames[reader->depth++] = frame;
    }
}

static void push_chain(struct reader *reader, const struct known_thread *thread,
                       const struct hwc_sample *sample)
{
    struct hwc_address context = reader->frames[0];
    for (size_t start = 0, end = 0; start < sample->chain_length; start = ++end) {
        while (end < sample->chain_length && sample->chain[end] < (uint64_t)PERF_CONTEXT_MAX)
            end++;
        push_frames(reader, context, sample->chain + start, end - start);
        if (end < sample->chain_length)
            context = context_of(reader, thread, sample->chain[end] == (uint64_t)PERF_CONTEXT_USER,
                                 sample->chain[end] == (uint64_t)PERF_CONTEXT_KERNEL);
    }
}

static bool can_unwind(struct reader *reader)
{
    if (reader->unwinder || reader->cannot_unwind)
        return reader->unwinder;
    struct utsname here;
    uname(&here);
    const char *machine = reader->profile->recording.machine;
    hwcount_error *error = hwc_unwinder_new(machine ? machine : here.machine, &reader->unwinder);
    if (error)
        hwc_strings_format(&reader->profile->notes, "callers are left out: %s", error->message);
    hwcount_error_free(error);
    reader->cannot_unwind = error != NULL;
    return !error;
}

static void push_callers(struct reader *reader, const struct known_thread *thread,
                         const struct hwc_sample *sample)
{
    push_chain(reader, thread, sample);
    bool has_user_callers =
        reader->depth > 1 && reader->frames[reader->depth - 1].space == thread->user.space;
    if (sample->user.registers && !has_user_callers && can_unwind(reader)) {
        struct hwc_chain chain = {reader->unwound, HWC_MAX_CHAIN};
        hwc_unwind(reader->unwinder, thread->user.space, &sample->user, &chain);
        push_frames(reader, thread->user, chain.addresses, chain.length);
        reader->incomplete += chain.end != HWC_CHAIN_COMPLETE;
    } else if (sample->chain_length) {
        reader->incomplete += sample->chain[sample->chain_length - 1] == HWC_CHAIN_GOES_ON;
    }
}

static void add_sample(const struct reader *reader, struct hwc_leaf leaf, uint32_t thread,
                       const struct hwc_sample *sample)
{
    uint64_t period = sample->period;
    hwc_adder_add(reader->adder, leaf, thread, sample->event, period);
    struct hwc_profile_event *event = &reader->profile->events[sample->event];
    event->period = !event->weight.samples || event->period == period ? period : 0;
    hwc_weight_add(&event->weight, (struct hwc_weight){1, period});
    event->exact_samples += sample->is_exact;
    event->has_stacks |= reader->depth > 1;
}

static void take_sample(struct reader *reader, const struct perf_event_header *record)
{
    struct hwc_profile *profile = reader->profile;
    struct hwc_sample sample;
    if (!hwc_sample_parse(&profile->recording, record, &sample)) {
        reader->corrupt++;
        return;
    }
    const struct known_thread *thread = thread_of(reader, &sample);
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    reader->frames[0] =
        context_of(reader, thread, mode == PERF_RECORD_MISC_USER, mode == PERF_RECORD_MISC_KERNEL);
    reader->frames[0].value = sample.address;
    reader->depth = 1;
    if (reader->keep & HWC_KEEP_STACKS)
        push_callers(reader, thread, &sample);

    struct hwc_leaf leaf = hwc_adder_leaf(reader->adder, reader->frames, reader->depth, sample.pid);
    if (!sample.readings.left)
        add_sample(reader, leaf, thread->number, &sample);
    while (hwc_sample_next_reading(&profile->recording, &sample))
        add_sample(reader, leaf, thread->number, &sample);
}

/* The kernel's own mapping is named after a symbol, and has its address for an offset. */
static void note_kernel_anchor(struct hwc_profile *profile, const struct perf_event_header *record)
{
    const struct hwc_mmap_record *mapping = (const void *)record;
    const char *path = hwc_record_string(record, record->type == PERF_RECORD_MMAP
                                                     ? sizeof *mapping
                                                     : sizeof(struct hwc_mmap2_record));
    struct hwc_text name = hwc_text_of(path ? path : "");
    if (hwc_text_skip(&name, HWC_KERNEL_IMAGE) && mapping->pid == HWC_KERNEL_PID) {
        profile->kernel_anchor = hwc_strings_keep(&profile->strings, name.start);
        profile->kernel_anchor_address = mapping->offset;
    }
}

/* perf ends by asking the kernel for all that the rings lost, and notes that with no time. */
static void note_losses(struct reader *reader, const struct perf_event_header *record)
{
    struct hwc_cursor cursor = hwc_cursor_of(record);
    uint64_t first = hwc_take_u64(&cursor);
    if (record->type == PERF_RECORD_LOST)
        reader->lost_in_rings += hwc_take_u64(&cursor);
    else if (record->misc & MISC_LOST_BY_FILTER)
        return;
    else if (hwc_record_time(&reader->profile->recording, record))
        reader->profile->lost += first;
    else
        reader->lost_by_final_count += first;
}

static void take_record(void *context, const struct perf_event_header *record)
{
    struct reader *reader = context;
    struct hwc_profile *profile = reader->profile;
    if (record->type == PERF_RECORD_SAMPLE) {
        take_sample(reader, record);
        return;
    }
    if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
        note_losses(reader, record);
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        note_kernel_anchor(profile, record);
    profile->throttled += record->type == PERF_RECORD_THROTTLE;
    hwc_must_succeed(hwc_spaces_apply(profile->recording.spaces, record));
    reader->era++;
}

static void describe_event(struct hwc_profile *profile, const struct hwc_recorded_event *recorded,
                           struct hwc_profile_event *event)
{
    const struct perf_event_attr *attr = &recorded->attr;
    bool is_software = attr->type == PERF_TYPE_SOFTWARE;
    event->is_dummy = is_software && attr->config == PERF_COUNT_SW_DUMMY;
    event->counts_time = is_software && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
                                         attr->config == PERF_COUNT_SW_TASK_CLOCK);
    event->can_skid =
        !is_software && attr->type != PERF_TYPE_TRACEPOINT && attr->type != PERF_TYPE_BREAKPOINT;
    event->name = recorded->name ? recorded->name : hwc_generic_name(attr->type, attr->config);
    if (!event->name)
        event->name = hwc_strings_format(&profile->strings, "%" PRIu32 "/config=%#" PRIx64 "/",
                                         attr->type, (uint64_t)attr->config);
}

static void pair_twin(const struct perf_event_attr *attr, struct hwc_profile_event *twin,
                      struct hwc_profile_event *before)
{
    size_t length = strlen(before->name);
    twin->is_twin = attr->exclude_callchain_user && !(attr->sample_type & PERF_SAMPLE_STACK_USER) &&
                    !before->is_twin && strncmp(twin->name, before->name, length) == 0 &&
                    strcmp(twin->name + length, HWC_TWIN_SUFFIX) == 0;
    if (twin->is_twin) {
        twin->pair = before;
        before->pair = twin;
    }
}

static void write_notes(const struct reader *reader, struct hwc_profile *profile)
{
    const struct hwc_recording *recording = &profile->recording;
    struct hwc_strings *notes = &profile->notes;
    if (recording->damage)
        hwc_strings_format(notes, "%s %s. The report shows what could be read", recording->path,
                           recording->damage);
    if (reader->corrupt)
        hwc_strings_format(notes, "%s has %" PRIu64 " corrupt samples, which are left out",
                           recording->path, reader->corrupt);
    if (profile->lost)
        hwc_strings_format(notes, "%" PRIu64 " samples were lost while recording", profile->lost);
    if (profile->throttled)
        hwc_strings_format(notes, "the kernel throttled sampling %" PRIu64 " times",
                           profile->throttled);
    if (reader->incomplete)
        hwc_strings_format(notes,
                           "the outer callers are missing from %" PRIu64
                           " stack%s, so their totals are too low",
                           reader->incomplete, reader->incomplete == 1 ? "" : "s");
}

hwcount_error *hwc_profile_read(struct hwc_profile *profile, const char *path, unsigned keep)
{
    *profile = (struct hwc_profile){0};
    struct hwc_recording *recording = &profile->recording;
    hwcount_error *error = hwc_recording_open(recording, path);
    if (error)
        return error;

    profile->events = hwc_zeroed(HWC_MAX_RECORDED_EVENTS, sizeof *profile->events);
    struct reader *reader = hwc_zeroed(1, sizeof *reader);
    reader->profile = profile;
    reader->adder = hwc_adder_new(profile);
    reader->keep = keep;
    reader->era = 1;
    hwc_replay(recording, (struct hwc_order_sink){take_record, reader});
    hwc_adder_finish(reader->adder);

    profile->lost += reader->lost_in_rings > reader->lost_by_final_count
                         ? reader->lost_in_rings
                         : reader->lost_by_final_count;
    profile->event_count = recording->event_count;
    for (size_t i = 0; i < profile->event_count; i++) {
        describe_event(profile, &recording->events[i], &profile->events[i]);
        if (i > 0)
            pair_twin(&recording->events[i].attr, &profile->events[i], &profile->events[i - 1]);
    }
    profile->is_damaged = recording->damage || reader->corrupt;
    write_notes(reader, profile);
    hwc_unwinder_free(reader->unwinder);
    free(reader);
    if (!profile->event_count)
        return hwc_error(HWC_CAUSE_BAD_ARGUMENT, 0, "%s ends before it names any event",
                         recording->path);
    return NULL;
}

void hwc_profile_free(struct hwc_profile *profile)
{
    hwc_recording_close(&profile->recording);
    free(profile->events);
    HWC_SET_FREE(profile->threads);
    HWC_SET_FREE(profile->locations);
    HWC_SET_FREE(profile->stacks);
    HWC_SET_FREE(profile->tallies);
    free(profile->weights);
    hwc_strings_free(&profile->strings);
    hwc_strings_free(&profile->notes);
}

struct hwc_module *hwc_profile_module(const struct hwc_profile *profile, uint32_t module)
{
    return module == HWC_NONE ? NULL : hwc_spaces_module(profile->recording.spaces, module);
}
