/* hwcount encode: how events are programmed. */
#include "common/chip.h"
#include "common/fail.h"
#include "common/text.h"
#include "common/units.h"
#include "count/attributes.h"
#include "encode/perf_text.h"
#include "encode/view.h"
#include "subcommands.h"

enum { CHIP = FIRST_LONG_KEY, MHZ, JSON };

enum { NOMINAL_MHZ = 3000, MAX_MHZ = 1000000 };

static const struct option_spec options[] = {
    {CHIP, "chip", "CHIP", "encode for that chip, not for this machine"},
    {MHZ, "mhz", "MHZ", "the clock that the time to wrap assumes"},
    {JSON, "json", NULL, "print JSON"},
    {0},
};

struct encoding {
    struct hwc_chip *chip;
    struct hwc_plan plan;
    unsigned mhz;
};

/* ---- One event ---- */

static double seconds_to_wrap(const struct hwc_chip_counter *counter, unsigned mhz)
{
    return 2 * (double)(UINT64_C(1) << (counter->width - 1)) / (mhz * 1e6);
}

static struct readable readable_span(double seconds)
{
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{31557600, "years"}, {86400, "days"}, {3600, "hours"}, {60, "minutes"}, {1, "s"}};
    size_t i = 0;
    while (i + 1 < LENGTH(units) && seconds < 2 * units[i].seconds)
        i++;
    struct readable span;
    double amount = seconds / units[i].seconds;
    snprintf(span.text, sizeof span.text, amount < 100 ? "%.3g %s" : "%.0f %s", amount,
             units[i].name);
    return span;
}

/* A member of perf_event_attr. */
struct member {
    const char *name;
    uint64_t value;
    enum { DECIMAL, HEXADECIMAL } base;
    bool needs_type; /* it holds a number that the chip's kernel chooses at boot */
};

enum { MEMBER_COUNT = 13, ALWAYS_SHOWN = 2 };

struct members {
    struct member items[MEMBER_COUNT];
};

static struct members attr_members(const struct encoding *encoding,
                                   const struct hwc_placement *placement)
{
    struct perf_event_attr attr = hwc_event_attr(placement->event, placement->encoding);
    bool is_open =
        encoding->chip && placement->pmu && placement->pmu->type >= HWC_CHIP_PLACEHOLDER_TYPE;
    bool is_in_config = hwc_encoding_is_generic(placement->encoding);
    return (struct members){{
        {"type", attr.type, DECIMAL, is_open && !is_in_config},
        {"config", attr.config, HEXADECIMAL, is_open && is_in_config},
        {"config1", attr.config1, HEXADECIMAL},
        {"config2", attr.config2, HEXADECIMAL},
        {"bp_type", attr.bp_type},
        {"exclude_user", attr.exclude_user},
        {"exclude_kernel", attr.exclude_kernel},
        {"exclude_hv", attr.exclude_hv},
        {"exclude_idle", attr.exclude_idle},
        {"exclude_host", attr.exclude_host},
        {"exclude_guest", attr.exclude_guest},
        {"pinned", attr.pinned},
        {"precise_ip", placement->event->modifiers.precision},
    }};
}

/* ---- Text ---- */

static void print_attr(const struct encoding *encoding, const struct hwc_placement *placement)
{
    struct members members = attr_members(encoding, placement);
    bool needs_type = false;
    fputs("  perf_event ", stdout);
    for (size_t i = 0; i < MEMBER_COUNT; i++) {
        const struct member *member = &members.items[i];
        needs_type |= member->needs_type;
        if (member->needs_type && member->base == DECIMAL)
            printf(" %s=TYPE", member->name);
        else if (member->needs_type)
            printf(" %s=TYPE<<32|0x%x", member->name, (uint32_t)member->value);
        else if (member->value || i < ALWAYS_SHOWN)
            printf(member->base == DECIMAL ? " %s=%" PRIu64 : " %s=0x%" PRIx64, member->name,
                   member->value);
    }
    if (needs_type)
        printf("\n              with TYPE from " HWC_PMU_ROOT "/%s/type", placement->pmu_name);
    putchar('\n');
}

static void print_placement(const struct encoding *encoding, const struct hwc_placement *placement)
{
    HWC_AUTO_FREE char *name = text_for_terminal(placement->event->name);
    fputs(name, stdout);
    if (placement->encoding->core_pmu)
        printf(" on %s", placement->pmu_name);
    if (placement->encoding->is_part)
        printf(", the part with weight %u", placement->encoding->weight);
    if (placement->known)
        printf(": %s", placement->known->description);
    putchar('\n');

    const struct hwc_chip_counter *counter = placement->counter;
    if (counter)
        printf("  counter     %s; its %u bits wrap in %s at one event a cycle and %u MHz\n",
               counter->name, counter->width,
               readable_span(seconds_to_wrap(counter, encoding->mhz)).text, encoding->mhz);
    else if (placement->event->kind == HWC_EVENT_CORE || placement->event->kind == HWC_EVENT_UNCORE)
        puts("  counter     not known: hwcount has no data on where this is counted");
    if (placement->counter_is_assumed)
        puts(
            "              if any general counter can count it, which hwcount's data does not say");
    print_attr(encoding, placement);
    HWC_AUTO_FREE char *perf = perf_event_text(placement);
    printf("  perf        %s\n\n", perf);
}

static void print_text(const struct encoding *encoding)
{
    const struct hwc_plan *plan = &encoding->plan;
    bool is_machine_wide = false;
    for (size_t i = 0; i < plan->placement_count; i++) {
        print_placement(encoding, &plan->placements[i]);
        is_machine_wide |= plan->placements[i].event->kind == HWC_EVENT_UNCORE;
    }
    if (plan->write_count) {
        puts("With the counters stopped, write in this order:");
        print_writes(&plan->model, plan->writes, plan->write_count);
        putchar('\n');
    }
    HWC_AUTO_FREE char *list = perf_list_text(plan);
    HWC_AUTO_FREE char *quoted = text_as_command_line((char *[]){list, NULL});
    printf("perf stat%s -e %s\n", is_machine_wide ? " -a" : "", quoted);
}

/* ---- JSON ---- */

static json_object *attr_json(const struct encoding *encoding,
                              const struct hwc_placement *placement)
{
    json_object *attr = json_new_object();
    struct members members = attr_members(encoding, placement);
    for (const struct member *member = members.items; member < members.items + MEMBER_COUNT;
         member++)
        json_set(attr, member->name,
                 member->needs_type        ? NULL
                 : member->base == DECIMAL ? json_count(member->value, true)
                                           : json_hex(member->value));
    return attr;
}

static void add_placement(const struct encoding *encoding, const struct hwc_placement *placement,
                          json_object *entry)
{
    const struct hwc_chip_counter *counter = placement->counter;
    HWC_AUTO_FREE char *perf = perf_event_text(placement);
    json_set(entry, "name", json_text(placement->event->name));
    json_set(entry, "description",
             json_text(placement->known ? placement->known->description : NULL));
    if (placement->encoding->is_part)
        json_set(entry, "weight", json_count(placement->encoding->weight, true));
    json_set(entry, "pmu", json_text(placement->pmu_name));
    json_set(entry, "mode", json_text(hwc_modes_name(hwc_event_modes(placement->event))));
    json_set(entry, "counter", json_text(counter ? counter->name : NULL));
    json_set(entry, "counter_is_assumed", json_flag(placement->counter_is_assumed));
    json_set(entry, "width", json_count(counter ? counter->width : 0, counter));
    json_set(entry, "wrap_seconds",
             json_real(counter ? seconds_to_wrap(counter, encoding->mhz) : 0, counter));
    json_set(entry, "attr", attr_json(encoding, placement));
    json_set(entry, "perf", json_text(perf));
}

static void print_json(const struct encoding *encoding)
{
    const struct hwc_plan *plan = &encoding->plan;
    HWC_AUTO_FREE char *list = perf_list_text(plan);
    json_object *report = json_new_object();
    json_set(report, "chip", json_text(encoding->chip ? encoding->chip->name : NULL));
    json_set(report, "clock_mhz", json_count(encoding->mhz, true));
    json_set(report, "perf", json_text(list));
    json_set_writes(report, plan->writes, plan->write_count);
    json_object *events = json_set_array(report, "events");
    for (size_t i = 0; i < plan->placement_count; i++)
        add_placement(encoding, &plan->placements[i], json_append_object(events));
    json_print(report, stdout);
}

/* ---- The command ---- */

static int encode_main(int argc, char **argv)
{
    struct encoding encoding = {0};
    const char *chip = NULL, *events = NULL;
    bool as_json = false;
    for (const struct option_spec *option;
         (option = options_next_or_operand(&encode_subcommand, argc, argv));) {
        if (option->key == OPERAND && events)
            fail("give the events as one argument, with commas between them");
        if (option->key == OPERAND)
            events = optarg;
        else if (option->key == CHIP)
            chip = optarg;
        else if (option->key == MHZ)
            encoding.mhz = (unsigned)option_number(option, optarg, 1, MAX_MHZ);
        else
            as_json = true;
    }
    if (!events)
        fail("there is nothing to encode: name events, as in `hwcount encode instructions`");

    if (chip)
        encoding.chip = chip_named(chip);
    must_succeed(hwc_plan_make(encoding.chip, events, &encoding.plan));
    if (!encoding.mhz)
        encoding.mhz = encoding.plan.model.clock_mhz ? encoding.plan.model.clock_mhz : NOMINAL_MHZ;
    (as_json ? print_json : print_text)(&encoding);

    hwc_plan_free(&encoding.plan);
    hwc_chip_free(encoding.chip);
    exit_after_printing();
}

const struct subcommand encode_subcommand = {
    .name = "encode",
    .summary = "Show how events are programmed: counters, registers and perf_event",
    .operands = "EVENTS",
    .options = options,
    .epilogue = "Examples:\n"
                "  hwcount encode instructions,branch-misses:uk\n"
                "  hwcount encode --chip ultrasparc-t1 DC_miss,Instr_cnt\n"
                "  hwcount encode --chip nehalem-uncore UNC_DRAM_OPEN:CH0\n\n"
                "Nothing is written to the CPU. Exits with 2 if the events can't all be counted\n"
                "at once.\n",
    .failure_status = EXIT_ERROR,
    .run = encode_main,
};
