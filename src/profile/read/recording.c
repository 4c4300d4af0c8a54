#include "profile/read/recording.h"

#include "profile/read/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SECTION = 64 << 20, MAX_IDS = 4 << 20 };
enum { PIPE_HEADER_SIZE = offsetof(struct hwc_file_header, attr_size) };

#define UNREADABLE(...) hwc_error(HWC_CAUSE_BAD_ARGUMENT, EINVAL, __VA_ARGS__)

void hwc_recording_damaged(struct hwc_recording *recording, const char *damage)
{
    if (!recording->damage)
        recording->damage = hwc_strings_keep(&recording->strings, damage);
}

/* NULL unless the file holds all of it. */
static void *read_section(const struct hwc_recording *recording, struct hwc_file_section section)
{
    if (section.size > MAX_SECTION || section.offset > INT64_MAX)
        return NULL;
    void *bytes = hwc_zeroed(section.size, 1);
    if (pread(recording->fd, bytes, section.size, (off_t)section.offset) == (ssize_t)section.size)
        return bytes;
    free(bytes);
    return NULL;
}

static bool add_event(struct hwc_recording *recording, const void *attr, size_t attr_size,
                      struct hwc_cursor ids)
{
    if (recording->event_count == HWC_MAX_RECORDED_EVENTS ||
        recording->id_count + ids.left / sizeof(uint64_t) > MAX_IDS)
        return false;
    uint32_t number = (uint32_t)recording->event_count;
    struct hwc_recorded_event *event = HWC_PUSH(recording->events, recording->event_count);
    memcpy(&event->attr, attr, attr_size < sizeof event->attr ? attr_size : sizeof event->attr);
    while (ids.left >= sizeof(uint64_t)) {
        uint64_t id = hwc_take_u64(&ids);
        if (HWC_INTERN(recording->id_numbers, &id) < recording->id_count)
            return false;
        HWC_PUSH(recording->ids, recording->id_count)->event = number;
    }
    return true;
}

static const char *take_string(struct hwc_recording *recording, struct hwc_cursor *cursor)
{
    uint32_t size = hwc_take_u32(cursor);
    const char *string = hwc_take(cursor, size, 1);
    return string && memchr(string, 0, size) ? hwc_strings_keep(&recording->strings, string) : NULL;
}

static void take_event_names(struct hwc_recording *recording, struct hwc_cursor *cursor)
{
    uint32_t count = hwc_take_u32(cursor), attr_size = hwc_take_u32(cursor);
    for (size_t i = 0; i < count && i < recording->event_count; i++) {
        hwc_take(cursor, attr_size, 1);
        uint32_t id_count = hwc_take_u32(cursor);
        recording->events[i].name = take_string(recording, cursor);
        hwc_take(cursor, id_count, sizeof(uint64_t));
    }
}

static void take_build_ids(struct hwc_recording *recording, struct hwc_cursor *cursor)
{
    while (cursor->left) {
        struct perf_event_header header;
        hwc_take_copy(&(struct hwc_cursor){cursor->at, cursor->left}, &header, sizeof header);
        if (header.size <= sizeof(struct hwc_build_id_record)) {
            cursor->overrun = true;
            return;
        }
        HWC_AUTO_FREE struct hwc_build_id_record *record = hwc_zeroed(header.size, 1);
        hwc_take_copy(cursor, record, header.size);
        if (!cursor->overrun)
            hwc_must_succeed(hwc_spaces_add_build_id(recording->spaces, record));
    }
}

static bool is_wanted(uint64_t feature)
{
    return feature == HWC_FEATURE_BUILD_ID || feature == HWC_FEATURE_ARCH ||
           feature == HWC_FEATURE_EVENTS;
}

static void take_feature(struct hwc_recording *recording, uint64_t feature,
                         struct hwc_cursor cursor)
{
    if (feature == HWC_FEATURE_BUILD_ID)
        take_build_ids(recording, &cursor);
    else if (feature == HWC_FEATURE_ARCH)
        recording->machine = take_string(recording, &cursor);
    else if (feature == HWC_FEATURE_EVENTS)
        take_event_names(recording, &cursor);
    if (cursor.overrun)
        hwc_recording_damaged(recording, "has a corrupt list of events or build ids");
}

static void read_features(struct hwc_recording *recording, const struct hwc_file_header *header)
{
    struct hwc_file_section entry = {header->data.offset + header->data.size, sizeof entry};
    for (unsigned feature = 0; feature < 64 * HWC_LENGTH(header->features); feature++) {
        if (!(header->features[feature / 64] >> feature % 64 & 1))
            continue;
        HWC_AUTO_FREE struct hwc_file_section *section = read_section(recording, entry);
        HWC_AUTO_FREE char *bytes =
            section && is_wanted(feature) ? read_section(recording, *section) : NULL;
        if (bytes)
            take_feature(recording, feature, (struct hwc_cursor){bytes, section->size});
        else if (!section || is_wanted(feature))
            hwc_recording_damaged(recording, "is cut short");
        entry.offset += entry.size;
    }
}

static bool read_events(struct hwc_recording *recording, const struct hwc_file_header *header)
{
    struct hwc_file_section ids;
    HWC_AUTO_FREE char *table = read_section(recording, header->attrs);
    if (!table || header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof ids)
        return false;
    struct hwc_cursor cursor = {table, header->attrs.size};
    size_t attr_size = header->attr_size - sizeof ids;
    while (cursor.left >= header->attr_size) {
        const void *attr = hwc_take(&cursor, attr_size, 1);
        hwc_take_copy(&cursor, &ids, sizeof ids);
        HWC_AUTO_FREE char *list = read_section(recording, ids);
        if (!list || !add_event(recording, attr, attr_size, (struct hwc_cursor){list, ids.size}))
            return false;
    }
    return recording->event_count > 0;
}

static hwcount_error *read_header(struct hwc_recording *recording)
{
    const char *path = recording->path;
    struct hwc_file_header header = {0};
    ssize_t size = read(recording->fd, &header, PIPE_HEADER_SIZE);
    if (size < 0)
        return UNREADABLE("cannot read %s: %s", path, strerror(errno));
    if (header.magic == __builtin_bswap64(HWC_PERF_MAGIC))
        return UNREADABLE("%s comes from a machine of the other byte order. Fix: read it there",
                          path);
    if (header.magic != HWC_PERF_MAGIC)
        return UNREADABLE("%s is %s", path, size ? "not a perf.data file" : "empty");
    if (header.size == PIPE_HEADER_SIZE)
        return NULL;

    if (pread(recording->fd, &header, sizeof header, 0) < 0)
        return UNREADABLE("%s cannot be read through a pipe. Fix: save it, and name the file",
                          path);
    if (!read_events(recording, &header) || header.data.offset > INT64_MAX ||
        lseek(recording->fd, (off_t)header.data.offset, SEEK_SET) < 0)
        return UNREADABLE("%s has a header that is cut, corrupt or of more than %d events", path,
                          HWC_MAX_RECORDED_EVENTS);
    /* Recorders write these last. perf gives the size only then, too. */
    if (!header.data.size || !header.features[0])
        hwc_recording_damaged(recording, "was never finished");
    if (header.data.size) {
        recording->data_size = header.data.size;
        read_features(recording, &header);
    }
    return NULL;
}

hwcount_error *hwc_recording_open(struct hwc_recording *recording, const char *path)
{
    bool is_input = strcmp(path, "-") == 0;
    *recording = (struct hwc_recording){
        .path = is_input ? "standard input" : path,
        .fd = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
        .data_size = UINT64_MAX,
    };
    struct stat file;
    if (recording->fd < 0 || fstat(recording->fd, &file) < 0)
        return hwc_error(HWC_CAUSE_SYSTEM, errno, "cannot open %s: %s%s", path, strerror(errno),
                         errno == ENOENT ? ". Fix: run hwcount record, or name a file with -i"
                                         : "");
    /* A pipe has no date, so no binary can be later than it. */
    time_t recorded_at = S_ISREG(file.st_mode) ? file.st_mtime : INT64_MAX;
    recording->spaces = hwc_required(hwc_spaces_new(recorded_at));
    return read_header(recording);
}

void hwc_recording_close(struct hwc_recording *recording)
{
    if (recording->fd >= 0)
        close(recording->fd);
    if (recording->spaces)
        hwc_spaces_free(recording->spaces);
    free(recording->events);
    free(recording->ids);
    HWC_SET_FREE(recording->id_numbers);
    hwc_strings_free(&recording->strings);
}

static void learn_event(struct hwc_recording *recording, struct hwc_cursor cursor)
{
    struct hwc_cursor start = cursor;
    hwc_take(&start, offsetof(struct perf_event_attr, size), 1);
    uint32_t size = hwc_take_u32(&start);
    const void *attr = hwc_take(&cursor, size, 1);
    if (!attr || !add_event(recording, attr, size, cursor))
        hwc_recording_damaged(recording, "has a corrupt list of events");
}

static void learn_name(struct hwc_recording *recording, const struct perf_event_header *record)
{
    const struct hwc_event_update_record *update = (const void *)record;
    const char *name = hwc_record_string(record, sizeof *update);
    if (!name || update->kind != HWC_EVENT_UPDATE_NAME)
        return;
    const struct hwc_recorded_id *id = hwc_recording_id(recording, update->id);
    if (id)
        recording->events[id->event].name = hwc_strings_keep(&recording->strings, name);
}

void hwc_recording_learn(struct hwc_recording *recording, const struct perf_event_header *record)
{
    struct hwc_cursor cursor = hwc_cursor_of(record);
    if (record->type == HWC_RECORD_ATTR) {
        learn_event(recording, cursor);
    } else if (record->type == HWC_RECORD_EVENT_UPDATE) {
        learn_name(recording, record);
    } else if (record->type == HWC_RECORD_FEATURE) {
        uint64_t feature = hwc_take_u64(&cursor);
        take_feature(recording, feature, cursor);
    } else if (record->type == HWC_RECORD_BUILD_ID) {
        hwc_must_succeed(hwc_spaces_apply(recording->spaces, record));
    }
}
