/* Writing CSV as RFC 4180 has it, but with lines that end in a line feed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct csv_cell;

/* A row whose cells are set by column, in any order. Those not set are empty. */
struct csv_row {
    struct csv_cell *cells;
    size_t length;
};

struct csv_row csv_row_new(size_t length);

/* NULL leaves the cell empty. Text that a spreadsheet would run as a formula gets an apostrophe
 * before it. */
void csv_text(struct csv_row *row, size_t column, const char *text);
void csv_count(struct csv_row *row, size_t column, uint64_t count, bool known);
void csv_real(struct csv_row *row, size_t column, double value, bool known);

/* Prints the row, and empties the cells before `first_kept`. */
void csv_print(struct csv_row *row, size_t first_kept, FILE *stream);

void csv_row_free(struct csv_row *row);
