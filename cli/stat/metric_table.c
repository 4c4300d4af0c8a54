#include "stat/metric_table.h"

#include "common/text.h"
#include "stat/cells.h"
#include "stat/region_table.h"
#include "stat/regions.h"

static size_t find_totals(struct ratio ratios[MAX_RATIOS], const struct report *report)
{
    return ratios_find(ratios, report->labels, report->measurement->values,
                       report->measurement->counted_ns);
}

void print_metric_table(FILE *stream, const struct report *report, bool colour)
{
    struct ratio ratios[MAX_RATIOS];
    size_t count = find_totals(ratios, report);
    struct grid table = {0}, readings = {0};
    for (const struct ratio *ratio = ratios; ratio < ratios + count; ratio++) {
        if (!ratio->is_asked)
            continue;
        bool has_value = hwcount_has_count(ratio->status);
        grid_cell(&table, CELL_LEFT, "%s", ratio->name);
        grid_cell(&table, CELL_RIGHT | (has_value ? CELL_BOLD : CELL_WARNING), "%s",
                  has_value ? readable_ratio(ratio).text : hwcount_status_name(ratio->status));
        grid_cell(&table, CELL_LEFT, "%s", has_value ? ratio->metric->unit : "");
        bool is_inexact = has_value && ratio->status != HWCOUNT_COUNTED;
        grid_cell(&table, CELL_WARNING, "%s", is_inexact ? hwcount_status_name(ratio->status) : "");
        grid_cell(&table, CELL_FAINT, "%s", ratio->metric->description);
        grid_end_row(&table);
        if (ratio->has_reading) {
            grid_cell(&readings, CELL_BOLD, "%s", ratio->metric->reading);
            grid_end_row(&readings);
        }
    }
    grid_print_block(&table, stream, colour);
    grid_print_block(&readings, stream, colour);
}

static bool needs_note(const struct ratio *ratio)
{
    return !ratio->formula || *ratio->flaw;
}

/* Gives NULL if an earlier metric has the same reason. */
static char *names_with_reason(const struct ratio *ratios, size_t count, size_t index)
{
    char *names = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!needs_note(&ratios[i]) || strcmp(ratios[i].reason, ratios[index].reason) != 0)
            continue;
        if (i < index)
            return NULL;
        text_append(&names, ", ", ratios[i].name);
    }
    return names;
}

/* For each metric, the first region in which it is impossible. */
static void add_region_flaws(struct grid *notes, const struct region_view *view)
{
    struct ratio ratios[MAX_RATIOS];
    bool noted[MAX_RATIOS] = {0};
    for (const hwcount_region *region = view->first; region; region = region->next) {
        size_t count = region->calls
                           ? ratios_find(ratios, &view->labels, region_values(view, region),
                                         region->wall.total.count)
                           : 0;
        for (size_t i = 0; i < count; i++) {
            if (!*ratios[i].flaw || noted[i])
                continue;
            noted[i] = true;
            grid_cell(notes, CELL_LEFT, "No value of %s in \"%.*s\": %s", ratios[i].name,
                      text_cut_length(region->name, LONGEST_NAME), region->name, ratios[i].reason);
            grid_end_row(notes);
        }
    }
}

void add_metric_notes(struct grid *notes, const struct report *report)
{
    struct ratio ratios[MAX_RATIOS];
    size_t count = find_totals(ratios, report);
    for (size_t i = 0; i < count; i++) {
        HWC_AUTO_FREE char *names =
            needs_note(&ratios[i]) ? names_with_reason(ratios, count, i) : NULL;
        if (names) {
            grid_cell(notes, CELL_LEFT, "No value of %s: %s", names, ratios[i].reason);
            grid_end_row(notes);
        }
    }
    add_region_flaws(notes, &report->regions);
}
