#include "record/transcript.h"

/* THROTTLE and UNTHROTTLE. */
struct throttle_record {
    struct perf_event_header header;
    uint64_t time, id, stream_id;
};

struct transcript *transcript_new(const struct samplers *samplers, struct file *file,
                                  struct hwc_unwinder *unwinder)
{
    struct transcript *transcript = allocate(1, sizeof *transcript);
    transcript->samplers = samplers;
    transcript->file = file;
    transcript->unwinder = unwinder;
    binaries_init(&transcript->binaries, unwinder, samplers->request->scope == SCOPE_COMMAND);
    transcript->events = allocate(samplers->length, sizeof *transcript->events);
    return transcript;
}

static void add_origin(struct file *file, const struct origin *origin)
{
    bytes_add(&file->pending, origin,
              file->fields & PERF_SAMPLE_CPU ? sizeof *origin : offsetof(struct origin, cpu));
}

static void add_id(struct file *file, size_t event)
{
    if (file->fields & PERF_SAMPLE_IDENTIFIER)
        BYTES_ADD(&file->pending, uint64_t, file_event_id(event));
}

/* Sets the size of the record that began there. */
static void end_record(struct file *file, size_t start)
{
    struct perf_event_header *header = (void *)(file->pending.data + start);
    header->size = (uint16_t)(file->pending.length - start);
}

static void add_record(struct transcript *transcript, const void *body, size_t size, size_t event)
{
    struct file *file = transcript->file;
    size_t start = file->pending.length;
    bytes_add(&file->pending, body, size);
    add_origin(file, &transcript->latest);
    add_id(file, event);
    end_record(file, start);
}

/* Into `frames`. `fields` begins at the ABI. Gives how many entries it fills. */
static size_t unwind(struct transcript *transcript, uint32_t pid, const uint64_t *fields)
{
    /* The kernel's own threads have no other side. */
    if (!fields[0])
        return 0;
    uint64_t mask = transcript->samplers->layout.register_mask;
    const uint64_t *stack = fields + 1 + __builtin_popcountll(mask);
    struct hwc_user_state state = {fields[0], mask, fields + 1, stack + 1, stack[0]};
    struct hwc_chain chain = {transcript->frames, MOST_USER_FRAMES};
    const struct hwc_space *space = hwc_spaces_find(transcript->binaries.spaces, pid);
    hwc_unwind(transcript->unwinder, space, &state, &chain);
    transcript->stacks[chain.end]++;
    binaries_note_chain(&transcript->binaries, pid, chain.addresses, chain.length);
    if (chain.length && chain.end != HWC_CHAIN_COMPLETE)
        transcript->frames[chain.length++] = HWC_CHAIN_GOES_ON;
    return chain.length;
}

static void take_sample(struct transcript *transcript, const struct raw_sample *sample)
{
    size_t event = hwc_id_map_get(&transcript->samplers->by_id, sample->id);
    if (event == HWC_NO_POSITION)
        return;
    transcript->events[event].samples++;
    transcript->events[event].exact += !!(sample->header.misc & PERF_RECORD_MISC_EXACT_IP);
    transcript->latest = sample->origin;
    bool has_period = transcript->samplers->layout.has_period;
    transcript->events[event].count +=
        has_period ? sample->rest[0] : transcript->samplers->request->period;
    uint64_t given = sample->rest[has_period];
    const uint64_t *chain = sample->rest + has_period + 1;
    bool has_stack = transcript->unwinder && !transcript->samplers->items[event].is_twin;
    size_t unwound = has_stack ? unwind(transcript, sample->origin.pid, chain + given) : 0;
    if (!has_stack) {
        binaries_note_chain(&transcript->binaries, sample->origin.pid, &sample->address, 1);
        binaries_note_chain(&transcript->binaries, sample->origin.pid, chain, given);
    }

    struct file *file = transcript->file;
    struct bytes *out = &file->pending;
    size_t start = out->length;
    struct perf_event_header header = sample->header;
    /* The file can't call it a tracepoint, and must not pass it off as a counter that skids. */
    if (transcript->samplers->items[event].event->kind == HWC_EVENT_TRACEPOINT)
        header.misc |= PERF_RECORD_MISC_EXACT_IP;
    bytes_add(out, &header, sizeof header);
    add_id(file, event);
    BYTES_ADD(out, uint64_t, sample->address);
    add_origin(file, &sample->origin);
    if (has_period)
        BYTES_ADD(out, uint64_t, sample->rest[0]);
    BYTES_ADD(out, uint64_t, given + (unwound ? 1 + unwound : 0));
    bytes_add(out, chain, given * sizeof *chain);
    if (unwound) {
        BYTES_ADD(out, uint64_t, PERF_CONTEXT_USER);
        bytes_add(out, transcript->frames, unwound * sizeof *chain);
    }
    end_record(file, start);
}

static void add_loss(struct transcript *transcript, size_t event, uint64_t lost)
{
    transcript->lost_samples += lost;
    struct hwc_lost_record record = {{PERF_RECORD_LOST}, file_event_id(event), lost};
    add_record(transcript, &record, sizeof record, event);
}

static void take(void *context, struct perf_event_header *record)
{
    struct transcript *transcript = context;
    if (record->type == PERF_RECORD_SAMPLE) {
        take_sample(transcript, (const void *)record);
        return;
    }
    size_t body_size = record->size - sizeof(struct trailer);
    const struct trailer *trailer = (const void *)((const char *)record + body_size);
    size_t position = hwc_id_map_get(&transcript->samplers->by_id, trailer->id);
    size_t event = position == HWC_NO_POSITION ? 0 : position;
    const uint64_t *last_field = (const uint64_t *)(const void *)trailer - 1;
    struct throttle_record *throttle = (void *)record;
    transcript->latest = trailer->origin;

    switch (record->type) {
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        if (position == HWC_NO_POSITION)
            transcript->lost_changes += *last_field;
        else
            add_loss(transcript, event, *last_field);
        return;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        transcript->throttles += record->type == PERF_RECORD_THROTTLE;
        throttle->id = throttle->stream_id = file_event_id(event);
        break;
    case PERF_RECORD_MMAP2:
        binaries_map(&transcript->binaries, (void *)record);
        break;
    case PERF_RECORD_EXIT:
        binaries_end_thread(&transcript->binaries, (const void *)record);
        break;
    default:
        must_succeed(hwc_spaces_apply(transcript->binaries.spaces, record));
    }
    add_record(transcript, record, body_size, event);
}

static void end_round(void *context)
{
    struct transcript *transcript = context;
    struct file *file = transcript->file;
    BYTES_ADD(&file->pending, struct perf_event_header, HWC_RECORD_FINISHED_ROUND, 0,
              sizeof(struct perf_event_header));
    file_flush(file);
    binaries_tend(&transcript->binaries, transcript->latest.time);
}

struct consumer transcript_consumer(struct transcript *transcript)
{
    return (struct consumer){transcript, take, end_round};
}

void transcript_finish(struct transcript *transcript)
{
    const struct samplers *samplers = transcript->samplers;
    uint64_t lost = 0, lost_changes = sampler_totals(&samplers->tracker).lost;
    for (size_t i = 0; i < samplers->length; i++)
        lost += sampler_totals(&samplers->items[i]).lost;
    if (lost > transcript->lost_samples)
        add_loss(transcript, 0, lost - transcript->lost_samples);
    if (lost_changes > transcript->lost_changes)
        transcript->lost_changes = lost_changes;
}

void transcript_free(struct transcript *transcript)
{
    binaries_free(&transcript->binaries);
    free(transcript->events);
    free(transcript);
}
