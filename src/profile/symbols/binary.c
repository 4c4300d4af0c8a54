#include "profile/symbols/binary.h"

#include "profile/symbols/unlisted.h"

#include <gelf.h>
#include <stdio.h>

static int give_contents(Dwfl_Module *handle, void **data, const char *name, Dwarf_Addr base,
                         char **path, Elf **elf)
{
    (void)handle, (void)name, (void)base;
    struct hwc_module *module = *data;
    if (module->found_at) {
        *path = hwc_required(strdup(module->found_at));
    } else {
        size_t size;
        char *image = elf_rawfile(module->elf, &size);
        *elf = elf_memory(image, size);
    }
    return -1;
}

static void add_listed(struct hwc_binary *binary, int index)
{
    GElf_Sym symbol;
    GElf_Addr start;
    GElf_Word section_index;
    GElf_Shdr section;
    Elf *elf;
    const char *name =
        dwfl_module_getsym_info(binary->module, index, &symbol, &start, &section_index, &elf, NULL);
    /* On arm64, $x and $d mark where code and data begin. */
    if (!name || !*name || (name[0] == '$' && name[1] && strchr(".", name[2])))
        return;
    unsigned type = GELF_ST_TYPE(symbol.st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        !gelf_getshdr(elf_getscn(elf, section_index), &section) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return;
    start -= binary->bias;
    uint64_t to_section_end = section.sh_addr + section.sh_size - symbol.st_value;
    hwc_symbols_add(&binary->table,
                    (struct hwc_symbol){
                        .start = start,
                        .end = start + (symbol.st_size ? symbol.st_size : to_section_end),
                        .name = name,
                        .is_label = !symbol.st_size,
                        .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                    });
}

void hwc_binary_open(struct hwc_binary *binary, struct hwc_module *module,
                     const struct hwc_debug_search *search)
{
    *binary = (struct hwc_binary){
        .callbacks = {give_contents, dwfl_standard_find_debuginfo, NULL, &binary->debug_path},
    };
    /* elfutils has no other switch. */
    if (!search->debuginfod)
        unsetenv("DEBUGINFOD_URLS");
    if (search->folder &&
        asprintf(&binary->debug_path, "%s::.debug:/usr/lib/debug", search->folder) < 0)
        hwc_out_of_memory();

    binary->session = hwc_required(dwfl_begin(&binary->callbacks));
    binary->module = hwc_required(dwfl_report_module(binary->session, module->path, 0, INT64_MAX));
    dwfl_report_end(binary->session, NULL, NULL);
    void **data;
    dwfl_module_info(binary->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = module;
    dwfl_module_getelf(binary->module, &binary->bias);

    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++)
        add_listed(binary, i);
    hwc_add_stubs(module->elf, &binary->table, &binary->made_names);
    hwc_add_unwound_functions(module->elf, &binary->table);
    hwc_symbols_sort(&binary->table);
}

void hwc_binary_close(struct hwc_binary *binary)
{
    dwfl_end(binary->session);
    free(binary->debug_path);
    free(binary->table.symbols);
    hwc_strings_free(&binary->made_names);
}

Dwarf *hwc_binary_dwarf(struct hwc_binary *binary, uint64_t *shift)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &bias);
    *shift = binary->bias - bias;
    if (dwarf)
        dwarf_new_oom_handler(dwarf, hwc_out_of_memory);
    return dwarf;
}
