#include "doctor/report.h"

#include "common/advice.h"
#include "common/grid.h"
#include "common/units.h"
#include "diagnose/access.h"
#include "diagnose/hypervisor.h"
#include "os/files.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct {
    const char *key, *label;
} abilities[ABILITIES] = {
    [ABILITY_HARDWARE] = {"hardware-events", "hardware events"},
    [ABILITY_SOFTWARE] = {"software-events", "software events"},
    [ABILITY_KERNEL] = {"kernel-mode", "kernel mode"},
    [ABILITY_CPUS] = {"whole-cpus", "whole CPUs"},
    [ABILITY_TRACEPOINTS] = {"tracepoints", "tracepoints"},
    [ABILITY_BREAKPOINTS] = {"breakpoints", "breakpoints"},
    [ABILITY_DIRECT_READS] = {"direct-reads", "direct reads"},
};

static const struct {
    const char *key, *label;
} methods[] = {
    [HWCOUNT_READ_SYSCALL] = {"syscall", "by read()"},
    [HWCOUNT_READ_DIRECT] = {"direct", "directly"},
    [HWCOUNT_READ_MAPPED] = {"mapped", "from mapped memory"},
};

/* NULL if the machine does not say. */
static char *identity_of(const struct hwc_cpu_model *model)
{
    if (!model->family && !model->model)
        return model->vendor[0] ? formatted("%s", model->vendor) : NULL;
    if (strcmp(model->vendor, "arm") == 0)
        return formatted("implementer %#x, part %#x, r%up%u", model->family, model->model,
                         model->stepping >> 4, model->stepping & 0xf);
    return formatted("%s family %#x, model %#x, stepping %u", model->vendor, model->family,
                     model->model, model->stepping);
}

/* ---- Text ---- */

#define ROW(grid, label, ...)                                                                      \
    (grid_cell(grid, CELL_FAINT, "%s", label), grid_cell(grid, CELL_LEFT, __VA_ARGS__),            \
     grid_end_row(grid))

static void add_cpu(struct grid *grid, const struct core_type *type)
{
    HWC_AUTO_FREE char *identity = identity_of(&type->model);
    if (type->chip[0])
        ROW(grid, "CPU", "%s (%s)", type->chip, identity);
    else
        ROW(grid, "CPU", "%s", identity ? identity : "unknown");
}

static void add_core_types(struct grid *grid, const struct examination *exam)
{
    for (size_t i = 0; i < exam->core_type_count; i++) {
        const struct core_type *type = &exam->core_types[i];
        if (i == 0 || memcmp(&type->model, &type[-1].model, sizeof type->model) != 0)
            add_cpu(grid, type);
        if (type->pmu[0])
            ROW(grid, "PMU", "%s%s%s", type->pmu, type->cpus[0] ? ", on CPUs " : "", type->cpus);
        if (type->counters.usable != UNKNOWN_COUNTERS)
            ROW(grid, "counters", "%d usable of %d", type->counters.usable, type->counters.present);
        else if (type->counters.present != UNKNOWN_COUNTERS)
            ROW(grid, "counters", "%d", type->counters.present);
    }
}

static void add_machine(struct grid *grid)
{
    const struct hwc_hypervisor *hypervisor = hwc_hypervisor();
    if (hypervisor)
        ROW(grid, "virtual machine", "%s", hypervisor->name);
    struct utsname system;
    if (uname(&system) == 0)
        ROW(grid, "kernel", "Linux %s, %s", system.release, system.machine);
    long level;
    if (hwc_file_number(&level, HWC_PARANOID_FILE) == 0)
        ROW(grid, "paranoid level", "%ld", level);
    ROW(grid, "user id", "%u", geteuid());
    if (hwc_has_sysroot())
        ROW(grid, "replay", "files come from HWCOUNT_SYSROOT, but experiments ran on this kernel");
}

static void add_abilities(struct grid *grid, const struct examination *exam)
{
    for (size_t i = 0; i < ABILITIES; i++) {
        grid_cell(grid, CELL_FAINT, "%s", abilities[i].label);
        if (exam->lacks[i])
            grid_cell(grid, CELL_WARNING, "no (%s)", exam->lacks[i]);
        else
            grid_cell(grid, CELL_BOLD, "yes");
        grid_end_row(grid);
    }
    for (const struct read_cost *cost = exam->reads; cost < exam->reads + exam->read_count; cost++)
        ROW(grid, cost == exam->reads ? "cost of a read" : "", "%s for %s, %s",
            readable_time((uint64_t)(cost->ns + 0.5)).text, cost->event,
            methods[cost->method].label);
}

/* A fix stays on one line, to be pasted. */
static void add_finding(struct grid *grid, const hwcount_error *finding)
{
    struct advice advice = advice_of(finding);
    grid_cell(grid, CELL_WARNING, "%s", hwcount_error_cause(finding));
    grid_cell(grid, CELL_LEFT, "%s", advice.evidence);
    grid_end_row(grid);
    if (advice.fix) {
        grid_skip(grid);
        grid_cell(grid, CELL_BOLD, "Fix: %s", advice.fix);
        grid_end_row(grid);
    }
    grid_end_row(grid);
    free(advice.evidence);
}

void doctor_print_text(const struct examination *exam, FILE *stream, bool colour)
{
    struct grid grid = {0};
    add_core_types(&grid, exam);
    add_machine(&grid);
    grid_end_row(&grid);
    add_abilities(&grid, exam);
    grid_end_row(&grid);
    for (size_t i = 0; i < exam->finding_count; i++)
        add_finding(&grid, exam->findings[i]);
    grid_print(&grid, stream, colour);
    grid_free(&grid);

    if (exam->lacks[ABILITY_HARDWARE])
        fputs("  No hardware counters here. For instructions, branches and cache misses all the "
              "same: hwcount stat --simulate -- COMMAND\n",
              stream);
    else
        fputs("  Hardware counters work. To check their counts: hwcount selftest\n", stream);
}

/* ---- JSON ---- */

static json_object *text_or_null(const char *text)
{
    return json_text(text[0] ? text : NULL);
}

static json_object *counters_or_null(int count)
{
    return json_count((uint64_t)count, count != UNKNOWN_COUNTERS);
}

static void set_machine(json_object *report, const struct examination *exam)
{
    const struct hwc_hypervisor *hypervisor = hwc_hypervisor();
    long level = 0;
    bool has_level = hwc_file_number(&level, HWC_PARANOID_FILE) == 0;
    json_set(report, "hypervisor", json_text(hypervisor ? hypervisor->name : NULL));
    json_set(report, "paranoid", has_level ? must_have(json_object_new_int64(level)) : NULL);

    json_object *list = json_set_array(report, "core_types");
    for (size_t i = 0; i < exam->core_type_count; i++) {
        const struct core_type *type = &exam->core_types[i];
        HWC_AUTO_FREE char *identity = identity_of(&type->model);
        json_object *item = json_append_object(list);
        json_set(item, "cpu", json_text(identity));
        json_set(item, "chip", text_or_null(type->chip));
        json_set(item, "pmu", text_or_null(type->pmu));
        json_set(item, "cpus", text_or_null(type->cpus));
        json_set(item, "counters", counters_or_null(type->counters.present));
        json_set(item, "usable_counters", counters_or_null(type->counters.usable));
    }
}

static void set_abilities(json_object *report, const struct examination *exam)
{
    json_object *list = json_set_array(report, "abilities");
    for (size_t i = 0; i < ABILITIES; i++) {
        json_object *item = json_append_object(list);
        json_set(item, "name", json_text(abilities[i].key));
        json_set(item, "available", json_flag(!exam->lacks[i]));
        json_set(item, "cause", json_text(exam->lacks[i]));
    }
    list = json_set_array(report, "reads");
    for (size_t i = 0; i < exam->read_count; i++) {
        json_object *item = json_append_object(list);
        json_set(item, "event", json_text(exam->reads[i].event));
        json_set(item, "method", json_text(methods[exam->reads[i].method].key));
        json_set(item, "ns", json_real(exam->reads[i].ns, true));
    }
}

void doctor_print_json(const struct examination *exam, FILE *stream)
{
    json_object *report = json_new_object();
    json_set(report, "schema", json_count(1, true));
    json_set(report, "hardware_counters", json_flag(!exam->lacks[ABILITY_HARDWARE]));
    json_object *list = json_set_array(report, "findings");
    for (size_t i = 0; i < exam->finding_count; i++)
        json_append_finding(list, hwcount_error_cause(exam->findings[i]), exam->findings[i]);
    set_machine(report, exam);
    set_abilities(report, exam);
    json_print(report, stream);
}
