/* A listing as text or JSON. Shares are of the function's own samples. */
#include "annotate/listing.h"
#include "common/grid.h"
#include "common/json.h"
#include "profile/analysis/tree.h"

#include <inttypes.h>

enum { HOTTEST_LINES = 5, SOURCE_BYTES = 52 };

struct sheet {
    struct grid grid;
    const struct listing *listing;
    const struct hwc_selection *selection;
};

static void add_shares(struct sheet *sheet, const struct hwc_weight *row)
{
    for (size_t i = 0; i < sheet->selection->column_count; i++) {
        struct hwc_column function = {.selected = sheet->listing->weights[i]};
        grid_cell(&sheet->grid, CELL_RIGHT | CELL_BOLD, "%s",
                  row ? column_share(&function, row[i]).text : "");
    }
}

static void add_event_names(struct sheet *sheet)
{
    size_t count = sheet->selection->column_count;
    for (size_t i = 0; i < count; i++)
        grid_cell(&sheet->grid, CELL_RIGHT | CELL_FAINT, "%s",
                  count > 1 ? sheet->selection->columns[i].event->name : "share");
}

static void add_source(struct sheet *sheet, const struct listed_line *line, unsigned style,
                       size_t most_bytes)
{
    if (!line || !line->source.file) {
        grid_skip(&sheet->grid);
        grid_skip(&sheet->grid);
        return;
    }
    grid_cell(&sheet->grid, CELL_FAINT, "%s:%u", basename(line->source.file), line->source.line);
    HWC_AUTO_FREE char *text = formatted("%s", line->text ? line->text : "");
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    size_t length = strnlen(text, most_bytes);
    while (length && (text[length] & 0xc0) == 0x80) /* within a character */
        length--;
    grid_cell(&sheet->grid, style, "%.*s%s", (int)length, text, text[length] ? "…" : "");
}

static int compare_lines(const void *left, const void *right, void *columns)
{
    const struct listed_line *a = left, *b = right;
    return hwc_compare_rows(a->weights, b->weights, *(const size_t *)columns);
}

static void add_hottest_lines(struct sheet *sheet)
{
    size_t count = sheet->listing->line_count, columns = sheet->selection->column_count;
    HWC_AUTO_FREE struct listed_line *lines = allocate(count, sizeof *lines);
    memcpy(lines, sheet->listing->lines, count * sizeof *lines);
    qsort_r(lines, count, sizeof *lines, compare_lines, &columns);
    for (size_t i = 0; i < count && i < HOTTEST_LINES; i++) {
        if (!lines[i].source.file || !hwc_reaches_share(sheet->selection, lines[i].weights, 0))
            continue;
        add_shares(sheet, lines[i].weights);
        add_source(sheet, &lines[i], CELL_LEFT, 2 * SOURCE_BYTES);
        grid_end_row(&sheet->grid);
    }
    if (sheet->grid.cell_count)
        grid_end_row(&sheet->grid);
}

/* A line's code may be scattered. Its share stands where it first appears. */
static void add_instructions(struct sheet *sheet)
{
    const struct listing *listing = sheet->listing;
    bool has_source = listing->line_count > 1 || listing->lines[0].source.file;
    if (has_source) {
        add_event_names(sheet);
        grid_cell(&sheet->grid, CELL_FAINT, "line");
        grid_cell(&sheet->grid, CELL_FAINT, "source");
    }
    add_event_names(sheet);
    grid_cell(&sheet->grid, CELL_FAINT | CELL_RIGHT, "address");
    grid_cell(&sheet->grid, CELL_FAINT, "instruction");
    grid_end_row(&sheet->grid);

    uint32_t lines_seen = 0, last = HWC_NONE;
    for (size_t i = 0; i < listing->code.length; i++) {
        const struct listed_instruction *listed = &listing->instructions[i];
        const struct listed_line *line = &listing->lines[listed->line];
        bool is_new = listed->line == lines_seen;
        if (has_source) {
            add_shares(sheet, is_new ? line->weights : NULL);
            add_source(sheet, listed->line == last ? NULL : line, is_new ? CELL_LEFT : CELL_FAINT,
                       SOURCE_BYTES);
        }
        add_shares(sheet, listed->weights);
        grid_cell(&sheet->grid, CELL_FAINT | CELL_RIGHT, "%" PRIx64, listed->instruction->address);
        grid_cell(&sheet->grid, CELL_LEFT, "%s", listed->instruction->text);
        grid_end_row(&sheet->grid);
        lines_seen += is_new;
        last = listed->line;
    }
}

static void add_title(struct sheet *sheet)
{
    const struct hwc_function *function = sheet->listing->function;
    grid_end_row(&sheet->grid);
    grid_cell(&sheet->grid, CELL_BOLD, "%s in %s", function->name,
              hwc_module_name(sheet->selection->profile, function->module));
    grid_end_row(&sheet->grid);
    for (size_t i = 0; i < sheet->selection->column_count; i++) {
        const struct hwc_column *column = &sheet->selection->columns[i];
        struct hwc_weight weight = sheet->listing->weights[i];
        grid_cell(&sheet->grid, CELL_LEFT, "%s of %s, from %s sample%s",
                  weight.samples ? column_share(column, weight).text : "none", column->event->name,
                  readable_count(weight.samples).text, weight.samples == 1 ? "" : "s");
        grid_end_row(&sheet->grid);
    }
    grid_end_row(&sheet->grid);
}

void listing_print(const struct listing *listing, const struct study *study, FILE *stream)
{
    static void (*const parts[])(struct sheet *) = {add_title, add_hottest_lines, add_instructions};
    for (size_t i = 0; i < LENGTH(parts); i++) {
        struct sheet sheet = {.listing = listing, .selection = &study->selection};
        parts[i](&sheet);
        grid_print(&sheet.grid, stream, study->output.colour);
        grid_free(&sheet.grid);
    }
}

static void set_weights(json_object *item, const struct hwc_weight *row, const struct study *study)
{
    json_object *events = json_set_array(item, "events");
    for (size_t i = 0; i < study->selection.column_count; i++) {
        json_object *event = json_append_object(events);
        json_set(event, "samples", json_count(row[i].samples, true));
        json_set(event, "count", json_count(row[i].count, true));
    }
}

static void set_place(json_object *item, struct hwc_source_line source)
{
    json_set(item, "file", json_text(source.file));
    json_set(item, "line", json_count(source.line, source.file));
}

static json_object *line_as_json(const struct listed_line *line, const struct study *study)
{
    json_object *item = json_new_object();
    set_place(item, line->source);
    json_set(item, "text", json_text(line->text));
    set_weights(item, line->weights, study);
    return item;
}

static json_object *instruction_as_json(const struct listing *listing, size_t number,
                                        const struct study *study)
{
    const struct listed_instruction *listed = &listing->instructions[number];
    json_object *item = json_new_object();
    HWC_AUTO_FREE char *address = formatted("%#" PRIx64, listed->instruction->address);
    json_set(item, "address", json_text(address));
    json_set(item, "text", json_text(listed->instruction->text));
    set_place(item, listing->lines[listed->line].source);
    set_weights(item, listed->weights, study);
    return item;
}

void listing_print_json(const struct listing *listing, const struct study *study, bool is_first,
                        FILE *stream)
{
    json_object *function = json_new_object();
    json_set(function, "name", json_text(listing->function->name));
    json_set(function, "module",
             json_text(hwc_module_name(&study->profile, listing->function->module)));
    set_weights(function, listing->weights, study);
    json_print_element_until_array(function, is_first, "lines", stream);
    for (size_t i = 0; i < listing->line_count; i++)
        json_print_element(line_as_json(&listing->lines[i], study), i == 0, stream);
    json_print_next_array("instructions", stream);
    for (size_t i = 0; i < listing->code.length; i++)
        json_print_element(instruction_as_json(listing, i, study), i == 0, stream);
    json_print_rest_of_element(stream);
}
