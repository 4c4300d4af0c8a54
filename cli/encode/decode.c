/* hwcount decode: what register values mean, and what is wrong with them. */
#include "registers/decode.h"
#include "base/array.h"
#include "common/advice.h"
#include "common/chip.h"
#include "common/grid.h"
#include "count/attributes.h"
#include "encode/view.h"
#include "events/chip_codes.h"
#include "events/names.h"
#include "registers/spelling.h"
#include "subcommands.h"

enum { CHIP = FIRST_LONG_KEY, JSON };

enum { MAX_WRITES = 4096 };

static const struct option_spec options[] = {
    {CHIP, "chip", "CHIP", "the chip whose registers these are"},
    {JSON, "json", NULL, "print JSON"},
    {0},
};

struct session {
    struct hwc_chip *chip;
    struct hwc_model model;
    struct hwc_write *writes;
    size_t write_count;
    struct hwc_decoding decoding;
    struct hwc_catalog *catalog;
};

/* ---- Input ---- */

static bool has_model(const struct hwc_data_file *file)
{
    struct hwc_chip *chip;
    struct hwc_model model;
    must_succeed(hwc_chip_read(file, &chip));
    must_succeed(hwc_model_read(chip, &model));
    bool has = model.pmu;
    hwc_model_free(&model);
    hwc_chip_free(chip);
    return has;
}

static _Noreturn void fail_for_want_of_a_model(const char *problem)
{
    char names[512] = "";
    for (const struct hwc_data_file *file = NULL; (file = hwc_data_next("chips", file));)
        if (has_model(file))
            hwc_string_append(names, sizeof names, "%s%s", names[0] ? ", " : "", file->name);
    fail("%s. Fix: give --chip one of %s", problem, names);
}

static void load_model(struct session *session, const char *chip)
{
    if (!chip)
        fail_for_want_of_a_model("decode needs to know the chip");
    session->chip = chip_named(chip);
    must_succeed(hwc_model_read(session->chip, &session->model));
    if (!session->model.pmu)
        fail_for_want_of_a_model("that chip has no register model");
}

static void add_write(struct session *session, struct hwc_text text)
{
    struct hwc_text digits = text, name = hwc_text_cut(&digits, '=');
    struct hwc_write write;
    if (!hwc_text_number(hwc_text_trim(digits), &write.value))
        fail("'%.*s' is not REGISTER=VALUE. Fix: give at most 64 bits, in decimal or after 0x",
             HWC_TEXT_ARGUMENTS(text));
    must_succeed(hwc_model_find(&session->model, name, &write.target));
    if (session->write_count == MAX_WRITES)
        fail("more than %d writes. Fix: give fewer", MAX_WRITES);
    *(struct hwc_write *)must_have(HWC_APPEND(session->writes, session->write_count)) = write;
}

/* One argument may hold several writes, as when a file is pasted between quotes. */
static void add_writes(struct session *session, const char *argument)
{
    const char *separators = " \t\r\n,", *spaces = " \t";
    struct hwc_text whole = hwc_text_of(argument);
    hwc_text_skip(&whole, "\xef\xbb\xbf");
    for (const char *at = whole.start; *(at += strspn(at, separators));) {
        const char *start = at;
        at += strcspn(at, " \t\r\n,=");
        if (at[strspn(at, spaces)] == '=') {
            at += strspn(at, spaces) + 1;
            at += strspn(at, spaces);
            at += strcspn(at, separators);
        }
        add_write(session, (struct hwc_text){start, (size_t)(at - start)});
    }
}

/* ---- Output ---- */

struct counted {
    char name[HWC_SPELLING_SIZE];
    const char *counter, *mode, *description;
    bool runs;
};

static bool entry_has_code(const struct session *session, const struct hwc_entry *entry,
                           const uint64_t *words)
{
    const struct hwc_chip_pmu *pmu = session->model.pmu;
    struct hwc_event_list list;
    hwcount_error_free(hwc_catalog_parse(session->catalog, entry->name, &list));
    bool has = list.length == 1 && list.items[0].encoding_count && !list.items[0].generic;
    const uint64_t its[HWC_CONFIG_WORDS] = {has ? list.items[0].encodings[0].config : 0};
    hwc_events_free(&list);
    return has &&
           hwc_chip_code_field(pmu, its, "event") == hwc_chip_code_field(pmu, words, "event") &&
           hwc_chip_code_field(pmu, its, "umask") == hwc_chip_code_field(pmu, words, "umask");
}

/* libpfm4 and vendor files may name what our data does not. */
static void ask_other_sources(const struct session *session, const uint64_t *words,
                              struct counted *counted)
{
    must_succeed(hwc_catalog_list(session->catalog));
    const struct hwc_entries *entries = &session->catalog->entries;
    for (size_t i = 0; i < entries->length; i++) {
        if (entry_has_code(session, &entries->items[i], words)) {
            snprintf(counted->name, sizeof counted->name, "%s", entries->items[i].name);
            hwc_code_append_attributes(session->model.pmu, words, counted->name);
            counted->description = entries->items[i].description;
            return;
        }
    }
}

/* False for a counter that was asked for nothing. */
static bool describe(const struct session *session, unsigned counter, struct counted *counted)
{
    const struct hwc_chip_pmu *pmu = session->model.pmu;
    const struct hwc_counter_state *state = &session->decoding.counters[counter];
    const struct hwc_chip_event *event = hwc_chip_code_exact_event(pmu, state->selection.words);
    bool has_modes = hwc_selector_modes(&session->model, counter);
    *counted = (struct counted){
        .counter = pmu->counters[counter].name,
        .mode = hwc_modes_name(has_modes ? state->selection.modes : HWC_MODE_ALL),
        .description = event ? event->description : NULL,
        .runs = state->runs,
    };
    hwc_code_spell(pmu, state->selection.words, counted->name);
    if (state->is_selected && !event && !pmu->has_all_events)
        ask_other_sources(session, state->selection.words, counted);
    return state->is_selected;
}

static void print_counters(const struct session *session)
{
    struct grid grid = {0};
    struct counted counted;
    for (unsigned i = 0; i < session->model.pmu->counter_count; i++) {
        if (!describe(session, i, &counted))
            continue;
        grid_cell(&grid, CELL_LEFT, "%s", counted.counter);
        grid_cell(&grid, CELL_LEFT, "%s", counted.name);
        grid_cell(&grid, CELL_LEFT, "mode: %s", counted.mode);
        grid_cell(&grid, CELL_LEFT, "%s", counted.runs ? "running" : "stopped");
        grid_cell(&grid, CELL_LEFT, "%s", counted.description ? counted.description : "");
        grid_end_row(&grid);
    }
    puts(grid.cell_count ? "\nCounters:" : "\nNo counter has an event.");
    grid_print(&grid, stdout, false);
    grid_free(&grid);
}

static void print_text(const struct session *session)
{
    puts("Registers:");
    print_writes(&session->model, session->writes, session->write_count);
    print_counters(session);
    puts(session->decoding.fault_count ? "\nFaults:" : "\nNo faults.");
    for (size_t i = 0; i < session->decoding.fault_count; i++)
        printf("  %s\n", session->decoding.faults[i].explanation->message);
}

static void print_json(const struct session *session)
{
    json_object *report = json_new_object();
    json_set(report, "chip", json_text(session->chip->name));
    json_set_writes(report, session->writes, session->write_count);

    json_object *events = json_set_array(report, "events");
    struct counted counted;
    for (unsigned i = 0; i < session->model.pmu->counter_count; i++) {
        if (!describe(session, i, &counted))
            continue;
        json_object *entry = json_append_object(events);
        json_set(entry, "name", json_text(counted.name));
        json_set(entry, "description", json_text(counted.description));
        json_set(entry, "counter", json_text(counted.counter));
        json_set(entry, "mode", json_text(counted.mode));
        json_set(entry, "running", json_flag(counted.runs));
    }

    json_object *findings = json_set_array(report, "findings");
    for (size_t i = 0; i < session->decoding.fault_count; i++)
        json_append_finding(findings, session->decoding.faults[i].cause,
                            session->decoding.faults[i].explanation);
    json_print(report, stdout);
}

/* ---- The command ---- */

static int decode_main(int argc, char **argv)
{
    const char *chip = NULL;
    bool as_json = false;
    HWC_AUTO_FREE const char **operands = allocate((size_t)argc, sizeof *operands);
    size_t operand_count = 0;
    for (const struct option_spec *option;
         (option = options_next_or_operand(&decode_subcommand, argc, argv));) {
        if (option->key == OPERAND)
            operands[operand_count++] = optarg;
        else if (option->key == CHIP)
            chip = optarg;
        else
            as_json = true;
    }

    struct session session = {0};
    load_model(&session, chip);
    session.catalog = &(struct hwc_catalog){.pmus.stand_in = session.chip};
    for (size_t i = 0; i < operand_count; i++)
        add_writes(&session, operands[i]);
    if (!session.write_count)
        fail("there is nothing to decode: give REGISTER=VALUE, as in %s=0",
             hwc_model_register(&session.model, HWC_REGISTER_SELECTOR, 0)->name);

    must_succeed(
        hwc_decode(&session.model, session.writes, session.write_count, &session.decoding));
    (as_json ? print_json : print_text)(&session);
    finish_printing();
    int status = session.decoding.fault_count ? EXIT_FINDING : 0;

    hwc_decoding_free(&session.decoding);
    hwc_catalog_free(session.catalog);
    free(session.writes);
    hwc_model_free(&session.model);
    hwc_chip_free(session.chip);
    return status;
}

const struct subcommand decode_subcommand = {
    .name = "decode",
    .summary = "Explain the values of counter registers, and find faults in them",
    .operands = "REGISTER=VALUE...",
    .options = options,
    .epilogue = "Examples:\n"
                "  hwcount decode --chip ultrasparc-t2 PCR=0x17e8c084\n"
                "  hwcount decode --chip nehalem-uncore 0x391=1 0x3b0=0x400160\n\n"
                "A register is a name or an address. Those not given hold 0. Exits with 1 if\n"
                "there is a fault.\n",
    .failure_status = EXIT_ERROR,
    .run = decode_main,
};
