#include "common/grid.h"

#include "base/array.h"
#include "base/compiler.h"
#include "common/text.h"

#include <string.h>

enum { GAP = 2, END_OF_ROW = 0xff };

/* A cell takes only a byte of style and its text, since a grid may have many millions. */
static void add_cell(struct grid *grid, unsigned style, const char *text)
{
    size_t size = 1 + strlen(text) + 1;
    if (grid->used + size > grid->room)
        grid->cells = must_have(realloc(grid->cells, grid->room = 2 * (grid->used + size)));
    grid->cells[grid->used] = (char)style;
    memcpy(grid->cells + grid->used + 1, text, size - 1);
    grid->used += size;
    grid->cell_count++;
}

static void add_text(struct grid *grid, unsigned style, const char *text)
{
    HWC_AUTO_FREE char *mended = text_is_plain(text) ? NULL : text_for_terminal(text);
    text = mended ? mended : text;
    add_cell(grid, style, text);

    if (grid->column == grid->column_count)
        must_have(HWC_APPEND(grid->widths, grid->column_count));
    size_t width = text_width(text), *widest = &grid->widths[grid->column++];
    *widest = width > *widest ? width : *widest;
}

void grid_cell(struct grid *grid, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HWC_AUTO_FREE char *text = must_have(text_vformat(format, arguments));
    va_end(arguments);
    add_text(grid, style, text);
}

void grid_skip(struct grid *grid)
{
    add_text(grid, CELL_LEFT, "");
}

void grid_end_row(struct grid *grid)
{
    add_cell(grid, END_OF_ROW, "");
    grid->column = 0;
}

static const char *colour_of(unsigned style)
{
    if (style & CELL_WARNING)
        return "\033[33m";
    if (style & CELL_BOLD)
        return "\033[1m";
    return style & CELL_FAINT ? "\033[2m" : "";
}

void grid_print(struct grid *grid, FILE *stream, bool colour)
{
    /* Spaces are owed until there is text after them, so that no line ends in any. */
    size_t column = 0, owed = 0;
    for (size_t at = 0; at < grid->used;) {
        unsigned style = (unsigned char)grid->cells[at];
        const char *text = grid->cells + at + 1;
        at += 1 + strlen(text) + 1;
        if (style == END_OF_ROW) {
            fputc('\n', stream);
            column = owed = 0;
            continue;
        }
        size_t width = grid->widths[column++], padding = width - text_width(text);
        owed += (width ? GAP : 0) + (style & CELL_RIGHT ? padding : 0);
        if (*text) {
            const char *start = colour ? colour_of(style) : "";
            fprintf(stream, "%*s%s%s%s", (int)owed, "", start, text, *start ? "\033[m" : "");
            owed = 0;
        }
        owed += style & CELL_RIGHT ? 0 : padding;
    }
    grid->cell_count = grid->used = 0;
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    free(grid->widths);
    *grid = (struct grid){0};
}

void grid_print_block(struct grid *grid, FILE *stream, bool colour)
{
    if (grid->cell_count)
        grid_end_row(grid);
    grid_print(grid, stream, colour);
    grid_free(grid);
}
