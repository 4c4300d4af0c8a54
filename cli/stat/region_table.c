#include "stat/region_table.h"

#include "common/text.h"
#include "stat/cells.h"
#include "stat/regions.h"

#include <stdlib.h>
#include <string.h>

/* Default events that this machine lacks have their note under the totals. */
static bool is_shown(const struct report *report, size_t event)
{
    if (!report->request->default_events)
        return true;
    for (const hwcount_region *region = report->regions.first; region; region = region->next)
        if (region->events[event].total.status != HWCOUNT_UNAVAILABLE)
            return true;
    return false;
}

struct tree {
    struct grid *grid;
    const struct region_view *view;
    bool *shown;
    bool per_thread;
};

static void add_heading(const struct tree *tree)
{
    static const char *const titles[] = {"calls", "wall", "self", "median", "p99"};
    grid_cell(tree->grid, CELL_LEFT, "region");
    grid_skip(tree->grid);
    for (size_t i = 0; i < LENGTH(titles); i++)
        grid_cell(tree->grid, CELL_RIGHT, "%s", titles[i]);
    grid_cell(tree->grid, CELL_RIGHT, "%s", tree->per_thread ? "max/mean" : "");
    cells_across(tree->grid, &tree->view->labels, tree->shown, NULL, 1);
}

static bool is_near_cost(const struct tree *tree, const hwcount_region *region)
{
    bool near = region->wall.near_cost;
    for (size_t i = 0; i < tree->view->labels.length; i++)
        near |= region->events[i].near_cost;
    return near;
}

static void add_figures(const struct tree *tree, const hwcount_region *region)
{
    struct grid *grid = tree->grid;
    const hwcount_figures *wall = &region->wall;
    grid_cell(grid, CELL_WARNING, "%s", is_near_cost(tree, region) ? "*" : "");
    grid_cell(grid, CELL_RIGHT, "%s", readable_count(region->calls).text);
    if (!wall->has_distribution) {
        grid_cell(grid, CELL_RIGHT | CELL_FAINT, "%s", region->unfinished ? "open" : "");
        grid_end_row(grid);
        return;
    }
    grid_cell(grid, CELL_RIGHT | CELL_BOLD, "%s", readable_time(wall->total.count).text);
    grid_cell(grid, CELL_RIGHT, "%s", readable_time(wall->self).text);
    grid_cell(grid, CELL_RIGHT, "%s", readable_time(wall->median).text);
    grid_cell(grid, CELL_RIGHT, "%s", readable_time(wall->p99).text);
    if (region->threads && region->threads->next)
        grid_cell(grid, CELL_RIGHT, "%.2f", region_imbalance(region));
    else
        grid_skip(grid);
    cells_across(grid, &tree->view->labels, tree->shown, region_values(tree->view, region),
                 wall->total.count ? wall->total.count : 1);
}

static int indent_of(size_t depth)
{
    return 2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT);
}

void region_name_cell(struct grid *grid, const char *name, size_t depth)
{
    int length = text_cut_length(name, LONGEST_NAME);
    const char *more = name[length] ? "..." : "";
    if (depth > DEEPEST_INDENT)
        grid_cell(grid, CELL_LEFT, "%*s(%zu) %.*s%s", indent_of(depth), "", depth, length, name,
                  more);
    else
        grid_cell(grid, CELL_LEFT, "%*s%.*s%s", indent_of(depth), "", length, name, more);
}

static void add_region(const struct tree *tree, const hwcount_region *region)
{
    region_name_cell(tree->grid, region->name, region->depth);
    add_figures(tree, region);

    if (!region->threads || !region->threads->next)
        return;
    for (const hwcount_region *part = region->threads; part; part = part->next) {
        grid_cell(tree->grid, CELL_FAINT, "%*s| %s %d", indent_of(region->depth), "",
                  part->thread_name, part->thread_id);
        add_figures(tree, part);
    }
}

void add_region_tree(struct grid *grid, const struct report *report)
{
    const struct region_view *view = &report->regions;
    if (!view->first)
        return;
    struct tree tree = {grid, view, allocate(view->labels.length, sizeof(bool)),
                        report->request->per_thread};
    for (size_t i = 0; i < view->labels.length; i++)
        tree.shown[i] = is_shown(report, i);
    add_heading(&tree);
    for (const hwcount_region *region = view->first; region; region = region->next)
        add_region(&tree, region);
    free(tree.shown);
}

static void add_cost(struct grid *notes, const struct region_view *view)
{
    char *text = formatted("A region costs %s", readable_time(view->report->wall.pair_cost).text);
    for (size_t i = 0; i < view->labels.length; i++) {
        const hwcount_region_event *event = &view->report->events[i];
        if (!event->pair_cost || *event->unit)
            continue;
        char *longer = formatted("%s, %s %s%s", text, readable_count(event->pair_cost).text,
                                 event->name, event->corrected ? " (taken off)" : "");
        free(text);
        text = longer;
    }
    bool any_near = false;
    for (const hwcount_region *region = view->first; region; region = region->next)
        any_near |= is_near_cost(&(struct tree){.view = view}, region);
    grid_cell(notes, CELL_LEFT, "%s.%s", text,
              any_near ? " At *, that is a fifth or more of a figure." : "");
    grid_end_row(notes);
    free(text);
}

/* Only what the totals' notes have not already said. */
static void add_reasons(struct grid *notes, const struct report *report)
{
    const struct region_view *view = &report->regions;
    for (size_t i = 0; i < view->labels.length; i++) {
        const char *reason = NULL;
        for (const hwcount_region *region = view->first; region && !reason; region = region->next)
            reason = region->events[i].total.reason;
        for (size_t total = 0; reason && total < report->labels->length; total++) {
            const char *said = report->measurement->values[total].reason;
            reason = said && strcmp(said, reason) == 0 ? NULL : reason;
        }
        if (reason) {
            grid_cell(notes, CELL_LEFT, "%s in regions: %s", view->labels.items[i].name, reason);
            grid_end_row(notes);
        }
    }
}

void add_region_notes(struct grid *notes, const struct report *report)
{
    const struct region_view *view = &report->regions;
    if (view->first) {
        add_cost(notes, view);
        add_reasons(notes, report);
    }
    if (view->first && report->runs > 1) {
        grid_cell(notes, CELL_LEFT, "The regions are those of the last run.");
        grid_end_row(notes);
    }
    add_region_problems(notes, view->problems);
}

void add_region_problems(struct grid *notes, const hwcount_region_problem *first)
{
    for (const hwcount_region_problem *problem = first; problem; problem = problem->next) {
        const char *quote = *problem->name ? "\"" : "";
        grid_cell(notes, CELL_WARNING, "Regions: %s (%s%.*s%s%s%s %s).", problem->message, quote,
                  text_cut_length(problem->name, LONGEST_NAME), problem->name, quote,
                  *quote ? ", " : "", readable_count(problem->count).text,
                  problem->count == 1 ? "time" : "times");
        grid_end_row(notes);
    }
}
