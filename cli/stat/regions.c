#include "stat/regions.h"

#include "stat/counters.h"
#include "stat/ratios.h"

#include <stdlib.h>
#include <string.h>

const struct label wall_label = {(char *)"wall", (char *)"ns", .mode = "all", .scale = 1};

void region_source_open(struct region_source *source, const struct request *request)
{
    static char variable[128];
    *source = (struct region_source){.metric_plan = request->metric_plan};
    if (!request_counts_command(request))
        return;
    /* That keeps the memory of every thread that ever ran, and Prometheus has no use for it. */
    bool by_thread = request->per_thread && request->format != &prometheus_format;
    hwcount_options options = {sizeof options, HWCOUNT_COMMAND,
                               .flags = by_thread ? HWCOUNT_PER_THREAD : 0};
    /* A bad list of events is reported when the counters open. */
    if (!request->simulate)
        source->regions =
            hwcount_regions_open(request->default_events ? NULL : request->events, &options, NULL);
    if (source->regions) {
        snprintf(variable, sizeof variable, "%s", hwcount_regions_environment(source->regions));
        putenv(variable);
    } else {
        unsetenv("HWCOUNT_REGIONS");
    }
}

void region_source_close(struct region_source *source)
{
    hwcount_region_report_free(source->at_start);
    hwcount_region_report_free(source->at_interval);
    hwcount_regions_close(source->regions);
    *source = (struct region_source){0};
}

static hwcount_region_report *read_since(const struct region_source *source,
                                         const hwcount_region_report *since)
{
    return source->regions ? must_have(hwcount_regions_read(source->regions, since)) : NULL;
}

void region_source_skip(struct region_source *source)
{
    hwcount_region_report_free(source->at_start);
    source->at_start = read_since(source, NULL);
}

static struct region_view view_of(const struct region_source *source)
{
    const hwcount_region_report *report = source->at_interval;
    struct region_view view = {report};
    view.labels.length = report ? report->event_count : 0;
    view.labels.items = allocate(view.labels.length, sizeof *view.labels.items);
    view.values = allocate(view.labels.length, sizeof *view.values);
    for (size_t i = 0; i < view.labels.length; i++) {
        const hwcount_region_event *event = &report->events[i];
        view.labels.items[i] =
            (struct label){must_have(strdup(event->name)), must_have(strdup(event->unit)),
                           event->generic, event->mode, event->scale};
    }
    if (report) {
        ratios_bind(&view.labels, source->metric_plan);
        view.first = report->regions;
        view.problems = report->problems;
    }
    return view;
}

struct region_view region_source_interval(struct region_source *source)
{
    hwcount_region_report *earlier = source->at_interval;
    source->at_interval = read_since(source, earlier ? earlier : source->at_start);
    hwcount_region_report_free(earlier);
    struct region_view view = view_of(source);
    /* In a running program, an open region is no mistake. The totals have the problems. */
    view.problems = NULL;
    return view;
}

struct region_view region_source_totals(struct region_source *source)
{
    hwcount_region_report_free(source->at_interval);
    source->at_interval = read_since(source, source->at_start);
    return view_of(source);
}

void region_view_free(struct region_view *view)
{
    labels_free(&view->labels);
    free(view->values);
}

static bool was_displaced(const struct label *label, hwcount_value value)
{
    return label->turn && value.running_ns < value.enabled_ns;
}

static const hwcount_region_event *same_event(const hwcount_region_report *report,
                                              const struct labels *labels, size_t index)
{
    for (size_t i = 0; i < report->event_count; i++) {
        const hwcount_region_event *event = &report->events[(index + i) % report->event_count];
        if (strcmp(event->name, labels->items[index].name) == 0)
            return event;
    }
    return NULL;
}

static void mend_value(hwcount_value *total, hwcount_value held)
{
    /* Had both sets run at once, they would have counted the same work. */
    if (hwcount_has_count(held.status) &&
        total->enabled_ns - total->running_ns >= held.running_ns / 20 * 19) {
        hwcount_value rest = *total;
        rest.enabled_ns = rest.enabled_ns > held.enabled_ns ? rest.enabled_ns - held.enabled_ns : 1;
        *total = hwcount_sum(rest, held);
        total->status = HWCOUNT_ESTIMATED;
        total->reason = "regions had the counters, so it is pieced together with their counts";
    }
    /* What is left is how the program starts, which says nothing of how it goes on. */
    if (total->coverage < 0.5) {
        total->status = HWCOUNT_NOT_SCHEDULED;
        total->reason = "regions had the counters. Fix: ask for few enough events to fit twice";
    }
}

void region_source_mend_totals(struct region_source *source, const struct request *request,
                               const struct labels *labels, struct measurement *measurement)
{
    bool any_displaced = false, takes_turns = false;
    for (size_t i = 0; i < labels->length; i++) {
        any_displaced |= was_displaced(&labels->items[i], measurement->values[i]);
        takes_turns |= labels->items[i].turn > 1 && !request->rerun;
    }
    /* Events that take turns anyway share fairly with the regions' own. */
    hwcount_region_report *report = any_displaced && !takes_turns ? read_since(source, NULL) : NULL;
    for (size_t i = 0; report && report->regions && i < labels->length; i++) {
        const hwcount_region_event *event = same_event(report, labels, i);
        if (event && was_displaced(&labels->items[i], measurement->values[i]))
            mend_value(&measurement->values[i],
                       request->delay_ns ? (hwcount_value){0} : event->held);
        for (size_t thread = 0; event && thread < measurement->thread_count; thread++)
            if (was_displaced(&labels->items[i], measurement->threads[thread].values[i]))
                mend_value(&measurement->threads[thread].values[i], (hwcount_value){0});
    }
    hwcount_region_report_free(report);
}

const hwcount_value *region_values(const struct region_view *view, const hwcount_region *region)
{
    for (size_t i = 0; i < view->labels.length; i++)
        view->values[i] = region->events[i].total;
    return view->values;
}

double region_imbalance(const hwcount_region *region)
{
    uint64_t slowest = 0, count = 0;
    for (const hwcount_region *part = region->threads; part; part = part->next, count++)
        slowest = part->wall.total.count > slowest ? part->wall.total.count : slowest;
    return slowest ? (double)slowest * (double)count / (double)region->wall.total.count : 0;
}

char *region_path(const hwcount_region *region)
{
    size_t size = 0;
    for (const hwcount_region *step = region; step; step = step->parent)
        size += 2 * strlen(step->name) + 1;
    char *path = allocate(size, 1), *start = path + size - 1;
    for (; region; region = region->parent) {
        for (size_t i = strlen(region->name); i-- > 0;) {
            *--start = region->name[i];
            if (*start == '/' || *start == '\\')
                *--start = '\\';
        }
        if (region->parent)
            *--start = '/';
    }
    return memmove(path, start, strlen(start) + 1);
}
