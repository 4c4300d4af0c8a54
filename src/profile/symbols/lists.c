#include "profile/symbols/lists.h"

#include "profile/cache.h"
#include "profile/symbols/lines.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_KERNEL_FUNCTION = 1 << 20 };

static struct hwc_text take_word(struct hwc_text *line)
{
    struct hwc_text word = {line->start, strcspn(line->start, " \t")};
    size_t used = word.length + strspn(word.start + word.length, " \t");
    *line = (struct hwc_text){line->start + used, line->length - used};
    return word;
}

static bool take_hex(struct hwc_text *line, uint64_t *number)
{
    struct hwc_text word = take_word(line);
    hwc_text_skip(&word, "0x");
    return hwc_text_digits(word, 16, number);
}

/* NULL if it can be trusted. */
static const char *doubt_about(FILE *map, const struct hwc_inode *memory)
{
    struct stat file;
    /* Anyone can write to /tmp. Root profiles other people's programs, and so takes their word. */
    if (fstat(fileno(map), &file) < 0 || (geteuid() && file.st_uid && file.st_uid != geteuid()))
        return "belongs to another user";
    if (hwc_inode_is_stamped(memory) && file.st_mtime < (time_t)memory->number)
        return "is older than the process";
    return NULL;
}

char *hwc_jit_map_path(const struct hwc_module *module, uint32_t pid)
{
    char *path = hwc_inode_is_stamped(&module->inode)
                     ? hwc_cache_jit_path(module->inode.generation, pid)
                     : NULL;
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    if (asprintf(&path, "/tmp/" HWC_JIT_MAP_NAME, pid) < 0)
        hwc_out_of_memory();
    return path;
}

const char *hwc_read_jit_map(struct hwc_symbol_list *list, const char *path,
                             const struct hwc_inode *memory)
{
    FILE *file = hwc_open_regular(path);
    if (!file)
        return "the program left no /tmp/perf-PID.map";
    const char *doubt = doubt_about(file, memory);
    if (doubt) {
        fclose(file);
        return hwc_strings_format(&list->names, "%s %s", path, doubt);
    }
    char buffer[HWC_MAX_LINE];
    uint32_t serial = 0;
    for (struct hwc_text line; hwc_read_line(file, buffer, &line);) {
        uint64_t start, size;
        if (take_hex(&line, &start) && take_hex(&line, &size) && line.length)
            hwc_symbols_add(&list->table,
                            (struct hwc_symbol){start, start + size,
                                                hwc_strings_keep(&list->names, line.start),
                                                .serial = serial++});
    }
    fclose(file);
    hwc_symbols_sort(&list->table);
    return NULL;
}

/* Gives the address of the symbol `anchor`, or 0. */
static uint64_t read_kallsyms(struct hwc_symbol_list *list, FILE *file, const char *anchor)
{
    uint64_t anchor_address = 0;
    char buffer[HWC_MAX_LINE];
    for (struct hwc_text line; hwc_read_line(file, buffer, &line);) {
        uint64_t start;
        if (!take_hex(&line, &start) || !start)
            continue;
        char type = *take_word(&line).start;
        struct hwc_text name = take_word(&line);
        buffer[name.start + name.length - buffer] = '\0';
        if (strcmp(name.start, anchor) == 0 && !line.length)
            anchor_address = start;
        if ((hwc_lower(type) == 't' || hwc_lower(type) == 'w') && name.length)
            hwc_symbols_add(&list->table,
                            (struct hwc_symbol){start, start + MAX_KERNEL_FUNCTION,
                                                hwc_strings_keep(&list->names, name.start),
                                                .is_label = true, .is_local = type == 't'});
    }
    return anchor_address;
}

bool hwc_is_kernel_image(const struct hwc_module *module)
{
    struct hwc_text path = hwc_text_of(module->path);
    return module->kind == HWC_MODULE_KERNEL && hwc_text_skip(&path, HWC_KERNEL_IMAGE);
}

static bool is_from_earlier_boot(const struct hwc_module *kernel)
{
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return kernel->recorded_at && kernel->recorded_at < time(NULL) - uptime.tv_sec - 1;
}

static bool is_running(const struct hwc_module *kernel)
{
    if (!kernel->build_id.size)
        return !is_from_earlier_boot(kernel);
    char notes[4096];
    FILE *file = fopen("/sys/kernel/notes", "re");
    size_t size = file ? fread(notes, 1, sizeof notes, file) : 0;
    if (file)
        fclose(file);
    return memmem(notes, size, kernel->build_id.bytes, kernel->build_id.size);
}

static const struct hwc_module *kernel_image(const struct hwc_profile *profile)
{
    for (uint32_t i = 0; i < hwc_spaces_module_count(profile->recording.spaces); i++)
        if (hwc_is_kernel_image(hwc_profile_module(profile, i)))
            return hwc_profile_module(profile, i);
    return NULL;
}

const char *hwc_read_kernel_symbols(struct hwc_kernel_symbols *kernel,
                                    const struct hwc_profile *profile, const char *path)
{
    struct hwc_symbol_list *list = &kernel->list;
    const struct hwc_module *image = kernel_image(profile);
    if (!image || !profile->kernel_anchor_address)
        return "the recording does not say where the kernel was";
    if (!path && !is_running(image))
        return "another kernel was recorded. Fix: give a copy of its /proc/kallsyms to --kallsyms";
    kernel->is_other_boot = !path && is_from_earlier_boot(image);
    path = path ? path : "/proc/kallsyms";
    FILE *file = fopen(path, "re");
    if (!file)
        return hwc_strings_format(&list->names, "cannot open %s: %s", path, strerror(errno));
    uint64_t anchor = read_kallsyms(list, file, profile->kernel_anchor);
    fclose(file);
    if (!anchor) {
        list->table.length = 0;
        return hwc_strings_format(&list->names, "%s hides its addresses. Fix: run as root", path);
    }
    hwc_symbols_sort(&list->table);
    kernel->shift = anchor - profile->kernel_anchor_address;
    kernel->is_other_boot |= kernel->shift != 0;
    return NULL;
}

void hwc_symbol_list_free(struct hwc_symbol_list *list)
{
    free(list->table.symbols);
    hwc_strings_free(&list->names);
}
