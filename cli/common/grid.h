/* Text in aligned columns. */
#pragma once

#include "common/fail.h"

#include <stdbool.h>
#include <stdio.h>

enum cell_style {
    CELL_LEFT = 0,
    CELL_RIGHT = 1 << 0,
    CELL_BOLD = 1 << 1,
    CELL_FAINT = 1 << 2,
    CELL_WARNING = 1 << 3,
};

/* Zero is an empty grid. */
struct grid {
    char *cells;
    size_t used, room; /* in bytes */
    size_t cell_count;
    size_t column; /* of the next cell */
    size_t *widths;
    size_t column_count;
};

/* Adds a cell to the current row. Any text is safe. */
PRINTF_LIKE(3, 4) void grid_cell(struct grid *grid, unsigned style, const char *format, ...);

void grid_skip(struct grid *grid);

/* A row with no cells is a blank line. */
void grid_end_row(struct grid *grid);

/* Prints the rows and drops them. Widths stay, so that later rows line up with these. Columns
 * that are empty throughout take no room. */
void grid_print(struct grid *grid, FILE *stream, bool colour);

void grid_free(struct grid *grid);

/* Prints a grid that is not empty and a blank line, and frees it. */
void grid_print_block(struct grid *grid, FILE *stream, bool colour);
