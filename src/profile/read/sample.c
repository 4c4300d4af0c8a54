#include "profile/read/sample.h"

/* Newer than the oldest headers that we build with. */
enum { BRANCH_HW_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };

enum {
    BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    BEFORE_ID = BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    /* In the sample id at the end of other records. */
    AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
    AFTER_TIME = PERF_SAMPLE_ID | AFTER_ID,
};

static size_t fields_in(uint64_t bits)
{
    size_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The word that has the fields `before` before it in a sample, or `after` after it elsewhere. */
static uint64_t word_of(const struct perf_event_header *record, uint64_t before, uint64_t after)
{
    const uint64_t *words = (const uint64_t *)(record + 1);
    size_t count = record->size / sizeof *words - 1;
    size_t at =
        record->type == PERF_RECORD_SAMPLE ? fields_in(before) : count - 1 - fields_in(after);
    return at < count ? words[at] : 0;
}

/* All events of a file keep their id in the same place. The recorder's own records have 0. */
static uint32_t event_of(const struct hwc_recording *recording,
                         const struct perf_event_header *record)
{
    if (recording->event_count <= 1)
        return recording->event_count ? 0 : HWC_NONE;
    uint64_t type = recording->events[0].attr.sample_type, number = 0;
    if (type & PERF_SAMPLE_IDENTIFIER)
        number = word_of(record, 0, 0);
    else if (type & PERF_SAMPLE_ID)
        number = word_of(record, type & BEFORE_ID, type & AFTER_ID);
    const struct hwc_recorded_id *id = hwc_recording_id(recording, number);
    return id ? id->event : number ? HWC_NONE : 0;
}

uint64_t hwc_record_time(const struct hwc_recording *recording,
                         const struct perf_event_header *record)
{
    uint32_t event = event_of(recording, record);
    if (event == HWC_NONE)
        return 0;
    const struct perf_event_attr *attr = &recording->events[event].attr;
    if (!(attr->sample_type & PERF_SAMPLE_TIME) ||
        (record->type != PERF_RECORD_SAMPLE && !attr->sample_id_all))
        return 0;
    return word_of(record, attr->sample_type & BEFORE_TIME, attr->sample_type & AFTER_TIME);
}

static void skip_fields(struct hwc_cursor *cursor, uint64_t bits)
{
    hwc_take(cursor, fields_in(bits), sizeof(uint64_t));
}

static uint64_t times_in(uint64_t format)
{
    return format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/* A lone counter says no more than its period does. */
static void take_readings(struct hwc_cursor *cursor, uint64_t format, struct hwc_sample *sample)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? hwc_take_u64(cursor) : 1;
    size_t size = (1 + fields_in(format & (PERF_FORMAT_ID | HWC_FORMAT_LOST))) * sizeof(uint64_t);
    skip_fields(cursor, times_in(format));
    const char *readings = hwc_take(cursor, count, size);
    if (readings && format & PERF_FORMAT_GROUP && format & PERF_FORMAT_ID)
        sample->readings = (struct hwc_cursor){readings, count * size};
    sample->read_format = format;
}

static void skip_branches(struct hwc_cursor *cursor, uint64_t type)
{
    uint64_t count = hwc_take_u64(cursor);
    skip_fields(cursor, type & BRANCH_HW_INDEX);
    hwc_take(cursor, count,
             sizeof(struct perf_branch_entry) + (type & BRANCH_COUNTERS ? sizeof(uint64_t) : 0));
}

static void take_user_state(struct hwc_cursor *cursor, const struct perf_event_attr *attr,
                            struct hwc_user_state *user)
{
    if (attr->sample_type & PERF_SAMPLE_RAW) {
        /* The kernel pads the size and its bytes to whole words. */
        uint64_t size = hwc_take_u32(cursor);
        hwc_take(cursor, (size + 3) / 8 * 8 + 4, 1);
    }
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(cursor, attr->branch_sample_type);

    user->abi = hwc_take_u64(cursor);
    if (user->abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    user->register_mask = attr->sample_regs_user;
    user->registers = hwc_take(cursor, fields_in(user->register_mask), sizeof(uint64_t));
    uint64_t size = hwc_take_u64(cursor);
    user->stack = hwc_take(cursor, size, 1);
    uint64_t filled = size ? hwc_take_u64(cursor) : 0;
    user->stack_size = filled < size ? filled : size;
}

bool hwc_sample_parse(const struct hwc_recording *recording, const struct perf_event_header *record,
                      struct hwc_sample *sample)
{
    *sample = (struct hwc_sample){.event = event_of(recording, record)};
    if (sample->event == HWC_NONE)
        return false;
    const struct perf_event_attr *attr = &recording->events[sample->event].attr;
    uint64_t type = attr->sample_type;
    struct hwc_cursor cursor = hwc_cursor_of(record);

    sample->is_exact = record->misc & PERF_RECORD_MISC_EXACT_IP;
    skip_fields(&cursor, type & PERF_SAMPLE_IDENTIFIER);
    if (type & PERF_SAMPLE_IP)
        sample->address = hwc_take_u64(&cursor);
    if (type & PERF_SAMPLE_TID) {
        sample->pid = hwc_take_u32(&cursor);
        sample->tid = hwc_take_u32(&cursor);
    }
    skip_fields(&cursor, type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    if (type & PERF_SAMPLE_PERIOD)
        sample->period = hwc_take_u64(&cursor);
    else if (!attr->freq)
        sample->period = attr->sample_period;
    if (!sample->period)
        sample->period = 1;
    if (type & PERF_SAMPLE_READ)
        take_readings(&cursor, attr->read_format, sample);
    if (type & PERF_SAMPLE_CALLCHAIN) {
        sample->chain_length = hwc_take_u64(&cursor);
        sample->chain = hwc_take(&cursor, sample->chain_length, sizeof *sample->chain);
    }
    if (type & PERF_SAMPLE_REGS_USER && type & PERF_SAMPLE_STACK_USER)
        take_user_state(&cursor, attr, &sample->user);
    return !cursor.overrun;
}

bool hwc_sample_next_reading(struct hwc_recording *recording, struct hwc_sample *sample)
{
    while (sample->readings.left) {
        uint64_t count = hwc_take_u64(&sample->readings);
        struct hwc_recorded_id *id = hwc_recording_id(recording, hwc_take_u64(&sample->readings));
        skip_fields(&sample->readings, sample->read_format & HWC_FORMAT_LOST);
        if (id && count > id->last_read) {
            sample->is_exact &= id->event == sample->event;
            sample->event = id->event;
            sample->period = count - id->last_read;
            id->last_read = count;
            return true;
        }
    }
    return false;
}
