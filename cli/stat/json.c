/* Reports as JSON: docs/output.md. */
#include "stat/json.h"

#include "common/launcher.h"
#include "stat/ratios.h"
#include "stat/regions.h"

#include <sys/wait.h>

void json_add_spread(json_object *object, const struct spread *spread, bool known)
{
    json_set(object, "min", json_count(spread->min, known));
    json_set(object, "max", json_count(spread->max, known));
    json_set(object, "stddev", json_real(spread->stddev, known));
}

static void set_count(json_object *event, hwcount_value value)
{
    json_set(event, "count", json_count(value.count, hwcount_has_count(value.status)));
    json_set(event, "status", json_text(hwcount_status_name(value.status)));
    json_set(event, "coverage", json_real(value.coverage, true));
}

json_object *json_add_event(json_object *events, const struct label *label, hwcount_value value)
{
    json_object *event = json_append_object(events);
    json_set(event, "name", json_text(label->name));
    set_count(event, value);
    json_set(event, "mode", json_text(label->mode));
    json_set(event, "reason", json_text(value.reason));
    if (label->machine_wide)
        json_set(event, "scope", json_text("machine"));
    if (*label->unit || label->scale != 1) {
        json_set(event, "unit", json_text(label->unit));
        json_set(event, "scale", json_real(label->scale, true));
    }
    return event;
}

void json_add_metrics(json_object *object, const struct labels *labels, const hwcount_value *values,
                      uint64_t wall_ns)
{
    json_object *metrics = json_set_array(object, "metrics");
    struct ratio ratios[MAX_RATIOS];
    size_t count = ratios_find(ratios, labels, values, wall_ns);
    for (const struct ratio *ratio = ratios; ratio < ratios + count; ratio++) {
        json_object *metric = json_append_object(metrics);
        json_set(metric, "name", json_text(ratio->name));
        json_set(metric, "value", json_real(ratio->value, hwcount_has_count(ratio->status)));
        json_set(metric, "status", json_text(hwcount_status_name(ratio->status)));
        if (ratio->reason)
            json_set(metric, "reason", json_text(ratio->reason));
        if (ratio->is_asked) {
            json_set(metric, "unit", json_text(ratio->metric->unit));
            json_set(metric, "formula", json_text(ratio->formula));
        }
        if (ratio->has_reading)
            json_set(metric, "reading", json_text(ratio->metric->reading));
    }
}

static void add_counts(json_object *object, const struct report *report,
                       const hwcount_value *values)
{
    json_object *events = json_set_array(object, "events");
    for (size_t event = 0; event < report->labels->length; event++)
        json_add_event(events, &report->labels->items[event], values[event]);
    json_add_metrics(object, report->labels, values, report->measurement->counted_ns);
}

/* A report ends in arrays that may be of any length, so they are printed element by element. */
struct tail {
    FILE *stream;
    json_object *head; /* all that comes before them, until it is printed */
    size_t length;     /* of the array in hand, so far */
};

static void begin_array(struct tail *tail, const char *key)
{
    if (tail->head)
        json_print_until_array(tail->head, key, tail->stream);
    else
        json_print_next_array(key, tail->stream);
    *tail = (struct tail){tail->stream};
}

static void print_element(struct tail *tail, json_object *element)
{
    json_print_element(element, tail->length++ == 0, tail->stream);
}

static json_object *thread_object(pid_t id, const char *name)
{
    json_object *thread = json_new_object();
    json_set(thread, "tid", json_count((uint64_t)id, true));
    json_set(thread, "name", json_text(name));
    return thread;
}

static void print_threads(struct tail *tail, const struct report *report)
{
    begin_array(tail, "threads");
    for (size_t i = 0; i < report->measurement->thread_count; i++) {
        const struct thread_counts *counts = &report->measurement->threads[i];
        json_object *thread = thread_object(counts->id, counts->name);
        add_counts(thread, report, counts->values);
        print_element(tail, thread);
    }
}

static void print_parts(struct tail *tail, const struct report *report)
{
    static const char *const keys[] = {[PART_CGROUP] = "cgroups",
                                       [PART_SOCKET] = "sockets",
                                       [PART_CORE] = "cores",
                                       [PART_CPU] = "cpus"};
    const struct measurement *measurement = report->measurement;
    for (size_t i = 0; i < measurement->part_count; i++) {
        const struct part *part = &measurement->parts[i];
        if (i == 0 || part->kind != part[-1].kind)
            begin_array(tail, keys[part->kind]);
        json_object *object = json_new_object();
        if (part->cgroup)
            json_set(object, "cgroup", json_text(part->cgroup));
        for (enum part_kind kind = part->kind; kind >= PART_SOCKET; kind--)
            json_set(object, part_kind_name(kind),
                     json_count((uint64_t)part_number(part, kind), true));
        add_counts(object, report, part->values);
        print_element(tail, object);
    }
}

static void set_figures(json_object *object, const hwcount_figures *figures)
{
    bool has_count = hwcount_has_count(figures->total.status);
    json_set(object, "self", json_count(figures->self, has_count));
    json_set(object, "raw", json_count(figures->uncorrected, has_count));
    json_set(object, "min", json_count(figures->min, figures->has_distribution));
    json_set(object, "median", json_count(figures->median, figures->has_distribution));
    json_set(object, "p99", json_count(figures->p99, figures->has_distribution));
    json_set(object, "max", json_count(figures->max, figures->has_distribution));
    json_set(object, "near_cost", json_flag(figures->near_cost));
}

/* Building objects takes longer than printing them, so all regions share one for each event. */
struct region_events {
    const struct region_view *view;
    json_object *array;
    const hwcount_figures *shown; /* what it holds; NULL at first */
};

static bool lack_counts_alike(hwcount_value a, hwcount_value b)
{
    return !hwcount_has_count(a.status) && a.status == b.status && a.reason == b.reason &&
           a.coverage == b.coverage;
}

static void show_events(struct region_events *events, const hwcount_figures *figures)
{
    const struct labels *labels = &events->view->labels;
    for (size_t i = 0; i < labels->length; i++) {
        hwcount_value value = figures[i].total;
        if (events->shown && lack_counts_alike(value, events->shown[i].total))
            continue;
        json_object *event = events->shown
                                 ? json_object_array_get_idx(events->array, i)
                                 : json_add_event(events->array, &labels->items[i], value);
        set_count(event, value);
        json_set(event, "reason", json_text(value.reason));
        set_figures(event, &figures[i]);
        json_keep_text(event, !hwcount_has_count(value.status));
    }
    events->shown = figures;
}

/* The object must be printed before the next call. */
static void add_region_counts(json_object *object, struct region_events *events,
                              const hwcount_region *region)
{
    json_set(object, "calls", json_count(region->calls, true));
    json_set(object, "unfinished", json_count(region->unfinished, true));
    json_object *wall = json_new_object();
    json_set(object, "wall_ns", wall);
    json_set(wall, "count",
             json_count(region->wall.total.count, hwcount_has_count(region->wall.total.status)));
    set_figures(wall, &region->wall);

    show_events(events, region->events);
    json_set(object, "events", json_object_get(events->array));
    json_add_metrics(object, &events->view->labels, region_values(events->view, region),
                     region->wall.total.count);
}

static void print_region(struct tail *tail, struct region_events *events,
                         const hwcount_region *region)
{
    json_object *object = json_new_object(), *path = json_set_array(object, "path");
    for (const hwcount_region *step = region; step; step = step->parent)
        if (json_object_array_put_idx(path, step->depth, json_text(step->name)) != 0)
            must_have(NULL);
    add_region_counts(object, events, region);
    if (!region->threads) {
        print_element(tail, object);
        return;
    }
    json_set(object, "imbalance", json_real(region_imbalance(region), region->calls));
    json_print_element_until_array(object, tail->length++ == 0, "threads", tail->stream);
    for (const hwcount_region *part = region->threads; part; part = part->next) {
        json_object *thread = thread_object(part->thread_id, part->thread_name);
        add_region_counts(thread, events, part);
        json_print_element(thread, part == region->threads, tail->stream);
    }
    json_print_rest_of_element(tail->stream);
}

static void print_region_cost(struct tail *tail, const hwcount_region_event *event)
{
    json_object *cost = json_new_object();
    json_set(cost, "name", json_text(event->name));
    json_set(cost, "own", json_count(event->own_cost, true));
    json_set(cost, "pair", json_count(event->pair_cost, true));
    json_set(cost, "corrected", json_flag(event->corrected));
    print_element(tail, cost);
}

static json_object *problem_object(const hwcount_region_problem *found)
{
    json_object *problem = json_new_object();
    json_set(problem, "kind", json_text(found->kind));
    json_set(problem, "name", json_text(found->name));
    json_set(problem, "count", json_count(found->count, true));
    json_set(problem, "message", json_text(found->message));
    return problem;
}

void json_add_region_problems(json_object *root, const hwcount_region_problem *first)
{
    json_object *problems = first ? json_set_array(root, "region_problems") : NULL;
    for (const hwcount_region_problem *found = first; found; found = found->next)
        json_append(problems, problem_object(found));
}

static void print_regions(struct tail *tail, const struct region_view *view)
{
    if (view->first) {
        begin_array(tail, "region_costs");
        print_region_cost(tail, &view->report->wall);
        for (size_t i = 0; i < view->labels.length; i++)
            if (view->first->events[i].total.status != HWCOUNT_UNAVAILABLE)
                print_region_cost(tail, &view->report->events[i]);
    }
    if (view->problems)
        begin_array(tail, "region_problems");
    for (const hwcount_region_problem *found = view->problems; found; found = found->next)
        print_element(tail, problem_object(found));
    begin_array(tail, "regions");
    struct region_events events = {view, must_have(json_object_new_array())};
    for (const hwcount_region *region = view->first; region; region = region->next)
        print_region(tail, &events, region);
    json_object_put(events.array);
}

static void add_subject(json_object *root, const struct request *request)
{
    json_object *command = json_set_array(root, "command");
    for (char *const *word = request->command; word && *word; word++)
        json_append(command, json_text(*word));
    if (request->machine.chosen)
        json_set(root, "cpu_list",
                 json_text(request->machine.cpus ? request->machine.cpus : "all"));
    if (!request->target_count)
        return;
    json_object *ids = json_set_array(root, request->targets[0].is_process ? "pids" : "tids");
    for (size_t i = 0; i < request->target_count; i++)
        json_append(ids, json_count((uint64_t)request->targets[i].id, true));
}

static void add_placement(json_object *root)
{
    const struct placement *placement = launcher_placement();
    json_set(root, "host", json_text(host_name()));
    if (placement->rank == NO_RANK)
        return;
    json_set(root, "rank", json_count((uint64_t)placement->rank, true));
    json_set(root, "rank_count",
             json_count((uint64_t)placement->rank_count, placement->rank_count));
    json_set(root, "job", json_text(placement->job));
}

static void add_outcome(json_object *root, const struct report *report)
{
    int status = report->wait_status;
    bool ended = report->command_ended;
    add_subject(root, report->request);
    add_placement(root);
    json_set(root, "exit_code",
             json_count((uint64_t)WEXITSTATUS(status), ended && WIFEXITED(status)));
    json_set(root, "signal", json_count((uint64_t)WTERMSIG(status), ended && WIFSIGNALED(status)));
    json_set(root, "runs", json_count(report->runs, true));

    json_object *spreads = report->spreads ? json_new_object() : NULL;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        bool known = resource_is_known(report->measurement, resource);
        json_set(root, resource_key(resource),
                 json_count(report->measurement->resources[resource], known));
        if (spreads) {
            json_object *spread = json_new_object();
            json_add_spread(spread, &report->resource_spreads[resource], known);
            json_set(spreads, resource_key(resource), spread);
        }
    }
    if (spreads)
        json_set(root, "spread", spreads);
}

static void print_json(struct printer *printer, FILE *stream, const struct report *report)
{
    (void)printer;
    const struct measurement *measurement = report->measurement;
    json_object *root = json_new_object();
    json_set(root, "schema", json_count(REPORT_SCHEMA, true));
    if (report->interval) {
        json_set(root, "interval", json_count(report->interval, true));
        json_set(root, "time_ns", json_count(report->time_ns, true));
        json_set(root, resource_key(ELAPSED), json_count(measurement->resources[ELAPSED], true));
    } else {
        add_outcome(root, report);
    }

    json_object *events = json_set_array(root, "events");
    for (size_t i = 0; i < report->labels->length; i++) {
        const struct label *label = &report->labels->items[i];
        json_object *event = json_add_event(events, label, measurement->values[i]);
        if (label->from_rusage && !report->interval)
            json_set(event, "source", json_text("rusage"));
        if (report->spreads)
            json_add_spread(event, &report->spreads[i],
                            hwcount_has_count(measurement->values[i].status));
    }
    json_add_metrics(root, report->labels, measurement->values, measurement->counted_ns);

    struct tail tail = {stream, root};
    if (report->request->per_thread)
        print_threads(&tail, report);
    print_parts(&tail, report);
    print_regions(&tail, &report->regions);
    json_print_rest(stream);
}

const struct format json_format = {print_json};
