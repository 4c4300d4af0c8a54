#include "record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static int create_private(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

/* Gives its new name, which is the first that is free. */
static char *move_aside(const char *path)
{
    for (unsigned number = 1;; number++) {
        char *name = number == 1 ? formatted("%s.old", path) : formatted("%s.old.%u", path, number);
        int claim = create_private(name), errnum = errno;
        if (claim >= 0) {
            close(claim);
            if (rename(path, name) == 0)
                return name;
            errnum = errno;
            unlink(name);
        }
        if (errnum != EEXIST)
            fail("cannot keep the earlier %s as %s: %s", path, name, strerror(errnum));
        free(name);
    }
}

static void make_way(struct file *file)
{
    struct stat old;
    bool exists = lstat(file->path, &old) == 0;
    if (strcmp(file->path, "-") == 0 || (exists && !S_ISREG(old.st_mode)))
        fail("cannot write %s: a recording needs a plain file, not a link, folder, pipe or device",
             file->path);
    if (exists && old.st_size)
        file->earlier = move_aside(file->path);
    else if (exists)
        unlink(file->path);
}

/* Gives how much was written. */
static size_t write_at(struct file *file, uint64_t offset, const void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written =
            pwrite(file->fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written <= 0) {
            file->failure = written < 0 ? errno : ENOSPC;
            break;
        }
        done += (size_t)written;
    }
    return done;
}

/* As if the kernel had made the chains, and the one event had reported the mappings too. */
static struct perf_event_attr described(const struct file *file, size_t position)
{
    struct perf_event_attr attr = file->samplers->items[position].attr;
    attr.sample_type = file->fields;
    attr.read_format = attr.sample_regs_user = attr.sample_stack_user = 0;
    attr.exclude_callchain_user = file->samplers->items[position].is_twin;
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = position == 0;
    /* perf refuses a tracepoint without the format of its payload, and we keep no payload. */
    if (attr.type == PERF_TYPE_TRACEPOINT)
        attr.type = PERF_TYPE_RAW;
    return attr;
}

static void write_head(struct file *file)
{
    size_t count = file->samplers->length, ids = sizeof file->header;
    size_t attrs = ids + count * sizeof(uint64_t);
    size_t attr_size = sizeof(struct perf_event_attr) + sizeof(struct hwc_file_section);
    file->size = attrs + count * attr_size;
    file->header = (struct hwc_file_header){
        HWC_PERF_MAGIC, sizeof file->header, attr_size, {attrs, count * attr_size}, {file->size}};

    struct bytes head = {0};
    bytes_add(&head, &file->header, sizeof file->header);
    for (size_t i = 0; i < count; i++)
        BYTES_ADD(&head, uint64_t, file_event_id(i));
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attr = described(file, i);
        bytes_add(&head, &attr, sizeof attr);
        BYTES_ADD(&head, struct hwc_file_section, ids + i * sizeof(uint64_t), sizeof(uint64_t));
    }
    write_at(file, 0, head.data, head.length);
    free(head.data);
}

/* The list of names comes last in the file, and so may never be written. */
static void add_name_record(struct file *file, size_t position)
{
    const char *name = file->samplers->items[position].name;
    size_t room = whole_words(strnlen(name, PATH_MAX) + 1);
    struct hwc_event_update_record record = {
        {HWC_RECORD_EVENT_UPDATE, 0, (uint16_t)(sizeof record + room)},
        HWC_EVENT_UPDATE_NAME,
        file_event_id(position)};
    bytes_add(&file->pending, &record, sizeof record);
    bytes_add_text(&file->pending, name, room);
}

void file_create(struct file *file, const char *path, const struct samplers *samplers)
{
    *file = (struct file){path, .samplers = samplers};
    file->fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                   (samplers->length > 1 ? PERF_SAMPLE_IDENTIFIER : 0) |
                   (samplers->request->scope == SCOPE_CPUS ? PERF_SAMPLE_CPU : 0) |
                   (samplers->layout.has_period ? PERF_SAMPLE_PERIOD : 0);
    make_way(file);
    file->fd = create_private(path);
    if (file->fd < 0)
        fail("cannot write %s: %s", path, strerror(errno));
    write_head(file);
    for (size_t i = 0; i < samplers->length; i++)
        add_name_record(file, i);
    file_flush(file);
    if (file->failure) {
        file_withdraw(file);
        fail("cannot write %s: %s", path, strerror(file->failure));
    }
}

static size_t whole_records(const char *records, size_t size)
{
    size_t whole = 0;
    for (struct perf_event_header header; size - whole >= sizeof header; whole += header.size) {
        memcpy(&header, records + whole, sizeof header);
        if (header.size > size - whole)
            break;
    }
    return whole;
}

void file_flush(struct file *file)
{
    size_t size = file->pending.length;
    file->pending.length = 0;
    if (file->failure || !size)
        return;
    size_t written = write_at(file, file->size, file->pending.data, size);
    file->size += written == size ? size : whole_records(file->pending.data, written);
    file->header.data.size = file->size - file->header.data.offset;
    write_at(file, 0, &file->header, sizeof file->header);
}

static void add_string(struct bytes *bytes, const char *text)
{
    size_t room = whole_words(strlen(text) + 1);
    BYTES_ADD(bytes, uint32_t, (uint32_t)room);
    bytes_add_text(bytes, text, room);
}

static void add_events(struct bytes *bytes, const struct file *file)
{
    BYTES_ADD(bytes, uint32_t, (uint32_t)file->samplers->length);
    BYTES_ADD(bytes, uint32_t, sizeof(struct perf_event_attr));
    for (size_t i = 0; i < file->samplers->length; i++) {
        struct perf_event_attr attr = described(file, i);
        bytes_add(bytes, &attr, sizeof attr);
        BYTES_ADD(bytes, uint32_t, 1);
        add_string(bytes, file->samplers->items[i].name);
        BYTES_ADD(bytes, uint64_t, file_event_id(i));
    }
}

static void add_command(struct bytes *bytes, char *const *arguments)
{
    uint32_t count = 0;
    while (arguments[count])
        count++;
    BYTES_ADD(bytes, uint32_t, 1 + count);
    add_string(bytes, "hwcount");
    for (uint32_t i = 0; i < count; i++)
        add_string(bytes, arguments[i]);
}

static void write_features(struct file *file, const struct bytes *build_ids, char *const *arguments)
{
    struct bytes features[HWC_FEATURE_EVENTS + 1] = {0}, tail = {0};
    struct utsname system;
    uname(&system);
    if (build_ids->length)
        bytes_add(&features[HWC_FEATURE_BUILD_ID], build_ids->data, build_ids->length);
    add_string(&features[HWC_FEATURE_HOSTNAME], system.nodename);
    add_string(&features[HWC_FEATURE_OS_RELEASE], system.release);
    add_string(&features[HWC_FEATURE_ARCH], system.machine);
    BYTES_ADD(&features[HWC_FEATURE_CPU_COUNTS], uint32_t, (uint32_t)hwc_cpu_limit());
    BYTES_ADD(&features[HWC_FEATURE_CPU_COUNTS], uint32_t,
              (uint32_t)file->samplers->rings->cpus.length);
    add_command(&features[HWC_FEATURE_COMMAND], arguments);
    add_events(&features[HWC_FEATURE_EVENTS], file);

    uint64_t present = 0;
    for (size_t i = 0; i < LENGTH(features); i++)
        present |= (uint64_t)(features[i].length > 0) << i;
    size_t table_size = (size_t)__builtin_popcountll(present) * sizeof(struct hwc_file_section);
    bytes_extend(&tail, table_size);
    for (size_t i = 0, row = 0; i < LENGTH(features); i++) {
        if (!features[i].length)
            continue;
        struct hwc_file_section section = {file->size + tail.length, features[i].length};
        memcpy(tail.data + row++ * sizeof section, &section, sizeof section);
        bytes_add(&tail, features[i].data, features[i].length);
        free(features[i].data);
    }
    if (write_at(file, file->size, tail.data, tail.length) == tail.length) {
        file->size += tail.length;
        file->header.features[0] = present;
        write_at(file, 0, &file->header, sizeof file->header);
    }
    free(tail.data);
}

void file_finish(struct file *file, const struct bytes *build_ids, char *const *arguments)
{
    file_flush(file);
    if (!file->failure)
        write_features(file, build_ids, arguments);
    if ((file->failure && ftruncate(file->fd, (off_t)file->size) < 0) || close(file->fd) < 0)
        file->failure = file->failure ? file->failure : errno;
    free(file->pending.data);
}

void file_withdraw(const struct file *file)
{
    if (!file->earlier || rename(file->earlier, file->path) < 0)
        unlink(file->path);
}
