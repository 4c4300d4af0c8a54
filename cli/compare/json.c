/* A comparison as JSON: docs/compare.md. */
#include "stat/json.h"
#include "compare/formats.h"

static void add_change(json_object *object, const struct measure *measure,
                       const struct series *series)
{
    static const char *const gates[] = {NULL, "unclear", "passed", "failed"};
    json_object *change = series->compared ? json_new_object() : NULL;
    json_set(object, "change", change);
    if (!change)
        return;
    json_set(change, "percent", json_real(percent_of(series->change.factor), true));
    json_set(change, "low", json_real(percent_of(series->change.low), true));
    json_set(change, "high", json_real(percent_of(series->change.high), true));
    json_set(change, "verdict", json_text(verdict_name(verdict_of(series->change))));
    json_set(change, "limit", json_real(measure->limit_percent, measure->has_limit));
    json_set(change, "gate", json_text(gates[gate_of(measure, series)]));
}

static void add_series(json_object *list, const struct measure *measure,
                       const struct series *series)
{
    bool known = hwcount_has_count(series->status);
    json_object *object = json_append_object(list);
    json_set(object, "name", json_text(measure->name));
    json_set(object, "identity", json_text(measure->identity));
    json_set(object, "mode", json_text(measure->mode));
    json_set(object, "unit", json_text(measure->unit));
    json_set(object, "scale", json_real(measure->scale, true));
    json_set(object, "status", json_text(hwcount_status_name(series->status)));
    json_set(object, "reason", json_text(series->reason));
    json_set(object, "median", json_count(series->median, known));
    json_add_spread(object, &series->spread, known);
    add_change(object, measure, series);
    json_object *samples = json_set_array(object, "samples");
    for (size_t run = 0; known && run < series->length; run++)
        json_append(samples, json_count(series->values[run], true));
}

static json_object *contender_object(const struct comparison *comparison,
                                     const struct contender *contender)
{
    json_object *object = json_new_object();
    json_set(object, "command", json_text(contender->command));
    json_set(object, "reference",
             json_text(contender->reference == NO_REFERENCE
                           ? NULL
                           : comparison->contenders[contender->reference].command));
    json_object *measures = json_set_array(object, "measures");
    for (size_t i = 0; i < comparison->measure_count; i++)
        add_series(measures, &comparison->measures[i], &contender->series[i]);
    return object;
}

static void print_contenders(const struct comparison *comparison, bool saved, FILE *stream)
{
    for (size_t i = 0, printed = 0; i < comparison->contender_count; i++)
        if (comparison->contenders[i].saved == saved)
            json_print_element(contender_object(comparison, &comparison->contenders[i]),
                               printed++ == 0, stream);
}

void comparison_print_json(const struct comparison *comparison, FILE *stream, bool colour)
{
    (void)colour;
    json_object *root = json_new_object();
    json_set(root, "schema", json_count(COMPARISON_SCHEMA, true));
    json_set(root, "format", json_text(COMPARISON_FORMAT));
    json_set(root, "version", json_text(hwcount_version()));
    json_set(root, "event_list", json_text(comparison->events));
    json_set(root, "simulated", json_flag(comparison->simulated));
    json_set(root, "shell", json_flag(comparison->through_shell));
    json_set(root, "runs", json_count(comparison->runs, true));
    json_set(root, "regression", json_flag(comparison_has_regression(comparison)));
    json_print_until_array(root, "commands", stream);
    print_contenders(comparison, false, stream);
    json_print_next_array("baseline", stream);
    print_contenders(comparison, true, stream);
    json_print_rest(stream);
}
