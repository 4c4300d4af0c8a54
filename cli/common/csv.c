#include "common/csv.h"

#include "base/compiler.h"
#include "common/fail.h"
#include "common/text.h"
#include "common/units.h"

#include <string.h>

/* Its room stays from row to row. */
struct csv_cell {
    char *text;
    size_t length, room;
};

struct csv_row csv_row_new(size_t length)
{
    return (struct csv_row){allocate(length, sizeof(struct csv_cell)), length};
}

static char *make_room(struct csv_cell *cell, size_t size)
{
    if (size > cell->room)
        cell->text = must_have(realloc(cell->text, cell->room = size));
    return cell->text;
}

static void set_as_is(struct csv_cell *cell, const char *text)
{
    cell->length = strlen(text);
    memcpy(make_room(cell, cell->length + 1), text, cell->length);
}

static void set_quoted(struct csv_cell *cell, const char *text)
{
    bool is_formula = *text && strchr("=+-@\t\r", *text);
    bool needs_quotes = strpbrk(text, ",;\"\t\r\n");
    char *end = make_room(cell, 2 * strlen(text) + sizeof "\"'\"");
    if (needs_quotes)
        *end++ = '"';
    if (is_formula)
        *end++ = '\'';
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        end = stpcpy(mempcpy(end, text, (size_t)(quote - text)), "\"\"");
    end = stpcpy(end, text);
    if (needs_quotes)
        *end++ = '"';
    cell->length = (size_t)(end - cell->text);
}

void csv_text(struct csv_row *row, size_t column, const char *text)
{
    text = text ? text : "";
    HWC_AUTO_FREE char *mended = text_is_plain(text) ? NULL : text_as_utf8(text);
    set_quoted(&row->cells[column], mended ? mended : text);
}

void csv_count(struct csv_row *row, size_t column, uint64_t count, bool known)
{
    set_as_is(&row->cells[column], known ? readable_digits(count).text : "");
}

void csv_real(struct csv_row *row, size_t column, double value, bool known)
{
    /* Most are a coverage or scale of 0 or 1, and printf is slow with doubles. */
    if (!known || value == 0 || value == 1) {
        csv_count(row, column, value == 1, known);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    set_as_is(&row->cells[column], text);
}

void csv_print(struct csv_row *row, size_t first_kept, FILE *stream)
{
    for (size_t i = 0; i < row->length; i++) {
        struct csv_cell *cell = &row->cells[i];
        if (cell->length)
            fwrite_unlocked(cell->text, 1, cell->length, stream);
        putc_unlocked(i + 1 < row->length ? ',' : '\n', stream);
        if (i < first_kept)
            cell->length = 0;
    }
}

void csv_row_free(struct csv_row *row)
{
    for (size_t i = 0; i < row->length; i++)
        free(row->cells[i].text);
    free(row->cells);
}
