#include "profile/unwind.h"

#include "base/array.h"
#include "profile/rule.h"

#include <dwarf.h>
#include <errno.h>

/* A frame pointer further than this from the stack pointer is some other number. */
#define LARGEST_STACK (UINT64_C(8) << 20)

struct hwc_unwinder {
    const struct hwc_machine *machine;
    struct hwc_rules *rules; /* by the module's index */
    size_t rules_length;
};

struct walk {
    const struct hwc_machine *machine;
    const struct hwc_space *space;
    struct hwc_stack stack;
    struct hwc_frame frame;
    const struct hwc_mapping *mapping; /* of the frame's code */
    bool interrupted;                  /* the frame made no call: a sample or a signal stopped it */
    bool by_frame_pointer;             /* how the frame was reached */
    uint64_t floor;                    /* callers' frames lie at or above it */
};

enum step { STEPPED, FINISHED, STUCK };

hwcount_error *hwc_unwinder_new(const char *machine, struct hwc_unwinder **unwinder)
{
    const struct hwc_machine *known = hwc_machine(machine);
    if (!known)
        return hwc_error(HWC_CAUSE_UNSUPPORTED, ENOTSUP, "stacks can't be unwound on %s", machine);
    *unwinder = calloc(1, sizeof **unwinder);
    if (!*unwinder)
        return hwc_error_no_memory();
    (*unwinder)->machine = known;
    return NULL;
}

void hwc_unwinder_free(struct hwc_unwinder *unwinder)
{
    if (!unwinder)
        return;
    for (size_t i = 0; i < unwinder->rules_length; i++)
        hwc_rules_free(&unwinder->rules[i]);
    free(unwinder->rules);
    free(unwinder);
}

void hwc_unwinder_forget(struct hwc_unwinder *unwinder, const struct hwc_module *module)
{
    if (!unwinder || module->index >= unwinder->rules_length)
        return;
    hwc_rules_free(&unwinder->rules[module->index]);
    unwinder->rules[module->index] = (struct hwc_rules){0};
}

uint64_t hwc_unwinder_register_mask(const struct hwc_unwinder *unwinder)
{
    return unwinder->machine->sampled_mask;
}

static const struct hwc_rule *find_rule(struct hwc_unwinder *unwinder, const struct walk *walk)
{
    static const struct hwc_rule unknown = {HWC_RULE_FRAME_POINTER};
    if (!walk->mapping)
        return &unknown;
    struct hwc_module *module = walk->mapping->module;
    while (unwinder->rules_length <= module->index)
        if (!HWC_APPEND(unwinder->rules, unwinder->rules_length))
            return &unknown;
    struct hwc_rules *rules = &unwinder->rules[module->index];
    uint64_t offset = hwc_mapping_offset(walk->mapping, walk->frame.registers[HWC_PC]);
    return hwc_rules_recall(rules, offset, walk->interrupted)
               ?: hwc_rules_work_out(rules, walk->machine, module, offset, walk->interrupted);
}

/* The mapping of the call before a return address, which loses any signature. */
static const struct hwc_mapping *find_caller(const struct walk *walk, uint64_t *address)
{
    static const unsigned address_bits[] = {48, 47, 42, 39};
    const struct hwc_mapping *mapping = walk->mapping;
    if (mapping && *address > mapping->start && *address <= mapping->end)
        return mapping;
    mapping = hwc_space_mapping(walk->space, *address - 1);
    for (size_t i = 0; !mapping && walk->machine->signs_pointers && i < HWC_LENGTH(address_bits);
         i++) {
        *address &= (UINT64_C(1) << address_bits[i]) - 1;
        mapping = hwc_space_mapping(walk->space, *address - 1);
    }
    return mapping;
}

/* Ends a step that has put the caller's registers in the frame. */
static enum step return_to(struct walk *walk, unsigned column)
{
    uint64_t address;
    if (!hwc_frame_get(&walk->frame, column, &address))
        return STUCK;
    if (address == 0)
        return walk->by_frame_pointer ? STUCK : FINISHED;
    const struct hwc_mapping *mapping = find_caller(walk, &address);
    if (!mapping)
        return STUCK;
    walk->mapping = mapping;
    walk->interrupted = false;
    walk->frame.known &= walk->machine->surviving_mask;
    hwc_frame_set(&walk->frame, HWC_PC, address);
    return STEPPED;
}

/* Tables go on saying that a register is saved after it has been popped. */
static void restore(struct walk *walk, struct hwc_frame *frame, unsigned number, uint64_t address)
{
    uint64_t value;
    if (address < walk->floor && walk->interrupted)
        return;
    if (hwc_stack_read(&walk->stack, address, &value))
        hwc_frame_set(frame, number, value);
    else
        hwc_frame_forget(frame, number);
}

/* On arm64 a step by frame pointer loses the stack pointer, but the next frame pointer is the
 * address at which its function saved the one before. */
static bool find_cfa(const struct walk *walk, const struct hwc_rule *rule, uint64_t *cfa)
{
    const struct hwc_machine *machine = walk->machine;
    if (hwc_frame_get(&walk->frame, rule->cfa_register, cfa)) {
        *cfa += (uint64_t)(int64_t)rule->cfa_offset;
        return true;
    }
    for (size_t i = 0; rule->cfa_register == machine->sp && i < machine->preserved_count; i++) {
        if (machine->preserved[i] == machine->fp && rule->saved_at[i] &&
            hwc_frame_get(&walk->frame, machine->fp, cfa)) {
            *cfa -= (uint64_t)(int64_t)rule->saved_at[i];
            return true;
        }
    }
    return false;
}

static enum step step_by_offsets(struct walk *walk, const struct hwc_rule *rule)
{
    const struct hwc_machine *machine = walk->machine;
    uint64_t cfa;
    if (!find_cfa(walk, rule, &cfa) || cfa < walk->floor + !walk->interrupted)
        return STUCK;
    for (size_t i = 0; i < machine->preserved_count; i++)
        if (rule->saved_at[i])
            restore(walk, &walk->frame, machine->preserved[i],
                    cfa + (uint64_t)(int64_t)rule->saved_at[i]);
    hwc_frame_set(&walk->frame, machine->sp, cfa);
    walk->floor = cfa;
    walk->by_frame_pointer = false;
    return return_to(walk, machine->return_address);
}

static void apply_expression(struct walk *walk, Dwarf_Frame *row, unsigned number,
                             const struct hwc_operands *operands, struct hwc_frame *caller)
{
    Dwarf_Op room[3];
    struct hwc_expression where = hwc_row_register(row, number, room);
    if (!where.length)
        return;
    uint8_t last = where.operations[where.length - 1].atom;
    uint64_t result;
    if (!hwc_expression_value(where, operands, &result))
        hwc_frame_forget(caller, number);
    else if (last == DW_OP_stack_value || last == DW_OP_regx)
        hwc_frame_set(caller, number, result);
    else
        restore(walk, caller, number, result);
}

static enum step step_by_expressions(struct walk *walk, Dwarf_Frame *row)
{
    const struct hwc_machine *machine = walk->machine;
    struct hwc_operands operands = {machine, &walk->frame, &walk->stack};
    struct hwc_expression cfa;
    unsigned column = (unsigned)dwarf_frame_info(row, NULL, NULL, NULL);
    if (column >= HWC_PC || dwarf_frame_cfa(row, &cfa.operations, &cfa.length) < 0 ||
        !hwc_expression_value(cfa, &operands, &operands.cfa))
        return STUCK;

    struct hwc_frame caller = walk->frame;
    hwc_frame_set(&caller, machine->sp, operands.cfa);
    apply_expression(walk, row, machine->sp, &operands, &caller);
    apply_expression(walk, row, column, &operands, &caller);
    for (size_t i = 0; i < machine->preserved_count; i++)
        apply_expression(walk, row, machine->preserved[i], &operands, &caller);
    if (caller.registers[machine->sp] < walk->floor + !walk->interrupted)
        return STUCK;
    walk->frame = caller;
    walk->floor = caller.registers[machine->sp];
    walk->by_frame_pointer = false;
    return return_to(walk, column);
}

static enum step step_over_signal(struct walk *walk)
{
    const struct hwc_machine *machine = walk->machine;
    uint64_t sp, value;
    if (!hwc_frame_get(&walk->frame, machine->sp, &sp))
        return STUCK;
    for (size_t i = 0; i < machine->context_length; i++) {
        if (!hwc_stack_read(&walk->stack, sp + machine->context_offset + i * sizeof value, &value))
            return STUCK;
        hwc_frame_set(&walk->frame, machine->context[i], value);
    }
    /* After a handler on a stack of its own, the rest is not in the copy. */
    uint64_t resumed = walk->frame.registers[machine->sp];
    if (resumed <= sp)
        walk->stack.size = 0;
    walk->floor = resumed;
    walk->interrupted = true;
    walk->by_frame_pointer = false;
    walk->mapping = hwc_space_mapping(walk->space, walk->frame.registers[HWC_PC]);
    return walk->mapping ? STEPPED : STUCK;
}

/* A link register left over from a call of the function's own points into that function, and one
 * that it has saved is also in its frame record. Any other is a leaf's only way back. */
static bool is_frameless_leaf(struct walk *walk, uint64_t fp)
{
    uint64_t link, saved;
    if (!walk->interrupted || !hwc_frame_get(&walk->frame, walk->machine->return_address, &link))
        return false;
    const struct hwc_mapping *mapping = find_caller(walk, &link);
    return mapping && mapping != walk->mapping &&
           hwc_stack_read(&walk->stack, fp + sizeof fp, &saved) && find_caller(walk, &saved) &&
           saved != link;
}

static enum step step_by_frame_pointer(struct walk *walk)
{
    const struct hwc_machine *machine = walk->machine;
    uint64_t fp, next, address;
    if (!hwc_frame_get(&walk->frame, machine->fp, &fp))
        return STUCK;
    /* In code that keeps no frame pointer, 0 is just a number. */
    if (fp == 0 && walk->by_frame_pointer)
        return FINISHED;
    if (fp % sizeof fp || fp - walk->floor > LARGEST_STACK)
        return STUCK;

    if (is_frameless_leaf(walk, fp)) {
        next = fp;
        address = walk->frame.registers[machine->return_address];
    } else if (hwc_stack_read(&walk->stack, fp, &next) &&
               hwc_stack_read(&walk->stack, fp + sizeof fp, &address)) {
        walk->floor = fp + 2 * sizeof fp;
    } else {
        return STUCK;
    }
    walk->frame.known = 0;
    hwc_frame_set(&walk->frame, machine->fp, next);
    hwc_frame_set(&walk->frame, machine->return_address, address);
    if (machine->call_pushes)
        hwc_frame_set(&walk->frame, machine->sp, walk->floor);
    walk->by_frame_pointer = true;
    return return_to(walk, machine->return_address);
}

static enum step step(struct walk *walk, const struct hwc_rule *rule)
{
    switch (rule->kind) {
    case HWC_RULE_OFFSETS:
        return step_by_offsets(walk, rule);
    case HWC_RULE_EXPRESSIONS:
        return step_by_expressions(walk, rule->row);
    case HWC_RULE_SIGNAL:
        return step_over_signal(walk);
    case HWC_RULE_OUTERMOST:
        return FINISHED;
    default:
        return step_by_frame_pointer(walk);
    }
}

static struct hwc_frame first_frame(const struct hwc_machine *machine,
                                    const struct hwc_user_state *state)
{
    struct hwc_frame frame = {0};
    const uint64_t *value = state->registers;
    for (uint64_t rest = state->abi ? state->register_mask : 0; rest; rest &= rest - 1, value++) {
        int bit = __builtin_ctzll(rest);
        if (machine->sampled_mask >> bit & 1)
            hwc_frame_set(&frame, machine->sampled[bit], *value);
    }
    return frame;
}

void hwc_unwind(struct hwc_unwinder *unwinder, const struct hwc_space *space,
                const struct hwc_user_state *state, struct hwc_chain *chain)
{
    struct walk walk = {
        .machine = unwinder->machine,
        .space = space,
        .stack = {.bytes = state->stack, .size = state->stack_size},
        .frame = first_frame(unwinder->machine, state),
        .interrupted = true,
    };
    chain->length = 0;
    chain->end = HWC_CHAIN_BROKEN;
    uint64_t pc;
    if (!chain->capacity || !hwc_frame_get(&walk.frame, HWC_PC, &pc))
        return;
    chain->addresses[chain->length++] = pc;
    if (state->abi != PERF_SAMPLE_REGS_ABI_64 ||
        !hwc_frame_get(&walk.frame, walk.machine->sp, &walk.floor))
        return;
    walk.stack.start = walk.floor;
    walk.mapping = hwc_space_mapping(space, pc);

    enum step result;
    while ((result = step(&walk, find_rule(unwinder, &walk))) == STEPPED &&
           chain->length < chain->capacity)
        chain->addresses[chain->length++] = walk.frame.registers[HWC_PC] + walk.interrupted;
    if (result == FINISHED)
        chain->end = HWC_CHAIN_COMPLETE;
    else if (result == STEPPED || walk.stack.missed)
        chain->end = HWC_CHAIN_CUT;
}
