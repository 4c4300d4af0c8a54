/* The metrics that -M names, and the events to count for them. */
#pragma once

#include "metrics/choice.h"

enum { MAX_ASKED_METRICS = 100 };

struct planned_metric {
    const struct metric *metric;
    const struct choice *choice;
    bool with_its_group;
    size_t events[MAX_FORMULA_NAMES]; /* where each name is in the list of events */
};

struct metric_plan {
    struct book book;
    struct chooser chooser;
    struct planned_metric *items;
    size_t length;
    bool covers_cpus;
    size_t own_events, added_events; /* the list has those of -e, and then the rest */
};

struct metric_request {
    const char *names; /* of metrics and groups, with commas between them */
    bool simulate, allow_missing;
    bool covers_cpus; /* so an event that names no mode counts them all */
};

/* Adds to `*events`, which may be NULL. Fails if a name is unknown, or gives no metric here. */
struct metric_plan *metric_plan_new(struct metric_request request, char **events);

/* Accepts NULL. */
void metric_plan_free(struct metric_plan *plan);
