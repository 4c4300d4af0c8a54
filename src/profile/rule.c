#include "profile/rule.h"

#include "base/array.h"
#include "base/compiler.h"

#include <dwarf.h>
#include <gelf.h>
#include <unistd.h>

/* The most that start-up code without tables takes, from the entry point on. */
enum { ENTRY_CODE_SIZE = 96 };

struct place {
    const struct hwc_machine *machine;
    struct hwc_module *module;
    uint64_t offset, address;
    bool interrupted;
};

static const struct hwc_rule frame_pointer_rule = {HWC_RULE_FRAME_POINTER};

static Dwarf_Frame *find_row(struct hwc_rules *rules, Elf *elf, uint64_t address)
{
    if (!rules->opened)
        rules->eh_frame = dwarf_getcfi_elf(elf);
    rules->opened = true;
    Dwarf_Frame *row;
    if (dwarf_cfi_addrframe(rules->eh_frame, address, &row) == 0)
        return row;

    /* This reads all of the debugging information, so only where it can help. */
    if (!rules->debug_opened &&
        (hwc_elf_section(elf, ".debug_frame") || hwc_elf_section(elf, ".zdebug_frame")))
        rules->debug = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    rules->debug_opened = true;
    return dwarf_cfi_addrframe(dwarf_getcfi(rules->debug), address, &row) == 0 ? row : NULL;
}

struct hwc_expression hwc_row_register(Dwarf_Frame *row, unsigned number, Dwarf_Op room[3])
{
    struct hwc_expression where = {0};
    if (dwarf_frame_register(row, (int)number, room, &where.operations, &where.length) < 0)
        where.length = 0;
    return where;
}

/* Whether `where` is nowhere, or memory near the CFA. */
static bool as_offset(struct hwc_expression where, int16_t *offset)
{
    if (where.length == 0)
        return true;
    if (where.length != 2 || where.operations[0].atom != DW_OP_call_frame_cfa ||
        where.operations[1].atom != DW_OP_plus_uconst)
        return false;
    *offset = (int16_t)where.operations[1].number;
    return *offset && *offset == (int64_t)where.operations[1].number;
}

/* False if the row needs expressions. */
static bool reduce(Dwarf_Frame *row, const struct hwc_machine *machine, struct hwc_rule *rule)
{
    Dwarf_Op room[3], *cfa;
    size_t length;
    int column = dwarf_frame_info(row, NULL, NULL, NULL);
    struct hwc_expression caller = hwc_row_register(row, (unsigned)column, room);
    /* libdw tells an undefined register from an unchanged one by the pointer alone. */
    if (caller.length == 0 && caller.operations) {
        *rule = (struct hwc_rule){HWC_RULE_OUTERMOST};
        return true;
    }
    if (column != machine->return_address || dwarf_frame_cfa(row, &cfa, &length) < 0 ||
        length != 1 || cfa->atom != DW_OP_bregx || cfa->number >= HWC_PC ||
        (int32_t)cfa->number2 != (int64_t)cfa->number2)
        return false;

    *rule = (struct hwc_rule){HWC_RULE_OFFSETS, (uint8_t)cfa->number, (int32_t)cfa->number2};
    for (size_t i = 0; i < machine->preserved_count; i++)
        if (!as_offset(hwc_row_register(row, machine->preserved[i], room), &rule->saved_at[i]))
            return false;
    /* As longjmp has it. */
    struct hwc_expression sp = hwc_row_register(row, machine->sp, room);
    return sp.length == 0 || (sp.length == 2 && sp.operations[1].atom == DW_OP_stack_value);
}

static bool has_code(const struct place *place, const struct hwc_code *code, uint64_t back)
{
    uint8_t bytes[sizeof code->bytes];
    uint64_t offset = place->offset - back;
    size_t size = 0;
    if (place->module->fd >= 0)
        return code->size &&
               pread(place->module->fd, bytes, code->size, (off_t)offset) == code->size &&
               memcmp(bytes, code->bytes, code->size) == 0;
    const char *image = elf_rawfile(place->module->elf, &size);
    return code->size && offset < size && code->size <= size - offset &&
           memcmp(image + offset, code->bytes, code->size) == 0;
}

/* A thread can also be caught at the system call, or in it. */
static bool is_sigreturn(const struct place *place)
{
    const struct hwc_code *code = &place->machine->sigreturn;
    return has_code(place, code, 0) ||
           (place->interrupted && (has_code(place, code, code->size) ||
                                   has_code(place, code, place->machine->syscall_offset)));
}

static bool is_in_stub(const struct place *place)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    for (size_t i = 0; i < HWC_LENGTH(names); i++) {
        GElf_Shdr header;
        if (gelf_getshdr(hwc_elf_section(place->module->elf, names[i]), &header) &&
            place->address - header.sh_addr < header.sh_size)
            return true;
    }
    return false;
}

/* For a function that has not touched the frame pointer. */
static struct hwc_rule rule_after_call(const struct hwc_machine *machine, int pushed)
{
    struct hwc_rule rule = {HWC_RULE_OFFSETS, machine->sp, pushed};
    if (machine->call_pushes) {
        rule.cfa_offset += (int32_t)sizeof(uint64_t);
        rule.saved_at[machine->preserved_count - 1] = -(int16_t)sizeof(uint64_t);
    }
    return rule;
}

static struct hwc_rule rule_without_table(const struct place *place, uint64_t entry)
{
    const struct hwc_machine *machine = place->machine;
    /* Only the loader: in other libraries, the entry point may be any code. */
    if (place->address - entry < ENTRY_CODE_SIZE && strstr(place->module->path, "/ld-"))
        return (struct hwc_rule){HWC_RULE_OUTERMOST};
    if (!place->interrupted)
        return frame_pointer_rule;
    for (size_t i = 0; i < HWC_LENGTH(machine->landmarks); i++)
        if (has_code(place, &machine->landmarks[i].code, 0))
            return rule_after_call(machine, machine->landmarks[i].pushed);
    return is_in_stub(place) ? rule_after_call(machine, 0) : frame_pointer_rule;
}

static struct hwc_rule rule_at(struct hwc_rules *rules, struct place *place)
{
    GElf_Ehdr header;
    Elf *elf = hwc_module_elf(place->module);
    if (!gelf_getehdr(elf, &header) || header.e_machine != place->machine->elf_machine ||
        !hwc_module_address(place->module, place->offset - !place->interrupted, &place->address))
        return frame_pointer_rule;

    /* Tables for the signal trampoline are missing from some libraries, and wrong in others. */
    Dwarf_Frame *row = find_row(rules, elf, place->address);
    bool under_handler = !row;
    if (row)
        dwarf_frame_info(row, NULL, NULL, &under_handler);
    struct hwc_rule rule = {HWC_RULE_SIGNAL};
    if (!under_handler || !is_sigreturn(place)) {
        if (!row)
            return rule_without_table(place, header.e_entry);
        if (!reduce(row, place->machine, &rule))
            return (struct hwc_rule){HWC_RULE_EXPRESSIONS, .row = row};
    }
    free(row);
    return rule;
}

const struct hwc_rule *hwc_rules_work_out(struct hwc_rules *rules,
                                          const struct hwc_machine *machine,
                                          struct hwc_module *module, uint64_t offset,
                                          bool interrupted)
{
    /* Not remembered: a JIT's addresses are endless, and a missing file may yet be found. */
    struct hwc_rule *rule = hwc_module_elf(module) ? HWC_APPEND(rules->items, rules->length) : NULL;
    if (!rule)
        return &frame_pointer_rule;
    *rule = rule_at(rules, &(struct place){machine, module, offset, .interrupted = interrupted});
    hwc_id_map_put(&rules->by_place, 2 * offset + interrupted, rules->length - 1);
    return rule;
}

void hwc_rules_free(struct hwc_rules *rules)
{
    for (size_t i = 0; i < rules->length; i++)
        if (rules->items[i].kind == HWC_RULE_EXPRESSIONS)
            free(rules->items[i].row);
    free(rules->items);
    hwc_id_map_free(&rules->by_place);
    dwarf_cfi_end(rules->eh_frame);
    dwarf_end(rules->debug);
}
