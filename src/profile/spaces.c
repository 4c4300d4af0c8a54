#include "profile/spaces.h"

#include "base/array.h"
#include "profile/id_map.h"

#include <stdio.h>
#include <string.h>

#define KERNEL_NAME "[kernel.kallsyms]"

/* Processes share one from a fork until either changes it. */
struct hwc_space {
    struct hwc_mapping *mappings; /* in order of address, none overlapping */
    size_t length, capacity;
    size_t users;
    uint64_t version;
};

struct task {
    char name[16];
    bool is_alive;

    /* Only for a process. */
    uint32_t parent, living_threads;
    struct hwc_space *space;
};

/* What is known by path: the versions of a file, and the build id that the recorder saw there. */
struct path {
    char *text;
    struct hwc_build_id build_id;
    size_t *modules;
    size_t module_count;
};

struct hwc_spaces {
    time_t recorded_at;
    uint64_t last_version;
    struct task *tasks;
    struct path *paths;
    struct hwc_module **modules;
    size_t task_count, path_count, module_count;
    struct hwc_id_map task_by_id, path_by_hash;
};

struct hwc_spaces *hwc_spaces_new(time_t recorded_at)
{
    struct hwc_spaces *spaces = calloc(1, sizeof *spaces);
    if (spaces)
        spaces->recorded_at = recorded_at;
    return spaces;
}

static void add_users(const struct hwc_mapping *mappings, size_t length)
{
    for (size_t i = 0; i < length; i++)
        mappings[i].module->mapping_count++;
}

static void drop_users(const struct hwc_mapping *mappings, size_t length)
{
    for (size_t i = 0; i < length; i++)
        mappings[i].module->mapping_count--;
}

static void set_space(struct task *task, struct hwc_space *space)
{
    struct hwc_space *old = task->space;
    task->space = space;
    if (space)
        space->users++;
    if (old && --old->users == 0) {
        drop_users(old->mappings, old->length);
        free(old->mappings);
        free(old);
    }
}

void hwc_spaces_free(struct hwc_spaces *spaces)
{
    if (!spaces)
        return;
    for (size_t i = 0; i < spaces->task_count; i++)
        set_space(&spaces->tasks[i], NULL);
    for (size_t i = 0; i < spaces->module_count; i++) {
        hwc_module_close(spaces->modules[i]);
        free(spaces->modules[i]);
    }
    for (size_t i = 0; i < spaces->path_count; i++) {
        free(spaces->paths[i].text);
        free(spaces->paths[i].modules);
    }
    hwc_id_map_free(&spaces->task_by_id);
    hwc_id_map_free(&spaces->path_by_hash);
    free(spaces->tasks);
    free(spaces->paths);
    free(spaces->modules);
    free(spaces);
}

static struct task *find_task(const struct hwc_spaces *spaces, uint32_t id)
{
    size_t position = hwc_id_map_get(&spaces->task_by_id, id);
    return position == HWC_NO_POSITION ? NULL : &spaces->tasks[position];
}

/* Here and below, NULL or false means that memory is short. */
static struct task *get_task(struct hwc_spaces *spaces, uint32_t id)
{
    struct task *task = find_task(spaces, id);
    if (task)
        return task;
    task = HWC_APPEND(spaces->tasks, spaces->task_count);
    return task && hwc_id_map_put(&spaces->task_by_id, id, spaces->task_count - 1) ? task : NULL;
}

/* Gives the thread, and counts it among its process's if it `is_new` or was not known to live. */
static struct task *get_living(struct hwc_spaces *spaces, uint32_t pid, uint32_t tid, bool is_new)
{
    struct task *thread = get_task(spaces, pid) ? get_task(spaces, tid) : NULL;
    if (!thread)
        return NULL;
    find_task(spaces, pid)->living_threads += is_new || !thread->is_alive;
    thread->is_alive = true;
    return thread;
}

static struct path *get_path(struct hwc_spaces *spaces, const char *text)
{
    uint64_t hash = 0;
    for (const char *c = text; *c; c++)
        hash = (hash ^ (uint8_t)*c) * UINT64_C(0x100000001b3);
    for (size_t i; (i = hwc_id_map_get(&spaces->path_by_hash, hash)) != HWC_NO_POSITION; hash++)
        if (strcmp(spaces->paths[i].text, text) == 0)
            return &spaces->paths[i];

    struct path *path = HWC_APPEND(spaces->paths, spaces->path_count);
    return path && (path->text = strdup(text)) &&
                   hwc_id_map_put(&spaces->path_by_hash, hash, spaces->path_count - 1)
               ? path
               : NULL;
}

static bool is_same_version(const struct hwc_module *known, const struct hwc_module *wanted)
{
    if (known->kind != wanted->kind)
        return false;
    if (wanted->build_id.size)
        return memcmp(&known->build_id, &wanted->build_id, sizeof known->build_id) == 0;
    return memcmp(&known->inode, &wanted->inode, sizeof known->inode) == 0 &&
           (wanted->inode.number || wanted->kind != HWC_MODULE_FILE || !known->build_id.size);
}

static struct hwc_module *get_module(struct hwc_spaces *spaces, const char *text,
                                     struct hwc_module wanted)
{
    /* The kernel's mapping has the name of a symbol after its own. */
    bool is_kernel = strncmp(text, KERNEL_NAME, strlen(KERNEL_NAME)) == 0;
    struct path *path = get_path(spaces, is_kernel ? KERNEL_NAME : text);
    if (!path)
        return NULL;
    if (!wanted.build_id.size && !hwc_inode_is_stamped(&wanted.inode))
        wanted.build_id = path->build_id;
    for (size_t i = path->module_count; i-- > 0;)
        if (is_same_version(spaces->modules[path->modules[i]], &wanted))
            return spaces->modules[path->modules[i]];

    wanted.index = spaces->module_count;
    wanted.path = path->text;
    wanted.recorded_at = spaces->recorded_at;
    if (path->module_count)
        wanted.shares_path = spaces->modules[path->modules[0]]->shares_path = true;
    struct hwc_module *module = malloc(sizeof *module);
    struct hwc_module **slot =
        module ? hwc_array_append(&spaces->modules, &spaces->module_count, sizeof(void *)) : NULL;
    if (!slot) {
        free(module);
        return NULL;
    }
    *module = wanted;
    *slot = module;
    size_t *index = HWC_APPEND(path->modules, path->module_count);
    if (index)
        *index = module->index;
    return index ? module : NULL;
}

/* The first mapping that ends above `address`. */
static size_t first_above(const struct hwc_space *space, uint64_t address)
{
    size_t low = 0, high = space->length;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->mappings[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Gives the task a space of its own, with room to split one mapping by another. */
static struct hwc_space *space_to_change(struct task *task)
{
    struct hwc_space *old = task->space;
    if (old && old->users == 1 && old->length + 2 <= old->capacity)
        return old;
    size_t length = old ? old->length : 0, capacity = 2 * length + 8;
    struct hwc_space *space = malloc(sizeof *space);
    struct hwc_mapping *mappings = calloc(capacity, sizeof *mappings);
    if (!space || !mappings) {
        free(space);
        free(mappings);
        return NULL;
    }
    if (old)
        memcpy(mappings, old->mappings, length * sizeof *mappings);
    add_users(mappings, length);
    *space = (struct hwc_space){mappings, length, capacity};
    set_space(task, space);
    return space;
}

static void overlay(struct hwc_space *space, struct hwc_mapping added)
{
    struct hwc_mapping *mappings = space->mappings, pieces[3];
    size_t first = first_above(space, added.start), last = first_above(space, added.end), count = 0;
    if (first < space->length && mappings[first].start < added.start) {
        pieces[count] = mappings[first];
        pieces[count++].end = added.start;
    }
    pieces[count++] = added;
    if (last < space->length && mappings[last].start < added.end) {
        pieces[count] = mappings[last];
        pieces[count].offset = hwc_mapping_offset(&mappings[last++], added.end);
        pieces[count++].start = added.end;
    }
    drop_users(mappings + first, last - first);
    add_users(pieces, count);
    memmove(mappings + first + count, mappings + last, (space->length - last) * sizeof *mappings);
    memcpy(mappings + first, pieces, count * sizeof *mappings);
    space->length = space->length - (last - first) + count;
}

static bool apply_mapping(struct hwc_spaces *spaces, const struct perf_event_header *header)
{
    const struct hwc_mmap_record *record = (const void *)header;
    const struct hwc_mmap2_record *record2 = (const void *)header;
    bool is_second = header->type == PERF_RECORD_MMAP2;
    const char *path = hwc_record_string(header, is_second ? sizeof *record2 : sizeof *record);
    if (!path || header->misc & PERF_RECORD_MISC_MMAP_DATA || !record->length)
        return true;

    struct hwc_module wanted = is_second ? hwc_module_of(record2) : (struct hwc_module){0};
    bool in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    wanted.kind = in_kernel ? HWC_MODULE_KERNEL : hwc_module_kind_of(path, record->start);
    struct hwc_mapping mapping = {record->start, .offset = record->offset,
                                  .module = get_module(spaces, path, wanted)};
    if (__builtin_add_overflow(record->start, record->length, &mapping.end))
        mapping.end = UINT64_MAX;

    /* At the exec of a setuid program, the kernel reports the exit of a thread that lives on. */
    if (!in_kernel && !get_living(spaces, record->pid, record->tid, false))
        return false;
    struct task *task = get_task(spaces, in_kernel ? HWC_KERNEL_PID : record->pid);
    struct hwc_space *space = task && mapping.module ? space_to_change(task) : NULL;
    if (!space)
        return false;
    overlay(space, mapping);
    space->version = ++spaces->last_version;
    return true;
}

static void begin_process(struct task *task, struct hwc_space *space)
{
    task->living_threads = 1;
    set_space(task, space);
}

static bool apply_name(struct hwc_spaces *spaces, const struct hwc_comm_record *record)
{
    const char *name = hwc_record_string(&record->header, sizeof *record);
    if (!name)
        return true;
    struct task *task = get_living(spaces, record->pid, record->tid, false);
    if (!task)
        return false;
    snprintf(task->name, sizeof task->name, "%s", name);
    if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
        begin_process(task, NULL);
    return true;
}

static bool apply_fork(struct hwc_spaces *spaces, const struct hwc_task_record *record)
{
    if (record->header.size < sizeof *record)
        return true;
    struct task *task = get_living(spaces, record->pid, record->tid, true);
    if (!task)
        return false;
    const struct task *thread = find_task(spaces, record->parent_tid);
    memmove(task->name, thread ? thread->name : (char[sizeof task->name]){0}, sizeof task->name);
    if (record->pid == record->parent_pid || record->pid != record->tid)
        return true;

    /* perf describes processes that ran before it by forks with this flag. */
    bool inherits = !(record->header.misc & PERF_RECORD_MISC_FORK_EXEC);
    const struct task *parent = find_task(spaces, record->parent_pid);
    task->parent = record->parent_pid;
    begin_process(task, parent && inherits ? parent->space : NULL);
    return true;
}

void hwc_spaces_end_thread(struct hwc_spaces *spaces, const struct hwc_task_record *record)
{
    struct task *thread = find_task(spaces, record->tid), *process = find_task(spaces, record->pid);
    if (!thread || !process || !thread->is_alive)
        return;
    thread->is_alive = false;
    if (--process->living_threads == 0)
        set_space(process, NULL);
}

hwcount_error *hwc_spaces_add_build_id(struct hwc_spaces *spaces,
                                       const struct hwc_build_id_record *record)
{
    const char *text = hwc_record_string(&record->header, sizeof *record);
    if (!text)
        return NULL;
    struct path *path = get_path(spaces, text);
    if (!path)
        return hwc_error_no_memory();
    bool has_size = record->header.misc & HWC_MISC_BUILD_ID_SIZE;
    path->build_id = hwc_build_id_from(record->bytes, has_size ? record->size : HWC_BUILD_ID_MAX);
    for (size_t i = 0; i < path->module_count; i++) {
        struct hwc_module *module = spaces->modules[path->modules[i]];
        if (!module->build_id.size && !hwc_inode_is_stamped(&module->inode))
            module->build_id = path->build_id;
    }
    return NULL;
}

hwcount_error *hwc_spaces_apply(struct hwc_spaces *spaces, const struct perf_event_header *record)
{
    bool applied = true;
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        applied = apply_mapping(spaces, record);
        break;
    case PERF_RECORD_COMM:
        applied = apply_name(spaces, (const void *)record);
        break;
    case PERF_RECORD_FORK:
        applied = apply_fork(spaces, (const void *)record);
        break;
    case HWC_RECORD_BUILD_ID:
        return hwc_spaces_add_build_id(spaces, (const void *)record);
    }
    return applied ? NULL : hwc_error_no_memory();
}

size_t hwc_spaces_module_count(const struct hwc_spaces *spaces)
{
    return spaces->module_count;
}

struct hwc_module *hwc_spaces_module(const struct hwc_spaces *spaces, size_t index)
{
    return spaces->modules[index];
}

uint32_t hwc_spaces_parent(const struct hwc_spaces *spaces, uint32_t pid)
{
    const struct task *task = find_task(spaces, pid);
    return task ? task->parent : 0;
}

const char *hwc_spaces_thread_name(const struct hwc_spaces *spaces, uint32_t tid)
{
    const struct task *task = find_task(spaces, tid);
    return task && *task->name ? task->name : NULL;
}

const struct hwc_space *hwc_spaces_find(const struct hwc_spaces *spaces, uint32_t pid)
{
    const struct task *task = find_task(spaces, pid);
    return task ? task->space : NULL;
}

const struct hwc_mapping *hwc_space_mapping(const struct hwc_space *space, uint64_t address)
{
    if (!space)
        return NULL;
    size_t i = first_above(space, address);
    return i < space->length && space->mappings[i].start <= address ? &space->mappings[i] : NULL;
}

uint64_t hwc_space_version(const struct hwc_space *space)
{
    return space ? space->version : 0;
}
