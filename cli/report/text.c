/* Tables and trees for people. Names come last, since they can be very long. */
#include "common/grid.h"
#include "report/formats.h"
#include "report/short_name.h"

/* Deeper forks are drawn no further to the right. */
enum { MAX_INDENT = 100 };

struct table {
    struct grid grid;
    const struct hwc_grouping *grouping;
    bool full_names;
    bool has_self, has_total, has_samples;
};

static bool has_modules(const struct table *table)
{
    enum hwc_by by = table->grouping->by;
    return by != HWC_BY_MODULE && (by != HWC_BY_THREAD || !table->has_samples);
}

static void add_headings(struct table *table)
{
    const struct hwc_selection *selection = table->grouping->selection;
    struct grid *grid = &table->grid;
    for (size_t i = 0; i < selection->column_count && selection->column_count > 1; i++) {
        grid_cell(grid, CELL_RIGHT | CELL_BOLD, "%s", selection->columns[i].event->name);
        for (int cells = table->has_self + table->has_total + table->has_samples; --cells;)
            grid_skip(grid);
    }
    if (selection->column_count > 1)
        grid_end_row(grid);
    for (size_t i = 0; i < selection->column_count; i++) {
        if (table->has_self)
            grid_cell(grid, CELL_RIGHT | CELL_FAINT, "self");
        if (table->has_total)
            grid_cell(grid, CELL_RIGHT | CELL_FAINT, "total");
        if (table->has_samples)
            grid_cell(grid, CELL_RIGHT | CELL_FAINT, "samples");
    }
    if (has_modules(table))
        grid_cell(grid, CELL_FAINT, "module");
    grid_cell(grid, CELL_FAINT, "%s", grouping_names[table->grouping->by]);
    if (table->grouping->by == HWC_BY_LINE)
        grid_cell(grid, CELL_FAINT, "function");
    grid_end_row(grid);
}

static void add_name(struct table *table, uint32_t group, const char *indent)
{
    const struct hwc_grouping *grouping = table->grouping;
    const struct hwc_function *function = hwc_group_function(grouping, group);
    const char *module = hwc_group_module(grouping, group), *name = grouping->names[group];
    if (has_modules(table))
        grid_cell(&table->grid, CELL_FAINT, "%s", module ? module : "");
    if (grouping->by == HWC_BY_LINE) {
        grid_cell(&table->grid, CELL_LEFT, "%s%s", indent,
                  grouping->groups.items[group].file ? name : "?");
        name = function->name;
        indent = "";
    }
    HWC_AUTO_FREE char *shortened = table->full_names ? NULL : short_name(name);
    grid_cell(&table->grid, CELL_LEFT, "%s%s%s", indent, shortened ? shortened : name,
              function && function->is_inlined ? " (inlined)" : "");
}

static void add_row(struct table *table, struct hwc_rank row, const char *indent)
{
    const struct hwc_selection *selection = table->grouping->selection;
    struct grid *grid = &table->grid;
    for (size_t i = 0; i < selection->column_count; i++) {
        const struct hwc_column *column = &selection->columns[i];
        struct hwc_weight self = row.self ? row.self[i] : (struct hwc_weight){0};
        if (table->has_self)
            grid_cell(grid, CELL_RIGHT | CELL_BOLD, "%s", column_share(column, self).text);
        if (table->has_total)
            grid_cell(grid, CELL_RIGHT, "%s", column_share(column, row.total[i]).text);
        if (table->has_samples)
            grid_cell(grid, CELL_RIGHT | CELL_FAINT, "%s",
                      self.samples ? readable_count(self.samples).text : "");
    }
    add_name(table, row.group, indent);
    grid_end_row(grid);
}

/* These two give whether the limit hid anything. */

static bool add_ranking(struct table *table, const struct view *view)
{
    table->has_self = table->has_samples = true;
    table->has_total = view->study->selection.has_stacks && table->grouping->by != HWC_BY_THREAD;
    add_headings(table);
    struct hwc_ranking ranking;
    hwc_rank_groups(&ranking, view->callees, false);
    bool hides = false;
    for (size_t i = 0; i < ranking.length; i++) {
        if (hwc_reaches_share(&view->study->selection, ranking.ranks[i].total, view->least_share))
            add_row(table, ranking.ranks[i], "");
        else
            hides = true;
    }
    hwc_ranking_free(&ranking);
    return hides;
}

/* An only child goes straight under its parent, so that long chains of calls stay narrow. */
static bool add_tree(struct table *table, const struct view *view)
{
    const struct hwc_tree *tree = view->tree;
    table->has_self = tree->self != NULL;
    table->has_total = true;
    add_headings(table);

    size_t count;
    HWC_AUTO_FREE struct hwc_visit *visits =
        hwc_tree_walk(tree, HWC_LARGEST_FIRST, view->least_share, &count);
    HWC_AUTO_FREE size_t *indent_at_depth = allocate(count + 1, sizeof *indent_at_depth);
    char indent[(MAX_INDENT + 1) * sizeof "├─ "];
    for (const struct hwc_visit *visit = visits; visit < visits + count; visit++) {
        char *end = indent + indent_at_depth[visit->depth];
        bool is_fork = !(visit->is_first && visit->is_last);
        stpcpy(end, !is_fork ? "" : visit->is_last ? "└─ " : "├─ ");
        add_row(table, hwc_rank_of_node(tree, visit->node), indent);
        if (is_fork && end + 2 * sizeof "├─ " < indent + sizeof indent)
            end = stpcpy(end, visit->is_last ? "   " : "│  ");
        indent_at_depth[visit->depth + 1] = (size_t)(end - indent);
    }
    return count < tree->nodes.length - 1;
}

void print_text(const struct view *view)
{
    const struct study *study = view->study;
    study_print_summary(study, view->stream);
    if (view->callees->nodes.length == 1)
        return;
    fputc('\n', view->stream);

    struct table table = {.grouping = view->callees->grouping, .full_names = view->full_names};
    bool hides = (view->tree ? add_tree : add_ranking)(&table, view);
    grid_print(&table.grid, view->stream, study->output.colour);
    grid_free(&table.grid);
    if (hides)
        fprintf(view->stream, "\n  Rows below %g%% are hidden; --percent-limit 0 shows them.\n",
                100 * view->least_share);
}
