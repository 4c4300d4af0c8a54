/* A list of symbols, read both as a JIT compiler's perf map and as kallsyms. */
#include "fuzz/fuzz.h"

#include "profile/memory.h"
#include "profile/symbols/lists.h"

#include <unistd.h>

void hwc_out_of_memory(void)
{
    fuzz_fail("there is enough memory");
}

static struct hwc_profile profile = {.kernel_anchor = "_text", .kernel_anchor_address = 0x1000};

void fuzz_set_up(void)
{
    profile.recording.spaces = hwc_required(hwc_spaces_new(0));
}

static void look_up(const struct hwc_symbol_table *table, uint64_t address, bool must_be_found)
{
    const struct hwc_symbol *found = hwc_symbols_find(table, address);
    REQUIRE(found ? *found->name && found->start <= address && address < found->end
                  : !must_be_found);
}

static void check(struct hwc_symbol_list *list)
{
    for (size_t i = 0; i < list->table.length; i++) {
        const struct hwc_symbol *symbol = &list->table.symbols[i];
        look_up(&list->table, symbol->start, symbol->start < symbol->end);
        look_up(&list->table, symbol->end - 1, symbol->start < symbol->end);
        look_up(&list->table, symbol->end, false);
    }
    hwc_symbol_list_free(list);
}

void fuzz_one(struct hwc_text input)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    write_file(path, input);
    struct hwc_symbol_list jit = {0};
    struct hwc_kernel_symbols kernel = {0};
    hwc_read_jit_map(&jit, path, &(struct hwc_inode){0});
    hwc_read_kernel_symbols(&kernel, &profile, path);
    unlink(path);
    check(&jit);
    check(&kernel.list);
}
