/* The regions' part of a table. */
#pragma once

#include "stat/report.h"

/* Beyond these, one region would push all the figures off the screen. */
enum { DEEPEST_INDENT = 12, LONGEST_NAME = 60 };

void add_region_tree(struct grid *grid, const struct report *report);
void add_region_notes(struct grid *notes, const struct report *report);

void region_name_cell(struct grid *grid, const char *name, size_t depth);
void add_region_problems(struct grid *notes, const hwcount_region_problem *first);
