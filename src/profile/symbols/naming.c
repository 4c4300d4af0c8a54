#include "profile/symbols/naming.h"

#include "profile/symbols/demangle.h"
#include "profile/symbols/lists.h"
#include "profile/symbols/source_map.h"

#include <errno.h>
#include <inttypes.h>

struct namer {
    struct hwc_naming *naming;
    struct hwc_profile *profile;
    const struct hwc_naming_options *options;
    struct hwc_kernel_symbols kernel;
    bool has_tried_kernel;
};

struct numbered_location {
    struct hwc_location location;
    uint32_t number;
};

/* The locations that share a module, and in anonymous memory a process. */
struct batch {
    struct hwc_location first;
    struct hwc_module *module;
    struct hwc_source_map map;
};

const char *hwc_module_name(const struct hwc_profile *profile, uint32_t number)
{
    const struct hwc_module *module = hwc_profile_module(profile, number);
    if (!module)
        return "[unknown]";
    if (module->kind == HWC_MODULE_ANONYMOUS)
        return "[jit]";
    return hwc_is_kernel_image(module) ? "[kernel]" : basename(module->path);
}

const char *hwc_module_problem(const struct hwc_module *module)
{
    return module->state == HWC_MODULE_CHANGED ? "has changed since the recording"
                                               : "is missing or cannot be read";
}

static uint32_t function_of(struct namer *namer, const struct batch *batch,
                            const struct hwc_symbol *symbol, uint64_t address)
{
    struct hwc_strings *strings = &namer->naming->strings;
    bool is_in_binary = batch->module && batch->module->elf;
    struct hwc_function function = {.module = batch->first.module};
    if (symbol && is_in_binary) {
        function.start = address = symbol->start;
        function.end = symbol->end;
    }
    const char *module = hwc_module_name(namer->profile, function.module);
    if (!symbol || !symbol->name)
        function.name = hwc_strings_format(strings, "%s+%#" PRIx64, module, address);
    else if (is_in_binary || *symbol->name == '_')
        function.name = hwc_demangle(strings, symbol->name);
    else
        function.name = hwc_strings_keep(strings, symbol->name);
    return HWC_INTERN(namer->naming->functions, &function);
}

/* Frames are found from the inside out: each call's site is the line of the frame around it. */
static void add_frames(struct namer *namer, const struct batch *batch, const struct hwc_spot *spot,
                       uint32_t function)
{
    struct hwc_naming *naming = namer->naming;
    const struct hwc_inlined_call *calls = batch->map.calls;
    size_t call_count = batch->map.call_count;
    struct hwc_frames *frames = &naming->of_location[spot->location];
    *frames = (struct hwc_frames){(uint32_t)naming->frame_count, 1};
    for (uint32_t call = spot->call; call < call_count; call = calls[call].outer)
        frames->count += namer->options->inlined;
    for (uint32_t i = 0; i < frames->count; i++)
        HWC_PUSH(naming->frames, naming->frame_count);

    struct hwc_frame *frame = &naming->frames[naming->frame_count - 1];
    struct hwc_source_line source = spot->source;
    for (uint32_t call = spot->call; call < call_count; call = calls[call].outer) {
        struct hwc_function inlined = {calls[call].function, 0, 0, batch->first.module, true};
        if (namer->options->inlined)
            *frame-- = (struct hwc_frame){source.file, source.line,
                                          HWC_INTERN(naming->functions, &inlined)};
        source = calls[call].called_at;
    }
    *frame = (struct hwc_frame){source.file, source.line, function};
}

static void name_from_table(struct namer *namer, const struct batch *batch,
                            const struct hwc_symbol_table *table, uint64_t shift)
{
    HWC_AUTO_FREE uint32_t *of_symbol = hwc_zeroed(table->length, sizeof *of_symbol); /* plus 1 */
    for (size_t i = 0; i < batch->map.spot_count; i++) {
        const struct hwc_spot *spot = &batch->map.spots[i];
        const struct hwc_symbol *symbol = hwc_symbols_find(table, spot->address + shift);
        uint32_t *function = symbol ? &of_symbol[symbol - table->symbols] : &(uint32_t){0};
        if (!*function)
            *function = function_of(namer, batch, symbol, spot->address) + 1;
        add_frames(namer, batch, spot, *function - 1);
    }
}

static void leave_unnamed(struct namer *namer, const struct batch *batch)
{
    name_from_table(namer, batch, &(struct hwc_symbol_table){0}, 0);
}

static int compare_spots(const void *left, const void *right)
{
    const struct hwc_spot *a = left, *b = right;
    return HWC_COMPARE(a->address, b->address);
}

/* An offset that the file does not load has no address, and so no name. */
static void use_own_addresses(struct namer *namer, struct batch *batch)
{
    struct hwc_source_map *map = &batch->map;
    size_t kept = 0;
    for (size_t i = 0; i < map->spot_count; i++) {
        struct hwc_spot spot = map->spots[i];
        uint64_t offset = spot.address;
        if (hwc_module_address(batch->module, offset, &spot.address))
            map->spots[kept++] = spot;
        else
            add_frames(namer, batch, &spot, function_of(namer, batch, NULL, offset));
    }
    map->spot_count = kept;
}

static void name_in_binary(struct namer *namer, struct batch *batch)
{
    struct hwc_module *module = batch->module;
    if (!hwc_module_elf(module)) {
        hwc_strings_format(&namer->profile->notes, "%s %s, so its code is shown by offset",
                           module->path, hwc_module_problem(module));
        leave_unnamed(namer, batch);
        return;
    }
    struct hwc_source_map *map = &batch->map;
    use_own_addresses(namer, batch);

    /* elfutils takes what it lacks the memory to read for absent. */
    errno = 0;
    struct hwc_binary binary;
    hwc_binary_open(&binary, module, &namer->options->debug);
    uint64_t shift;
    Dwarf *dwarf =
        map->wants_lines || namer->options->inlined ? hwc_binary_dwarf(&binary, &shift) : NULL;
    if (dwarf) {
        HWC_SORT(map->spots, map->spot_count, compare_spots);
        hwc_map_source(map, dwarf, shift);
    }
    if (errno == ENOMEM)
        hwc_strings_format(&namer->profile->notes, "names in %s may be missing: memory ran short",
                           module->path);
    name_from_table(namer, batch, &binary.table, 0);
    hwc_binary_close(&binary);
    hwc_module_close(module);
}

static void name_in_jit(struct namer *namer, const struct batch *batch)
{
    struct hwc_symbol_list list = {0};
    HWC_AUTO_FREE char *path = hwc_jit_map_path(batch->module, batch->first.pid);
    const char *problem = hwc_read_jit_map(&list, path, &batch->module->inode);
    if (problem)
        hwc_strings_format(&namer->profile->notes, "code in anonymous memory has no names: %s",
                           problem);
    name_from_table(namer, batch, &list.table, 0);
    hwc_symbol_list_free(&list);
}

static void name_in_kernel(struct namer *namer, const struct batch *batch)
{
    struct hwc_kernel_symbols *kernel = &namer->kernel;
    const char *problem =
        namer->has_tried_kernel
            ? NULL
            : hwc_read_kernel_symbols(kernel, namer->profile, namer->options->kallsyms);
    namer->has_tried_kernel = true;
    /* Each boot moves the kernel as a whole, but puts its modules anywhere. */
    if (kernel->is_other_boot && !hwc_is_kernel_image(batch->module)) {
        hwc_strings_keep(&namer->profile->notes,
                         "the kernel's modules have no names: they were recorded in another boot");
        leave_unnamed(namer, batch);
        return;
    }
    if (problem)
        hwc_strings_format(&namer->profile->notes, "the kernel's code has no names: %s", problem);
    name_from_table(namer, batch, &kernel->list.table, kernel->shift);
}

static void name_batch(struct namer *namer, struct batch *batch)
{
    if (namer->options->detail == HWC_DETAIL_MODULES) {
        struct hwc_function whole = {"", .module = batch->first.module};
        uint32_t function = HWC_INTERN(namer->naming->functions, &whole);
        for (size_t i = 0; i < batch->map.spot_count; i++)
            add_frames(namer, batch, &batch->map.spots[i], function);
    } else if (!batch->module) {
        leave_unnamed(namer, batch);
    } else if (batch->module->kind == HWC_MODULE_ANONYMOUS) {
        name_in_jit(namer, batch);
    } else if (batch->module->kind == HWC_MODULE_KERNEL) {
        name_in_kernel(namer, batch);
    } else {
        name_in_binary(namer, batch);
    }
}

static int compare_batches(const struct hwc_location *a, const struct hwc_location *b)
{
    return a->module != b->module ? HWC_COMPARE(a->module, b->module) : HWC_COMPARE(a->pid, b->pid);
}

static int compare_locations(const void *left, const void *right)
{
    const struct hwc_location *a = left, *b = right;
    return compare_batches(a, b);
}

void hwc_name_locations(struct hwc_naming *naming, struct hwc_profile *profile,
                        const struct hwc_naming_options *options)
{
    size_t total = profile->locations.length, count = 0;
    *naming = (struct hwc_naming){.of_location = hwc_zeroed(total, sizeof *naming->of_location)};
    HWC_AUTO_FREE struct numbered_location *sorted = hwc_zeroed(total, sizeof *sorted);
    for (uint32_t i = 0; i < total; i++)
        if (!options->only || options->only[i])
            sorted[count++] = (struct numbered_location){profile->locations.items[i], i};
    HWC_SORT(sorted, count, compare_locations);

    struct namer namer = {naming, profile, options};
    HWC_AUTO_FREE struct hwc_spot *spots = hwc_zeroed(count, sizeof *spots);
    for (size_t next = 0; next < count;) {
        struct batch batch = {
            .first = sorted[next].location,
            .module = hwc_profile_module(profile, sorted[next].location.module),
            .map = {spots, 0, options->detail == HWC_DETAIL_LINES, &naming->strings},
        };
        for (; next < count && !compare_batches(&sorted[next].location, &batch.first); next++)
            spots[batch.map.spot_count++] =
                (struct hwc_spot){sorted[next].location.place, sorted[next].number, HWC_NONE};
        name_batch(&namer, &batch);
        free(batch.map.calls);
    }
    hwc_symbol_list_free(&namer.kernel.list);
}

void hwc_naming_free(struct hwc_naming *naming)
{
    HWC_SET_FREE(naming->functions);
    free(naming->frames);
    free(naming->of_location);
    hwc_strings_free(&naming->strings);
}
