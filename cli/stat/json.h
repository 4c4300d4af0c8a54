/* The parts of stat's JSON that other subcommands share. */
#pragma once

#include "common/json.h"
#include "stat/report.h"

void json_add_spread(json_object *object, const struct spread *spread, bool known);
json_object *json_add_event(json_object *events, const struct label *label, hwcount_value value);
void json_add_metrics(json_object *object, const struct labels *labels, const hwcount_value *values,
                      uint64_t wall_ns);
/* Adds nothing if there are none. */
void json_add_region_problems(json_object *root, const hwcount_region_problem *first);
